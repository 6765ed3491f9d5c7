"""Keeps the matcher up to date, and lists for the manager what it could not match."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from edge.core.clock import Clock
from edge.core.errors import MaitreError
from edge.db import Tx, restaurant
from edge.lanes import managing, sql
from edge.lanes.managing import State, TillItem
from edge.lanes.model.lines import Label, TillLine
from edge.lanes.model.matching import Matcher, MenuIndex
from edge.lanes.model.proposals import MOST, Proposer
from edge.menu.model.menu import Menu
from edge.menu.sql import menus
from edge.runtime.snapshots import SAVE_WAIT_S, ConfigSnapshot, Snapshots

_proposer = lru_cache(maxsize=1)(Proposer)


@lru_cache(maxsize=256)
def _proposed(menu: Menu, name: str, price: int | None) -> list[str]:
    """Kept, since the manager's page is drawn again after each answer."""
    return _proposer(menu).propose(name, price)


class TillItems:
    def __init__(self, group: Snapshots, clock: Clock) -> None:
        self._db, self._clock, self._lock = group.db, clock, threading.Lock()
        self._last: Matcher | None = None
        self._snapshot = ConfigSnapshot[Matcher](group, self._load)
        self._unsaved: dict[Label, sql.Sighting] = {}
        self._noted: set[Label] = set()  # under this matcher, so that a repeat is no work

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
            if len(self._noted) > sql.MOST_SEEN:
                self._noted.clear()
            for line in lines:
                is_new = (label := line.label) not in self._noted
                has_room = len(self._unsaved) < sql.MOST_SEEN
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

    def listed(self, proposals: int = 0) -> list[TillItem]:
        """With proposals for that many of those that wait."""
        with suppress(MaitreError):  # on a full disk, the list lacks only the latest
            self.save()
        with self._db.read() as tx:
            entries = managing.listed(tx, self.matcher)
        for entry in [e for e in entries if e.state is State.WAITING][:proposals]:
            entry.proposals = self._proposals(entry)
        return entries

    def _proposals(self, entry: TillItem) -> list[str]:
        """First the items that its PLU or its name would fit, if there were only one."""
        index = self.matcher.index
        alike = _proposed(index.menu, entry.name, entry.price) if entry.name else []
        return list(dict.fromkeys([*sorted(index.candidates(entry.label)), *alike]))[:MOST]

    def _load(self, tx: Tx) -> Matcher:
        """The same one while nothing that it reads has changed, so that boards hold still."""
        index, mapped, last = MenuIndex.of(menus.current(tx)), sql.mapped(tx), self._last
        if last is None or (last.menu, last.mapped) != (index.menu, mapped):
            last = self._last = Matcher(index, mapped)
            self._noted = set()
        return last
