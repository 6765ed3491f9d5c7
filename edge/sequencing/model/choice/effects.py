"""How each dish goes with a party's stars or length of stay.

A ridge regression on the share of the party's picks that went to each dish. Party size, daypart,
the number of picks and the categories they came from are allowed for. How much dishes differ at
all is estimated too, so where they do not, every effect stays near zero.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from edge.core.settings import Daypart
from edge.experiments.model.outcomes import winsorised
from edge.sequencing.model.choice.observations import Evidence
from edge.sequencing.model.running_sums import Values

_FEWEST_SESSIONS = 20
_WILD_SPREADS = 4  # a tablet left open overnight says nothing about its dishes
_LARGEST_PARTY = 20  # a mistyped size would bend the allowance for all sizes
_ROUNDS = 4
_MOST_SOLVER_STEPS = 100
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Worth:
    """What a pick adds to a target: an amount for the dish, and one for each dish above it."""

    dishes: Values
    variance: Values
    a_place: float = 0
    a_place_variance: float = 0

    @classmethod
    def known(cls, dishes: Values) -> "Worth":
        return cls(dishes, np.zeros(len(dishes)))

    def __getitem__(self, dishes: NDArray[np.intp]) -> "Worth":
        return replace(self, dishes=self.dishes[dishes], variance=self.variance[dishes])

    def __neg__(self) -> "Worth":
        return Worth(-self.dishes, self.variance, -self.a_place, self.a_place_variance)


def estimate(evidence: Evidence, category_of: NDArray[np.intp], outcomes: Values) -> Worth:
    """`outcomes` has one for each observation, and NaN where it gave none."""
    dishes, observations = len(category_of), len(outcomes)
    picks = np.bincount(evidence.observation_of, evidence.picks, observations)
    usable = np.isfinite(outcomes) & (picks > 0)
    if usable.sum() < _FEWEST_SESSIONS or not np.ptp(tamed := _tamed(outcomes, usable)):
        return Worth.known(np.zeros(dishes))
    weights = usable.astype(float)  # not faded: these are faint, and change less than tastes do
    shares = evidence.picks / picks[evidence.observation_of]
    mean_depths = np.bincount(
        evidence.observation_of, shares * (evidence.positions - 1), observations
    )
    leftover = _beyond(_circumstances(evidence, picks), weights)
    y, depths = leftover(tamed), leftover(mean_depths.astype(float))
    noise = float(np.average(y**2, weights=weights)) + _TINY

    # Columns: each dish, each category, and how far down the picks were.
    rows = np.concatenate(
        [evidence.observation_of, evidence.observation_of, np.arange(observations)]
    )
    last = dishes + category_of[-1] + 1
    columns = [evidence.dishes, dishes + category_of[evidence.dishes], np.full(observations, last)]
    design = _Design(
        rows, np.concatenate(columns), np.concatenate([shares, shares, depths]), weights
    )
    kinds = np.repeat([0, 1, 2], [dishes, last - dishes, 1])
    mean, variance = _ridge(design, leftover, y, noise, kinds)
    return Worth(mean[:dishes], variance[:dishes], float(mean[-1]), float(variance[-1]))


@dataclass(frozen=True, eq=False)
class _Design:
    """A sparse matrix, with a weight for each row."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    entries: Values
    weights: Values

    def times(self, effects: Values) -> Values:
        return np.bincount(self.rows, self.entries * effects[self.columns]).astype(float)

    def gathered(self, by_row: Values, power: int = 1) -> Values:
        amounts = self.entries**power * (by_row * self.weights)[self.rows]
        return np.bincount(self.columns, amounts).astype(float)


def _circumstances(evidence: Evidence, picks: NDArray[np.number]) -> Values:
    dayparts = np.eye(len(Daypart))[
        [observation.daypart.number for observation in evidence.observations]
    ]
    covers = np.array([observation.covers or 0 for observation in evidence.observations]).clip(
        0, _LARGEST_PARTY
    )
    logs = np.log(np.column_stack([covers, picks]).clip(1))
    return np.column_stack([dayparts, covers == 0, logs, logs**2])


def _beyond(circumstances: Values, weights: Values) -> Callable[[Values], Values]:
    """A function that takes out whatever the circumstances explain."""
    weighted = circumstances.T * weights
    solver = np.linalg.pinv(weighted @ circumstances, rcond=1e-10, hermitian=True) @ weighted
    return lambda values: values - circumstances @ (solver @ values)


def _tamed(outcomes: Values, usable: NDArray[np.bool]) -> Values:
    low, middle, high = np.quantile(outcomes[usable], [0.16, 0.5, 0.84])
    reach = _WILD_SPREADS * (high - low) / 2 or np.inf
    tamed = np.full(len(outcomes), middle)
    tamed[usable] = winsorised(outcomes[usable]).clip(middle - reach, middle + reach)
    return tamed


def _ridge(
    design: _Design,
    leftover: Callable[[Values], Values],
    y: Values,
    noise: float,
    kinds: NDArray[np.int_],
) -> tuple[Values, Values]:
    """Posterior means and variances. Each kind of column has a prior variance, fitted as well."""
    information, pull = design.gathered(np.ones(len(y)), power=2), design.gathered(y)
    penalty, mean = np.ones(len(kinds)), np.zeros(len(kinds))

    def normal_equations(effects: Values) -> Values:
        return design.gathered(leftover(design.times(effects))) + penalty * effects

    for _ in range(_ROUNDS):
        mean = _conjugate_gradients(normal_equations, pull, information + penalty, mean)
        variance = noise / (information + penalty)
        # MacKay's update: the effects' squares, over the number that the data has settled.
        settled = np.bincount(kinds, information / (information + penalty))
        penalty = (noise * (settled + _TINY) / (np.bincount(kinds, mean**2) + _TINY * noise))[kinds]
    return mean, variance


def _conjugate_gradients(
    times: Callable[[Values], Values], target: Values, diagonal: Values, x: Values
) -> Values:
    residual = target - times(x)
    direction = residual / diagonal
    size, enough = residual @ direction, 1e-5 * (target @ (target / diagonal))
    for _ in range(_MOST_SOLVER_STEPS):
        if size <= enough:
            break
        image = times(direction)
        step = size / (direction @ image)
        x, residual = x + step * direction, residual - step * image
        size, before = residual @ (residual / diagonal), size
        direction = residual / diagonal + size / before * direction
    return x
