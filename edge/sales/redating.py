"""What was dated while the time was in doubt is moved to its true time, once that is known.

One device that disagrees with the Pi may be the wrong one or the right one. Its upload cannot wait
for a second opinion, so it is stored by the likelier time.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from msgspec import Raw

from edge.core.clock import Clock, Clocks, uptime
from edge.core.clock_votes import TOLERANCE, agree
from edge.core.settings import Settings, is_plausible
from edge.db import Db, Tx, editions
from edge.impressions.model import Sequence
from edge.sales.booking.book import Book
from edge.sales.booking.matching import Matcher
from edge.sales.sql import copies, orders, refunds, sales, sessions
from edge.sales.sql.copies import Key
from edge.sales.sql.sales import Kind

_REMEMBERED = 5_000
_AT_ONCE = 50


class _Doubt(NamedTuple):
    """`move` does nothing unless the record still has the time that it was given."""

    move: Callable[[Tx, timedelta], None]
    boot: datetime  # by the clock that dated it
    has_witness: bool


class Redating:
    def __init__(self, db: Db, settings: Settings, clock: Clock) -> None:
        self._db, self._settings, self._clock = db, settings, clock
        self._doubts: deque[_Doubt] = deque(maxlen=_REMEMBERED)

    def watched(self, tx: Tx, kind: Kind, clocks: Clocks, records: Iterable[Raw]) -> Iterator[Raw]:
        """The records, for an intake that stores each before it asks for the next."""
        if clocks.pi_is_sure:
            yield from records
            return
        latest = clocks.sent_at and clocks.sent_at + TOLERANCE
        for record in records:
            before = sales.last_serial(tx, kind)
            yield record
            for first, second, at in sales.dated_on_arrival(tx, kind, before, latest):
                if kind == "order":
                    self._note(partial(_move_order, self._settings, Key(first, second), at), clocks)
                else:
                    self._note(partial(sessions.move_session, first, second, at), clocks)

    def note_first_poll(self, sequence: Sequence, clocks: Clocks) -> None:
        if not clocks.pi_is_sure and sequence.served_at == clocks.now:
            self._note(partial(sessions.move_sequence, sequence.id, sequence.served_at), clocks)

    def run(self) -> None:
        while self._doubts and self._clock.is_sure:
            part = [self._doubts.popleft() for _ in range(min(len(self._doubts), _AT_ONCE))]
            try:
                self._settle(part)
            except Exception:
                self._doubts.extendleft(reversed(part))
                raise

    def _note(self, move: Callable[[Tx, timedelta], None], clocks: Clocks) -> None:
        has_witness = bool(clocks.sent_at) or not is_plausible(clocks.now)
        self._doubts.append(_Doubt(move, clocks.now - clocks.uptime, has_witness))

    def _settle(self, doubts: list[_Doubt]) -> None:
        boot = self._clock.now() - uptime()
        wrong = [
            doubt
            for doubt in doubts
            if not agree(doubt.boot, boot) and (doubt.has_witness or self._clock.was_put_right)
        ]
        if wrong:
            with self._db.write(background=True) as tx:
                for doubt in wrong:
                    doubt.move(tx, timedelta(seconds=round((boot - doubt.boot).total_seconds())))


def _move_order(settings: Settings, key: Key, at: datetime, tx: Tx, by: timedelta) -> None:
    """It is matched afresh, since an export may have it on the true day."""
    booked = copies.booked(tx, key)
    if booked is None or booked.row.order.at != at or booked.copies:
        return
    before = booked.row.order
    after = replace(before, at=at + by, business_day=settings.business_day(at + by))
    orders.remove(tx, before)
    refunds.move(tx, before, after)
    orders.move_exposure(tx, before, after)
    (plan,) = Matcher(settings).plans(tx, [replace(booked.row, order=after)])
    Book(tx, settings).add_and_reconsider(plan)
    editions.touch(tx)
