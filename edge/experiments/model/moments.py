"""All that an interval needs to know of a group of outcomes."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from edge.experiments.model.outcomes import Values

FEWEST_FOR_A_VARIANCE = 2


class Moments(Struct, frozen=True):
    """The bounds are for what a store sends to head office."""

    count: Annotated[int, Meta(ge=FEWEST_FOR_A_VARIANCE, le=10**9)]
    mean: Annotated[float, Meta(ge=-1e15, le=1e15)]
    variance: Annotated[float, Meta(ge=0, le=1e30)]

    @classmethod
    def of(cls, values: Values) -> "Moments":
        """NaNs are left out."""
        known = values[np.isfinite(values)]
        if len(known) < FEWEST_FOR_A_VARIANCE:
            return cls(len(known), float(known.sum()), 0)
        return cls(len(known), float(known.mean()), float(known.var(ddof=1)))

    def __add__(self, other: "Moments") -> "Moments":
        """Those of both groups together."""
        if not (self.count and other.count):
            return self if self.count else other
        count, gap = self.count + other.count, other.mean - self.mean
        within = (self.count - 1) * self.variance + (other.count - 1) * other.variance
        between = gap**2 * self.count * other.count / count
        return Moments(
            count, self.mean + gap * other.count / count, (within + between) / (count - 1)
        )


Pair = tuple[Moments, Moments]  # an arm's, and the control's
