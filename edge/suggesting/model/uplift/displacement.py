"""What an order loses when a suggestion is taken: something still to come, or something in it.

Guests who take a suggestion differ from those who do not, so the total comes from comparing whole
arms. For each role, the cars that got suggestions should have spent more than the control's by what
the suggestions sold, and the shortfall is what those displaced. `takers` then shares it out.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edge.suggesting.model.uplift import takers
from edge.suggesting.model.uplift.layout import MISSING, ROLES, Numbers, Values, levels_in
from edge.suggesting.model.uplift.response import Offers
from edge.suggesting.model.uplift.visits import MEAL, Evidence
from edge.suggesting.model.uplift.wishes import Wishes

# Each way of losing: the share that is assumed, and its standard deviation. See `_ways`.
_TO_COME = {
    "planned in its role": (0.15, 0.25),
    "planned in its category": (0.2, 0.3),
    "one of its role": (0.1, 0.3),
    "any one item": (0.05, 0.25),
    "budget": (0.05, 0.2),
    "planned in the meal": (0.9, 0.2),
}
_HELD = {"held in its role": (0.05, 0.3), "any held item": (0.0, 0.15)}
# These two ways may differ from role to role, with this standard deviation.
_VARYING = [[*_TO_COME, *_HELD].index(way) for way in ("one of its role", "held in its role")]
_BY_ROLE = 0.25
_OF_UPGRADES = [[*_TO_COME].index(way) for way in ("budget", "planned in the meal")]
_WAYS = len(_TO_COME) + len(_HELD)
_PRIOR, _DEVIATION = np.transpose(
    [*_TO_COME.values(), *_HELD.values(), *[(0, _BY_ROLE)] * 2 * ROLES]
)
_BLOCK = 1_000  # visits that are compared with each other, since what is shown keeps changing
_SELDOM = 0.15  # of takers, who swap what they have
_AT_ONCE = 4_000  # offers, so that a fit needs little memory
_LEAST_NOISE = 0.1  # of a usual price, so that a few quiet cars prove nothing


@dataclass(frozen=True, eq=False)
class Displacement:
    wishes: Wishes
    by_margin: bool
    shares: Values  # for each of the ways, then each role's own two
    covariance: Values  # of those. 0 with no control, since showing more would teach nothing.
    corrections: Values  # for each of the takers' groups

    @classmethod
    def assumed(cls, wishes: Wishes, by_margin: bool) -> "Displacement":
        covariance = np.zeros((len(_PRIOR), len(_PRIOR)))
        return cls(wishes, by_margin, _PRIOR, covariance, np.zeros(takers.GROUPS))

    @property
    def worths(self) -> Numbers:
        menu = self.wishes.layout.menu
        return menu.margins if self.by_margin else menu.prices

    def worth(self, offers: Offers) -> Values:
        """What taking each adds at first sight."""
        replaced = offers.rows["replaced_margin" if self.by_margin else "replaced_price"]
        return np.asarray(self.worths[offers.items] - replaced, float)

    def anyway(self, offers: Offers) -> Values:
        """The rate at which an item would have come later if not next."""
        delays = self.wishes.outlook(offers.situations)[1]
        roles = self.wishes.layout.roles[offers.items]
        return np.asarray(offers.chances * delays[np.arange(len(roles)), roles])

    def net(self, offers: Offers, optimism: float = 0) -> Values:
        """What taking each really adds. `optimism` is in standard deviations."""
        lost = self._of_others(offers, optimism) + self.corrections[takers.groups_of(offers)]
        return np.asarray(np.exp(-self.anyway(offers)) * (self.worth(offers) - lost.clip(0)))

    def of_upgrades(self, offers: Offers, optimism: float) -> Callable[[int, float], float]:
        """`net` for one of these upgrades at any worth, without numpy's cost for each call.

        They have one situation. An upgrade loses in two ways only, and its worth bears on one.
        """
        ways, doubts = _OF_UPGRADES, self.covariance[np.ix_(_OF_UPGRADES, _OF_UPGRADES)]
        (of_budget, of_meal), ((a, b), (_, c)) = self.shares[ways].tolist(), doubts.tolist()
        coming = float((self.wishes.outlook(offers.situations[:1])[0] @ self._usual_worths).sum())
        meals = self._ways(offers)[:, ways[1]].sum(axis=1)
        corrections, kept = self.corrections[takers.groups_of(offers)], np.exp(-self.anyway(offers))

        def net(offer: int, worth: float) -> float:
            budget, meal = coming * worth / max(coming, worth, 1), meals.item(offer)
            doubt = math.sqrt(max(a * budget**2 + 2 * b * budget * meal + c * meal**2, 0))
            lost = of_budget * budget + of_meal * meal - optimism * doubt + corrections.item(offer)
            return float(kept.item(offer) * (worth - max(lost, 0)))

        return net

    def swaps(self, basket: Sequence[int]) -> Values | None:
        """For each item, how much more it displaces because the basket's own are dear.

        None where guests so seldom swap what they have that it makes no difference.
        """
        if not self._swapping:
            return None
        held, excess = self.wishes.layout.roles.take(basket).tolist(), np.zeros(ROLES)
        for role, share in self._swapping.items():
            if own := [self.worths.item(i) for i, r in zip(basket, held, strict=True) if r == role]:
                excess[role] = share * (sum(own) / len(own) - self._usual_worths[role])
        return excess.take(self.wishes.layout.roles)

    def refitted(self, evidence: Evidence, shown: Offers, lifts: Values) -> "Displacement":
        fit = self.assumed(self.wishes, self.by_margin)._by_arms(evidence, shown, lifts)
        nets = np.concatenate([np.zeros(0), *(fit.net(shown.part(p)) for p in _parts(lifts))])
        figures = lifts, fit.worth(shown), nets, self.by_margin, bool(fit.covariance.any())
        found = takers.corrections(evidence, self.wishes.layout, shown, *figures)
        return replace(fit, corrections=found)

    def _of_others(self, offers: Offers, optimism: float) -> Values:
        ways = self._ways(offers).sum(axis=2)
        is_own = offers.kinds[:, None] == np.arange(ROLES)
        by_role = (is_own * ways[:, [way]] for way in _VARYING)
        rows = np.hstack([ways, *by_role])
        doubt = np.sqrt((rows @ self.covariance * rows).sum(axis=1).clip(0))
        return np.asarray(rows @ self.shares - optimism * doubt)

    def _by_arms(self, evidence: Evidence, shown: Offers, lifts: Values) -> "Displacement":
        """By Bayesian least squares on the differences between the arms, stratum by stratum."""
        is_control = np.array([visit.is_control for visit in evidence.visits])
        keys = [(v.period, n // _BLOCK, v.first) for n, v in enumerate(evidence.visits)]
        numbers: dict[tuple[int, int, int], int] = {}
        strata = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        sizes = np.bincount(strata * 2 + is_control, minlength=2 * len(numbers)).reshape(-1, 2)
        if not (usable := sizes.all(axis=1)).any():
            return self
        changes = self._changes(evidence)
        sums = _sums(strata * 2 + is_control, changes, 2 * len(numbers))
        means = sums.reshape(-1, 2, 2 * ROLES) / sizes.clip(1)[:, :, None]
        noise = (changes - means[strata, is_control.astype(int)]).var(axis=0)
        noise += (_LEAST_NOISE * self.wishes.layout.usual_price) ** 2
        sold, ways = self._expected(shown, lifts, strata[evidence.visits_of_offers], len(numbers))
        treated, control = sizes[usable].T
        shortfall = sold[usable] / treated[:, None] - (means[usable, 0] - means[usable, 1])
        weights = 1 / np.sqrt(np.outer(1 / treated + 1 / control, noise))
        rows = (ways[usable] * (weights / treated[:, None])[:, :, None]).reshape(-1, len(_PRIOR))
        covariance = np.linalg.inv(rows.T @ rows + np.diag(_DEVIATION**-2))
        unexplained = (shortfall * weights).ravel() - rows @ _PRIOR
        shares = _PRIOR + covariance @ (unexplained @ rows)
        return replace(self, shares=shares, covariance=covariance)

    def _changes(self, evidence: Evidence) -> Values:
        """(visits, 2 x roles): the worth that each role gained, then less than 0, what it lost."""
        items, removed = evidence.changes["item"], evidence.changes["removed"]
        cells = (evidence.visits_of_changes * 2 + removed) * ROLES + self.wishes.layout.roles[items]
        signed = np.where(removed, -1, 1) * self.worths[items]
        totals = np.bincount(cells, signed, len(evidence.visits) * 2 * ROLES)
        return np.asarray(totals.reshape(-1, 2 * ROLES), float)

    def _expected(
        self, shown: Offers, lifts: Values, strata: Numbers, count: int
    ) -> tuple[Values, Values]:
        """For each stratum and each column of `_changes`: what was sold, and each way's loss."""
        roles = self.wishes.layout.roles[shown.items]
        lifts, gained = lifts * np.exp(-self.anyway(shown)), self.worths[shown.items]
        sold = np.bincount(strata * 2 * ROLES + roles, lifts * gained, count * 2 * ROLES)
        sums = np.zeros((count, _WAYS * ROLES))
        for part in _parts(lifts):
            weighted = self._ways(shown.part(part)) * lifts[part, None, None]
            sums += _sums(strata[part], weighted.reshape(-1, _WAYS * ROLES), count)
        totals = sums.reshape(count, _WAYS, ROLES).transpose(0, 2, 1)
        ways = np.zeros((count, 2 * ROLES, len(_PRIOR)))
        to_come, own = len(_TO_COME), np.arange(2 * ROLES)
        ways[:, :ROLES, :to_come] = totals[:, :, :to_come]
        ways[:, ROLES:, to_come:_WAYS] = totals[:, :, to_come:]
        ways[:, own, _WAYS + own] = np.hstack([totals[:, :, way] for way in _VARYING])
        return np.asarray(sold.reshape(count, -1), float), ways

    def _ways(self, offers: Offers) -> Values:
        """(offers, ways, roles): what each role would lose, if a way applied in full."""
        layout, usual, worth = self.wishes.layout, self._usual_worths, self.worth(offers)[:, None]
        counts = self.wishes.outlook(offers.situations)[0]
        is_held, coming = levels_in(offers.situations) != MISSING, counts * usual
        is_own = offers.kinds[:, None] == np.arange(ROLES)  # of no role, for an upgrade
        is_added, planned = is_own.any(axis=1, keepdims=True), counts.clip(max=1) * usual
        is_brought = layout.filled[offers.items] & ~is_own & (is_added | ~is_held)
        is_brought &= is_added | (offers.kinds == MEAL)[:, None]
        ways = (
            is_own * planned,
            is_own * counts.clip(max=1) * self._category_worths[offers.items, None],
            is_own * usual,
            is_added * coming / counts.sum(axis=1, keepdims=True),
            coming * worth / np.maximum(coming.sum(axis=1, keepdims=True), worth).clip(1),
            is_brought * planned,
            is_own * is_held * usual,
            is_added * is_held * usual / is_held.sum(axis=1, keepdims=True).clip(1),
        )
        return np.stack(ways, axis=1)

    @cached_property
    def _swapping(self) -> dict[int, float]:
        """By role, how often a taken item replaces one of that role in the basket."""
        shares = (self.shares[_VARYING[-1]] + self.shares[-ROLES:]).clip(max=1).tolist()
        return {role: share for role, share in enumerate(shares) if share > _SELDOM}

    @cached_property
    def _spending(self) -> Values:
        """For each item, its part in the worth of one usual pick from its role."""
        layout = self.wishes.layout
        popularity = self.wishes.popularity * layout.is_ordinary
        shares = popularity / layout.by_role(popularity).clip(1e-9)[layout.roles]
        return np.asarray(shares * self.worths)

    @cached_property
    def _usual_worths(self) -> Values:
        return self.wishes.layout.by_role(self._spending)

    @cached_property
    def _category_worths(self) -> Values:
        """For each item, its category's part in that."""
        groups = self.wishes.layout.categories * ROLES + self.wishes.layout.roles
        return np.asarray(np.bincount(groups, self._spending)[groups], float)


def _parts(rows: Values) -> list[slice]:
    return [slice(first, first + _AT_ONCE) for first in range(0, len(rows), _AT_ONCE)]


def _sums(groups: Numbers, rows: Values, count: int) -> Values:
    return np.stack([np.bincount(groups, column, count) for column in rows.T], axis=1, dtype=float)
