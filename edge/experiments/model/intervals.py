"""Intervals that stay valid however often they are looked at.

They are asymptotic confidence sequences (Waudby-Smith and others, "Time-uniform central limit
theory and asymptotic confidence sequences"): the usual interval for a difference of means, with
Robbins's normal-mixture boundary in place of 1.96.
"""

import math
from typing import Annotated, TypeVar

import numpy as np
from msgspec import Struct

from edge.core.decoding import doc
from edge.experiments.model.outcomes import Values

FEWEST_AN_ARM = 30
# The boundary is tightest near eight times this many pairs, a month or two at 100 sessions a day.
# It is wide at first, when a few heavy tabs could still fool the variance.
_MIXTURE_PAIRS = 100
NEGLIGIBLE = 0.02  # a lift surely smaller than this counts as no difference
LONGEST_DAYS = 3650
_TYPICAL_LIFT = 0.05
Amount = TypeVar("Amount", float, Values)


class Range(Struct, frozen=True):
    """An estimate, with an interval that stays valid however often it is looked at."""

    estimate: Annotated[float, doc("The best single figure.")]
    low: Annotated[float, doc("The interval's lower end.")]
    high: Annotated[float, doc("The interval's upper end.")]

    def __format__(self, spec: str) -> str:
        return f"{self.estimate:{spec}} ({self.low:{spec}} to {self.high:{spec}})"

    def times(self, factor: float) -> "Range":
        ends = sorted((self.low * factor, self.high * factor))
        return Range(self.estimate * factor, *ends)


class Lift(Struct, frozen=True):
    """An arm against the control, for one session or car, in the unit of the `Target` measured."""

    control: Annotated[float, doc("The control's mean.")]
    difference: Annotated[Range, doc("The arm's mean less the control's.")]
    percent: Annotated[Range | None, doc("The same in percent. Null if the control's could be 0.")]


def boundary(pairs: Amount, risk: float) -> Amount:
    """In standard errors. Groups of `a` and `b` rows are worth `a * b / (a + b)` pairs."""
    grown = pairs / _MIXTURE_PAIRS
    return ((1 + 1 / grown) * (np.log1p(grown) - 2 * math.log(risk))) ** 0.5  # type: ignore[no-any-return]


def compare(arm: Values, control: Values, risk: float) -> Lift | None:
    """None while either has too few rows. NaNs are left out."""
    groups = [values[np.isfinite(values)] for values in (arm, control)]
    counts = np.array(list(map(len, groups)))
    if counts.min() < FEWEST_AN_ARM:
        return None
    mean, base = (float(group.mean()) for group in groups)
    variances = np.array([group.var(ddof=1) for group in groups])
    # A group that has not met its heavy tail, or its first one-star rating, looks steadier than
    # it is. So it is taken to vary as much as both together, and as if one row had been zero.
    least = np.maximum(np.average(variances, weights=counts), base**2 / counts)
    spreads = boundary(float(counts.prod() / counts.sum()), risk) ** 2 * variances.clip(least)
    doubt, base_doubt = (spreads / counts).tolist()
    reach = math.sqrt(doubt + base_doubt)
    difference = Range(mean - base, mean - base - reach, mean - base + reach)
    return Lift(base, difference, percent_change(mean, doubt, base, base_doubt))


def percent_change(mean: float, doubt: float, base: float, base_doubt: float) -> Range | None:
    """Fieller's interval, which leaves out 0% exactly when the difference's leaves out 0."""
    if base <= math.sqrt(base_doubt):
        return None
    firm = base**2 - base_doubt
    reach = math.sqrt(doubt * firm + base_doubt * mean**2)
    ratios = mean / base, (mean * base - reach) / firm, (mean * base + reach) / firm
    return Range(*(100 * (ratio - 1) for ratio in ratios))


class Forecast(Struct, frozen=True):
    """How long it will take to tell a lift from chance."""

    days: Annotated[int, doc("About how many more days, and 3,650 at most.")]
    percent: Annotated[float, doc("The size of that lift, in percent of the control's mean.")]


def forecast(
    values: Values, a_day: float, shares: tuple[float, float], lift: Lift | None, risk: float
) -> Forecast | None:
    """Until the interval is narrow enough to settle a lift like the one seen so far.

    `values` are those of every arm, and `shares` those of the two compared.
    """
    known = values[np.isfinite(values)]
    if len(known) < FEWEST_AN_ARM or not known.mean():
        return None
    spread, pair_share = known.std() / abs(known.mean()), math.prod(shares) / sum(shares)
    likely = _likely_lift(lift, spread**2 / (len(known) * pair_share))
    days = np.arange(1, LONGEST_DAYS + 1)
    rows = len(known) * (1 + days * a_day / len(values))
    reach = boundary(rows * pair_share, risk) * spread / np.sqrt(rows * pair_share)
    sought = max(likely, NEGLIGIBLE - likely)
    settled = (reach <= sought) & (rows * min(shares) >= FEWEST_AN_ARM)
    return Forecast(int(days[settled][0]) if settled.any() else LONGEST_DAYS, 100 * sought)


def _likely_lift(lift: Lift | None, variance: float) -> float:
    """An early estimate is mostly noise, so it is weighed against a typical lift."""
    if lift is None or lift.percent is None:
        return _TYPICAL_LIFT
    trust = _TYPICAL_LIFT**2 / (_TYPICAL_LIFT**2 + variance)
    return math.sqrt((trust * lift.percent.estimate / 100) ** 2 + trust * variance)
