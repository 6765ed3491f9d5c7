"""When a problem becomes an incident, when that ends, and who has been told.

1. An incident begins once its problem has been sure for a while, and ends once the problem has
   been gone for a while. A break starts either wait again.
2. Each time that the same incident came within a day, its end waits twice as long.
3. Waits go by a steady timer, so a clock that jumps neither begins nor ends anything.
4. A receiver is told of every incident that was open while it was set up: first of its beginning,
   then of its end.
"""

import secrets
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from edge.alerts.model.problems import Code, Key, Problem

KEPT, KEPT_UNTOLD = 200, 1000  # of those that have ended
_BEGINS_AFTER_S: dict[str, float] = {
    Code.NO_BACKUP: 120,  # for a clock that is about to be put right
    Code.TILL_FEED_DOWN: 120,
}
_SILENCES = {Code.STORE_SILENT, Code.STORES_SILENT, Code.NOT_COLLECTING}
_ENDED_BY_A_PERSON = {Code.NO_BACKUP, Code.ARM_STOPPED}
_ENDS_AFTER_S, _MOST_DOUBLINGS = 180, 6
_LATELY = timedelta(days=1)


class Told(IntEnum):
    NOTHING = 0
    BEGINNING = 1
    END = 2


class Incident(Struct, frozen=True):
    id: str
    problem: Problem  # as it was at the beginning
    began_at: datetime
    ended_at: datetime | None = None
    told: dict[str, Told] = {}  # by receiver

    @property
    def to_tell(self) -> Told:
        return Told.END if self.ended_at else Told.BEGINNING


class News(NamedTuple):
    incident: Incident
    part: Told


class Book(Struct, frozen=True):
    incidents: tuple[Incident, ...] = ()  # the oldest first
    failures: dict[str, str] = {}  # by receiver, why its latest message did not arrive

    @property
    def open(self) -> list[Incident]:
        return [incident for incident in self.incidents if not incident.ended_at]

    def for_receivers(self, ids: Collection[str]) -> "Book":
        def addressed(incident: Incident) -> Incident:
            owed = [id for id in ids if id in incident.told or not incident.ended_at]
            return replace(incident, told={id: incident.told.get(id, Told.NOTHING) for id in owed})

        failures = {id: why for id, why in self.failures.items() if id in ids}
        return Book(tuple(map(addressed, self.incidents)), failures)

    def news_for(self, receiver: str) -> list[News]:
        return [
            News(incident, part)
            for incident in self.incidents
            for part in Told
            if incident.told.get(receiver, Told.END) < part <= incident.to_tell
        ]

    def delivered(self, receiver: str, news: Iterable[News]) -> "Book":
        parts = {incident.id: part for incident, part in news}
        incidents = tuple(
            replace(each, told=each.told | {receiver: parts[each.id]}) if each.id in parts else each
            for each in self.incidents
        )
        return Book(incidents, {id: why for id, why in self.failures.items() if id != receiver})

    def failed(self, receiver: str, why: str) -> "Book":
        return replace(self, failures=self.failures | {receiver: why})


class Timers:
    """How long each problem has been there or gone. A restart only makes the waits longer."""

    def __init__(self) -> None:
        self._there: dict[Key, float] = {}
        self._gone: dict[Key, float] = {}

    def advance(
        self, book: Book, problems: list[Problem], now: datetime, timer_s: float, silence_s: float
    ) -> Book:
        seen = {problem.key for problem in problems}
        going_on = {incident.problem.key for incident in book.open}
        new = {p.key: p for p in problems if p.is_sure and p.key not in going_on}
        self._there = {key: self._there.get(key, timer_s) for key in new}
        self._gone = {key: self._gone.get(key, timer_s) for key in going_on - seen}
        waits = _BEGINS_AFTER_S | dict.fromkeys(_SILENCES, silence_s)
        begun = [
            Incident(secrets.token_hex(8), new[key], now)
            for key, since in self._there.items()
            if timer_s - since >= waits.get(key.code, 0)
        ]
        over = {k for k, since in self._gone.items() if timer_s - since >= _end_wait(book, k, now)}
        earlier = [
            replace(each, ended_at=max(now, each.began_at))
            if each.problem.key in over and not each.ended_at
            else each
            for each in book.incidents
        ]
        return replace(book, incidents=(*_kept(earlier), *begun))


def _end_wait(book: Book, key: Key, now: datetime) -> float:
    if key.code in _ENDED_BY_A_PERSON:
        return 0
    ends = (each.ended_at for each in book.incidents if each.problem.key == key)
    repeats = sum(abs(now - at) < _LATELY for at in ends if at)
    return float(_ENDS_AFTER_S * 2 ** min(repeats, _MOST_DOUBLINGS))


def _kept(incidents: list[Incident]) -> list[Incident]:
    ended = sorted((i for i in incidents if i.ended_at), key=lambda i: i.ended_at or i.began_at)
    untold = [each for each in ended if min(each.told.values(), default=Told.END) < Told.END]
    kept = {each.id for each in (*ended[-KEPT:], *untold[-KEPT_UNTOLD:])}
    return [each for each in incidents if each.id in kept or not each.ended_at]
