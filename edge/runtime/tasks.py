"""Background work. Tasks share a few threads, the task lanes, and run after a commit or by a timer.

Tasks in one lane take turns, so a slow task delays only its own lane.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from edge.core import priority
from edge.runtime import hang_detector

_RETRY_S = 1.0
_REST_S = 0.2  # between rounds that commits cause, so that a rush of uploads shares one

log = logging.getLogger(__name__)


@dataclass(eq=False)
class PeriodicTask:
    """`run` catches up with whatever has happened. It returns True if other tasks must follow."""

    name: str
    run: Callable[[], bool | None]
    every_s: float = math.inf
    after_commit: bool = True
    writes: bool = False  # then it pauses while the disk is read-only
    has_run: bool = False
    problem: str | None = None
    due_at: float = 0.0


class TaskLane:
    def __init__(self, name: str, *tasks: PeriodicTask, low_priority: bool = False) -> None:
        """`low_priority` is for long computing, which requests should be able to interrupt."""
        self.name, self.tasks, self.low_priority = name, tasks, low_priority
        self.turn, self.bell = threading.Lock(), threading.Event()
        self.changes_seen, self.rests_until = 0, 0.0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self.rests_until


class Runtime:
    def __init__(self, *lanes: TaskLane, can_write: Callable[[], bool] = lambda: True) -> None:
        self._lanes, self._can_write = lanes, can_write
        self._changes, self._is_stopping = 0, False
        self._threads = [
            threading.Thread(target=self._serve, args=[lane], name=lane.name, daemon=True)
            for lane in lanes
        ]

    @property
    def tasks(self) -> Iterator[PeriodicTask]:
        return (task for lane in self._lanes for task in lane.tasks)

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._is_stopping = True
        for lane in self._lanes:
            lane.bell.set()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join()

    def note_commit(self) -> None:
        self._changes += 1
        for lane in self._lanes:
            if not lane.is_resting:  # else its thread will look by itself
                lane.bell.set()

    def wake(self) -> None:
        """Like a commit, but no lane rests first."""
        self._changes += 1
        for lane in self._lanes:
            lane.rests_until = 0.0
            lane.bell.set()

    def run_until_idle(self) -> None:
        """Every task, due or not, in the caller's thread, until a round changes nothing."""
        changes = None
        while changes != (changes := self._changes):
            for lane in self._lanes:
                with lane.turn:
                    for task in lane.tasks:
                        self._run(task)

    def _serve(self, lane: TaskLane) -> None:
        if lane.low_priority:
            priority.lower()
        while True:
            lane.bell.clear()
            if self._is_stopping:
                return
            with lane.turn:
                self._run_due(lane)
            next_at = min(task.due_at for task in lane.tasks)
            if lane.is_resting or lane.changes_seen != self._changes:
                next_at = min(next_at, lane.rests_until)
            lane.bell.wait(min(next_at - time.monotonic(), threading.TIMEOUT_MAX))

    def _run_due(self, lane: TaskLane) -> None:
        now = time.monotonic()
        if follows := lane.changes_seen != self._changes and not lane.is_resting:
            lane.changes_seen, lane.rests_until = self._changes, now + _REST_S
        for task in lane.tasks:
            is_due = now >= task.due_at or (follows and task.after_commit)
            if is_due and not self._is_stopping:
                self._run(task)

    def _run(self, task: PeriodicTask) -> None:
        wait_s, has_news = _RETRY_S, None
        try:
            if not task.writes or self._can_write():
                with hang_detector.timed(task.name):
                    has_news, wait_s = task.run(), task.every_s
            task.problem = None
        except Exception as error:
            if task.problem != repr(error):  # once, and not at every try
                log.exception("%s failed, and will be tried again", task.name)
            task.problem = repr(error)
            wait_s = min(wait_s, task.every_s)
        task.has_run, task.due_at = True, time.monotonic() + wait_s
        if has_news:
            self.wake()
