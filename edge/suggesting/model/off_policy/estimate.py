"""The estimate and its interval. docs/data-scientist/evaluating.md says what they assume.

A car sees several boards of three, so a weight for its whole visit would be useless. Each offer
is valued by itself instead, and the policy earns the sum of its picks' lifts. Where a pick was
the log's first choice too, its lift counts as it is. The picks that exploration happened to show
stand for all the others, each by the inverse of its probability.
"""

import numpy as np
from msgspec import Struct

from edge.core.errors import BadInput
from edge.experiments.model.intervals import Range
from edge.suggesting.model.off_policy.lifts import Lifts
from edge.suggesting.model.off_policy.visits import Flags, Floats, Table

FEWEST_CARS = 100  # of each arm
FEWEST_EFFECTIVE = 100  # with fewer, a handful of sales decides, and the interval is too narrow
LEAST_REACH = 0.6
_EXPLORED_BELOW = 0.5  # a first choice is more probable than this
_GROUPS = 40  # of cars, for the jackknife
_T = 2.023  # for 95%, with one degree of freedom fewer than the groups
# What the assumptions may get wrong, as a share of each figure. Whole orders need none.
_ALLOWANCES = 0.15, 0.15, 0.15, 0


class Support(Struct, frozen=True):
    """How much the log says of the policy's picks."""

    picks: int
    shared: int  # were the log's first choice too
    explored: int  # were shown by chance
    effective: int  # as many with equal weights would be worth as much
    reach: float  # the share of the picks that the log could have shown. An estimate.


class Estimate(Struct, frozen=True):
    """What a car spends beyond one that is shown nothing, in minor units, with 95% intervals."""

    cars: int
    control_cars: int
    policy: Range
    logged: Range  # `uplift`, by the same method
    difference: Range  # the policy less that
    logged_by_whole_orders: Range  # which assumes nothing
    support: Support

    @property
    def is_doubtful(self) -> bool:
        """The method is wrong about the one policy for which it can be checked."""
        ours, plain = self.logged, self.logged_by_whole_orders
        return ours.low > plain.high or ours.high < plain.low


def estimated(table: Table) -> Estimate:
    controls = int(table.is_control.sum())
    _require_cars(cars := len(table.is_control) - controls, controls)
    estimator = _Estimator(table)
    _require_support(support := estimator.support())
    groups = np.arange(len(table.is_control)) % _GROUPS
    without_each = np.array([estimator.figures(groups != group) for group in range(_GROUPS)])
    figures, errors = (
        estimator.figures(groups >= 0),
        np.sqrt(_GROUPS - 1) * without_each.std(axis=0),
    )
    margins = _T * errors + np.abs(figures) * _ALLOWANCES
    found = zip(figures.tolist(), margins.tolist(), strict=True)
    policy, logged, difference, whole = (Range(x, x - margin, x + margin) for x, margin in found)
    return Estimate(cars, controls, policy, logged, difference, whole, support)


class _Estimator:
    def __init__(self, table: Table) -> None:
        self._table, self._lifts, pairs = table, Lifts(table), table.pairs
        self._is_shown = pairs["probability"] > 0
        is_pick = pairs["is_pick"] & ~table.is_blank[pairs["board"]]
        self._is_shared = is_pick & (pairs["probability"] >= _EXPLORED_BELOW)
        self._is_other = is_pick & ~self._is_shared
        self._explored = np.flatnonzero(self._is_other & self._is_shown)
        self._inverses = 1 / pairs["probability"][self._explored]
        # Truncated, so that one very unlikely draw cannot outweigh the rest.
        most = self._inverses.sum() / np.sqrt(max(len(self._inverses), 1))
        self._weights = self._inverses.clip(max=most)

    def support(self) -> Support:
        pairs, weights = self._table.pairs, self._weights
        shared, others = int(self._is_shared.sum()), int(self._is_other.sum())
        effective = weights.sum() ** 2 / (weights**2).sum() if len(weights) else 0
        # In each place that is drawn, the inverses add up to the picks that it could have got.
        places = np.bincount(pairs["board"], self._is_shown & (pairs["probability"] < 1))
        reached = (self._inverses / places[pairs["board"][self._explored]]).sum()
        reach = min((shared + reached) / max(shared + others, 1), 1)
        return Support(shared + others, shared, len(weights), round(effective), float(reach))

    def figures(self, cars: Flags) -> Floats:
        """The estimate's four, from these `cars` alone."""
        table = self._table
        boards = cars[table.boards["car"]]
        (as_logged, lifts), rows = self._lifts.on(boards), boards[table.pairs["board"]]
        usual = np.average(lifts[self._explored], weights=self._weights * rows[self._explored])
        policy = lifts[self._is_shared & rows].sum() + usual * (self._is_other & rows).sum()
        logged = as_logged[self._is_shown & rows].sum()
        served, control = cars & ~table.is_control, cars & table.is_control
        whole = table.added[served].mean() - table.added[control].mean()
        return np.append(np.array([policy, logged, policy - logged]) / served.sum(), whole)


def _require_cars(cars: int, controls: int) -> None:
    if min(cars, controls) < FEWEST_CARS:
        raise BadInput(
            "too_few_logged_cars",
            "an estimate needs {fewest} cars with orders in each of the arms `uplift`, which alone "
            "explores, and `none`; the log has {cars:,} and {controls:,}",
            fewest=FEWEST_CARS,
            cars=cars,
            controls=controls,
        )


def _require_support(support: Support) -> None:
    if support.effective < FEWEST_EFFECTIVE:
        raise BadInput(
            "too_little_explored",
            "the log cannot support this policy yet: exploration showed {found.explored:,} of its "
            "{found.picks:,} picks, an effective sample of {found.effective}, "
            "and it needs {fewest}",
            found=support,
            fewest=FEWEST_EFFECTIVE,
        )
    if support.reach < LEAST_REACH:
        raise BadInput(
            "out_of_reach",
            "the log cannot support this policy: the board could have shown only about {reach:.0%} "
            "of its picks",
            reach=support.reach,
        )
