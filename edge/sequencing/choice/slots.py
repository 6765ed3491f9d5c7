"""How much attention each place in a category draws. Nothing assumes that earlier is better.

A slot is a place counted from the top and from the bottom, so categories of any size share what
is learned. Its log attention is a trend, plus a bump at each end, plus small steps.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.sequencing.tally import Values

# Far down a long list, neighbouring places share a slot. These are the first place of each.
_FROM_TOP = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 14, 19, 27, 41])
_FROM_BOTTOM = 4
SLOTS = len(_FROM_TOP) * _FROM_BOTTOM


def slots_of(positions: NDArray[Any], sizes: NDArray[Any] | int) -> NDArray[np.intp]:
    """`positions` count from 1, in categories of `sizes` dishes."""
    from_top = np.searchsorted(_FROM_TOP, positions, side="right") - 1
    from_bottom = np.minimum(sizes - positions.astype(np.intp), _FROM_BOTTOM - 1)
    return np.asarray(from_top * _FROM_BOTTOM + from_bottom)


def _shapes_and_priors() -> tuple[Values, Values]:
    top, bottom = np.divmod(np.arange(SLOTS), _FROM_BOTTOM)
    above, reach = _FROM_TOP[top] - 1, np.array([1, 0.5, 0.2, 0])
    trends = [np.log1p(above) / 2, np.minimum(above, 12) / 8]
    ends = [reach[np.minimum(top, len(reach) - 1)], reach[bottom]]
    steps = [top > n for n in range(len(_FROM_TOP) - 1)]
    steps += [bottom > n for n in range(_FROM_BOTTOM - 1)]
    # How strong each part is, is learned too: the data weighs every mix of these spreads.
    spreads = product((0.01, 0.2, 0.8), (0.01, 0.2, 0.8), (0.003, 0.03, 0.2))
    priors = np.repeat(list(spreads), [len(trends), len(ends), len(steps)], axis=1)
    return np.column_stack([*trends, *ends, *steps]), priors**2


# (slots, shapes), and a prior variance for each shape's weight in each of the mixes.
SHAPES, _PRIORS = _shapes_and_priors()


@dataclass(frozen=True, eq=False)
class Attention:
    """A posterior over the weights of `SHAPES`."""

    weights: Values
    covariance: Values

    @classmethod
    def unknown(cls) -> "Attention":
        return cls.given(np.zeros((SHAPES.shape[1],) * 2), np.zeros(SHAPES.shape[1]))

    @classmethod
    def given(cls, precision: Values, evidence: Values) -> "Attention":
        """From a log likelihood of `evidence @ w - w @ precision @ w / 2`."""
        precisions = precision + np.eye(len(evidence)) / _PRIORS[:, None]
        covariances = np.linalg.inv(precisions)
        means = covariances @ evidence
        fits = means @ evidence - np.linalg.slogdet(precisions)[1] - np.log(_PRIORS).sum(axis=1)
        odds = np.exp((fits - fits.max()) / 2)
        odds /= odds.sum()
        apart = means - odds @ means
        return cls(odds @ means, np.tensordot(odds, covariances, 1) + (apart.T * odds) @ apart)

    def in_category(self, size: int) -> tuple[Values, Values]:
        """Each place's attention, near 1, and factors of the covariance of its log."""
        shapes = SHAPES[slots_of(np.arange(1, size + 1), size)]
        shapes = shapes - shapes.mean(axis=0)
        return np.exp(shapes @ self.weights), shapes @ np.linalg.cholesky(self.covariance)
