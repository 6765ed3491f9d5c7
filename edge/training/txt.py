"""Transformer Cross Transformer.

Wang et al., "Context-Aware Drive-thru Recommendation Service at Fast Food Restaurants", 2020.
One transformer reads the basket and another the context; their product scores the next item.
Beside them runs a path that the paper does not have, which reads the basket as a bag of items.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.suggesting.model.context import FIRST_ITEM, PADDING, Encoder

_MASKED = -1e9  # finite, so that no runtime turns it into NaN


@dataclass(frozen=True)
class Shape:
    width: int = 32
    basket_heads: int = 4
    context_heads: int = 2
    dropout: float = 0.1
    bag_width: int = 512
    bag_dropout: float = 0.5


OURS = Shape()
PUBLISHED, PUBLISHED_LENGTH = Shape(width=100, bag_width=0), 5


class Layer(nn.Module):
    """One transformer encoder layer."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.after_attention, self.after_feed = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, x: Tensor, present: Tensor | None = None) -> Tensor:
        # x: (batch, tokens, width); present: (batch, tokens)
        split = self.project(x).unflatten(-1, (3, self.heads, -1))
        query, key, value = split.permute(2, 0, 3, 1, 4)  # each (batch, heads, tokens, size)
        scores = query @ key.transpose(-1, -2) / query.shape[-1] ** 0.5
        if present is not None:
            scores = scores.masked_fill(~present[:, None, None, :], _MASKED)
        attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        x = self.after_attention(x + self.merge(attended))
        result: Tensor = self.after_feed(x + self.feed(x))
        return result


class BasketTransformer(nn.Module):
    def __init__(self, encoder: Encoder, shape: Shape) -> None:
        super().__init__()
        self.items = embedding(FIRST_ITEM + len(encoder.items), shape.width)
        self.positions = embedding(1 + encoder.length, shape.width)
        self.layer = Layer(shape.width, shape.basket_heads)

    def forward(self, basket: Tensor) -> Tensor:
        # basket: (batch, tokens). The start token is always present, so no row is all padding.
        present = basket != PADDING
        x = self.layer(self.items(basket) + self.positions.weight[: basket.shape[1]], present)
        inside = present[..., None]
        mean = (x * inside).sum(1) / inside.sum(1)
        return torch.cat([mean, x.masked_fill(~inside, _MASKED).amax(1)], -1)  # (batch, 2 width)


class ContextTransformer(nn.Module):
    """Features have no order and none is ever missing, so there are no positions and no mask."""

    def __init__(self, encoder: Encoder, shape: Shape) -> None:
        super().__init__()
        sizes = [1 + len(values) for values in encoder.context.values()]
        self.features = nn.ModuleList(embedding(size, shape.width) for size in sizes)
        self.layer = Layer(shape.width, shape.context_heads)

    def forward(self, context: Tensor) -> Tensor:
        # context: (batch, features)
        tokens = [embed(context[:, number]) for number, embed in enumerate(self.features)]
        x = self.layer(torch.stack(tokens, 1))
        return torch.cat([x.mean(1), x.amax(1)], -1)  # (batch, 2 width)


class Bag(nn.Module):
    """A wide hidden layer over the basket's items. It is good at remembering which go together."""

    def __init__(self, encoder: Encoder, shape: Shape) -> None:
        super().__init__()
        self.items = embedding(FIRST_ITEM + len(encoder.items), shape.bag_width, spread=0.04)
        self.dropout = nn.Dropout(shape.bag_dropout)
        self.output = nn.Linear(shape.bag_width, len(encoder.items))

    def forward(self, basket: Tensor) -> Tensor:
        present = (basket != PADDING).to(self.items.weight.dtype)
        if self.training:  # the same sum, without a (batch, tokens, width) tensor to differentiate
            bag = present.new_zeros(len(basket), len(self.items.weight))
            summed = bag.scatter_(1, basket, present) @ self.items.weight
        else:
            summed = (self.items(basket) * present[..., None]).sum(1)
        logits: Tensor = self.output(self.dropout(summed.relu()))
        return logits


class TxT(nn.Module):
    def __init__(self, encoder: Encoder, shape: Shape = OURS) -> None:
        super().__init__()
        self.basket = BasketTransformer(encoder, shape)
        self.context = ContextTransformer(encoder, shape)
        self.dropout = nn.Dropout(shape.dropout)
        self.output = nn.Linear(2 * shape.width, len(encoder.items))
        self.bag = Bag(encoder, shape) if shape.bag_width else None

    def forward(self, basket: Tensor, context: Tensor) -> Tensor:
        """Logits, (batch, items). The loss applies the softmax; ranking needs none."""
        crossed = functional.leaky_relu(self.basket(basket) * self.context(context))
        logits: Tensor = self.output(self.dropout(crossed))
        return logits + self.bag(basket) if self.bag else logits


def embedding(size: int, width: int, spread: float = 0.1) -> nn.Embedding:
    table = nn.Embedding(size, width)
    nn.init.normal_(table.weight, std=spread)
    return table
