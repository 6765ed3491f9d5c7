"""Emptying the outbox, one batch at a time. Only head office's receipt removes an entry."""

import logging
import secrets
import time
from typing import NamedTuple

import msgspec

from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.db.database import Db
from edge.db.notes import Note
from edge.fleet import topics
from edge.fleet.link import Link, Message
from edge.fleet.member.host import Host
from edge.fleet.member.packing import Packer
from edge.fleet.records import Ack, Batch, Record
from edge.fleet.topics import Leaf
from edge.sales.sql import outbox
from edge.sales.sql.outbox import Kind

PAUSE_S = 10.0  # between batches that are not full, since each receipt costs a write
FIRST_PATIENCE_S, LONGEST_PATIENCE_S = 5.0, 30.0
BATCH_BYTES = 120_000
_BATCH_ENTRIES = 500
_REST_FOR_WORK = 200  # a period's summary reads the whole period, so a long one is sent less often
_RECEIPTED = Note("receipted", int)  # the number of the last batch that was stored

log = logging.getLogger(__name__)


class _Sent(NamedTuple):
    id: str
    number: int
    serials: list[int]
    is_full: bool


class Uploader:
    def __init__(self, db: Db, store_id: str, host: Host) -> None:
        self.is_behind = False
        self._db, self._id, self._host = db, store_id, host
        self._up, self._down = (topics.of(store_id, leaf) for leaf in (Leaf.RECORDS, Leaf.RECEIPTS))
        self._sent: _Sent | None = None
        self._probe: str | None = None
        self._last_number: int | None = None  # head office's
        self._due_at = self._periods_due_at = 0.0
        self._patience_s = FIRST_PATIENCE_S

    def connect(self, link: Link) -> None:
        self._sent, self._probe, self._last_number, self._due_at = None, None, None, 0.0
        link.subscribe(self._down)

    def take(self, link: Link, message: Message) -> None:
        """Receipts come in order, so the answer to a later probe shows that a batch was lost."""
        if message.topic != self._down:
            return
        try:
            receipt = decode(message.payload, Ack)
        except BadInput:
            return
        sent, pause_s = self._sent, 0.0
        if sent and receipt.batch == sent.id and receipt.is_stored:
            self._settle(sent, receipt)
            self.is_behind, pause_s = sent.is_full, 0 if sent.is_full else PAUSE_S
            self._patience_s = FIRST_PATIENCE_S
        elif receipt.batch not in (self._probe, sent and sent.id):
            return
        self._sent, self._probe, self._last_number = None, None, receipt.last_number
        self._due_at = time.monotonic() + pause_s

    def step(self, link: Link) -> None:
        if self._sent and not link.is_flushed:  # still on its way, over a slow link
            self._due_at = max(self._due_at, time.monotonic() + FIRST_PATIENCE_S / 2)
        if time.monotonic() >= self._due_at and (batch := self._next_batch()):
            link.publish(self._up, msgspec.json.encode(batch))
            self._due_at = time.monotonic() + self._patience_s

    def _settle(self, sent: _Sent, receipt: Ack) -> None:
        with self._db.write() as tx:
            outbox.remove(tx, sent.serials)
            if receipt.last_number < (_RECEIPTED.get(tx) or 0) and outbox.is_open(tx):
                log.warning(
                    "Fleet: head office lacks batches that were collected; sending all again"
                )
                outbox.open_with_history(tx, self._id)
            _RECEIPTED.put(tx, sent.number)

    def _next_batch(self) -> Batch | None:
        with self._db.read() as tx:
            entries = outbox.oldest(tx, _BATCH_ENTRIES, time.monotonic() >= self._periods_due_at)
            if not entries:
                self.is_behind = False
                return None
            packer, id = Packer(tx, self._host), secrets.token_hex(8)
            if self._sent or self._probe:
                self.is_behind, self._patience_s = (
                    True,
                    min(2 * self._patience_s, LONGEST_PATIENCE_S),
                )
            if self._sent or self._probe or self._last_number is None:
                self._probe = self._probe or id
                return Batch(self._probe, 0, packer.profile)
            records = self._packed(packer, entries)
            number = max(self._last_number, _RECEIPTED.get(tx) or 0) + 1
        is_full = len(records) < len(entries) or len(entries) == _BATCH_ENTRIES
        self._sent = _Sent(id, number, [entry.serial for entry in entries[: len(records)]], is_full)
        return Batch(id, number, packer.profile, tuple(records))

    def _packed(self, packer: Packer, entries: list[outbox.Entry]) -> list[Record]:
        records: list[Record] = []
        room = BATCH_BYTES
        for entry in entries:
            began = time.thread_time()
            record = packer.record(entry)
            if entry.kind is Kind.PERIOD:
                rest_s = _REST_FOR_WORK * (time.thread_time() - began)
                self._periods_due_at = max(self._periods_due_at, time.monotonic() + rest_s)
            if (room := room - len(msgspec.json.encode(record)) - 1) < 0 and records:
                break
            records.append(record)
        return records
