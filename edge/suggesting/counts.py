"""Suggestions from counting past baskets. They need no training and follow new orders at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.suggesting.context import Context

# Pseudo-counts that keep a rare item or a quiet hour from deciding on the strength of one order.
_ITEM_PRIOR = 5
_HOUR_PRIOR = 10


class Basket(NamedTuple):
    items: tuple[str, ...]  # distinct
    hour: int | None


@dataclass(frozen=True, eq=False)
class Counts:
    items: tuple[str, ...]
    together: NDArray[np.int32]  # (items, items): baskets with both; the diagonal, with one
    by_hour: NDArray[np.int32]  # (24, items)

    @classmethod
    def empty(cls, items: Iterable[str]) -> "Counts":
        size = len(items := tuple(items))
        return cls(items, np.zeros((size, size), np.int32), np.zeros((24, size), np.int32))

    def changed(self, added: Iterable[Basket], removed: Iterable[Basket] = ()) -> "Counts":
        together, by_hour = self.together.copy(), self.by_hour.copy()
        for sign, baskets in ((1, added), (-1, removed)):
            for basket in baskets:
                known = self._known(basket.items)
                together[known[:, None], known] += sign
                if basket.hour is not None:
                    by_hour[basket.hour, known] += sign
        return Counts(self.items, together, by_hour)

    @cached_property
    def most_popular(self) -> list[str]:
        """The items that were ever sold, by the number of baskets that held them."""
        return list(self._ranked(self.together.diagonal()))

    def ranking(self, basket: Sequence[str], context: Context) -> Iterator[str]:
        """Items bought with this basket's, weighted by how well they sell at this hour."""
        sold, known = self.together.diagonal(), self._known(basket)
        scores = sold.astype(float)
        if sold[known].any():
            scores = (self.together[known] / (sold[known, None] + _ITEM_PRIOR)).sum(axis=0)
        if context.hour is not None:
            scores *= self._hour_lift[context.hour]
        return self._ranked(scores)

    @cached_property
    def _hour_lift(self) -> NDArray[np.float64]:
        hours, items = self.by_hour.sum(axis=1), self.by_hour.sum(axis=0)
        expected = np.outer(hours, items) / max(items.sum(), 1)
        return np.asarray((self.by_hour + _HOUR_PRIOR) / (expected + _HOUR_PRIOR))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {item: number for number, item in enumerate(self.items)}

    def _known(self, items: Iterable[str]) -> NDArray[np.intp]:
        numbers = self._numbers
        return np.array([numbers[item] for item in dict.fromkeys(items) if item in numbers], int)

    def _ranked(self, scores: NDArray[np.int32] | NDArray[np.float64]) -> Iterator[str]:
        best_first = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        return map(self.items.__getitem__, best_first.tolist())
