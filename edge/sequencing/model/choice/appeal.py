"""Telling a dish's appeal from its slot's attention, starting from a prior.

A pick goes to a dish with a chance of appeal x attention, over the sum of that for the dishes
shown beside it. The number of picks is taken as given, so a large party is never mistaken for a
good order, and sessions of every arm count. Newton steps fit a normal posterior to the logs.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.core.settings import Daypart
from edge.sequencing.model.choice import stopping
from edge.sequencing.model.choice.observations import Evidence
from edge.sequencing.model.choice.slots import SHAPES, SLOTS, Attention, KnownLayout, shapes_for
from edge.sequencing.model.running_sums import Values

_DISH_SPREAD = 1.0
_DAYPART_SPREAD = 0.3
_TILL_TO_TABLET_SPREAD = 0.35  # a till's sales had other guests, and a menu order of their own
_SALES_THAT_DATE_A_DISH = 10  # with fewer, a late first sale may just mean that it is rare
_SETTLED = 0.02
_MOST_STEPS = 25
_TINY = 1e-6


class Habits(NamedTuple):
    """How guests elsewhere read a menu."""

    layout: KnownLayout
    stopping: Values  # a precision and evidence
    demand: Values  # the chance of each of `demand`'s guests
    variation: float  # in log pull, that those chances are worth


@dataclass(frozen=True, eq=False)
class Prior:
    """Log appeal is normal, with a part that all dayparts share and a small part for each."""

    mean: Values
    variance: Values
    habits: Habits | None = None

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

    def joined(self, means: Values, noises: Values, habits: Habits) -> "Prior":
        """With more evidence on each dish. Where there is none, the noise is infinite."""
        variance = 1 / (1 / self.variance + 1 / noises)
        return Prior(variance * (self.mean / self.variance + means / noises), variance, habits)

    def attention(self, precision: Values, evidence: Values) -> Attention:
        return Attention.given(precision, evidence, self.habits.layout if self.habits else None)

    def stopping(self, likelihood: Values) -> float:
        return stopping.estimate(*(likelihood + (self.habits.stopping if self.habits else 0)))

    @property
    def covariance(self) -> Values:
        """(dishes, dayparts, dayparts)"""
        return self.variance[:, None, None] + _DAYPART_SPREAD**2 * np.eye(len(Daypart))


@dataclass(frozen=True, eq=False)
class Beliefs:
    log_appeal: Values  # (dishes, dayparts)
    variance: Values
    attention: Attention
    stopping: float = 0

    @classmethod
    def before_sessions(cls, prior: Prior) -> "Beliefs":
        variance = np.diagonal(prior.covariance, axis1=1, axis2=2)
        mean = np.broadcast_to(prior.mean[:, None], variance.shape)
        attention = prior.attention(np.zeros((SHAPES, SHAPES)), np.zeros(SHAPES))
        return cls(mean, variance, attention, prior.stopping(np.zeros(2)))

    @property
    def appeal(self) -> Values:
        return np.asarray(np.exp(self.log_appeal + self.variance / 2))


class Reader:
    """How strongly these beliefs expect each dish in a sequence to draw picks."""

    def __init__(self, beliefs: Beliefs, category_of: NDArray[np.intp]) -> None:
        self.category_of, self._stopping = category_of, beliefs.stopping
        self._appeal = beliefs.appeal
        attention = beliefs.attention.of_slots(_lengths(category_of))
        self._of_cells = self._appeal[:, :, None] * attention[:, None]

    def pulls(self, cells: NDArray[Any], sizes: NDArray[np.intp]) -> tuple[Values, Values]:
        """For whole categories laid end to end: each pull, and the surplus of appeal above it."""
        own, typical = stopping.holds(self._appeal.take(cells // SLOTS), sizes)
        above = stopping.above(own - typical)  # a whole category adds nothing, so this may run on
        return self._of_cells.take(cells) * np.exp(-self._stopping * above), above


class Tally:
    """The picks that were made, beside those that some beliefs would expect."""

    def __init__(self, evidence: Evidence, beliefs: Beliefs, category_of: NDArray[np.intp]) -> None:
        reader, trust = Reader(beliefs, category_of), min(evidence.independence, 1)
        picks = trust * evidence.picks * evidence.weights[evidence.observation_of]
        # (dishes, dayparts, slots)
        self.expected, self.picked = np.zeros((2, len(category_of), len(Daypart), SLOTS))
        np.add.at(self.picked.ravel(), evidence.cells[evidence.picked], picks)
        # The surplus above expected picks, by dish and daypart; its square; and that above picks.
        self._above, self._squares, self._above_picks = np.zeros(beliefs.variance.size), 0.0, 0.0
        for categories, run in evidence.chunks:
            cells, sizes = evidence.cells[run].astype(np.intp), evidence.sizes[categories]
            expected, above = reader.pulls(cells, sizes)
            totals = np.add.reduceat(expected, sizes.cumsum() - sizes)
            expected *= np.repeat(trust * evidence.made[categories] / totals, sizes)
            np.add.at(self.expected.ravel(), cells, expected)
            self._above += np.bincount(cells // SLOTS, expected * above, len(self._above))
            self._squares += float(expected @ above**2)
            own = slice(*evidence.picked.searchsorted([run.start, run.stop]))
            self._above_picks += float(picks[own] @ above[evidence.picked[own] - run.start])

    def on_stopping(self, now: float) -> Values:
        """A precision and evidence, from the same dish under different neighbours."""
        usual = self._above / (self.expected.sum(axis=2).ravel() + _TINY)
        precision = max(self._squares - usual @ self._above, 0)
        score = usual @ self.picked.sum(axis=2).ravel() - self._above_picks
        return np.array([precision, precision * now + score])

    def on_attention(self, category_of: NDArray[np.intp], now: Values) -> tuple[Values, ...]:
        """A precision and evidence, from the same dish in different slots. They need no prior.

        The third is the mean shape of the slots that each dish had: (dishes, dayparts, shapes).
        """
        lengths, counts = _lengths(category_of), self.expected.sum(axis=2) + _TINY
        usual = np.empty((*counts.shape, SHAPES))
        precision, evidence = np.zeros((SHAPES, SHAPES)), np.zeros(SHAPES)
        for length in np.unique(lengths):
            shapes, own = shapes_for(length), lengths == length
            expected, picked = self.expected[own], self.picked[own]
            usual[own] = expected @ shapes / counts[own, :, None]
            precision += (shapes.T * expected.sum(axis=(0, 1))) @ shapes
            evidence += (picked.sum(axis=(0, 1)) - expected.sum(axis=(0, 1))) @ shapes
        flat, surprise = usual.reshape(-1, SHAPES), (self.picked - self.expected).sum(axis=2)
        precision -= (flat.T * counts.ravel()) @ flat
        return precision, evidence + precision @ now - surprise.ravel() @ flat, usual


def fit(evidence: Evidence, category_of: NDArray[np.intp], prior: Prior, start: Beliefs) -> Beliefs:
    """`start` changes how long this takes, and not where it ends."""
    if not len(evidence.cells):
        return Beliefs.before_sessions(prior)
    beliefs = start
    for _ in range(_MOST_STEPS):
        aim = _newton(Tally(evidence, beliefs, category_of), category_of, prior, beliefs)
        beliefs, distance = _towards(beliefs, aim, int(_lengths(category_of).max()))
        if distance < _SETTLED:
            break
    return beliefs


def _lengths(category_of: NDArray[np.intp]) -> NDArray[np.intp]:
    """That of each dish's category."""
    return np.bincount(category_of)[category_of]


def _newton(tally: Tally, category_of: NDArray[np.intp], prior: Prior, now: Beliefs) -> Beliefs:
    """The step is a weighted regression, with each dish and each category's level solved out."""
    weights = now.attention.weights
    counts = tally.expected.sum(axis=2) + _TINY  # (dishes, dayparts)
    surprise = tally.picked.sum(axis=2) - tally.expected.sum(axis=2)
    precision, evidence, usual = tally.on_attention(category_of, weights)

    # As far as the prior vouches for them, different dishes say something about slots too.
    seen = now.log_appeal - prior.mean[:, None] + usual @ weights + surprise / counts
    trust = np.linalg.inv(prior.covariance + np.eye(len(Daypart)) / counts[:, None])
    columns = _without_levels(np.dstack([usual, seen]), trust, category_of)
    sums = np.tensordot(columns, trust @ columns, axes=([0, 1], [0, 1]))
    attention = prior.attention(precision + sums[:-1, :-1], evidence + sums[:-1, -1])

    gain = prior.covariance @ trust
    own = columns @ np.append(-attention.weights, 1)
    variance = np.diagonal(prior.covariance - gain @ prior.covariance, axis1=1, axis2=2)
    log_appeal = prior.mean[:, None] + np.einsum("dab,db->da", gain, own)
    return Beliefs(log_appeal, variance, attention, prior.stopping(tally.on_stopping(now.stopping)))


def _without_levels(columns: Values, trust: Values, category_of: NDArray[np.intp]) -> Values:
    """Picks show only how the dishes of a category compare, so its mean is taken out."""
    starts, group = np.unique(category_of, return_index=True, return_inverse=True)[1:]
    totals = np.add.reduceat(trust, starts), np.add.reduceat(trust @ columns, starts)
    return np.asarray(columns - np.linalg.solve(*totals)[group])


def _towards(now: Beliefs, aim: Beliefs, length: int) -> tuple[Beliefs, float]:
    """A step short enough not to overshoot, and how far the aim was."""
    appeal, weights = aim.log_appeal - now.log_appeal, aim.attention.weights - now.attention.weights
    slots = float(np.ptp(shapes_for(length) @ weights))
    attention = replace(aim.attention, weights=now.attention.weights + weights / max(slots, 1))
    moved = Beliefs(now.log_appeal + appeal.clip(-1, 1), aim.variance, attention, aim.stopping)
    appeals = float((np.abs(appeal) / np.sqrt(aim.variance)).max()) / 10
    return moved, max(slots, appeals, abs(aim.stopping - now.stopping))
