"""A limit on each device's calls, so that one that runs away takes nothing from the others.

Past its burst, a device that waits for each answer is only slowed down. One that sends many calls
at once is refused, and even that takes a while: a quick refusal would just bring the next call.
"""

import time
from collections.abc import Hashable

import gevent
from werkzeug.exceptions import TooManyRequests

_BURST_S = 5
_MOST_WAITING = 2.5  # calls
_REFUSAL_S = 1
_MOST_CALLERS = 20_000


class RateLimiter:
    """Only the event loop calls it. A rate of 0 is no limit."""

    def __init__(self, calls_a_second: float) -> None:
        self._rate = calls_a_second
        self._turns: dict[Hashable, float] = {}  # when each caller's last call was due

    def admit(self, caller: Hashable) -> None:
        if not self._rate:
            return
        now = time.monotonic()
        turn = max(self._turns.get(caller, -_BURST_S), now - _BURST_S) + 1 / self._rate
        if (turn - now) * self._rate > _MOST_WAITING:
            gevent.sleep(_REFUSAL_S)
            message = f"this device is over the limit of {self._rate:g} calls a second"
            raise TooManyRequests(message, retry_after=_REFUSAL_S)
        if len(self._turns) >= _MOST_CALLERS:
            self._turns = {other: due for other, due in self._turns.items() if due > now - 1}
        self._turns[caller] = turn
        if turn > now:
            gevent.sleep(turn - now)
