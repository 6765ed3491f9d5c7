"""Intervals that stay valid however often they are looked at.

They are asymptotic confidence sequences (Waudby-Smith and others, "Time-uniform central limit
theory and asymptotic confidence sequences"): the usual interval for a difference of means, with
Robbins's normal-mixture boundary in place of 1.96.
"""

import math
from typing import TypeVar

import numpy as np
from msgspec import Struct

from edge.experiments.ledger import Values

FEWEST_AN_ARM = 30
# The boundary is tightest near eight times this many pairs, a month or two at 100 sessions a day.
# It is wide at first, when a few heavy tabs could still fool the variance.
_MIXTURE_PAIRS = 100

Amount = TypeVar("Amount", float, Values)


class Range(Struct, frozen=True):
    estimate: float
    low: float
    high: float

    def times(self, factor: float) -> "Range":
        ends = sorted((self.low * factor, self.high * factor))
        return Range(self.estimate * factor, *ends)


class Lift(Struct, frozen=True):
    """An arm's mean less the control's. `percent` is null if the control's could be zero."""

    control: float
    difference: Range
    percent: Range | None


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
