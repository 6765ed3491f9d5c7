"""Past orders, as what training learns from and what scoring asks about."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from edge.core.settings import Settings
from edge.menu.model.menu import Item, Menu
from edge.sales.model.records import Order
from edge.suggesting.model.context import Context
from edge.weather.model import Reading

_STRAY_AFTER = timedelta(days=60)


@dataclass(frozen=True, slots=True)
class PastBasket:
    items: tuple[str, ...]
    context: Context
    in_adding_order: bool
    placed_by: datetime | None = None  # None where the order has no date

    @classmethod
    def of(
        cls, order: Order, items: dict[str, Item], settings: Settings, outside: Reading
    ) -> "PastBasket":
        """Where the till sorted its rows, a hash gives a repeatable order that means nothing."""
        basket = [item for item in order.basket if item in items]
        if not order.in_adding_order:
            basket.sort(key=lambda item: _digest(f"{order.id}|{items[item].name}"))
        local_time = settings.to_local(order.at) if order.at else None
        reading = Reading(order.weather, order.temperature_c).filled_from(outside)
        context = Context(local_time, *reading, settings.store, settings.region)
        placed_by = order.at
        if placed_by is None and order.business_day:
            placed_by = settings.to_utc(datetime.combine(order.business_day, time(23, 59, 59)))
        return cls(tuple(basket), context, order.in_adding_order, placed_by)


@dataclass(frozen=True)
class History:
    baskets: Sequence[PastBasket]  # oldest first
    menu: Menu

    @property
    def until(self) -> datetime | None:
        return last_but_strays(Counter(b.placed_by for b in self.baskets if b.placed_by))

    @property
    def stores(self) -> set[str | None]:
        return {basket.context.store for basket in self.baskets}

    def first(self, baskets: int) -> "History":
        return replace(self, baskets=self.baskets[:baskets])

    def seen_by(self, until: datetime | None, orders: int) -> int:
        """How many of the baskets a model with this cut-off may have been trained on."""
        if until is None:
            return min(orders, len(self.baskets))
        seen = (n for n, b in enumerate(self.baskets, 1) if not b.placed_by or b.placed_by <= until)
        return max(seen, default=0)

    def joined(self, others: Iterable["History"]) -> "History":
        """Every store's baskets by time, with this store's menu."""
        baskets = [basket for history in (self, *others) for basket in history.baskets]
        baskets.sort(key=lambda basket: basket.placed_by.timestamp() if basket.placed_by else 0)
        return replace(self, baskets=baskets)


def last_but_strays(orders: Mapping[datetime, int]) -> datetime | None:
    """The last order's time, but for a few whose dates lie far ahead of all the others."""
    times, ahead = sorted(orders, reverse=True), sum(orders.values()) // 100
    for nearly_last in times:
        if (ahead := ahead - orders[nearly_last]) < 0:
            return next(moment for moment in times if moment - nearly_last < _STRAY_AFTER)
    return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
