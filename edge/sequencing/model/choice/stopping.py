"""Guests who stop at the first dish that appeals never see what stands below it.

So a place gets less attention under popular dishes than under others. Its log attention falls by
`stopping` for each typical dish's worth of extra appeal above it.
"""

import numpy as np
from numpy.typing import NDArray

from edge.sequencing.model.running_sums import Values

# The estimate runs high once rankings follow appeal, and too high a one costs more than too low.
_RELIED_ON = 0.7
_CHANCE_OF_NONE = 0.7
_SPREAD = 0.15
_MOST = 0.6
_LONGEST_READ = 24  # in a longer category, the effect of this many dishes is spread over them all


def holds(appeals: Values, sizes: NDArray[np.intp]) -> tuple[Values, Values]:
    """Each dish's appeal in typical dishes, and a typical one's. Categories lie end to end."""
    typical = np.minimum(_LONGEST_READ / sizes, 1)
    means = np.add.reduceat(appeals, sizes.cumsum() - sizes) / sizes
    return appeals * np.repeat(typical / means, sizes), np.repeat(typical, sizes)


def to_rank_by(stopping: float, appeals: Values) -> Values:
    """What each dish of one category takes from the log attention of those below it."""
    return _RELIED_ON * stopping * holds(appeals, np.array([len(appeals)]))[0]


def above(amounts: Values) -> Values:
    """The sum of those before each one."""
    return np.asarray(amounts.cumsum(axis=-1) - amounts)


def estimate(precision: float, evidence: float) -> float:
    """The posterior mean, from a log likelihood of `evidence * s - precision * s**2 / 2`."""
    narrowing = 1 + precision * _SPREAD**2
    if_any = max(evidence, 0) * _SPREAD**2 / narrowing
    odds_of_none = _CHANCE_OF_NONE / (1 - _CHANCE_OF_NONE) * np.sqrt(narrowing)
    return float(min(if_any / (1 + odds_of_none * np.exp(-if_any * evidence / 2)), _MOST))
