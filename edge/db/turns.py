"""The queue for the write lock, shared by every thread of every process.

Each waiter has a place: the time when it came, plus a delay for its priority. The lowest place goes
first, so a low priority is overtaken only for a while and never starves. A waiter shows its place
by locking the byte with that number in the lock file. The kernel drops that if the process dies.
"""

import fcntl
import os
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from edge.core.errors import TryAgain

_POLL_S = 0.002
_FLOCK = struct.Struct("hhqqi0q")  # struct flock: type, whence, start, length, process


class Priority(Enum):
    """The delay, in seconds."""

    URGENT = 0.0
    ORDINARY = 3.0
    BACKGROUND = 3.25


@dataclass(frozen=True)
class Turn:
    descriptor: int
    place: int

    @property
    def has_someone_ahead(self) -> bool:
        """For the holder of the lock: someone more urgent has come since."""
        return self._ask(fcntl.F_OFD_GETLK, fcntl.F_WRLCK, 0, self.place) != fcntl.F_UNLCK

    def join(self) -> None:
        self._ask(fcntl.F_OFD_SETLK, fcntl.F_RDLCK, self.place, 1)

    def try_to_begin(self) -> bool:
        if self.has_someone_ahead:
            return False
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _ask(self, command: int, kind: int, start: int, length: int) -> int:
        question = _FLOCK.pack(kind, os.SEEK_SET, start, length, 0)
        return int(_FLOCK.unpack(fcntl.fcntl(self.descriptor, command, question))[0])


class Turns:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._changed = threading.Condition()  # spares threads the polling while one of them holds
        self._holder: Turn | None = None

    @contextmanager
    def take(self, wait_s: float, priority: Priority = Priority.ORDINARY) -> Iterator[Turn]:
        place = time.monotonic_ns() + int(priority.value * 1e9)
        turn = Turn(os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o600), place)
        try:
            turn.join()
            self._wait(turn, time.monotonic() + wait_s)
            yield turn
        finally:
            with self._changed:
                os.close(turn.descriptor)
                if self._holder is turn:
                    self._holder = None
                self._changed.notify_all()

    def _wait(self, turn: Turn, deadline: float) -> None:
        with self._changed:
            while self._holder or not turn.try_to_begin():
                if (left := deadline - time.monotonic()) <= 0:
                    raise TryAgain(
                        "database_busy", "the database is busy with another write; try again"
                    )
                self._changed.wait(left if self._holder else _POLL_S)
            self._holder = turn
