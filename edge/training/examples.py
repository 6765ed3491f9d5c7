"""Orders as training examples: every prefix of a basket, the empty one included."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor

from edge.restaurant.menu import Item
from edge.restaurant.records import Order
from edge.restaurant.settings import Settings
from edge.suggesting.context import FEATURES, Context
from edge.suggesting.encoder import Encoder

BASKET_LENGTH = 8


@dataclass(frozen=True, slots=True)
class PastBasket:
    items: tuple[str, ...]
    context: Context
    in_adding_order: bool


class Batch(NamedTuple):
    basket: Tensor  # (batch, tokens)
    context: Tensor  # (batch, features)
    chosen: Tensor  # (batch, items): true for what the basket holds already
    target: Tensor  # (batch, items): the probability of coming next


def past_baskets(
    orders: Iterable[Order], items: dict[str, Item], settings: Settings
) -> list[PastBasket]:
    """Where the till sorted its rows, a hash gives a repeatable order that means nothing."""
    baskets = []
    for order in orders:
        basket = [item for item in order.basket if item in items]
        if not order.in_adding_order:
            basket.sort(key=lambda item: _digest(f"{order.id}|{items[item].name}"))
        local_time = settings.to_local(order.at) if order.at else None
        context = Context(local_time, order.weather, order.temperature_c)
        if basket:
            baskets.append(PastBasket(tuple(basket), context, order.in_adding_order))
    return baskets


def build_encoder(baskets: Sequence[PastBasket], on_menu: Iterable[str]) -> Encoder:
    items = {*on_menu, *(item for basket in baskets for item in basket.items)}
    seen = Counter(pair for basket in baskets for pair in basket.context.features().items())
    # Given an embedding of its own, a rare hour would only recite its few orders. It is "unknown".
    enough = min(max(len(baskets) // 100, 10), 200)
    common = sorted(pair for pair, count in seen.items() if count >= enough)
    context = {name: tuple(value for of, value in common if of == name) for name in FEATURES}
    return Encoder(tuple(sorted(items)), context, BASKET_LENGTH)


class Sampler:
    """Draws prefixes at random, those of recent orders more often."""

    def __init__(
        self, baskets: Sequence[PastBasket], encoder: Encoder, half_life: float, seed: int
    ) -> None:
        self._baskets, self._encoder = baskets, encoder
        self._contexts = [encoder.context_tokens(basket.context) for basket in baskets]
        self._random = random.Random(seed)
        ages = reversed(range(len(baskets)))
        weights = (
            len(b.items) * 0.5 ** (age / half_life) for b, age in zip(baskets, ages, strict=True)
        )
        self._cumulative = list(accumulate(weights))

    def batch(self, size: int) -> Batch:
        drawn = self._random.choices(
            range(len(self._baskets)), cum_weights=self._cumulative, k=size
        )
        prefixes, answers = zip(*(self._split(self._baskets[i]) for i in drawn), strict=True)
        target = self._marked(answers).float()
        return Batch(
            basket=torch.tensor([self._encoder.basket_tokens(prefix) for prefix in prefixes]),
            context=torch.tensor([self._contexts[index] for index in drawn]),
            chosen=self._marked(prefixes),
            target=target / target.sum(1, keepdim=True),
        )

    def _split(self, basket: PastBasket) -> tuple[Sequence[str], Sequence[str]]:
        """A prefix, and what may follow it. With no order of adding, any other item may."""
        cut = self._random.randrange(len(basket.items))
        if basket.in_adding_order:
            return basket.items[:cut], basket.items[cut : cut + 1]
        shuffled = self._random.sample(basket.items, len(basket.items))
        return shuffled[:cut], shuffled[cut:]

    def _marked(self, baskets: Sequence[Sequence[str]]) -> Tensor:
        numbers = self._encoder.item_numbers
        marks = torch.zeros(len(baskets), len(numbers), dtype=torch.bool)
        rows = [row for row, basket in enumerate(baskets) for _ in basket]
        marks[rows, [numbers[item] for basket in baskets for item in basket]] = True
        return marks


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
