"""The `choice` policy's current order for each brief, kept across restarts and menu changes."""

import time
from dataclasses import replace

import numpy as np

from edge.appliance.setup import SAVE_WAIT_S
from edge.restaurant.menu import Menu, Ranking
from edge.sequencing import bounds
from edge.sequencing.choice.policy import Brief, Plan
from edge.store import standing_orders
from edge.store.database import Store
from edge.store.standing_orders import Standing

SAVE_EVERY_S = 60


class StandingOrders:
    def __init__(self, store: Store) -> None:
        self._store = store
        with store.read() as db:
            self._orders = standing_orders.every(db)
        self._saved, self._saved_at = self._orders, time.monotonic()

    def ranking(self, menu: Menu, brief: Brief) -> Ranking:
        """A daypart that has none yet starts from another's."""
        orders = self._orders
        alike = (
            s for b, s in reversed(orders.items()) if replace(b, daypart=brief.daypart) == brief
        )
        if (standing := orders.get(brief) or next(alike, None)) is None:
            return menu.owners_ranking
        if standing.menu.dishes == menu.dishes:
            return standing.ranking
        return bounds.within(_carried_over(standing, menu), brief.max_move)

    def keep(self, plan: Plan) -> None:
        before = self._orders.get(plan.brief)
        if (
            not before
            or before.menu.version != plan.menu.version
            or not np.array_equal(before.ranking, plan.ranking)
        ):
            others = {brief: kept for brief, kept in self._orders.items() if brief != plan.brief}
            self._orders = others | {plan.brief: Standing(plan.menu, plan.ranking)}

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        if (orders := self._orders) is not self._saved:
            with self._store.write(SAVE_WAIT_S) as db:
                for brief, standing in orders.items():
                    if standing is not self._saved.get(brief):
                        standing_orders.save(db, brief, standing)
            self._saved, self._saved_at = orders, time.monotonic()


def _carried_over(standing: Standing, menu: Menu) -> Ranking:
    """New dishes take the owner's places. A category that the owner has reordered starts anew."""
    ranking, then = menu.owners_ranking.copy(), menu.places_among_neighbours_in(standing.menu)
    ranks = np.argsort(standing.ranking)
    for span in menu.spans:
        kept = span.start + np.flatnonzero(then[span] < len(ranks))
        if (np.diff(then[kept]) > 0).all():
            ranking[kept] = kept[np.argsort(ranks[then[kept]])]
    return ranking
