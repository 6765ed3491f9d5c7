"""Suggestions from counting past baskets. They need no training and follow new orders at once."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.menu.model.menu import Menu
from edge.suggesting.model.context import Context, Scores

WINDOW = 20_000  # baskets
# Pseudo-counts that keep a rare item or a quiet hour from deciding on the strength of one order.
_ITEM_PRIOR = 5
_HOUR_PRIOR = 10
_FEWEST_ORDERS = 5
_MORE_THAN_USUAL = 1.25
_BEST_SELLERS = 10


class Basket(NamedTuple):
    items: tuple[str, ...]  # distinct
    hour: int | None


@dataclass(frozen=True, eq=False)
class Counts:
    items: tuple[str, ...]
    together: NDArray[np.int32]  # (items, items): baskets with both; the diagonal, with one
    by_hour: NDArray[np.int32]  # (24, items)
    baskets: int = 0

    @classmethod
    def empty(cls, items: Iterable[str]) -> "Counts":
        size = len(items := tuple(items))
        return cls(items, np.zeros((size, size), np.int32), np.zeros((24, size), np.int32))

    def changed(self, added: Iterable[Basket], removed: Iterable[Basket] = ()) -> "Counts":
        together, by_hour = self.together.copy(), self.by_hour.copy()
        total = self.baskets
        for sign, baskets in ((1, added), (-1, removed)):
            for basket in baskets:
                known, total = self.known(basket.items), total + sign
                together[known[:, None], known] += sign
                if basket.hour is not None:
                    by_hour[basket.hour, known] += sign
        return Counts(self.items, together, by_hour, total)

    @property
    def popularity(self) -> Scores:
        return Scores(self.items, self.together.diagonal())

    @cached_property
    def most_popular(self) -> list[str]:
        """The items that were ever sold, by the number of baskets that held them."""
        return list(self.popularity.ranked())

    def scores(self, basket: Sequence[str], context: Context) -> Scores:
        """Items bought with this basket's, weighted by how well they sell at this hour."""
        sold, known = self.together.diagonal(), self.known(basket)
        scores = sold.astype(float)
        if sold[known].any():
            scores = (self.together[known] / (sold[known, None] + _ITEM_PRIOR)).sum(axis=0)
        if context.hour is not None:
            scores *= self.hour_lift[context.hour]
        return Scores(self.items, scores)

    @cached_property
    def hour_lift(self) -> NDArray[np.float64]:
        hours, items = self.by_hour.sum(axis=1), self.by_hour.sum(axis=0)
        expected = np.outer(hours, items) / max(items.sum(), 1)
        return np.asarray((self.by_hour + _HOUR_PRIOR) / (expected + _HOUR_PRIOR))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {item: number for number, item in enumerate(self.items)}

    def known(self, items: Iterable[str]) -> NDArray[np.intp]:
        numbers = self.numbers
        return np.array([numbers[item] for item in dict.fromkeys(items) if item in numbers], int)


def reasons(
    picked: Sequence[str],
    basket: Sequence[str],
    hour: int | None,
    counts: Counts,
    menu: Menu,
    new: Collection[str],
) -> list[str]:
    """A few true words for each suggestion. They come from sales alone, so they hide the arm."""
    numbers = counts.numbers
    # Plain numbers: for so few, numpy's arrays cost more than they save.
    cell, baskets = counts.together.item, counts.baskets
    partners = [
        (item, n, cell(n, n))
        for item in basket[-8:]
        if (n := numbers.get(item)) is not None and item in menu.items
    ]

    def reason(item: str) -> str:
        if item in new:
            return "New on the menu"
        if (number := numbers.get(item)) is None or (sold := cell(number, number)) < _FEWEST_ORDERS:
            return "From our menu"
        best, partner = _MORE_THAN_USUAL * sold / baskets, None
        for other, other_number, other_sold in partners:
            both = cell(number, other_number)
            if both >= _FEWEST_ORDERS and both / other_sold > best:
                best, partner = both / other_sold, other
        if partner:
            return f"Often ordered with {menu.items[partner].name}"
        if hour is not None and counts.hour_lift.item(hour, number) > _MORE_THAN_USUAL:
            return "Popular at this time of day"
        return "A best seller" if item in counts.most_popular[:_BEST_SELLERS] else "From our menu"

    return list(map(reason, picked))
