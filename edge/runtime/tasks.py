"""Background work: a thread that repeats one job, and outlives its failures."""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress

from edge.runtime import hang_detector

INTERVAL_S = 0.25
_NICENESS = 10

log = logging.getLogger(__name__)


class PeriodicTask:
    def __init__(self, name: str, job: Callable[[], None], low_priority: bool = False) -> None:
        """`low_priority` is for long computing, which requests should be able to interrupt."""
        self.name, self._low_priority = name, low_priority
        self.ran_once = threading.Event()
        self.problem: str | None = None
        self._job = job
        self._woken = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._repeat, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping = True
        self.wake()
        if self._thread.is_alive():
            self._thread.join()

    def _repeat(self) -> None:
        if self._low_priority:
            _lower_priority()
        while not self._stopping:
            self._woken.clear()
            self._run()
            self.ran_once.set()
            self._woken.wait(INTERVAL_S)

    def _run(self) -> None:
        try:
            with hang_detector.timed(self.name):
                self._job()
        except Exception as error:
            if self.problem != repr(error):  # once, not four times a second
                log.exception("%s failed, and will be tried again", self.name)
            self.problem = repr(error)
        else:
            self.problem = None


def _lower_priority() -> None:
    """Linux applies both to the calling thread alone.

    Each socket call lets go of the interpreter. On one core an ordinary thread would seize it every
    time, and a request would wait again and again to get it back.
    """
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        os.nice(_NICENESS)
