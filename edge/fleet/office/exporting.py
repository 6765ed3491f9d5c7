"""What stores have sent, as the tables that a restaurant exports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import compress

import msgspec

from edge.db import Tx
from edge.fleet.office import collected, takings
from edge.fleet.office.ledger import Standing
from edge.fleet.office.stores import Store
from edge.fleet.records import ItemRecord, OrderRecord, SessionRecord, StoreProfile, from_wire
from edge.importing.export import SalesTables, Table
from edge.importing.menu import download
from edge.importing.orders.exported import Named
from edge.importing.tabular.writing import Row
from edge.menu.model.menu import Category, Item, Menu
from edge.sales.model.records import Order, Session
from edge.sales.sql.outbox import Kind

# Stores do not send these. An empty column would tell an import to clear them.
_UNKNOWN = {"Cost", "Allergens", "Description", "Photo", "Menu version"}
_TIMES = {Kind.ORDER: "at", Kind.SESSION: "started_at"}

Days = tuple[date | None, date | None]


class StoreExport:
    """Each table is its headings, then its rows. The bounds are business days, and included."""

    def __init__(self, tx: Tx, store: Store, profile: StoreProfile, days: Days) -> None:
        self._tx, self._store, self._days = tx, store, days
        self._settings = profile.settings(store.id)
        items = {item.id: item for item, _ in collected.items(tx, store.id)}
        self._sales = SalesTables(self._settings, items)

    def tables(self) -> dict[str, Table]:
        found = {
            "menu": self._menu(),
            "orders": self._sales.orders(self._orders(Standing.COUNTS)),
            "sessions": self._sales.sessions(self._sessions(Standing.COUNTS)),
            "daily-sales": daily_sales(self._tx, [self._store], self._days),
        }
        if next(self._rows(Kind.ORDER, Standing.LOST), None):
            found["lost-orders"] = self._sales.orders(self._orders(Standing.LOST))
        if next(self._rows(Kind.SESSION, Standing.LOST), None):
            found["lost-sessions"] = self._sales.sessions(self._sessions(Standing.LOST))
        return found

    def _menu(self) -> Iterator[Row]:
        records = list(collected.newest_first(self._tx, self._store.id, Kind.ITEM, ItemRecord))
        listed = defaultdict[str, list[Item]](list)
        for record in reversed(records):
            if record.category is not None:
                listed[record.category].append(from_wire(record.item, Item))
        roles = {record.category: record.role for record in records}
        menu = Menu(0, tuple(Category(c, c, tuple(listed[c]), role=roles[c]) for c in listed))
        rows = list(map(list, download.menu_rows(menu, self._settings.currency, "")))
        kept = [heading not in _UNKNOWN for heading in rows[0]]
        return (compress(row, kept) for row in rows)

    def _orders(self, standing: Standing) -> Iterator[Order]:
        for _, body in self._rows(Kind.ORDER, standing):
            yield from_wire(msgspec.json.decode(body, type=OrderRecord), Order)

    def _sessions(self, standing: Standing) -> Iterator[Named]:
        sql = "SELECT origin FROM stores WHERE id = ?"
        (latest,) = self._tx.execute(sql, [self._store.id]).fetchone()
        for key, body in self._rows(Kind.SESSION, standing):
            record, origin = msgspec.json.decode(body, type=SessionRecord), key.partition("/")[0]
            # An earlier box may have used the same names for other sessions.
            name = record.device_name if origin == latest else None
            yield name or f"{origin}-{record.device}", from_wire(record, Session)

    def _rows(self, kind: Kind, standing: Standing) -> Iterator[tuple[str, bytes]]:
        if not takings.has_any(self._tx, self._store.id, kind, standing):
            return iter(())
        return self._tx.execute(
            f"""SELECT key, body FROM records INDEXED BY sales_by_day
                WHERE store = ? AND day BETWEEN ? AND ? AND kind = ? AND standing = ?
                ORDER BY day, CAST(body AS TEXT) ->> '{_TIMES[kind]}', length(key), key""",
            [self._store.id, *takings.bounds(*self._days), kind, standing],
        )


def daily_sales(tx: Tx, stores: Sequence[Store], days: Days) -> Iterator[Row]:
    """A store whose sales are unknown has one row with no figures."""
    yield (
        *("Store", "Region", "Business day", "Currency", "Tables", "At the tables", "Orders"),
        *("At the till", "Complete", "Sharing"),
    )
    for store in stores:
        if not (currency := store.currency):
            yield store.id, store.region, *[None] * 6, False, store.sharing
            continue
        for day, sales in takings.each_day(tx, store.id, *days):
            figures = (
                f
                for t in (sales.sessions, sales.orders)
                for f in (t.count, currency.amount(t.revenue))
            )
            is_complete = store.has_sent(day or date.max)
            yield store.id, store.region, day, currency.code, *figures, is_complete, store.sharing
