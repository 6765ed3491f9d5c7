"""The outbox's entries as records."""

import hashlib
import logging
from datetime import date, timedelta
from functools import cached_property

import msgspec
from msgspec.structs import replace

from edge.core.names import order_number
from edge.db import Tx, restaurant, values
from edge.experiments import sql as experiments_sql
from edge.experiments.model import pooling
from edge.experiments.model.targets import LONGEST_SESSION_S
from edge.fleet.records import (
    ItemRecord,
    OrderRecord,
    Record,
    SessionRecord,
    StoreProfile,
    SummaryRecord,
    sent_item,
    to_wire,
    without_options,
)
from edge.impressions.sql import sequences
from edge.menu.model.menu import Item, Menu
from edge.menu.sql import menus
from edge.reports import verdicts
from edge.sales.sql import held, orders, outbox, sessions
from edge.sales.sql.outbox import Entry, Kind
from edge.weather import sql as weather_sql
from edge.weather.model import Reading

_RECORD_BYTES = 1_000_000  # the broker takes 1 MiB, and one that it refused would block the rest

log = logging.getLogger(__name__)


class Packer:
    """Reads the outbox's entries as records, each as it stands at the moment of sending."""

    def __init__(self, tx: Tx) -> None:
        self._tx, self._settings = tx, restaurant.settings(tx)
        # A box that starts afresh counts its devices and periods from 1 again.
        self.origin = hashlib.sha256(b"origin" + restaurant.secret(tx)).hexdigest()[:8]

    @property
    def profile(self) -> StoreProfile:
        return StoreProfile.of(self._settings)

    def records(self, entry: Entry) -> list[Record]:
        return self._period(int(entry.key)) if entry.kind is Kind.PERIOD else [self.record(entry)]

    def record(self, entry: Entry) -> Record:
        """For any but a period."""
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
                key = f"{self.origin}/{key}"
            case Kind.SUMMARY:
                body = summary(self._tx)
        if len(data := msgspec.json.encode(body)) > _RECORD_BYTES:
            log.warning("The %s %r is too large, and goes without its options", entry.kind, key)
            data = msgspec.json.encode(without_options(body))
        return Record(entry.kind, key, msgspec.Raw(data))

    def _period(self, id: int) -> list[Record]:
        period, strata, verdict = experiments_sql.period_by_id(self._tx, id), None, None
        if outbox.is_own_period(self._tx, id):
            facts = verdicts.facts_of(self._tx, period)
            strata = list(pooling.strata(facts.trial, facts.words.is_over))
            verdict = verdicts.told(facts)
        key = f"{self.origin}/{id}/{values.time_text(period.started_at)}"
        return [
            Record(Kind.PERIOD, key, msgspec.Raw(msgspec.json.encode(strata))),
            Record(Kind.VERDICT, str(id), msgspec.Raw(msgspec.json.encode(verdict))),
        ]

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
        if (stored := sessions.find(self._tx, int(device), id)) is None:
            return None
        name = sessions.sender(self._tx, int(device)).name
        return replace(to_wire(stored.record, SessionRecord), device_name=name)

    def _item(self, id: str) -> ItemRecord | None:
        menu = self._menu
        if (item := menu.items.get(id) or self._known.get(id)) is None:
            return None
        if id not in menu.items:
            return ItemRecord(sent_item(item), None)
        category = menu.categories[menu.category_numbers[menu.listings_of[id][0]]]
        return ItemRecord(sent_item(item), category.id, category.role)

    @cached_property
    def _menu(self) -> Menu:
        return menus.current(self._tx)

    @cached_property
    def _known(self) -> dict[str, Item]:
        return menus.known_items(self._tx)

    @cached_property
    def _weather(self) -> weather_sql.PastWeather:
        return weather_sql.PastWeather(self._tx, self._settings)


def summary(tx: Tx) -> SummaryRecord:
    long_ago = restaurant.corrected_now(tx) - timedelta(seconds=LONGEST_SESSION_S)
    periods = {period.experiment.surface: period.id for period in experiments_sql.both(tx)}
    waiting = held.totals(tx)
    never_closed = sequences.never_closed(tx, long_ago)
    return SummaryRecord((waiting.count, waiting.revenue), never_closed, periods)
