"""How long a restaurant will wait until a lift can be told from chance."""

import math
from enum import StrEnum
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Struct

from edge.core.decoding import doc
from edge.experiments.model.intervals import (
    EARLY_MIXTURE_PAIRS,
    FEWEST_AN_ARM,
    MIXTURE_PAIRS,
    NEGLIGIBLE,
    Lift,
    boundary,
)
from edge.experiments.model.mix import Picks
from edge.experiments.model.outcomes import Values, winsorised

LONGEST_DAYS = 3650
ASSUMED_A_DAY = 100  # where orders have no dates


class Sought(NamedTuple):
    """The lifts are shares of the control's mean."""

    typical: float  # assumed until the records say otherwise
    negligible: float
    mixture: int  # see `boundary`


WHOLE = Sought(0.05, NEGLIGIBLE, MIXTURE_PAIRS)
MIX = Sought(0.03, 0.01, EARLY_MIXTURE_PAIRS)


class Forecast(Struct, frozen=True):
    """How long it will take to tell a lift from chance."""

    days: Annotated[int, doc("About how many more days, and 3,650 at most.")]
    percent: Annotated[float, doc("The size of that lift, in percent of the control's mean.")]


class Basis(StrEnum):
    """The records that forecasts go by: the period's, the latest of any period, or the till's."""

    PERIOD = "period"
    EARLIER = "earlier"
    ORDERS = "orders"
    UNDATED_ORDERS = "undated_orders"


class Outlook(Struct, frozen=True):
    """The trade that forecasts expect."""

    basis: Annotated[Basis, doc("Which records it goes by.")]
    count: Annotated[int, doc("How many of them have a figure for the target.")]
    a_day: Annotated[float, doc("How many such come a day. 100 is assumed if they have no dates.")]
    spread: Annotated[float, doc("The target's standard deviation, as a share of its mean.")]
    mix_spread: Annotated[float | None, doc("The same for its mix. Null where it has none.")]

    @classmethod
    def of(
        cls, basis: Basis, values: Values, a_day: float, picks: Picks | None
    ) -> "Outlook | None":
        """`values` are the target's, adjusted. None if they are too few, or have no prices."""
        known = np.isfinite(values)
        if (count := int(known.sum())) < FEWEST_AN_ARM or not (mean := abs(values[known].mean())):
            return None
        mix = float(winsorised(picks.mix(known)[known]).std() / mean) if picks else None
        rate = ASSUMED_A_DAY if basis is Basis.UNDATED_ORDERS else a_day
        return cls(basis, count, rate * count / len(values), float(values[known].std() / mean), mix)


class Wait(NamedTuple):
    """One arm's race with the control."""

    counted: int  # so far, in all arms
    a_day: float
    shares: tuple[float, float]

    def forecast(self, spread: float, lift: Lift | None, sought: Sought, risk: float) -> Forecast:
        """Until the interval is narrow enough to settle a lift like the one seen so far."""
        rows = np.maximum(self.counted + np.arange(LONGEST_DAYS + 1) * self.a_day, 1)  # by day
        counts = np.outer(self.shares, rows)
        variances = (np.maximum(spread**2, 1 / counts) / counts).sum(axis=0)  # as `compare` has it
        likely = _likely_lift(lift, variances[0], sought.typical)
        size = max(likely, sought.negligible - likely)
        errors = boundary(counts.prod(axis=0) / counts.sum(axis=0), risk, sought.mixture)
        is_settled = (errors * np.sqrt(variances) <= size) & (counts.min(axis=0) >= FEWEST_AN_ARM)
        settled = 1 + np.flatnonzero(is_settled[1:])
        return Forecast(int(settled[0]) if len(settled) else LONGEST_DAYS, 100 * size)


def _likely_lift(lift: Lift | None, variance: float, typical: float) -> float:
    """An early estimate is mostly noise, so it is weighed against a typical lift."""
    if lift is None or lift.percent is None:
        return typical
    trust = typical**2 / (typical**2 + variance)
    return math.sqrt((trust * lift.percent.estimate / 100) ** 2 + trust * variance)
