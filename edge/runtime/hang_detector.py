"""Work under way in other threads, so that a thread that has hung can be told from a busy one."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Far beyond the longest wait for the disk, and the self-tests of every installed model.
HUNG_AFTER_S = 300
_LONG_WORK_S = 2 * 3600
_VOUCH_EVERY_S = 1.0

_under_way: dict[object, tuple[str, float, int]] = {}
_long_since: dict[int, float] = {}  # by thread


@contextmanager
def timed(name: str) -> Iterator[None]:
    _under_way[key := object()] = name, time.monotonic(), threading.get_ident()
    try:
        yield
    finally:
        del _under_way[key]


@contextmanager
def long_work() -> Iterator[None]:
    """A pass over the whole database. If it were killed as hung, it would only begin again."""
    if (thread := threading.get_ident()) in _long_since:
        yield
        return
    _long_since[thread] = time.monotonic()
    try:
        yield
    finally:
        for key, (name, _, its_thread) in _under_way.copy().items():
            if its_thread == thread:
                _under_way[key] = name, time.monotonic(), thread
        del _long_since[thread]


def hung() -> list[str]:
    busy, long_ago = _busy_threads(), time.monotonic() - HUNG_AFTER_S
    work = _under_way.copy().values()
    return sorted({name for name, began, thread in work if began < long_ago and thread not in busy})


@contextmanager
def vouching(say_alive: Callable[[], None]) -> Iterator[None]:
    """For a start, which cannot answer a health check yet. Only its long work is vouched for."""
    ended, starting = threading.Event(), threading.get_ident()

    def vouch() -> None:
        while not ended.wait(_VOUCH_EVERY_S):
            if starting in _busy_threads():
                say_alive()

    (thread := threading.Thread(target=vouch, name="vouching", daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _busy_threads() -> set[int]:
    long_ago = time.monotonic() - _LONG_WORK_S
    return {thread for thread, began in _long_since.copy().items() if began > long_ago}
