"""A period's outcomes, or a block's: a row for each session or car, under its assigned arm.

`outliers` and `winsorised` keep a few wild records, such as a mistyped quantity, from outweighing
all the others. Neither looks at a record's arm, so neither can favour one.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.experiments.model.arms import BoardArm, MenuArm
from edge.experiments.model.targets import Target
from edge.experiments.model.trade import Trade

_FEW = 2
_ONE_MORE_EVERY = 500  # records
_TIMES_AS_FAR = 3
_FEWEST_FOR_EACH_CLIPPED = 20
Values = NDArray[np.float64]
Numbers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool]
SHUFFLED = "shuffled"
# What a session or car can really get. `Outcomes.sources` numbers them from 1, and 0 is unknown.
SOURCES: tuple[str, ...] = (*(arm.value for arm in (*MenuArm, *BoardArm)), SHUFFLED)
_PARTY_SIZES = (1, 2, 3, 4, 5, 7, 10)  # the smallest of each group; unknown is a group too
_MOST_HEADS = 12  # or a mistyped party size would lift the cap
_FAR_FROM_THE_MEDIAN = 2  # times the median itself, which no rating can be


def outliers(values: Values, least: float = 0) -> Mask:
    """Those few that are three times as far from the median as any of the rest.

    They are also further from it than `least` times the median itself. A NaN is no outlier.
    """
    known = values[np.isfinite(values)]
    if not (few := min(_FEW + len(known) // _ONE_MORE_EVERY, len(known) // 4)):
        return np.zeros(len(values), bool)
    median = np.median(known, overwrite_input=True)
    np.abs(np.subtract(known, median, out=known), out=known)
    known.partition(-few - 1)
    reach = max(_TIMES_AS_FAR * known[-few - 1], least * abs(median))
    return np.asarray((values > median + reach) | (values < median - reach))


def winsorised(values: Values) -> Values:
    """The two highest count as the third highest, and the two lowest likewise. Takes no NaN."""
    if not (few := min(_FEW, len(values) // _FEWEST_FOR_EACH_CLIPPED)):
        return values
    low, high = np.partition(values, [few, -few - 1])[[few, -few - 1]]
    return np.asarray(values.clip(low, high))


def _explained(values: Values, first_values: Values) -> Values:
    """What a straight line makes of each first basket, less the mean. An empty one is apart."""
    highest = np.quantile(first_values, 0.99, method="lower")  # a typing error may be mended later
    columns = np.column_stack([first_values.clip(0, highest), first_values > 0]).astype(float)
    columns -= columns.mean(axis=0)
    slopes, *_ = np.linalg.lstsq(columns.T @ columns, columns.T @ values, rcond=1e-13)
    return np.asarray(columns @ slopes)


def fallback_share(arm: str, served: dict[str, float]) -> float:
    """Of an arm's sessions or cars, those that got something other than the arm itself."""
    return 1 - served.get(arm, 0) if served else 0


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Rows are in the order of assignment."""

    arms: NDArray[Any]  # of text
    fell_back: Mask  # its arm had been stopped, so it was shown the control
    days: Numbers  # business days, numbered
    dayparts: Numbers
    covers: Numbers  # 0 where unknown
    abandoned: Mask
    values: dict[Target, Values]  # NaN where the row has no such figure
    # The day of each table or car that the experiment could not count. That was trade all the same.
    uncounted_days: Numbers = field(default_factory=lambda: np.zeros(0, np.int32))
    sources: Numbers = field(default_factory=lambda: np.zeros(0, np.int8))  # empty if unknown
    serials: Numbers = field(default_factory=lambda: np.zeros(0, np.int64))  # of the records
    # What each car's basket was worth before its first suggestion: 0 if it was empty or is unknown.
    first_values: Values = field(default_factory=lambda: np.zeros(0))

    def __len__(self) -> int:
        return len(self.arms)

    @cached_property
    def trade(self) -> Trade:
        return Trade(Counter(np.append(self.days, self.uncounted_days).astype(int).tolist()))

    def capped(self, target: Target) -> Values:
        """A mistyped price or a tablet left open would otherwise widen the intervals for good.

        An outlier becomes NaN, and what is common enough to be none is capped. The cap is the
        same for every arm, grows with the party, and is far above all but the top hundredth, so
        that a café's few dinners are not cut down to its many coffees.
        """
        values, heads = self.values[target].astype(float), self.covers.clip(2, _MOST_HEADS)
        values[outliers(values, _FAR_FROM_THE_MEDIAN) & ~self.abandoned] = np.nan
        if not (usable := np.abs(values) > 0).any():
            return values
        median, high = np.quantile(np.abs(values / heads)[usable], [0.5, 0.99], method="lower")
        cap = heads * max(10 * median, 3 * high)
        return np.asarray(values.clip(-cap, cap, out=values))

    def adjusted(self, target: Target, with_tails: bool = False) -> Values:
        """Each outcome as if its party size, daypart and first basket had been the average ones.

        A row is compared with the other rows of its kind, of whatever arm, so its own arm cannot
        sway the adjustment. An abandoned row has no kind: leaving may be the arm's doing.
        No row then stands out further than two others do, so none can decide a verdict alone.
        A forecast asks for them `with_tails`: the long period that it foresees will keep such rows.
        """
        values = self.capped(target)
        if self.first_values.any() and (known := np.isfinite(values) & ~self.fell_back).any():
            values[known] -= _explained(values[known], self.first_values[known])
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
        values[rows] = own if with_tails else winsorised(own)
        return values
