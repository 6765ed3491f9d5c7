"""How many of each arm's cars leave with a side, a drink or a dessert."""

import numpy as np

from edge.db import Tx
from edge.experiments.model.intervals import FEWEST_AN_ARM
from edge.experiments.model.mix import own_categories
from edge.experiments.model.verdict import Trial
from edge.menu.model.menu import CategoryRole, Menu
from edge.menu.model.roles import role_of
from edge.reports.sql import lines

_LATEST = 5_000  # cars, of all arms together


def by_role(tx: Tx, trial: Trial, menu: Menu) -> dict[str, dict[CategoryRole, float]]:
    """By arm. It goes by what was bought and not by what was shown, so the control has them too."""
    outcomes = trial.outcomes
    cars = np.flatnonzero(~outcomes.fell_back)[-_LATEST:]
    arms = {arm: outcomes.arms[cars] == arm for arm in trial.shares}
    if not (arms := {arm: own for arm, own in arms.items() if own.sum() >= FEWEST_AN_ARM}):
        return {}
    items = _items_by_role(menu)
    holds = {role: np.zeros(len(cars), bool) for role in items}
    for block in lines.of_records(tx, "order", outcomes.serials[cars]):
        sold = list(zip(block.rows, block.items, block.portions, strict=True))
        for role, ids in items.items():
            holds[role][block.span][[row for row, id, n in sold if n > 0 and id in ids]] = True
    stayed = ~outcomes.abandoned[cars]
    return {
        arm: {role: float((held & stayed)[own].mean()) for role, held in holds.items()}
        for arm, own in arms.items()
    }


def _items_by_role(menu: Menu) -> dict[CategoryRole, set[str]]:
    """A meal has its parts' roles too, or to sell one would look like selling fewer drinks."""
    own = {id: role_of(menu, category) for id, category in own_categories(menu).items()}
    items = {role: set[str]() for role in CategoryRole}
    for id, item in menu.items.items():
        items[own[id]].add(id)
        for choices in item.parts:
            if len(roles := {own[choice] for choice in choices if choice in own}) == 1:
                items[roles.pop()].add(id)
    return {role: ids for role, ids in items.items() if ids and role is not CategoryRole.OTHER}
