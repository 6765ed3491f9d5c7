"""Follows what was sold, and publishes counts and a memory of the latest baskets."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edge.core.settings import Settings
from edge.db import Tx, editions
from edge.db.database import Db
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot
from edge.sales.model.records import Order
from edge.sales.sql import orders, sales, sessions
from edge.sales.sql.sales import Kind
from edge.suggesting.active_model import ActiveModel
from edge.suggesting.model import counts
from edge.suggesting.model.counts import Basket, Counts
from edge.suggesting.model.inference import Model
from edge.suggesting.model.memory import Memory, topped_up

# The hash of a record's key, which takes less room, and its basket unless it was abandoned.
_Sale = tuple[int, Basket | None]


class Learned(NamedTuple):
    memory: Memory
    counts: Counts
    edition: int = 0  # rises with a new menu, import or model


class BasketLearner(ABC):
    kind: Kind

    def __init__(self, db: Db, config: ConfigSnapshot[MenuConfig], model: ActiveModel) -> None:
        self.learned = Learned(Memory(()), Counts.empty(()))
        self._db, self._config, self._model = db, config, model
        self._baskets: dict[int, Basket] = {}  # oldest first
        self._serial, self._basis = 0, object()
        self._carrier: Model | None = None

    @property
    def follows_the_model(self) -> bool:
        return self._carrier is self._carrier_of_baskets()

    def run(self) -> None:
        config, carrier = self._config.current, self._carrier_of_baskets()
        items, counted = config.menu.item_ids, self.learned.counts
        with self._db.read() as tx:
            newest, basis = sales.last_serial(tx, self.kind), (items, editions.version(tx))
            # An import's orders need not be the newest, so it fills the window afresh.
            if basis != self._basis:
                self._baskets.clear()
                self._take(self._latest(tx, config.settings))
                counted = Counts.empty(items).changed(self._baskets.values())
            elif newest > self._serial:
                counted = counted.changed(*self._take(list(self._since(tx, config.settings))))
            elif carrier is self._carrier:
                return
        own = [basket.items for basket in self._baskets.values()]
        memory = Memory(items, topped_up(own, carrier.baskets if carrier else ()))
        is_new = basis != self._basis or carrier is not self._carrier
        self.learned = Learned(memory, counted, self.learned.edition + is_new)
        self._serial, self._basis, self._carrier = newest, basis, carrier

    def _carrier_of_baskets(self) -> Model | None:
        """The model whose bundle tops up the memory, if any."""
        return None

    @abstractmethod
    def _latest(self, tx: Tx, settings: Settings) -> Iterator[_Sale]: ...

    @abstractmethod
    def _since(self, tx: Tx, settings: Settings) -> Iterator[_Sale]: ...

    def _take(self, new: Iterable[_Sale]) -> tuple[list[Basket], list[Basket]]:
        """Move the window on, and say which baskets came and which went."""
        added, removed = [], []
        for key, basket in new:
            if key in self._baskets:
                removed.append(self._baskets.pop(key))
            if basket:
                self._baskets[key] = basket
                added.append(basket)
            if len(self._baskets) > counts.WINDOW:
                removed.append(self._baskets.pop(next(iter(self._baskets))))
        return added, removed


class OrderLearner(BasketLearner):
    kind = "order"

    def _carrier_of_baskets(self) -> Model | None:
        return self._model.current

    def _latest(self, tx: Tx, settings: Settings) -> Iterator[_Sale]:
        return (_sale(order, settings) for order in orders.history(tx, counts.WINDOW))

    def _since(self, tx: Tx, settings: Settings) -> Iterator[_Sale]:
        return (_sale(order, settings) for order in orders.stored_after(tx, self._serial))


class TableLearner(BasketLearner):
    """A table's meal is not a car's order, so next-course suggestions have their own counts."""

    kind = "session"
    SESSIONS = 2_000

    def _latest(self, tx: Tx, settings: Settings) -> Iterator[_Sale]:
        return self._after(tx, settings, 0)

    def _since(self, tx: Tx, settings: Settings) -> Iterator[_Sale]:
        return self._after(tx, settings, self._serial)

    def _after(self, tx: Tx, settings: Settings, serial: int) -> Iterator[_Sale]:
        for one in sessions.stored_after(tx, serial, self.SESSIONS):
            basket = Basket(one.basket, settings.to_local(one.started_at).hour)
            yield hash((one.device, one.id)), None if one.abandoned else basket


def _sale(order: Order, settings: Settings) -> _Sale:
    basket = Basket(order.basket, settings.to_local(order.at).hour if order.at else None)
    return hash((order.business_day, order.number)), None if order.abandoned else basket
