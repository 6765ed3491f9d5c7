"""How many more days an open question will take."""

import math

import numpy as np
from msgspec import Struct

from edge.experiments.intervals import FEWEST_AN_ARM, Lift, boundary
from edge.experiments.ledger import Values

NEGLIGIBLE = 0.02  # a lift surely smaller than this counts as no difference
LONGEST_DAYS = 3650
_TYPICAL_LIFT = 0.05


class Forecast(Struct, frozen=True):
    """About this many more days will tell a lift of this size from chance."""

    days: int
    percent: float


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
