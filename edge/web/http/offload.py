"""Blocking work leaves the event loop through these thread pools."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, nullcontext
from contextvars import copy_context
from functools import cached_property
from typing import ParamSpec, TypeVar

import gevent
from gevent.event import Event
from gevent.threadpool import ThreadPool

from edge.core import priority
from edge.runtime import hang_detector

P = ParamSpec("P")
T = TypeVar("T")


class Pool:
    def __init__(self, threads: int, vital: str | None = None, low_priority: bool = False) -> None:
        """`vital` names its work, if a job that hangs is a reason to restart."""
        self._size, self._vital = threads, vital
        self._give_way = priority.lower if low_priority else priority.never_interrupt

    @cached_property
    def _threads(self) -> ThreadPool:
        return ThreadPool(self._size)

    def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Only the calling request waits. The work sees its variables, such as Flask's request."""

        # Returned, not raised: gevent would print a traceback for every refused upload.
        def attempt() -> tuple[T] | Exception:
            self._give_way()  # each time, since gevent's threads have no initialiser
            try:
                with hang_detector.timed(self._vital) if self._vital else nullcontext():
                    return (work(*args, **kwargs),)
            except Exception as error:
                return error

        outcome: tuple[T] | Exception = self._threads.apply(copy_context().run, (attempt,))
        if isinstance(outcome, Exception):
            raise outcome
        return outcome[0]


def written(future: Future[T], wait_s: float | None = None) -> T:
    """The result of `Db.submit`. Only the calling request waits, and it needs no thread."""
    done = Event()
    with hang_detector.timed("taking uploads"), closing(gevent.get_hub().loop.async_()) as bell:
        bell.start(done.set)
        future.add_done_callback(lambda _: bell.send())
        done.wait(wait_s)
    return future.result(timeout=0)


# Apart, so that slow work never queues in front of a guest or the staff.
first_polls = Pool(4, "answering first polls")
service = Pool(8, "taking tickets")  # and tick-offs and sold-out marks: urgent writes only
management = Pool(3)
pages = Pool(3)  # the quick ones, which staff wait for during service
live = Pool(2, low_priority=True)  # the lists that many screens follow all through service
outward = Pool(1)  # what waits for a service on the internet
secrets = Pool(1)  # passwords and codes, which anyone on the LAN may try
