"""Emptying the outbox, one batch at a time. Only head office's ack removes an entry."""

import logging
import secrets
import time
from typing import NamedTuple

import msgspec

from edge.db import Db
from edge.db.notes import Note
from edge.experiments import sql as experiments_sql
from edge.fleet import topics
from edge.fleet.link import Link, Message
from edge.fleet.member.packer import Packer, summary
from edge.fleet.records import (
    Ack,
    Batch,
    Record,
)
from edge.fleet.reports import parsed
from edge.fleet.topics import Leaf
from edge.menu.sql import menus
from edge.sales.sql import outbox
from edge.sales.sql.outbox import Entry, Kind

PAUSE_S = 10.0  # between batches that are not full, since each ack costs a write
FIRST_TIMEOUT_S, LONGEST_TIMEOUT_S = 5.0, 30.0
BATCH_BYTES = 120_000
LOOK_EVERY_S = 60.0  # for the changes that no trigger sees
_BATCH_ENTRIES = 500
_PAUSE_RATIO = 200  # a period's summary reads the whole period, so a long one is sent less often
_ACKNOWLEDGED = Note("receipted", int)  # the number of the last batch that was stored

log = logging.getLogger(__name__)


class _Sent(NamedTuple):
    id: str
    number: int
    serials: list[int]
    is_full: bool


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
        self._last_sent = 0
        self._was_put_back = False  # head office has batches that this database never sent
        self._look_at = 0.0
        self._seen: object = None
        self._running: list[int] = []  # the periods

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
        elif ack.last_number != self._last_sent:
            with self._db.read() as tx:
                self._was_put_back |= ack.last_number > (_ACKNOWLEDGED.get(tx) or 0)
        self._sent, self._probe, self._last_number = None, None, ack.last_number
        self._due_at = time.monotonic() + pause_s

    def step(self, link: Link) -> None:
        if time.monotonic() >= self._look_at:
            self._look()
        if self._sent and not link.is_flushed:  # still on its way, over a slow link
            self._due_at = max(self._due_at, time.monotonic() + FIRST_TIMEOUT_S / 2)
        if time.monotonic() >= self._due_at and (batch := self._next_batch()):
            link.publish(self._up, msgspec.json.encode(batch))
            self._due_at = time.monotonic() + self._timeout_s

    def _look(self) -> None:
        """It always finds something after a start, so head office hears of a restore at once."""
        with self._db.read() as tx:
            if not outbox.is_open(tx):
                return
            self._look_at = time.monotonic() + LOOK_EVERY_S
            periods = experiments_sql.both(tx)
            seen = summary(tx), periods, menus.current_rules(tx).owners_order
        if seen != self._seen:
            with self._db.write() as tx:
                for period in periods:
                    ended, _ = experiments_sql.neighbours(tx, period)
                    if ended and period.id not in self._running:
                        outbox.add(tx, Kind.PERIOD, ended)
                    outbox.add(tx, Kind.PERIOD, period.id)
                outbox.add(tx, Kind.SUMMARY)
            self._seen, self._running = seen, [period.id for period in periods]

    def _remove_sent(self, sent: _Sent, ack: Ack) -> None:
        with self._db.write() as tx:
            outbox.remove(tx, sent.serials)
            has_lost = ack.last_number < (_ACKNOWLEDGED.get(tx) or 0)
            if (has_lost or self._was_put_back) and outbox.is_open(tx):
                log.warning("Fleet: head office has other batches than were sent, so all go again")
                outbox.open_with_history(tx, self._id)
            _ACKNOWLEDGED.put(tx, sent.number)
        self._was_put_back = False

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
            packed, after = self._packed(packer, entries), _ACKNOWLEDGED.get(tx) or 0
        number = self._last_sent = max(self._last_number, after) + 1
        is_full = len(packed) < len(entries) or len(entries) == _BATCH_ENTRIES
        self._sent = _Sent(id, number, [entry.serial for entry in entries[: len(packed)]], is_full)
        records = tuple(record for of_entry in packed for record in of_entry)
        return Batch(id, number, packer.profile, records, packer.origin, after)

    def _packed(self, packer: Packer, entries: list[Entry]) -> list[list[Record]]:
        packed: list[list[Record]] = []
        room = BATCH_BYTES
        for entry in entries:
            began = time.thread_time()
            records = packer.records(entry)
            if entry.kind is Kind.PERIOD:
                pause_s = _PAUSE_RATIO * (time.thread_time() - began)
                self._periods_due_at = max(self._periods_due_at, time.monotonic() + pause_s)
            if (room := room - len(msgspec.json.encode(records)) + 1) < 0 and packed:
                break
            packed.append(records)
        return packed
