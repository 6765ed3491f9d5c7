"""One period's outcomes: a row for each session or car, under the arm that it was assigned to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from edge.restaurant.targets import Target

Values = NDArray[np.float64]
Mask = NDArray[np.bool]

_PARTY_SIZES = (1, 2, 3, 4, 5, 7, 10)  # the smallest of each group; unknown is a group too
# A mistyped price or a tablet left open would otherwise widen the intervals for good.
CAP_TIMES_USUAL = 10


@dataclass(frozen=True, eq=False)
class Ledger:
    arms: NDArray[np.str_]
    assigned_at: Values  # seconds since 1970
    fell_back: Mask  # its arm had been stopped, so it was shown the control
    days: NDArray[np.int64]  # business days, numbered
    dayparts: NDArray[np.int64]
    covers: NDArray[np.int64]  # 0 where unknown
    abandoned: Mask
    outcomes: dict[Target, Values]  # NaN where the row has no such figure

    def __len__(self) -> int:
        return len(self.arms)

    @cached_property
    def a_day(self) -> float:
        """Closed days count. The outer twentieths are left out, so a wrong clock does no harm."""
        if not len(self):
            return 0
        first, last = np.quantile(self.days, [0.05, 0.95], method="nearest")
        return float(((self.days >= first) & (self.days <= last)).sum() / (last - first + 1))

    def capped(self, target: Target) -> Values:
        """The cap is the same for every arm, and grows with the party."""
        values, heads = self.outcomes[target], self.covers.clip(2)
        if not (usable := np.abs(values) > 0).any():
            return values
        cap = CAP_TIMES_USUAL * heads * np.median(np.abs(values / heads)[usable])
        return np.asarray(values.clip(-cap, cap))

    def adjusted(self, target: Target) -> Values:
        """Each outcome as if its party size and daypart had been the average ones.

        A row is compared with the other rows of its kind, of whatever arm, so its own arm cannot
        sway the adjustment. An abandoned row has no kind: leaving may be the arm's doing.
        """
        values = self.capped(target)
        rows = np.isfinite(values) & ~self.abandoned & ~self.fell_back
        if rows.sum() < 2:
            return values
        sizes = np.digitize(self.covers[rows], _PARTY_SIZES)
        kinds = self.dayparts[rows] * (len(_PARTY_SIZES) + 1) + sizes
        expected = np.full(rows.sum(), values[rows].mean())
        for groups in (sizes, kinds):  # a rare kind leans on its party size, and that on the rest
            others = np.bincount(groups, values[rows])[groups] - values[rows]
            expected = (others + expected) / np.bincount(groups)[groups]
        adjusted = values.copy()
        adjusted[rows] -= expected - expected.mean()
        return adjusted
