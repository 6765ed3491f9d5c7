"""What guests add without being asked: the chances as served, corrected by what was not shown.

Those chances come from orders that suggestions have shaped, and they say which item comes next
but not whether any does. So each is scaled by what really followed whenever the item was off the
board: for the control's cars, and for the others while three other items were up.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edge.suggesting.model.uplift import rates
from edge.suggesting.model.uplift.layout import (
    EXTRA,
    LEVELS,
    MISSING,
    ROLES,
    SIZES,
    Layout,
    Numbers,
    Values,
    levels_in,
    sizes_in,
)
from edge.suggesting.model.uplift.rates import CATEGORY, ITEM, Design, Effect, Effects
from edge.suggesting.model.uplift.visits import ADDED, LISTED, Evidence

_COURSES = 2 ** np.arange(EXTRA)  # a bit for each role before the extras
_PATTERNS = 2**EXTRA
_BIN, _BINS = 0.5, 32  # of affinity, around 0. Rows that differ in nothing else are pooled.
# Until a situation has been seen this often, its outlook leans on the figures below.
_FEW_GLANCES = 10
_TO_COME = {"missing": 1.5, "held": 0.5}  # times the role's share of all items sold
_LATER_FOR_EACH_NEXT = 0.7


def _prior(layout: Layout) -> Effects:
    return {
        "any": Effect.about(-0.5, 1),
        "size": Effect.about(np.zeros(SIZES), 0.7),
        "role by level": Effect.about(np.zeros((ROLES, LEVELS)), 0.8),
        "role by courses": Effect.about(np.zeros((ROLES, _PATTERNS)), 0.5),
        "affinity": Effect.about(0.9, 0.3),
        "unlisted": Effect.about(-0.5, 0.5),
        CATEGORY: Effect.about(np.zeros(len(layout.category_ids)), 0.4),
        ITEM: Effect.about(np.zeros(len(layout)), 0.5),
    }


@dataclass(frozen=True, eq=False)
class Wishes:
    layout: Layout
    popularity: Values  # each item's share of what is sold, and never 0
    effects: Effects
    # By situation: how often it was seen, and for each role, the items added next and later.
    followed: dict[int, tuple[int, Values, Values]]

    @classmethod
    def assumed(cls, layout: Layout, popularity: Values) -> "Wishes":
        return cls(layout, popularity, _prior(layout), {})

    def moved(self, layout: Layout, popularity: Values) -> "Wishes":
        effects = rates.carried(self.effects, self.layout, _prior(layout), layout)
        return Wishes(layout, popularity, effects, self.followed)

    def refitted(self, evidence: Evidence) -> "Wishes":
        situations, items, affinities, times, added = _unshown(evidence, len(self.layout))
        design, exposure = self._design(situations, items, affinities), self.popularity[items]
        effects = rates.fitted(_prior(self.layout), self.effects, design, added, times * exposure)
        return replace(self, effects=effects, followed=_followed(evidence))

    def chance(self, situations: Numbers, items: Numbers, affinities: Values) -> Values:
        """Of being added next. An affinity is NaN for an item that is not among the likeliest."""
        logs = rates.predicted(self.effects, self._design(situations, items, affinities))
        return np.asarray(self.popularity[items] * np.exp(logs))

    def liking(self, items: Numbers, affinities: Values) -> Values:
        """The logarithm of how much more an item is wanted than the average one of its role."""
        return self._likings[items] + rates.predicted(self.effects, _suiting(affinities))

    def appetite(self, situations: Numbers, roles: Numbers) -> Values:
        """The logarithm of how much a role is wanted. It is about 0 for a usual one."""
        logs = rates.predicted(self.effects, _setting(situations, roles))
        return np.asarray(logs + np.log(ROLES * self._role_shares[roles] + 1e-3))

    def outlook(self, situations: Numbers) -> tuple[Values, Values]:
        """(situations, roles): the items still to come, and those after the next for each next."""
        distinct, which = np.unique(situations, return_inverse=True)
        nothing = 0, np.zeros(ROLES), np.zeros(ROLES)
        rows = [self.followed.get(situation, nothing) for situation in distinct.tolist()]
        seen = np.array([row[0] for row in rows])[:, None]
        next, later = (np.reshape([row[n] for row in rows], (-1, ROLES)) for n in (1, 2))
        usual = np.where(levels_in(distinct) == MISSING, *_TO_COME.values()) * self._role_shares
        to_come = (next + later + _FEW_GLANCES * usual) / (seen + _FEW_GLANCES)
        delay = (later + _FEW_GLANCES * _LATER_FOR_EACH_NEXT) / (next + _FEW_GLANCES)
        return to_come[which], delay[which]

    @cached_property
    def _shares(self) -> Values:
        own, category = self.effects[ITEM].mean, self.effects[CATEGORY].mean
        return np.asarray(self.popularity * np.exp(own + category[self.layout.categories]))

    @cached_property
    def _role_shares(self) -> Values:
        return self.layout.by_role(self._shares)

    @cached_property
    def _likings(self) -> Values:
        roles = self.layout.roles
        return np.log(self._shares * np.bincount(roles)[roles] / self._role_shares[roles])

    def _design(self, situations: Numbers, items: Numbers, affinities: Values) -> Design:
        own = {CATEGORY: self.layout.categories[items], ITEM: items}
        setting = _setting(situations, self.layout.roles[items])
        return {"any": np.ones(len(items)), **setting, **_suiting(affinities), **own}


def _setting(situations: Numbers, roles: Numbers) -> Design:
    distinct, which = np.unique(situations, return_inverse=True)
    levels = levels_in(distinct)
    courses = (levels[:, :EXTRA] != MISSING) @ _COURSES
    return {
        "size": sizes_in(situations),
        "role by level": roles * LEVELS + levels[which, roles],
        "role by courses": roles * _PATTERNS + courses[which],
    }


def _suiting(affinities: Values) -> Design:
    is_unlisted = np.isnan(affinities)
    return {"affinity": np.where(is_unlisted, 0, affinities), "unlisted": is_unlisted.astype(float)}


def _unshown(evidence: Evidence, size: int) -> tuple[Numbers, Numbers, Values, Values, Values]:
    """Situations, items and affinities, with how often each was not shown, and was then added."""
    rows = evidence.candidates
    situations, glances = np.unique(evidence.glances["situation"], return_counts=True)
    # There are many rows, so each is kept small.
    cells = situations.searchsorted(rows["situation"]).astype(np.int32) * size + rows["item"]
    is_listed, is_added = (rows["flags"] & flag > 0 for flag in (LISTED, ADDED))
    bins = np.rint(rows["affinity"].astype(np.float32) / _BIN).astype(np.int8) + _BINS // 2
    binned = cells * _BINS + bins.clip(0, _BINS - 1)
    keys, times = np.unique(binned[is_listed], return_counts=True)
    added = np.bincount(keys.searchsorted(binned[is_listed & is_added]), minlength=len(keys))
    # Every item that a glance does not mention was unlisted, not shown and not added.
    everything, is_surprise = len(situations) * size, is_added & ~is_listed
    rest = glances.repeat(size) - np.bincount(cells[~is_surprise], minlength=everything)
    (others,) = rest.nonzero()
    surprises = np.bincount(cells[is_surprise], minlength=everything)[others]
    situation, items = np.divmod(np.append(keys // _BINS, others), size)
    return (
        situations[situation].astype(np.intp),
        items,
        np.append((keys % _BINS - _BINS // 2) * _BIN, np.full(len(others), np.nan)),
        np.append(times, rest[others]).astype(float),
        np.append(added, surprises).astype(float),
    )


def _followed(evidence: Evidence) -> dict[int, tuple[int, Values, Values]]:
    found = {}
    for situation in np.unique(evidence.glances["situation"]).tolist():
        own = evidence.glances[evidence.glances["situation"] == situation]
        found[situation] = len(own), own["next"].sum(0, float), own["later"].sum(0, float)
    return found
