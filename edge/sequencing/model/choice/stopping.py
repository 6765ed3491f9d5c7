"""Guests who stop at the first dish that appeals never see what stands below it.

So a place gets less attention under popular dishes than under others. Its log attention falls by
`stopping` for each typical dish's worth of extra appeal above it.
"""

import numpy as np
from numpy.typing import NDArray

from edge.sequencing.model.running_sums import Values

_CHANCE_OF_NONE = 0.7
_SPREAD = 0.15
_MOST = 0.6
_LONGEST_READ = 24  # in a longer category, the effect of this many dishes is spread over them all


def surplus(appeals: Values, sizes: NDArray[np.intp]) -> Values:
    """Each dish's appeal beyond its category's mean, in means. Categories lie end to end."""
    means = np.add.reduceat(appeals, sizes.cumsum() - sizes) / sizes
    scales = np.minimum(_LONGEST_READ / sizes, 1)
    return np.asarray((appeals / np.repeat(means, sizes) - 1) * np.repeat(scales, sizes))


def above(surpluses: Values) -> Values:
    """The sum of those above each place. A whole category adds nothing, so they may run on."""
    return np.asarray(surpluses.cumsum(axis=-1) - surpluses)


def estimate(precision: float, evidence: float) -> float:
    """The posterior mean, from a log likelihood of `evidence * s - precision * s**2 / 2`."""
    narrowing = 1 + precision * _SPREAD**2
    if_any = max(evidence, 0) * _SPREAD**2 / narrowing
    odds_of_none = _CHANCE_OF_NONE / (1 - _CHANCE_OF_NONE) * np.sqrt(narrowing)
    return float(min(if_any / (1 + odds_of_none * np.exp(-if_any * evidence / 2)), _MOST))
