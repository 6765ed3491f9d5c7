"""What one pick of each dish is worth to the target.

Stars and length of stay come from a ridge regression on the share of the party's picks that went
to each dish. Party size, daypart, the number of picks and the categories they came from are allowed
for. How much dishes differ is estimated too, so where they do not, every effect stays near zero.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from edge.core.settings import Daypart
from edge.experiments.model.outcomes import winsorised
from edge.experiments.model.targets import Target
from edge.menu.model.menu import Menu
from edge.sequencing.model.choice.observations import Evidence
from edge.sequencing.model.running_sums import Values

_SINGLE_PORTION_PICKS = 10  # until the picks say otherwise, a pick is one portion
_FEW_PARTIES = 2  # may all have made the same slip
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


def prices_of(menu: Menu) -> Values:
    return np.array([menu.items[dish.item].price for dish in menu.listings], float)


def worth_for(target: Target, menu: Menu, evidence: Evidence) -> Worth:
    """In minor units, in stars, or for the two that involve time, as a share of the whole."""
    items = [menu.items[dish.item] for dish in menu.listings]
    prices = prices_of(menu)
    match target:
        case Target.TAB_VALUE:
            return Worth.known(prices * portions_a_pick(evidence, len(items)))
        case Target.MARGIN:
            costs = [menu.cost_of(item.id, item.price) for item in items]
            return Worth.known((prices - costs) * portions_a_pick(evidence, len(items)))
        case Target.FEEDBACK:
            return -_cost(menu, evidence, -_outcomes(evidence, target))
        case Target.DURATION:
            return _cost(menu, evidence, np.log(_outcomes(evidence, target).clip(1)))
        case Target.REVENUE_RATE:
            revenues = worth_for(Target.TAB_VALUE, menu, evidence).dishes
            usual = np.average(revenues, weights=evidence.by_dish(evidence.picks, len(items)) + 1)
            haste = -worth_for(Target.DURATION, menu, evidence)
            takings = revenues / (usual or 1) - _stay_for_more_picks(evidence)
            return replace(haste, dishes=haste.dishes + takings)


def _stay_for_more_picks(evidence: Evidence) -> float:
    """The share by which a stay grows, for each share by which the picks do."""
    stays = _outcomes(evidence, Target.DURATION)
    picks = np.bincount(evidence.observation_of, evidence.picks, len(stays))
    if (usable := (stays > 0) & (picks > 0)).sum() < _FEWEST_SESSIONS:
        return 0
    moments = np.cov(np.log([picks[usable], stays[usable]]))
    return float(np.clip(moments[0, 1] / (moments[0, 0] + _TINY), 0, 1))


def _cost(menu: Menu, evidence: Evidence, losses: Values) -> Worth:
    """Scrolling may cost time or stars, but an estimate that it gains them is noise."""
    found = _regression(evidence, menu.category_numbers, losses)
    return found if found.a_place > 0 else Worth(found.dishes, found.variance)


def portions_a_pick(evidence: Evidence, dishes: int) -> Values:
    """Whoever picks the wings takes six. Extra portions count as far as others bear them out."""
    trust = (1 - _FEW_PARTIES / _parties_alike(evidence, dishes)).clip(0)
    extra = evidence.by_dish(trust * (evidence.portions - evidence.picks), dishes)
    return 1 + extra / (evidence.by_dish(evidence.picks, dishes) + _SINGLE_PORTION_PICKS)


def _parties_alike(evidence: Evidence, dishes: int) -> Values:
    """For each dish ordered, the parties that took several portions of it, and about as many."""
    doublings = np.ceil(np.log2(evidence.portions / evidence.picks)).astype(np.intp)
    width = doublings.max(initial=0) + 3  # an empty column on either side
    cells = evidence.dishes * width + doublings + 1
    parties = np.bincount(cells, doublings > 0, dishes * width)
    return np.asarray((parties[cells - 1] + parties[cells] + parties[cells + 1]).clip(1), float)


def _outcomes(evidence: Evidence, target: Target) -> Values:
    return np.array([seen.outcome.value(target) for seen in evidence.observations], float)


def _regression(evidence: Evidence, category_of: NDArray[np.intp], outcomes: Values) -> Worth:
    """`outcomes` has one for each observation, and NaN where it gave none."""
    dishes, observations = len(category_of), len(outcomes)
    parties = evidence.observation_of
    picks = np.bincount(parties, evidence.picks, observations)
    usable = np.isfinite(outcomes) & (picks > 0)
    if usable.sum() < _FEWEST_SESSIONS or not np.ptp(tamed := _tamed(outcomes, usable)):
        return Worth.known(np.zeros(dishes))
    weights = usable.astype(float)  # not faded: these are faint, and change less than tastes do
    shares = evidence.picks / picks[parties]
    mean_depths = np.bincount(parties, shares * (evidence.positions - 1), observations)
    leftover = _beyond(_circumstances(evidence, picks), weights)
    y, depths = leftover(tamed), leftover(mean_depths.astype(float))
    noise = float(np.average(y**2, weights=weights)) + _TINY

    # Columns: each dish, each category, and how far down the picks were.
    rows = np.concatenate([parties, parties, np.arange(observations)])
    last = dishes + category_of[-1] + 1
    columns = [evidence.dishes, dishes + category_of[evidence.dishes], np.full(observations, last)]
    entries = np.concatenate([shares, shares, depths])
    design = _Design(rows, np.concatenate(columns), entries, weights)
    kinds = np.repeat([0, 1, 2], [dishes, last - dishes, 1])
    mean, variance = _ridge(design, leftover, y, noise, kinds)
    effects = mean[:dishes] + mean[dishes + category_of]
    return Worth(effects, variance[:dishes], float(mean[-1]), float(variance[-1]))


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
    dayparts = np.eye(len(Daypart))[[seen.daypart.number for seen in evidence.observations]]
    covers = np.array([seen.covers or 0 for seen in evidence.observations]).clip(0, _LARGEST_PARTY)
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
