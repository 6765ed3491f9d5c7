"""How many tables or cars come in a day."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

_LONGEST_CLOSURE = 21  # days


@dataclass(frozen=True)
class Trade:
    by_day: Counter[int] = field(default_factory=Counter)  # business days, numbered

    def __add__(self, other: "Trade") -> "Trade":
        return Trade(self.by_day + other.by_day)

    @cached_property
    def a_day(self) -> float:
        """The rate of trade, with closed days counted and each weekday weighed alike."""
        counts = self.daily_counts
        # The first and last days may be only part of a day, so others stand in for their weekdays.
        if len(counts) > 8:
            counts = counts[1:-1]
        elif len(counts) == 8:
            counts = counts[1:] if counts[0] < counts[-1] else counts[:-1]
        return fmean(counts[weekday::7].mean() for weekday in range(min(len(counts), 7)))

    @cached_property
    def daily_counts(self) -> NDArray[np.intp]:
        """For the busiest unbroken run of days, less the strays that a wrong clock dated."""
        if not self.by_day:
            return np.zeros(1, np.intp)
        table = np.array(sorted(self.by_day.items()))
        runs = np.split(table, np.flatnonzero(np.diff(table[:, 0]) > _LONGEST_CLOSURE) + 1)
        days, counts = max(runs, key=lambda run: run[:, 1].sum()).T
        up_to, strays = counts.cumsum(), counts.sum() // 100
        kept = (up_to > strays) & (up_to - counts < up_to[-1] - strays)
        return np.bincount(days[kept] - days[kept][0], counts[kept]).astype(np.intp)
