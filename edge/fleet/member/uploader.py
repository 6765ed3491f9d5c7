"""Emptying the outbox, one batch at a time. Only head office's ack removes an entry."""

import hashlib
import logging
import secrets
import time
from datetime import date
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from edge.core.names import order_number
from edge.db import Db, Tx, restaurant, values
from edge.db.notes import Note
from edge.experiments import sql as experiments_sql
from edge.experiments.model import pooling
from edge.fleet import topics
from edge.fleet.link import Link, Message
from edge.fleet.records import (
    Ack,
    Batch,
    ItemRecord,
    OrderRecord,
    Record,
    SessionRecord,
    StoreProfile,
    sent_item,
    to_wire,
    without_options,
)
from edge.fleet.reports import parsed
from edge.fleet.topics import Leaf
from edge.menu.model.menu import Item, Menu
from edge.menu.sql import menus
from edge.reports import verdicts
from edge.sales.sql import orders, outbox, sessions
from edge.sales.sql.outbox import Entry, Kind
from edge.weather import sql as weather_sql
from edge.weather.model import Reading

PAUSE_S = 10.0  # between batches that are not full, since each ack costs a write
FIRST_TIMEOUT_S, LONGEST_TIMEOUT_S = 5.0, 30.0
BATCH_BYTES = 120_000
_RECORD_BYTES = 1_000_000  # the broker takes 1 MiB, and one that it refused would block the rest
_BATCH_ENTRIES = 500
_PAUSE_RATIO = 200  # a period's summary reads the whole period, so a long one is sent less often
_ACKNOWLEDGED = Note("receipted", int)  # the number of the last batch that was stored

log = logging.getLogger(__name__)


class _Sent(NamedTuple):
    id: str
    number: int
    serials: list[int]
    is_full: bool


class Packer:
    """Reads the outbox's entries as records, each as it stands at the moment of sending."""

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
                period, body = experiments_sql.period_by_id(self._tx, int(key)), None
                if outbox.is_own_period(self._tx, int(key)):
                    trial = verdicts.trial_of(self._tx, period).trial
                    body = list(pooling.strata(verdicts.with_picks(self._tx, trial)))
                key = f"{self._origin}/{key}/{values.time_text(period.started_at)}"
        if len(data := msgspec.json.encode(body)) > _RECORD_BYTES:
            log.warning("The %s %r is too large, and goes without its options", entry.kind, key)
            data = msgspec.json.encode(without_options(body))
        return Record(entry.kind, key, msgspec.Raw(data))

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


class Uploader:
    def __init__(self, db: Db, store_id: str) -> None:
        self.is_behind = False
        self._db, self._id = db, store_id
        self._up, self._down = (topics.of(store_id, leaf) for leaf in (Leaf.RECORDS, Leaf.RECEIPTS))
        self._sent: _Sent | None = None
        self._probe: str | None = None
        self._last_number: int | None = None  # head office's
        self._due_at = self._periods_due_at = 0.0
        self._timeout_s = FIRST_TIMEOUT_S

    def connect(self, link: Link) -> None:
        self._sent, self._probe, self._last_number, self._due_at = None, None, None, 0.0
        link.subscribe(self._down)

    def take(self, link: Link, message: Message) -> None:
        """Acks come in order, so the answer to a later probe shows that a batch was lost."""
        if message.topic != self._down or not (ack := parsed(message.payload, Ack)):
            return
        sent, pause_s = self._sent, 0.0
        if sent and ack.batch == sent.id and ack.is_stored:
            self._remove_sent(sent, ack)
            self.is_behind, pause_s = sent.is_full, 0 if sent.is_full else PAUSE_S
            self._timeout_s = FIRST_TIMEOUT_S
        elif ack.batch not in (self._probe, sent and sent.id):
            return
        self._sent, self._probe, self._last_number = None, None, ack.last_number
        self._due_at = time.monotonic() + pause_s

    def step(self, link: Link) -> None:
        if self._sent and not link.is_flushed:  # still on its way, over a slow link
            self._due_at = max(self._due_at, time.monotonic() + FIRST_TIMEOUT_S / 2)
        if time.monotonic() >= self._due_at and (batch := self._next_batch()):
            link.publish(self._up, msgspec.json.encode(batch))
            self._due_at = time.monotonic() + self._timeout_s

    def _remove_sent(self, sent: _Sent, ack: Ack) -> None:
        with self._db.write() as tx:
            outbox.remove(tx, sent.serials)
            if ack.last_number < (_ACKNOWLEDGED.get(tx) or 0) and outbox.is_open(tx):
                log.warning("Fleet: head office has lost batches, so all are sent again")
                outbox.open_with_history(tx, self._id)
            _ACKNOWLEDGED.put(tx, sent.number)

    def _next_batch(self) -> Batch | None:
        with self._db.read() as tx:
            entries = outbox.oldest(tx, _BATCH_ENTRIES, time.monotonic() >= self._periods_due_at)
            if not entries:
                self.is_behind = False
                return None
            packer, id = Packer(tx), secrets.token_hex(8)
            if self._sent or self._probe:
                self.is_behind = True
                self._timeout_s = min(2 * self._timeout_s, LONGEST_TIMEOUT_S)
            if self._sent or self._probe or self._last_number is None:
                self._probe = self._probe or id
                return Batch(self._probe, 0, packer.profile)
            records = self._packed(packer, entries)
            number = max(self._last_number, _ACKNOWLEDGED.get(tx) or 0) + 1
        is_full = len(records) < len(entries) or len(entries) == _BATCH_ENTRIES
        self._sent = _Sent(id, number, [entry.serial for entry in entries[: len(records)]], is_full)
        return Batch(id, number, packer.profile, tuple(records))

    def _packed(self, packer: Packer, entries: list[Entry]) -> list[Record]:
        records: list[Record] = []
        room = BATCH_BYTES
        for entry in entries:
            began = time.thread_time()
            record = packer.record(entry)
            if entry.kind is Kind.PERIOD:
                pause_s = _PAUSE_RATIO * (time.thread_time() - began)
                self._periods_due_at = max(self._periods_due_at, time.monotonic() + pause_s)
            if (room := room - len(msgspec.json.encode(record)) - 1) < 0 and records:
                break
            records.append(record)
        return records
