"""The learned order as a board holds it: fixed for one daypart, whatever happens to the menu."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple, Self

import numpy as np

from edge.core.settings import Settings
from edge.menu.model.menu import Menu, Ranking

_SAME_DAY = timedelta(hours=12)  # longer than any daypart, and shorter than the wait for its next


class LearnedOrder(NamedTuple):
    items: tuple[str, ...]  # category after category. One in two categories comes twice.
    fixed_at: datetime

    @classmethod
    def of(cls, menu: Menu, ranking: Ranking, now: datetime) -> Self:
        return cls(tuple(menu.listings[index].item for index in ranking.tolist()), now)

    def holds(self, now: datetime, settings: Settings) -> bool:
        is_same_part = settings.daypart(self.fixed_at) is settings.daypart(now)
        return is_same_part and abs(now - self.fixed_at) < _SAME_DAY

    def ranking(self, menu: Menu) -> Ranking:
        """A dish that is new since then goes last."""
        ranks = {listing: rank for rank, listing in enumerate(_numbered(self.items))}
        today = _numbered(listing.item for listing in menu.listings)
        keys = np.array([ranks.get(listing, len(ranks)) for listing in today], np.intp)
        return menu.gathered(np.lexsort((keys, menu.category_numbers)).astype(np.uint16))


def _numbered(items: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Each with how often it has come so far."""
    seen = Counter[str]()
    for item in items:
        seen[item] += 1
        yield item, seen[item]
