"""Follows the stored orders, and publishes counts over the latest of them."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable

from edge.appliance.setup import LiveSetup
from edge.restaurant.records import Order
from edge.restaurant.settings import Settings
from edge.store import imports, orders, sales
from edge.store.database import Store
from edge.suggesting.counts import Basket, Counts

WINDOW_ORDERS = 20_000


class OrderLearner:
    def __init__(self, store: Store, setup: LiveSetup) -> None:
        self.counts = Counts.empty(())
        self._store, self._setup = store, setup
        self._baskets: OrderedDict[Hashable, Basket] = OrderedDict()  # oldest first
        self._serial = self._import = 0

    def catch_up(self) -> None:
        setup = self._setup.current
        items = tuple(setup.menu.items)
        with self._store.read() as db:
            newest, last_import = sales.last_serial(db, "order"), imports.last_id(db)
            # An import's orders need not be the newest, so the window is filled afresh.
            if items != self.counts.items or last_import != self._import:
                self._baskets.clear()
                self._take(orders.history(db, WINDOW_ORDERS), setup.settings)
                self.counts = Counts.empty(items).changed(self._baskets.values())
            elif newest > self._serial:
                fresh = list(orders.stored_after(db, self._serial))
                self.counts = self.counts.changed(*self._take(fresh, setup.settings))
            self._serial, self._import = newest, last_import

    def _take(self, new: Iterable[Order], settings: Settings) -> tuple[list[Basket], list[Basket]]:
        """Move the window on, and say which baskets came and which went."""
        added, removed = [], []
        for order in new:
            key = (order.business_day, order.number)
            if key in self._baskets:
                removed.append(self._baskets.pop(key))
            if not order.abandoned:
                hour = settings.to_local(order.at).hour if order.at else None
                self._baskets[key] = Basket(order.basket, hour)
                added.append(self._baskets[key])
            if len(self._baskets) > WINDOW_ORDERS:
                removed.append(self._baskets.popitem(last=False)[1])
        return added, removed
