"""Limits on guessing passwords and codes. They live in memory, so guessing wears no disk."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from edge.core.errors import SlowDown

FROM_ONE_ADDRESS = 5
# Anyone on the LAN can take many addresses, so each secret has a limit of its own as well.
AT_ONE_SECRET = 30
FORGIVEN_AFTER_S = 300
_MOST_REMEMBERED = 5_000


class LoginThrottle:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wrong: OrderedDict[Hashable, list[float]] = OrderedDict()

    @contextmanager
    def attempt(self, address: str, secret: str) -> Iterator[None]:
        """It counts as wrong from the start, so many at once get no further than one by one."""
        kind, started = secret.partition(":")[0], time.monotonic()
        limits = {(address, kind): FROM_ONE_ADDRESS, secret: AT_ONE_SECRET}
        with self._lock:
            recent = {key: self._recent(key, started) for key in limits}
            if full := [times[0] for key, times in recent.items() if len(times) >= limits[key]]:
                raise SlowDown(math.ceil(max(full) + FORGIVEN_AFTER_S - started))
            for key, times in recent.items():
                self._wrong[key] = [*times, started]
                self._wrong.move_to_end(key)
            while len(self._wrong) > _MOST_REMEMBERED:
                self._wrong.popitem(last=False)
        yield
        with self._lock:
            for key in limits.keys() & self._wrong.keys():
                self._wrong[key] = [at for at in self._wrong[key] if at != started]

    def _recent(self, key: Hashable, now: float) -> list[float]:
        return [at for at in self._wrong.get(key, ()) if now - at < FORGIVEN_AFTER_S]
