"""How wrong a till's clock is. An order that is being rung up is being made now.

The exception is a till that is catching up with earlier orders, whose times are then true. It shows
by a clock that runs faster than ours, or that jumps back into a year in which the till was in use.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from edge.core.clock_votes import TOLERANCE

_STEADY_AFTER = timedelta(minutes=5)
_LONG_AGO = timedelta(days=365)
_LATEST_RESET = datetime(2002, 1, 1, tzinfo=UTC)  # with a flat battery, a clock starts before this


@dataclass
class TillClock:
    _last_lag: timedelta | None = None
    _catches_up_until: datetime | None = None
    lag: timedelta | None = None  # behind the appliance's. None: its times are taken as they are.

    def note(self, stated: datetime, now: datetime) -> None:
        """For the first message of an order that is being rung up."""
        lag, last = now - stated, self._last_lag
        gains = last is not None and TOLERANCE < lag < last - TOLERANCE
        has_jumped = last is None or lag > last + TOLERANCE
        if gains or (has_jumped and _LATEST_RESET < stated < now - _LONG_AGO):
            self._catches_up_until = now + _STEADY_AFTER
        is_catching_up = self._catches_up_until is not None and now < self._catches_up_until
        self._last_lag, self.lag = lag, None if is_catching_up else lag
