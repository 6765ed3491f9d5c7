"""Follows what was sold, and publishes counts and a memory of the latest baskets."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edge.core.settings import Settings
from edge.db import Db, Tx, editions
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot
from edge.sales.sql import orders, sales, sessions
from edge.sales.sql.sales import Kind
from edge.suggesting.active_model import ActiveModel
from edge.suggesting.model import counts
from edge.suggesting.model.counts import Basket, Counts
from edge.suggesting.model.inference import Model
from edge.suggesting.model.memory import Memory, topped_up

_FEWEST_TABLES = 100  # until there are this many sessions, tablets go by the till's orders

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
                self._take(self._sales(tx, config.settings, None))
                counted = Counts.empty(items).changed(self._baskets.values())
            elif newest > self._serial:
                new = list(self._sales(tx, config.settings, self._serial))
                counted = counted.changed(*self._take(new))
            elif carrier is self._carrier:
                return
        own = [basket.items for basket in self._baskets.values()]
        memory = Memory(
            items, topped_up(own, carrier.baskets if carrier else ()), self.learned.memory
        )
        is_new = basis != self._basis or carrier is not self._carrier
        self.learned = Learned(memory, counted, self.learned.edition + is_new)
        self._serial, self._basis, self._carrier = newest, basis, carrier

    def _carrier_of_baskets(self) -> Model | None:
        """The model whose bundle tops up the memory, if any."""
        return None

    @abstractmethod
    def _sales(self, tx: Tx, settings: Settings, after: int | None) -> Iterator[_Sale]:
        """Those above that serial, or with none, the latest."""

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

    def _sales(self, tx: Tx, settings: Settings, after: int | None) -> Iterator[_Sale]:
        new = orders.history(tx, counts.WINDOW) if after is None else orders.stored_after(tx, after)
        for order in new:
            basket = Basket(order.basket, settings.to_local(order.at).hour if order.at else None)
            yield hash((order.business_day, order.number)), None if order.abandoned else basket


class TableLearner(BasketLearner):
    """A table's meal is not a car's order, so next-course suggestions have their own counts."""

    kind = "session"
    SESSIONS = 2_000

    def _sales(self, tx: Tx, settings: Settings, after: int | None) -> Iterator[_Sale]:
        for session in sessions.stored_after(tx, after or 0, self.SESSIONS):
            basket = Basket(session.basket, settings.to_local(session.started_at).hour)
            yield hash((session.device, session.id)), None if session.abandoned else basket


def for_tablets(orders: OrderLearner, tables: TableLearner) -> Learned:
    of_orders, own = orders.learned, tables.learned
    is_enough = own.counts.baskets >= min(_FEWEST_TABLES, of_orders.counts.baskets + 1)
    return own if is_enough else of_orders
