"""Intervals that stay valid however often they are looked at.

They are asymptotic confidence sequences (Waudby-Smith and others, "Time-uniform central limit
theory and asymptotic confidence sequences"): the usual interval for a difference of means, with
Robbins's normal-mixture boundary in place of 1.96.
"""

import math
from typing import Annotated, TypeVar

import numpy as np
from msgspec import Struct, structs

from edge.core.decoding import doc
from edge.experiments.model.moments import Pair
from edge.experiments.model.outcomes import Values

FEWEST_AN_ARM = 30
# The boundary is tightest near eight times this many pairs, a month or two at 100 sessions a day.
# It is wide at first, when a few heavy tabs could still fool the variance.
MIXTURE_PAIRS = 100
EARLY_MIXTURE_PAIRS = 40  # for the mix, which is settled within weeks
NEGLIGIBLE = 0.02  # a lift surely smaller than this counts as no difference
Amount = TypeVar("Amount", float, Values)


class Range(Struct, frozen=True):
    """An estimate, with an interval that stays valid however often it is looked at."""

    estimate: Annotated[float, doc("The best single figure.")]
    low: Annotated[float, doc("The interval's lower end.")]
    high: Annotated[float, doc("The interval's upper end.")]

    def __format__(self, spec: str) -> str:
        return f"{self.estimate:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    @property
    def sign(self) -> int:
        """0 unless the whole interval is on one side of zero."""
        return (self.low > 0) - (self.high < 0)

    def is_within(self, reach: float) -> bool:
        return max(-self.low, self.high) < reach

    def times(self, factor: float) -> "Range":
        ends = sorted((self.low * factor, self.high * factor))
        return Range(self.estimate * factor, *ends)


class Lift(Struct, frozen=True):
    """An arm against the control, for one session or car, in the unit of the `Target` measured."""

    control: Annotated[float, doc("The control's mean.")]
    difference: Annotated[Range, doc("The arm's mean less the control's.")]
    percent: Annotated[Range | None, doc("The same in percent. Null if the control's could be 0.")]


def boundary(pairs: Amount, risk: float, mixture: int = MIXTURE_PAIRS) -> Amount:
    """In standard errors. Groups of `a` and `b` rows are worth `a * b / (a + b)` pairs."""
    grown = pairs / mixture
    return ((1 + 1 / grown) * (np.log1p(grown) - 2 * math.log(risk))) ** 0.5  # type: ignore[no-any-return]


def compare(pair: Pair, risk: float) -> Lift | None:
    """None while either has too few rows."""
    if min(group.count for group in pair) < FEWEST_AN_ARM:
        return None
    mean, base = (group.mean for group in pair)
    doubt, base_doubt = _doubts(pair, base, risk, MIXTURE_PAIRS)
    difference = around(mean - base, doubt + base_doubt)
    return Lift(base, difference, percent_change(mean, doubt, base, base_doubt))


def compare_part(
    part: Pair, rest: Pair, whole: Pair, risk: float, mixture: int = MIXTURE_PAIRS
) -> Lift:
    """A part of each row's outcome. Its percent is of the whole, so that parts add up.

    It takes enough rows for `compare`.
    """
    base, change = whole[1].mean, part[0].mean - part[1].mean
    ours, theirs = _doubts(part, base, risk, mixture)
    _, base_doubt = _doubts(whole, base, risk, mixture)
    percent, own, of_whole = None, part[1].variance, whole[1].variance
    if base_doubt:
        # The control's part goes with its whole. Fieller's interval needs that taken out first.
        tie = (own + of_whole - rest[1].variance) / 2 / math.sqrt(own * of_whole or math.inf)
        tie = min(max(tie, -1), 1)  # whatever the rounding of a part that hardly varies
        slope, left = tie * math.sqrt(theirs / base_doubt), ours + theirs * max(1 - tie**2, 0)
        if shifted := percent_change(change + slope * base, left, base, base_doubt):
            percent = Range(*(end + 100 * (1 - slope) for end in structs.astuple(shifted)))
    return Lift(base, around(change, ours + theirs), percent)


def _doubts(groups: Pair, base: float, risk: float, mixture: int) -> list[float]:
    """For each group's mean, the square of its interval's reach."""
    counts = np.array([group.count for group in groups])
    variances = np.array([group.variance for group in groups])
    # A group that has not met its heavy tail, or its first one-star rating, looks steadier than
    # it is. So it is taken to vary as much as both together, and as if one row had been zero.
    least = np.maximum(np.average(variances, weights=counts), base**2 / counts)
    errors = boundary(float(counts.prod() / counts.sum()), risk, mixture)
    return list(map(float, errors**2 * variances.clip(least) / counts))


def around(estimate: float, doubt: float) -> Range:
    return Range(estimate, estimate - math.sqrt(doubt), estimate + math.sqrt(doubt))


def percent_change(mean: float, doubt: float, base: float, base_doubt: float) -> Range | None:
    """Fieller's interval, which leaves out 0% exactly when the difference's leaves out 0."""
    if base <= math.sqrt(base_doubt):
        return None
    firm = base**2 - base_doubt
    reach = math.sqrt(doubt * firm + base_doubt * mean**2)
    ratios = mean / base, (mean * base - reach) / firm, (mean * base + reach) / firm
    return Range(*(100 * (ratio - 1) for ratio in ratios))
