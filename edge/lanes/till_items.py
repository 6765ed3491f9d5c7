"""Keeps the matcher up to date, and lists for the manager what it could not match."""

import threading
from collections.abc import Iterable

from edge.core.clock import Clock
from edge.db import Tx, restaurant
from edge.lanes import sql
from edge.lanes.model.lines import Label, TillLine
from edge.lanes.model.matching import Matcher, MenuIndex
from edge.menu.sql import menus
from edge.runtime.snapshots import SAVE_WAIT_S, ConfigSnapshot, Snapshots


class TillItems:
    def __init__(self, group: Snapshots, clock: Clock) -> None:
        self._db, self._clock, self._lock = group.db, clock, threading.Lock()
        self._last: tuple[object, Matcher] | None = None
        self._snapshot = ConfigSnapshot[Matcher](group, self._load)
        self._unsaved: dict[Label, sql.Sighting] = {}
        self._noted: set[Label] = set()  # since the start, so that a repeat writes nothing

    @property
    def matcher(self) -> Matcher:
        return self._snapshot.current

    def matcher_in(self, tx: Tx) -> Matcher:
        """For a write, which must not miss a mapping that was committed just before it."""
        is_current = restaurant.setup_version(tx) == self._snapshot.version
        return self.matcher if is_current else self._load(tx)

    def note(self, lines: Iterable[TillLine]) -> None:
        """In memory, until `save`."""
        matcher, now = self.matcher, self._clock.now()
        with self._lock:
            if len(self._noted) > sql.MOST_WAITING:
                self._noted.clear()
            for line in lines:
                is_new = (label := line.label) not in self._noted and any(label)
                has_room = len(self._unsaved) < sql.MOST_WAITING
                if is_new and has_room and not matcher.match(line).is_settled:
                    self._noted.add(label)
                    self._unsaved[label] = sql.Sighting(label, line.price, now)

    def save(self) -> None:
        with self._lock:
            unsaved = list(self._unsaved.values())
        if unsaved:
            with self._db.write(SAVE_WAIT_S) as tx:
                sql.note(tx, unsaved)
            with self._lock:
                for seen in unsaved:
                    self._unsaved.pop(seen.label, None)

    def _load(self, tx: Tx) -> Matcher:
        """The same one while nothing that it reads has changed, so that boards hold still."""
        menu, mapped, last = menus.current(tx), sql.mapped(tx), self._last
        if last is None or last[0] != (menu, mapped):
            index = last[1].index if last and last[1].menu is menu else MenuIndex(menu)
            last = self._last = (menu, mapped), Matcher(index, mapped)
        return last[1]
