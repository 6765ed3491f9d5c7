"""One period's outcomes: a row for each session or car, under the arm that it was assigned to."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.restaurant.targets import Target

Values = NDArray[np.float64]
Numbers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool]

_PARTY_SIZES = (1, 2, 3, 4, 5, 7, 10)  # the smallest of each group; unknown is a group too
_LONGEST_CLOSURE = 21  # days


@dataclass(frozen=True, eq=False)
class Ledger:
    """Rows are in the order of assignment."""

    arms: NDArray[Any]  # of text
    fell_back: Mask  # its arm had been stopped, so it was shown the control
    days: Numbers  # business days, numbered
    dayparts: Numbers
    covers: Numbers  # 0 where unknown
    abandoned: Mask
    outcomes: dict[Target, Values]  # NaN where the row has no such figure

    def __len__(self) -> int:
        return len(self.arms)

    @cached_property
    def a_day(self) -> float:
        """The rate of trade, with closed days counted and each weekday weighed alike."""
        counts = self.daily_counts
        return fmean(counts[weekday::7].mean() for weekday in range(min(len(counts), 7)))

    @cached_property
    def daily_counts(self) -> NDArray[np.intp]:
        """For the busiest unbroken stretch, without its strays: a wrong clock dates some rows."""
        days = np.sort(self.days)
        days = max(np.split(days, np.flatnonzero(np.diff(days) > _LONGEST_CLOSURE) + 1), key=len)
        strays = len(days) // 100
        if not len(days):
            return np.zeros(1, np.intp)
        days = days[(days >= days[strays]) & (days <= days[-1 - strays])]
        return np.bincount(days - days[0])

    def capped(self, target: Target) -> Values:
        """A mistyped price or a tablet left open would otherwise widen the intervals for good.

        The cap is the same for every arm, grows with the party, and is far above all but the
        top hundredth, so that a café's few dinners are not cut down to its many coffees.
        """
        values, heads = self.outcomes[target].astype(float), self.covers.clip(2)
        if not (usable := np.abs(values) > 0).any():
            return values
        median, high = np.quantile(np.abs(values / heads)[usable], [0.5, 0.99], method="lower")
        cap = heads * max(10 * median, 3 * high)
        return np.asarray(values.clip(-cap, cap, out=values))

    def adjusted(self, target: Target) -> Values:
        """Each outcome as if its party size and daypart had been the average ones.

        A row is compared with the other rows of its kind, of whatever arm, so its own arm cannot
        sway the adjustment. An abandoned row has no kind: leaving may be the arm's doing.
        """
        values = self.capped(target)
        rows = np.isfinite(values) & ~self.abandoned & ~self.fell_back
        if rows.sum() < 2:
            return values
        # A long period has many rows, so this makes few arrays of that length.
        sizes, own = np.digitize(self.covers[rows], _PARTY_SIZES).astype(np.int8), values[rows]
        kinds = self.dayparts[rows].astype(np.int8) * (len(_PARTY_SIZES) + 1) + sizes
        expected = np.full(len(own), own.mean())
        for groups in (sizes, kinds):  # a rare kind leans on its party size, and that on the rest
            expected += np.bincount(groups, own)[groups]
            expected -= own
            expected /= np.bincount(groups)[groups]
        expected -= expected.mean()
        own -= expected
        values[rows] = own
        return values
