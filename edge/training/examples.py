"""Orders as training examples: every prefix of a basket, the empty one included."""

from collections import Counter
from collections.abc import Collection, Mapping, Set
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from edge.menu.model.menu import Menu
from edge.suggesting.model.context import FEATURES, FIRST_ITEM, PADDING, START, Encoder
from edge.suggesting.model.history import History
from edge.training.recipe import Encoded

BASKET_LENGTH = 8


class Batch(NamedTuple):
    basket: Tensor  # (batch, tokens)
    context: Tensor  # (batch, features)
    chosen: Tensor  # (batch, items): true for what the basket holds already
    target: Tensor  # (batch, items): the probability of coming next


def build_encoder(
    history: History, length: int = BASKET_LENGTH, features: Collection[str] = FEATURES
) -> Encoder:
    baskets = history.baskets
    sold = {item for basket in baskets for item in basket.items}
    seen = Counter(pair for basket in baskets for pair in basket.context.features().items())
    wanted = {pair: count for pair, count in seen.items() if pair[0] in features}
    return replace(encoder_for(sold, history.menu, wanted, len(baskets)), length=length)


def encoder_for(
    sold: Set[str], menu: Menu, seen: Mapping[tuple[str, str], int], orders: int
) -> Encoder:
    """`seen` has the number of orders for each feature and value."""
    unsold = menu.items.keys() - sold
    # Given an embedding of its own, a rare hour would only recite its few orders. It is "unknown".
    enough = min(max(orders // 100, 10), 200)
    common = sorted(pair for pair, count in seen.items() if count >= enough)
    context = {name: tuple(value for of, value in common if of == name) for name in FEATURES}
    return Encoder(tuple(sorted(sold | unsold)), context, BASKET_LENGTH, tuple(sorted(unsold)))


class Examples:
    """Baskets as tensors. The tokens are those that `Encoder.basket_tokens` gives."""

    def __init__(self, baskets: Encoded, encoder: Encoder) -> None:
        self._length, self._nothing = encoder.length, len(encoder.items)
        self._places = torch.arange(int(baskets.sizes.max()))
        self._items = torch.tensor(baskets.items[:, : len(self._places)])
        self.sizes, self._unordered, self._contexts = map(torch.tensor, baskets[1:])

    def prefixes(self, rows: Tensor) -> Batch:
        """A random prefix of each. With no order of adding, any other item may follow it."""
        items, unordered = self._items[rows].long(), self._unordered[rows, None]
        shuffled = (torch.rand(items.shape) + (items == self._nothing)).argsort(1)
        items = items.gather(1, torch.where(unordered, shuffled, self._places))
        cuts = (torch.rand(len(rows)) * self.sizes[rows]).long()[:, None]
        following = torch.where(unordered, self._places >= cuts, self._places == cuts)
        return self._batch(rows, items, cuts, following)

    def last_items(self, rows: Tensor) -> Batch:
        """The TxT paper's one example an order."""
        cuts = self.sizes[rows, None] - 1
        return self._batch(rows, self._items[rows].long(), cuts, self._places == cuts)

    def _batch(self, rows: Tensor, items: Tensor, cuts: Tensor, following: Tensor) -> Batch:
        latest = (cuts - self._length).clamp(min=0) + torch.arange(self._length)
        tokens = FIRST_ITEM + items.gather(1, latest.clamp(max=len(self._places) - 1))
        tokens = torch.cat([torch.full_like(cuts, START), tokens.where(latest < cuts, PADDING)], 1)
        chosen, target = self._marked(items, self._places < cuts), self._marked(items, following)
        return Batch(tokens, self._contexts[rows], chosen > 0, target / target.sum(1, keepdim=True))

    def _marked(self, items: Tensor, which: Tensor) -> Tensor:
        marks = torch.zeros(len(items), self._nothing + 1)
        return marks.scatter_(1, items.where(which, self._nothing), 1)[:, :-1]
