"""Writes that wait at the same time share one transaction, and so one sync.

Each runs in a savepoint: it is all or nothing, and its failure is its own. Nobody hears a result
until the transaction is on disk.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from edge.core import priority
from edge.db.turns import Turn
from edge.db.values import Tx

T = TypeVar("T")
Begin = Callable[[float], AbstractContextManager[tuple[Tx, Turn]]]
Translated = Callable[[], AbstractContextManager[None]]

_LONGEST_S = 0.5  # of work in one transaction, since the first waits for the last
_SLOW_SYNC_S = 0.05
_IDLE_S = 5.0


@dataclass
class _Write:
    group: "GroupCommit"
    work: Callable[[Tx], Any]
    give_up_at: float
    future: Future[Any] = field(default_factory=Future)
    result: Any = None
    goes_alone: bool = False


class GroupCommit:
    def __init__(
        self, begin: Begin, translated: Translated, less_urgent: "GroupCommit | None" = None
    ) -> None:
        """On a slow disk this takes some of `less_urgent` along, or they would get no sync."""
        self._begin, self._translated, self._less_urgent = begin, translated, less_urgent
        self._waiting: deque[_Write] = deque()
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._is_closing = False
        self._sync_s = 0.0

    def submit(self, work: Callable[[Tx], T], wait_s: float) -> Future[T]:
        """Never blocks. `work` may run again, if a neighbour's failure undid the transaction."""
        write = _Write(self, work, time.monotonic() + wait_s)
        self._add(write, self._waiting.append)
        return write.future

    def close(self) -> None:
        """Those that wait are written first."""
        with self._changed:
            self._is_closing, thread = True, self._thread
            self._changed.notify()
        if thread:
            thread.join()

    def _add(self, write: _Write, put: Callable[[_Write], None]) -> None:
        with self._changed:
            put(write)
            if not self._thread:
                self._thread = threading.Thread(target=self._run, name="writing", daemon=True)
                self._thread.start()
            self._changed.notify()

    def _pop(self, accepts: Callable[[_Write], bool]) -> _Write | None:
        with self._changed:
            return self._waiting.popleft() if self._waiting and accepts(self._waiting[0]) else None

    def _run(self) -> None:
        priority.never_interrupt()
        while first := self._wait_for_work():
            self._commit_group(first)

    def _wait_for_work(self) -> _Write | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closing, _IDLE_S)
            if self._waiting:
                return self._waiting[0]
            self._thread = None
            return None

    def _commit_group(self, first: _Write) -> None:
        taken: list[_Write] = []
        try:
            with self._begin(first.give_up_at - time.monotonic()) as (tx, turn):
                self._work(tx, turn, taken)
                worked_at = time.monotonic()
        except Exception as error:
            _fail(taken or list(filter(None, [self._pop(lambda write: write is first)])), error)
        else:
            self._sync_s = time.monotonic() - worked_at
            for write in taken:
                if not write.future.done():
                    write.future.set_result(write.result)

    def _work(self, tx: Tx, turn: Turn, taken: list[_Write]) -> None:
        def fits(write: _Write) -> bool:
            return not taken or not (taken[0].goes_alone or write.goes_alone)

        def take_from(group: GroupCommit, seconds: float) -> None:
            end = time.monotonic() + seconds
            while write := group._pop(fits):
                taken.append(write)
                self._attempt(tx, write)
                if time.monotonic() > end or turn.has_someone_ahead:
                    return

        take_from(self, _LONGEST_S)
        if self._less_urgent and taken and self._sync_s > _SLOW_SYNC_S:
            take_from(self._less_urgent, min(self._sync_s / 2, _LONGEST_S))

    def _attempt(self, tx: Tx, write: _Write) -> None:
        tx.execute("SAVEPOINT one_write")
        try:
            with self._translated():
                write.result = write.work(tx)
        except Exception as error:
            if not tx.conn.in_transaction:  # SQLite undid all of it, as it may on a full disk
                raise
            tx.execute("ROLLBACK TO one_write")
            write.future.set_exception(error)
        tx.execute("RELEASE one_write")

    def _try_alone(self, write: _Write) -> None:
        write.goes_alone = True
        self._add(write, self._waiting.appendleft)


def _fail(taken: list[_Write], error: Exception) -> None:
    """One of them may be the cause, so each gets a transaction of its own."""
    for write in reversed([write for write in taken if not write.future.done()]):
        if len(taken) == 1:
            write.future.set_exception(error)
        else:
            write.group._try_alone(write)
