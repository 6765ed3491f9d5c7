"""The outbox's entries as records, each read as it stands at the moment of sending."""

import hashlib
from datetime import date
from functools import cached_property

import msgspec
from msgspec.structs import replace

from edge.core.names import order_number
from edge.db import Tx, restaurant, values
from edge.experiments import sql as experiments_sql
from edge.experiments.model import pooling
from edge.fleet.records import (
    ItemRecord,
    OrderRecord,
    Record,
    SentItem,
    SessionRecord,
    StoreProfile,
    to_wire,
)
from edge.menu.model.menu import Item, Menu
from edge.menu.sql import menus
from edge.reports import verdicts
from edge.sales.sql import orders, outbox, sessions
from edge.sales.sql.outbox import Entry, Kind
from edge.weather import sql as weather_sql
from edge.weather.model import Reading


class Packer:
    def __init__(self, tx: Tx) -> None:
        self._tx, self._settings = tx, restaurant.settings(tx)
        # A box that starts afresh counts its devices and periods from 1 again.
        self._origin = hashlib.sha256(b"origin" + restaurant.secret(tx)).hexdigest()[:8]

    @property
    def profile(self) -> StoreProfile:
        settings, currency = self._settings, self._settings.currency
        calendar = settings.zone.key, settings.day_starts_hour
        return StoreProfile(
            currency.code, currency.decimals, *calendar, settings.name, settings.region
        )

    def record(self, entry: Entry) -> Record:
        key, body = entry.key, object()
        match entry.kind:
            case Kind.ORDER:
                is_own = outbox.is_own_sale(self._tx, entry.kind, key)
                body = self._order(*key.split("/", 1)) if is_own else None
            case Kind.ITEM:
                body = self._item(key)
            case Kind.SESSION:
                is_own = outbox.is_own_sale(self._tx, entry.kind, key)
                body = self._session(*key.split("/", 1)) if is_own else None
                key = f"{self._origin}/{key}"
            case Kind.PERIOD:
                period = experiments_sql.period_by_id(self._tx, int(key))
                is_own = outbox.is_own_period(self._tx, int(key))
                body = (
                    [*pooling.strata(verdicts.trial_of(self._tx, period).trial)] if is_own else None
                )
                key = f"{self._origin}/{key}/{values.time_text(period.started_at)}"
        return Record(entry.kind, key, msgspec.Raw(msgspec.json.encode(body)))

    def _order(self, day: str, number: str) -> OrderRecord | None:
        stored = orders.on_day(self._tx, number, date.fromisoformat(day) if day else None)
        if stored is None:
            return None
        order = to_wire(stored.record, OrderRecord)
        if order.is_refund:
            sql = "SELECT 1 FROM booked_order_copies WHERE number = ?"
            copy = self._tx.execute(sql, [order_number(order.id)]).fetchone()
            order = replace(order, is_of_a_copy=copy is not None)
        recorded = self._weather.at(order.at, order.business_day)
        outside = Reading(order.weather, order.temperature_c).filled_from(recorded)
        return replace(order, weather=outside.weather, temperature_c=outside.temperature_c)

    def _session(self, device: str, id: str) -> SessionRecord | None:
        stored = sessions.find(self._tx, int(device), id)
        return to_wire(stored.record, SessionRecord) if stored else None

    def _item(self, id: str) -> ItemRecord | None:
        menu = self._menu
        if (item := menu.items.get(id) or self._known.get(id)) is None:
            return None
        category = menu.listings[menu.listings_of[id][0]].category if id in menu.items else None
        bare = SentItem(id, item.name, item.price, None, item.size, item.size_of, item.parts)
        return ItemRecord(bare, category)

    @cached_property
    def _menu(self) -> Menu:
        return menus.current(self._tx)

    @cached_property
    def _known(self) -> dict[str, Item]:
        return menus.known_items(self._tx)

    @cached_property
    def _weather(self) -> weather_sql.Records:
        return weather_sql.Records(self._tx, self._settings)
