"""The tablets' polls of their tables. They also tell which party each tablet is showing."""

import time
from collections.abc import Callable
from typing import NamedTuple
from zlib import crc32

from edge.bills import table_state
from edge.bills.table_state import TableState
from edge.bills.watch import FloorWatch
from edge.db import Db
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot

_IN_TOUCH_S = 10  # a tablet that is silent for longer may have other guests by now


class _Poll(NamedTuple):
    session: str | None
    at: float
    version: str  # of its table, at that time


class TablePolls:
    """All in memory, since every poll says it again."""

    def __init__(self, db: Db, config: ConfigSnapshot[MenuConfig], watch: FloorWatch) -> None:
        self._db, self._config, self._watch = db, config, watch
        self._latest: dict[int, _Poll] = {}
        self._prepared: dict[int, tuple[str, TableState]] = {}

    def note(self, device: int, session: str | None) -> str:
        """Gives a tag that changes whenever the answer may. It never blocks."""
        self._latest[device] = _Poll(session, time.monotonic(), self._watch.version_for(device))
        return self._tag(device, session)

    def answer(
        self,
        device: int,
        session: str | None,
        in_thread: Callable[[Callable[[], TableState]], TableState],
    ) -> TableState:
        tag, state = self._prepared.pop(device, (None, None))
        if state and tag == self._tag(device, session):
            return state
        return in_thread(lambda: self._read(device, session))

    def prepare(self) -> None:
        """Reads the tables that have changed, so that their next polls need no thread."""
        for device, poll in self._in_touch().items():
            if poll.version != self._watch.version_for(device):
                tag = self._tag(device, poll.session)  # first, so it is never newer than the state
                if self._prepared.get(device, [None])[0] != tag:
                    self._prepared[device] = tag, self._read(device, poll.session)

    def browsing(self) -> dict[int, str]:
        """By device, the session that its tablet is showing at this moment."""
        return {device: poll.session for device, poll in self._in_touch().items() if poll.session}

    def session_on(self, device: int) -> str | None:
        poll = self._latest.get(device)
        return poll.session if poll and poll.at > time.monotonic() - _IN_TOUCH_S else None

    def _in_touch(self) -> dict[int, _Poll]:
        since = time.monotonic() - _IN_TOUCH_S
        return {device: poll for device, poll in self._latest.copy().items() if poll.at > since}

    def _tag(self, device: int, session: str | None) -> str:
        version, menu = self._watch.version_for(device), self._config.current.menu
        return f"{version}-{menu.digest}-{crc32(repr(session).encode()):x}"

    def _read(self, device: int, session: str | None) -> TableState:
        with self._db.read() as tx:
            return table_state.of_tablet(tx, device, session, self._config.current.menu)
