"""How much attention each place in a category draws. Nothing assumes that earlier is better.

A slot is a place counted from the top and from the bottom, so categories of any size share what
is learned. Its log attention is a sum of shapes: trends, a bump at each end, steps from one place
to the next, and the columns of a grid. A layout says which shapes may be strong, and the data
weighs every layout.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.sequencing.model.running_sums import Values

# Far down a long list, neighbouring places share a slot. These are the places above each slot.
_ABOVE = np.array([*range(24), 24, 30, 40, 60, 90, 140])
_FROM_TOP = np.searchsorted(_ABOVE, np.arange(_ABOVE[-1] + 1), side="right") - 1
_FROM_BOTTOM = 4
SLOTS = len(_ABOVE) * _FROM_BOTTOM

_STEPS = np.array([*range(1, 13), 15, 16, 18, 20, 24, 30, 40, 60, 90, 140])  # places above each
_COLUMNS = np.array([(width, column) for width in (2, 3, 4, 5) for column in range(1, width)])
_FOLDS = range(3, 13)  # places on the first screen
_NONE, _FAINT = 0.001, 0.01
_NO_CHANCE = 1e-12


def slots_of(positions: NDArray[Any], sizes: NDArray[Any] | int) -> NDArray[np.intp]:
    """`positions` count from 1, in categories that show `sizes` dishes."""
    positions = positions.astype(np.intp)
    from_bottom = np.minimum(sizes - positions, _FROM_BOTTOM - 1)
    return np.asarray(_FROM_TOP.take(positions - 1, mode="clip") * _FROM_BOTTOM + from_bottom)


@lru_cache(maxsize=128)
def shapes_for(length: int) -> Values:
    """(slots, shapes), in a category that has this many dishes on the menu."""
    top, bottom = np.divmod(np.arange(SLOTS), _FROM_BOTTOM)
    above, reach = _ABOVE[top], np.array([1, 0.5, 0.2, 0])
    trends = [np.log1p(above) / 2, np.minimum(above, 12) / 8, above / 140]
    depth = np.minimum(above / max(length - 1, 1), 1)
    ends = [reach[np.minimum(top, len(reach) - 1)], reach[bottom]]
    steps = [above >= step for step in _STEPS] + [bottom > n for n in range(_FROM_BOTTOM - 1)]
    is_exact = np.diff(_ABOVE, append=0)[top] == 1
    columns = [np.where(is_exact, above % n >= column, 1 - column / n) for n, column in _COLUMNS]
    return np.column_stack([*trends, depth, (2 * depth - 1) ** 2, *ends, *steps, *columns])


def _spreads(
    trends: float,
    depths: float,
    ends: float,
    steps: Values | float,
    columns: Values | float = _NONE,
) -> Values:
    """The prior spread of each shape's weight."""
    steps = np.broadcast_to(steps, len(_STEPS))
    from_bottom = np.full(_FROM_BOTTOM - 1, steps.min())
    smooth = np.repeat([trends, depths, ends], [3, 2, 2])
    return np.concatenate([smooth, steps, from_bottom, np.broadcast_to(columns, len(_COLUMNS))])


def _layouts() -> Iterator[tuple[float, Values]]:
    """Each one's prior odds and spreads. The first says that position does not matter."""
    yield 12, _spreads(_NONE, _NONE, _NONE, _NONE)
    for trends, ends, steps in product((_FAINT, 0.2, 0.8), (_FAINT, 0.3), (0.003, 0.03, 0.2)):
        yield 1, _spreads(trends, _FAINT, ends, steps)
    for depths, steps in product((0.2, 0.6), (0.003, 0.05)):
        yield 1.5, _spreads(_FAINT, depths, _FAINT, steps)
    for width, rows in product(np.unique(_COLUMNS[:, 0]), (0.1, 0.35)):
        columns = np.where(_COLUMNS[:, 0] == width, 0.15, _NONE)
        yield 1, _spreads(0.05, _FAINT, 0.05, np.where(_STEPS % width, _FAINT, rows), columns)
    for fold in _FOLDS:
        yield 0.4, _spreads(0.15, _FAINT, 0.05, np.where(fold == _STEPS, 0.6, _FAINT))


_PRIOR_ODDS = np.array([odds for odds, _ in _layouts()])
_PRIORS = np.array([spreads**2 for _, spreads in _layouts()])  # (layouts, shapes)
SHAPES = _PRIORS.shape[1]
_PRIOR_PRECISIONS = np.eye(SHAPES) / _PRIORS[:, None]
_PRIOR_SIZES = np.log(_PRIORS).sum(axis=1)


class KnownLayout(NamedTuple):
    """One more layout, learned elsewhere. It is weighed like the rest, so data can overrule it."""

    weights: Values
    covariance: Values
    chance: float  # that guests here are like those
    chance_of_none: float  # that position did not matter there


@dataclass(frozen=True, eq=False)
class Attention:
    """A posterior over the weights of the shapes."""

    weights: Values
    covariance: Values
    # The chance that position does not matter at all, and the posterior supposing that it does.
    chance_of_none: float = 0
    if_any: "Attention | None" = None

    @classmethod
    def given(
        cls, precision: Values, evidence: Values, known: KnownLayout | None = None
    ) -> "Attention":
        """From a log likelihood of `evidence @ w - w @ precision @ w / 2`."""
        precisions, evidences, log_odds = _layouts_with(known)
        precisions, evidences = precisions + precision, evidences + evidence
        covariances = np.asarray(np.linalg.inv(precisions), float)
        means = np.einsum("lab,lb->la", covariances, evidences)
        fits = (means * evidences).sum(axis=1) - np.linalg.slogdet(precisions)[1]
        log_odds = log_odds + fits / 2
        chance_of_none = float(np.exp(log_odds[0] - np.logaddexp.reduce(log_odds)))
        if_any = cls(*_averaged(log_odds[1:], means[1:], covariances[1:]))
        return cls(*_averaged(log_odds, means, covariances), chance_of_none, if_any)

    def of_slots(self, lengths: NDArray[np.intp]) -> Values:
        """(lengths, slots)"""
        distinct, which = np.unique(lengths, return_inverse=True)
        return np.asarray(np.exp([shapes_for(n) @ self.weights for n in distinct])[which])

    def in_category(self, shown: int, length: int) -> tuple[Values, Values]:
        """Each place's attention, near 1, and factors of the covariance of its log."""
        shapes = shapes_for(length)[slots_of(np.arange(1, shown + 1), shown)]
        shapes = shapes - shapes.mean(axis=0)
        return np.exp(shapes @ self.weights), shapes @ np.linalg.cholesky(self.covariance)


def _layouts_with(known: KnownLayout | None) -> tuple[Values, Values, Values]:
    """Each prior as a precision and evidence, and its log odds with its normalising constant."""
    odds, evidences = _PRIOR_ODDS / _PRIOR_ODDS.sum(), np.zeros(_PRIORS.shape)
    if known is None:
        return _PRIOR_PRECISIONS, evidences, np.log(odds) - _PRIOR_SIZES / 2
    odds = np.append((1 - known.chance) * odds, known.chance * (1 - known.chance_of_none))
    odds[0] += known.chance * known.chance_of_none
    precision = np.linalg.inv(known.covariance)
    evidence = precision @ known.weights
    size = np.linalg.slogdet(known.covariance)[1] + evidence @ known.weights
    log_odds = np.log(odds.clip(_NO_CHANCE)) - np.append(_PRIOR_SIZES, size) / 2
    return np.vstack([_PRIOR_PRECISIONS, [precision]]), np.vstack([evidences, evidence]), log_odds


def _averaged(log_odds: Values, means: Values, covariances: Values) -> tuple[Values, Values]:
    odds = np.exp(log_odds - log_odds.max())
    odds /= odds.sum()
    apart = means - odds @ means
    return odds @ means, np.tensordot(odds, covariances, 1) + (apart.T * odds) @ apart
