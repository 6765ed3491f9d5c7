"""Telling a dish's appeal from its slot's attention, starting from a prior.

A pick goes to a dish with a chance of appeal x attention, over the sum of that for the dishes
shown beside it. The number of picks is taken as given, so a large party is never mistaken for a
good order, and sessions of every arm count. Newton steps fit a normal posterior to the logs.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from edge.core.settings import Daypart
from edge.sequencing.model.choice.observations import Evidence
from edge.sequencing.model.choice.slots import SHAPES, SLOTS, Attention
from edge.sequencing.model.running_sums import Values

_DISH_SPREAD = 1.0
_DAYPART_SPREAD = 0.3
_TILL_TO_TABLET_SPREAD = 0.35  # a till's sales had other guests, and a menu order of their own
_SALES_THAT_DATE_A_DISH = 10  # with fewer, a late first sale may just mean that it is rare
_SETTLED = 0.02
_MOST_STEPS = 25
_TINY = 1e-6


@dataclass(frozen=True, eq=False)
class Prior:
    """Log appeal is normal, with a part that all dayparts share and a small part for each."""

    mean: Values
    variance: Values

    @classmethod
    def unknown(cls, dishes: int) -> "Prior":
        return cls(np.zeros(dishes), np.full(dishes, _DISH_SPREAD**2))

    @classmethod
    def from_till(cls, category_of: NDArray[np.intp], sales: NDArray[np.intp]) -> "Prior":
        """`sales` has a dish for each time that one was ordered, oldest first.

        A dish is judged from its first sale on. One that never sold may be new, so it starts
        as a typical one.
        """
        sold = np.bincount(sales, minlength=len(category_of))
        chances = np.ones(len(category_of))
        for category in np.unique(category_of[sales]):
            own = sales[category_of[sales] == category]
            dishes, first = np.unique(own, return_index=True)
            chances[dishes] = len(own) - first * (sold[dishes] >= _SALES_THAT_DATE_A_DISH)
        known, rates = sold > 0, np.log(sold.clip(1) / chances)
        typical = np.bincount(category_of, rates) / np.bincount(category_of, known).clip(1)
        noise = 1 / sold.clip(1) + _TILL_TO_TABLET_SPREAD**2
        trust = known * _DISH_SPREAD**2 / (_DISH_SPREAD**2 + noise)
        return cls(trust * (rates - typical[category_of]), (1 - trust) * _DISH_SPREAD**2)

    @property
    def covariance(self) -> Values:
        """(dishes, dayparts, dayparts)"""
        return self.variance[:, None, None] + _DAYPART_SPREAD**2 * np.eye(len(Daypart))


@dataclass(frozen=True, eq=False)
class Beliefs:
    log_appeal: Values  # (dishes, dayparts)
    variance: Values
    attention: Attention

    @classmethod
    def before_sessions(cls, prior: Prior) -> "Beliefs":
        variance = np.diagonal(prior.covariance, axis1=1, axis2=2)
        mean = np.broadcast_to(prior.mean[:, None], variance.shape)
        return cls(mean, variance, Attention.unknown())

    @property
    def appeal(self) -> Values:
        return np.asarray(np.exp(self.log_appeal + self.variance / 2))


def fit(evidence: Evidence, category_of: NDArray[np.intp], prior: Prior, start: Beliefs) -> Beliefs:
    """`start` changes how long this takes, and not where it ends."""
    if not len(evidence.cells):
        return Beliefs.before_sessions(prior)
    weighted = evidence.picks * evidence.weights[evidence.observation_of]
    trust = min(evidence.independence, 1)
    picked = trust * _table(evidence.picked_cells, weighted, len(category_of))
    beliefs = start
    for _ in range(_MOST_STEPS):
        aim = _newton(picked, trust * _expected(evidence, beliefs), category_of, prior, beliefs)
        beliefs, distance = _towards(beliefs, aim)
        if distance < _SETTLED:
            break
    return beliefs


def _table(cells: NDArray[np.integer], amounts: Values, dishes: int) -> Values:
    """(dishes, dayparts, slots)"""
    sums = np.bincount(cells, amounts, dishes * len(Daypart) * SLOTS)
    return sums.reshape(dishes, len(Daypart), SLOTS).astype(float)


def _expected(evidence: Evidence, beliefs: Beliefs) -> Values:
    """The picks that these beliefs would expect in each cell."""
    attention = np.exp(SHAPES @ beliefs.attention.weights)
    of_cells = beliefs.appeal[:, :, None] * attention
    expected = np.zeros(of_cells.size)
    for categories, cells in evidence.chunks:
        pulls, sizes = of_cells.take(cells), evidence.sizes[categories]
        totals = np.add.reduceat(pulls, sizes.cumsum() - sizes)
        pulls *= np.repeat(evidence.made[categories] / totals, sizes)
        expected += np.bincount(cells, pulls, len(expected))
    return expected.reshape(of_cells.shape)


def _newton(
    picked: Values, expected: Values, category_of: NDArray[np.intp], prior: Prior, now: Beliefs
) -> Beliefs:
    """The step is a weighted regression, with each dish and each category's level solved out."""
    surprise, weights = picked - expected, now.attention.weights
    counts = expected.sum(axis=2) + _TINY  # (dishes, dayparts)
    usual = expected @ SHAPES / counts[:, :, None]  # the shapes of the slots that each dish had
    flat = usual.reshape(-1, len(weights))

    # What is learned from the same dish in different slots...
    precision = (SHAPES.T * expected.sum(axis=(0, 1))) @ SHAPES - (flat.T * counts.ravel()) @ flat
    evidence = precision @ weights + surprise.sum(axis=(0, 1)) @ SHAPES
    evidence -= surprise.sum(axis=2).ravel() @ flat

    # ...and, as far as the prior vouches for them, from different dishes.
    seen = now.log_appeal - prior.mean[:, None] + usual @ weights + surprise.sum(axis=2) / counts
    trust = np.linalg.inv(prior.covariance + np.eye(len(Daypart)) / counts[:, None])
    columns = _without_levels(np.dstack([usual, seen]), trust, category_of)
    sums = np.tensordot(columns, trust @ columns, axes=([0, 1], [0, 1]))
    attention = Attention.given(precision + sums[:-1, :-1], evidence + sums[:-1, -1])

    gain = prior.covariance @ trust
    own = columns @ np.append(-attention.weights, 1)
    variance = np.diagonal(prior.covariance - gain @ prior.covariance, axis1=1, axis2=2)
    return Beliefs(prior.mean[:, None] + np.einsum("dab,db->da", gain, own), variance, attention)


def _without_levels(columns: Values, trust: Values, category_of: NDArray[np.intp]) -> Values:
    """Picks show only how the dishes of a category compare, so its mean is taken out."""
    starts, group = np.unique(category_of, return_index=True, return_inverse=True)[1:]
    totals = np.add.reduceat(trust, starts), np.add.reduceat(trust @ columns, starts)
    return np.asarray(columns - np.linalg.solve(*totals)[group])


def _towards(now: Beliefs, aim: Beliefs) -> tuple[Beliefs, float]:
    """A step short enough not to overshoot, and how far the aim was."""
    appeal, weights = aim.log_appeal - now.log_appeal, aim.attention.weights - now.attention.weights
    slots = float(np.ptp(SHAPES @ weights))
    attention = replace(aim.attention, weights=now.attention.weights + weights / max(slots, 1))
    moved = Beliefs(now.log_appeal + appeal.clip(-1, 1), aim.variance, attention)
    return moved, max(slots, float((np.abs(appeal) / np.sqrt(aim.variance)).max()) / 10)
