"""Blocking work leaves the event loop through these thread pools."""

from collections.abc import Callable
from functools import cached_property
from typing import ParamSpec, TypeVar

from gevent.threadpool import ThreadPool

P = ParamSpec("P")
T = TypeVar("T")


class Pool:
    def __init__(self, threads: int) -> None:
        self._size = threads

    @cached_property
    def _threads(self) -> ThreadPool:
        return ThreadPool(self._size)

    def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Only the calling request waits."""

        # Returned, not raised: gevent would print a traceback for every refused upload.
        def attempt() -> tuple[T] | Exception:
            try:
                return (work(*args, **kwargs),)
            except Exception as error:
                return error

        outcome: tuple[T] | Exception = self._threads.apply(attempt)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome[0]


# Apart, so that uploads waiting for the disk never queue in front of a guest or a manager.
first_polls = Pool(4)
uploads = Pool(2)
management = Pool(3)
pages = Pool(3)  # the quick ones, which staff wait for during service
secrets = Pool(1)  # passwords and codes, which anyone on the LAN may try
