"""Looks for problems, keeps the book of incidents, and has each receiver told.

Of the processes that watch one folder, only one does this. Another takes over when that one ends.
"""

import logging
import math
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from edge.alerts import sending, storing
from edge.alerts.model import messages, problems
from edge.alerts.model.incidents import Book, News, Timers
from edge.alerts.model.messages import Message, Sender
from edge.alerts.model.problems import Code, Problem
from edge.alerts.model.receivers import Address
from edge.alerts.model.setup import Setup
from edge.alerts.storing import BookFiles, Whose
from edge.core.errors import MaitreError
from edge.db import read_only
from edge.runtime.tasks import PeriodicTask, Runtime, TaskLane

LOOK_EVERY_S = 10.0
_RETRY_S = range(15, 300)
_STOP_WAIT_S = 5.0

log = logging.getLogger(__name__)


class Watched(NamedTuple):
    folder: Path
    whose: Whose
    problems: Callable[[], Iterable[Problem]]
    sender: Callable[[], Sender]
    now: Callable[[], datetime]


class _Delivery(threading.Thread):
    def __init__(self, send: sending.Send, to: Address, news: list[News], message: Message) -> None:
        super().__init__(name="alert", daemon=True)
        self.to, self.news, self._send, self._message = to, news, send, message
        self.failure: str | None = "it could not be sent"

    def run(self) -> None:
        self.failure = self._send(self.to, self._message)


class Watch:
    def __init__(
        self,
        watched: Watched,
        send: sending.Send = sending.send,
        timer: Callable[[], float] = time.monotonic,
    ) -> None:
        self._watched, self._send, self._timer = watched, send, timer
        self._files = BookFiles(watched.folder, watched.whose)
        self._claim: int | None = None
        self._book = self._saved = Book()
        self._timers, self._looked_at = Timers(), -math.inf
        self._under_way: dict[str, _Delivery] = {}
        self._retries: dict[str, tuple[float, float]] = {}  # by receiver: when, and after how long

    def lane(self) -> TaskLane:
        return TaskLane("alerts", PeriodicTask("sending alerts", self.run, 1, after_commit=False))

    def run(self) -> None:
        """It never waits for a receiver."""
        setup = storing.setup(self._watched.folder)
        # Head office keeps its book even so, for `maitre alerts status`.
        is_wanted = setup.receivers or self._watched.whose is Whose.OFFICE
        if self._claim is None and not (is_wanted and self._take_over()):
            return
        self._note_deliveries()
        if self._timer() - self._looked_at >= LOOK_EVERY_S:
            self._look(setup)
        self._book = self._book.for_receivers(setup.receivers)
        self._save()
        for id, address in setup.receivers.items():
            self._tell(id, address)

    def settle(self, wait_s: float = _STOP_WAIT_S) -> None:
        """Waits for the messages that are on their way."""
        deadline = time.monotonic() + wait_s
        for delivery in self._under_way.values():
            delivery.join(max(deadline - time.monotonic(), 0))
        self._note_deliveries()
        self._save()

    def stop(self) -> None:
        if self._claim is not None:
            self.settle()
            os.close(self._claim)
            self._claim = None

    def _take_over(self) -> bool:
        with suppress(OSError):  # a full disk, on which alerts were never set up
            self._claim = self._files.claim()
        if self._claim is not None:
            self._book = self._saved = self._files.read()
        return self._claim is not None

    def _look(self, setup: Setup) -> None:
        found, self._looked_at = list[Problem](), self._timer()
        try:
            found.extend(self._watched.problems())
        except (MaitreError, OSError):  # what cannot be read has not ended
            found += [replace(each.problem, is_sure=False) for each in self._book.open]
        silence_s, now = 60 * setup.silent_minutes, self._watched.now()
        self._book = self._timers.advance(self._book, found, now, self._looked_at, silence_s)

    def _tell(self, id: str, address: Address) -> None:
        if id in self._under_way or self._timer() < self._retries.get(id, (-math.inf, 0))[0]:
            return
        if news := messages.next_batch(self._book.news_for(id)):
            message = messages.of_news(news, self._watched.sender())
            delivery = _Delivery(self._send, address, news, message)
            delivery.start()
            self._under_way[id] = delivery

    def _note_deliveries(self) -> None:
        for id in [id for id, delivery in self._under_way.items() if not delivery.is_alive()]:
            delivery, (_, waited_s) = self._under_way.pop(id), self._retries.pop(id, (0, 0))
            if not (why := delivery.failure):
                self._book = self._book.delivered(id, delivery.news)
                continue
            if self._book.failures.get(id) != why:
                log.warning(
                    "%s: an alert did not arrive, and will be sent again: %s", delivery.to, why
                )
            wait_s = min(max(2 * waited_s, _RETRY_S.start), _RETRY_S.stop)
            self._book, self._retries[id] = (
                self._book.failed(id, why),
                (self._timer() + wait_s, wait_s),
            )

    def _save(self) -> None:
        """Where nothing at all can be written, the book in memory still keeps a message single."""
        if self._book != self._saved:
            with suppress(OSError):
                self._files.write(self._book)
                self._saved = self._book


@contextmanager
def watching(watched: Watched) -> Iterator[None]:
    """In a thread of its own."""
    runtime = Runtime((watch := Watch(watched)).lane())
    runtime.start()
    try:
        yield
    finally:
        runtime.stop()
        watch.stop()


def disk_problems(folder: Path) -> Iterator[Problem]:
    usage = shutil.disk_usage(folder)
    yield from problems.of_disk(usage.free, usage.total)
    if read_only.is_so(folder):
        text = "Nothing can be stored on it. It may be failing, so take a backup now."
        yield Problem.of(Code.DISK_READ_ONLY, text)
