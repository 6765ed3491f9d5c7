"""How much attention each place in a category draws. Nothing assumes that earlier is better.

A slot is a place counted from the top and from the bottom, so categories of any size share what
is learned. Its log attention is a trend, plus a bump at each end, plus small steps.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.sequencing.model.running_sums import Values

# Far down a long list, neighbouring places share a slot. These are the first place of each.
_FROM_TOP = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 14, 19, 27, 41, 61, 91, 141])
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
    trends = [np.log1p(above) / 2, np.minimum(above, 12) / 8, above / 140]
    ends = [reach[np.minimum(top, len(reach) - 1)], reach[bottom]]
    steps = [top > n for n in range(len(_FROM_TOP) - 1)]
    steps += [bottom > n for n in range(_FROM_BOTTOM - 1)]
    # How strong each part is, is learned too: the data weighs every mix of these spreads.
    spreads = [(0.001,) * 3, *product((0.01, 0.2, 0.8), (0.01, 0.2, 0.8), (0.003, 0.03, 0.2))]
    priors = np.repeat(spreads, [len(trends), len(ends), len(steps)], axis=1)
    return np.column_stack([*trends, *ends, *steps]), priors**2


# (slots, shapes), and a prior variance for each shape's weight in each of the mixes.
SHAPES, _PRIORS = _shapes_and_priors()
# The first mix says that position does not matter, and starts with one chance in four.
_PRIOR_ODDS = np.array([(len(_PRIORS) - 1) / 3] + [1] * (len(_PRIORS) - 1))


@dataclass(frozen=True, eq=False)
class Attention:
    """A posterior over the weights of `SHAPES`."""

    weights: Values
    covariance: Values
    # The chance that position does not matter at all, and the posterior supposing that it does.
    chance_of_none: float = 0
    if_any: "Attention | None" = None

    @classmethod
    def unknown(cls) -> "Attention":
        return cls.given(np.zeros((SHAPES.shape[1],) * 2), np.zeros(SHAPES.shape[1]))

    @classmethod
    def given(cls, precision: Values, evidence: Values) -> "Attention":
        """From a log likelihood of `evidence @ w - w @ precision @ w / 2`."""
        precisions = precision + np.eye(len(evidence)) / _PRIORS[:, None]
        covariances = np.asarray(np.linalg.inv(precisions), float)
        means = covariances @ evidence
        fits = means @ evidence - np.linalg.slogdet(precisions)[1] - np.log(_PRIORS).sum(axis=1)
        log_odds = fits / 2 + np.log(_PRIOR_ODDS)
        chance_of_none = float(np.exp(log_odds[0] - np.logaddexp.reduce(log_odds)))
        if_any = cls(*_averaged(log_odds[1:], means[1:], covariances[1:]))
        return cls(*_averaged(log_odds, means, covariances), chance_of_none, if_any)

    def in_category(self, size: int) -> tuple[Values, Values]:
        """Each place's attention, near 1, and factors of the covariance of its log."""
        shapes = SHAPES[slots_of(np.arange(1, size + 1), size)]
        shapes = shapes - shapes.mean(axis=0)
        return np.exp(shapes @ self.weights), shapes @ np.linalg.cholesky(self.covariance)


def _averaged(log_odds: Values, means: Values, covariances: Values) -> tuple[Values, Values]:
    odds = np.exp(log_odds - log_odds.max())
    odds /= odds.sum()
    apart = means - odds @ means
    return odds @ means, np.tensordot(odds, covariances, 1) + (apart.T * odds) @ apart
