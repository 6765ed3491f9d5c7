"""The `correlation` policy.

Azevedo Filho and Woerndl, "An Adaptive Electronic Menu System for Restaurants", 2015.
A dish whose early position goes with a high target has a negative coefficient, so to maximise
the target, dishes are sorted ascending.
"""

from collections.abc import Iterator

import numpy as np

from edge.core.wording import Notice, Phrasebook, notice
from edge.experiments.model.targets import Goal, Scope
from edge.menu.model.menu import Mask, Menu, Ranking
from edge.menu.model.pins import PinnedPositions
from edge.sequencing.model.placements import Placement, laid_out, sorted_by
from edge.sequencing.model.running_sums import Values
from edge.sequencing.model.window import Correlations

# With fewer sessions, chance alone gives coefficients large enough to freeze a ranking.
MIN_SESSIONS = 20
NEAR_TIE = 0.05


def sort_keys(correlations: Correlations, goal: Goal) -> Values:
    """Lowest first. A dish with too little history or an undefined coefficient counts as 0."""
    trusted = (correlations.dish_sessions >= MIN_SESSIONS) & np.isfinite(correlations.values)
    keys = np.where(trusted, correlations.values, 0.0)
    return keys if goal is Goal.MAXIMISE else -keys


def rank(
    keys: Values, menu: Menu, random: np.random.Generator, max_move: int | None = None
) -> Ranking:
    """The jitter shuffles equal keys evenly and never swaps two that are NEAR_TIE or more apart.

    Unlike cutting the keys into groups, it has no boundary that keeps two close dishes apart.
    """
    jitter = random.uniform(0, NEAR_TIE, len(keys))[menu.first_sizes]
    return sorted_by(menu, _of_dishes(keys, menu) + jitter, max_move)


def _of_dishes(keys: Values, menu: Menu) -> Values:
    """A dish's sizes move together, so they share the mean of their keys."""
    sums, counts = np.bincount(menu.first_sizes, keys), np.bincount(menu.first_sizes)
    return np.asarray(sums[menu.first_sizes] / counts[menu.first_sizes], float)


def placements(
    keys: Values,
    scope: Scope,
    menu: Menu,
    max_move: int | None,
    on_sale: Mask,
    pins: PinnedPositions,
    phrasebook: Phrasebook,
) -> Iterator[Placement]:
    """The ranking before near-ties are shuffled."""
    keys = _of_dishes(keys, menu)
    unlimited, ranking = sorted_by(menu, keys, None), sorted_by(menu, keys, max_move)
    is_held_back = np.argsort(ranking) != np.argsort(unlimited)

    def explain(_: int, dishes: Ranking) -> Iterator[Notice]:
        return (_reason(float(keys[dish]), scope, bool(is_held_back[dish])) for dish in dishes)

    return laid_out(menu, ranking, on_sale, pins, explain, phrasebook)


def _evidence(scope: Scope, when: str) -> Notice:
    """By category, a dish's key may rest on the other dishes' positions alone."""
    if scope is Scope.SESSION:
        return notice("correlates", "Showing it {when} has gone with better results.", when=when)
    return notice(
        "seems_to_help",
        "Going by picks across the menu, showing it {when} seems to help.",
        when=when,
    )


def _reason(key: float, scope: Scope, is_held_back: bool) -> Notice:
    if abs(key) < NEAR_TIE:
        reason = notice("place_not_known_to_matter", "Its place is not known to matter.")
    else:
        reason = _evidence(scope, "earlier" if key < 0 else "later")
    if is_held_back:
        return notice("limit_decides", "{why} Your limit on moves decides its place.", why=reason)
    return reason
