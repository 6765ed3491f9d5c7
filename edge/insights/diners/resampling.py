"""The bootstrap, over whole diners."""

import numpy as np
from numpy.typing import NDArray

from edge.experiments.model.intervals import Range
from edge.insights.diners.visits import Indices

Numbers = NDArray[np.float64]

_RESAMPLES = 1_000


class Diners:
    """A diner is in several splits, which are not independent, so their rows go together."""

    def __init__(self, diner_of_row: Indices) -> None:
        _, self._owners, self._rows = np.unique(
            diner_of_row, return_inverse=True, return_counts=True
        )
        self.count = len(self._rows)

    def means(self, values: Numbers) -> Numbers:
        """The mean, and then that of each resample. Every call draws the same diners."""
        totals, random = np.bincount(self._owners, values), np.random.default_rng(0)
        draws = (random.integers(self.count, size=self.count) for _ in range(_RESAMPLES))
        return np.array([values.mean(), *(totals[d].sum() / self._rows[d].sum() for d in draws)])


def interval(means: Numbers) -> Range:
    """At 95%, from what `Diners.means` gives, or from any function of such arrays."""
    return Range(float(means[0]), *map(float, np.percentile(means[1:], [2.5, 97.5])))
