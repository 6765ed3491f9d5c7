"""Accuracy: every prefix of one item or more is a question, and the next item is its answer."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from edge.experiments.model.arms import BoardArm
from edge.experiments.model.intervals import Range
from edge.menu.model.availability import Availability
from edge.suggesting.model import counts, memory
from edge.suggesting.model.bundle import Accuracy
from edge.suggesting.model.context import Context
from edge.suggesting.model.counts import Basket, Counts
from edge.suggesting.model.history import History, PastBasket
from edge.suggesting.model.ranker import SHOWN, FallbackRanker, Network

Ranker = Callable[[Sequence[str], Context], Iterable[str]]

_RESAMPLES = 2_000
_LONGEST_BASKET = 40  # a banquet's hundreds of questions would outweigh a day's cars


def questions(basket: PastBasket) -> Iterator[tuple[Sequence[str], str]]:
    items = basket.items[:_LONGEST_BASKET]
    return ((items[:cut], items[cut]) for cut in range(1, len(items)))


def evenly(baskets: Sequence[PastBasket], most: int) -> list[PastBasket]:
    """At most so many of those that ask a question, spread over the whole history."""
    asking = [basket for basket in baskets if len(basket.items) > 1]
    return asking[:: max(math.ceil(len(asking) / most), 1)]


@dataclass(frozen=True, eq=False)
class Hits:
    """Each array has an entry for each order."""

    questions: NDArray[np.int64]
    top1: NDArray[np.int64]
    top3: NDArray[np.int64]
    last_top1: NDArray[np.int64]  # for the order's last item alone, as in the TxT paper
    last_top3: NDArray[np.int64]
    offered: frozenset[str]

    @classmethod
    def of(cls, ranker: Ranker, baskets: Sequence[PastBasket]) -> "Hits":
        """`baskets` all have two items or more."""
        rows, offered = [], set[str]()
        for basket in baskets:
            found = []
            for prefix, answer in questions(basket):
                ranking = (item for item in ranker(prefix, basket.context) if item not in prefix)
                offered.update(shown := list(islice(ranking, SHOWN)))
                found.append((answer in shown[:1], answer in shown))
            rows.append((len(found), *map(sum, zip(*found, strict=True)), *found[-1]))
        asked, top1, top3, last_top1, last_top3 = np.array(rows, np.int64).T
        return cls(asked, top1, top3, last_top1, last_top3, frozenset(offered))

    @property
    def accuracy(self) -> Accuracy:
        asked = int(self.questions.sum())
        return Accuracy(asked, int(self.top1.sum()) / asked, int(self.top3.sum()) / asked)

    def percent(self, hits: NDArray[np.int64]) -> Range:
        """Of the questions, with a 95% interval from resampling whole orders."""
        random = np.random.default_rng(0)
        draws = (random.integers(len(hits), size=len(hits)) for _ in range(_RESAMPLES))
        shares = [hits[drawn].sum() / self.questions[drawn].sum() for drawn in draws]
        low, high = np.percentile(shares, [2.5, 97.5]).tolist()
        return Range(float(hits.sum() / self.questions.sum()), low, high).times(100)

    def lead_over(self, other: "Hits") -> Range:
        """The paired difference in top-3 accuracy, in points."""
        return self.percent(self.top3 - other.top3)


class Replay:
    """Each store's board, as it would answer with this history behind it and nothing sold out."""

    def __init__(self, history: History) -> None:
        self._history, self._rules = history, Availability(history.menu, frozenset())
        self.chain = cache(self._chain)

    def served(self, arm: BoardArm, model: Network | None = None) -> Ranker:
        def rank(basket: Sequence[str], context: Context) -> Iterable[str]:
            return self.chain(context.store)._replace(model=model).pick(arm, basket, context).items

        return rank

    def _chain(self, store: str | None) -> FallbackRanker:
        own = [b for b in self._history.baskets if b.context.store == store][-counts.WINDOW :]
        items = self._history.menu.item_ids
        counted = Counts.empty(items).changed(Basket(b.items, b.context.hour) for b in own)
        remembered = memory.Memory(items, (b.items for b in own))
        return FallbackRanker(None, remembered, counted, self._rules)
