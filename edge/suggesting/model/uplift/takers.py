"""Which kinds of suggestion displace more than others, from the orders of those who took them.

Whole arms show how much is displaced in all, but hardly by what. A taker's order shows that far
more sharply: it should end larger than the others from the same situation by what was taken.
Takers may be keener than other guests, so with a control this only shares out the arms' total.
"""

import numpy as np

from edge.suggesting.model.uplift.layout import LEVELS, Layout, Numbers, Values, levels_in
from edge.suggesting.model.uplift.response import Offers
from edge.suggesting.model.uplift.visits import KINDS, Evidence

GROUPS = KINDS * LEVELS
_DOUBTED = 0.25  # of what a group's items are worth: how far a correction is expected to go
_KEENNESS = 0.1  # likewise, how far its takers may mislead however many they are


def groups_of(offers: Offers) -> Numbers:
    return np.asarray(offers.design["kind by level"], np.intp)


def corrections(
    evidence: Evidence,
    layout: Layout,
    shown: Offers,
    lifts: Values,
    worths: Values,
    nets: Values,
    by_margin: bool,
    is_total_known: bool,
) -> Values:
    """For each group, how much more a taken suggestion displaces than `nets` allow for."""
    is_taken, own = shown.rows["taken"] > 0, evidence.wished
    if not is_taken.any():
        return np.zeros(GROUPS)
    column = "growth_margin" if by_margin else "growth_price"
    seen, which = np.unique(np.append(shown.situations, own["situation"]), return_inverse=True)
    growth, (theirs, others) = shown.rows[column].astype(float), np.split(which, [len(lifts)])
    usual = np.bincount(theirs, growth, len(seen)) / np.bincount(theirs, None, len(seen)).clip(1)
    beyond = growth - usual[theirs]
    # Some takers wanted it anyway. Their orders are taken to be like those who were not shown it.
    roles = layout.roles[own["item"]]
    levels = levels_in(own["situation"].astype(np.intp))[np.arange(len(own)), roles]
    listed = layout.menu.margins if by_margin else layout.menu.prices
    rest = own[column] - usual[others] - listed[own["item"]]
    wishers = np.bincount(roles * LEVELS + levels, None, GROUPS) + 2
    wished_rest = np.bincount(roles * LEVELS + levels, rest, GROUPS) / wishers

    groups = groups_of(shown)
    prompted = lifts / (lifts + shown.chances)
    expected = prompted * nets + (1 - prompted) * (worths + wished_rest[groups])
    takes, sold, missing, worth = (
        np.bincount(groups[is_taken], values[is_taken], GROUPS)
        for values in (np.ones(len(lifts)), prompted, expected - beyond, np.abs(worths))
    )
    worth, enough = worth / takes.clip(1), sold.clip(1e-3)
    noise = beyond.var() * (takes + 1 + (takes - sold) ** 2 / wishers) / enough**2
    doubted = (_DOUBTED * worth) ** 2
    trust = doubted / (doubted + (_KEENNESS * worth) ** 2 + noise + 1)
    found = missing / enough
    if is_total_known:
        found -= (sold * trust) @ found / max(sold @ trust, 1e-9)
    return np.asarray(trust * found)
