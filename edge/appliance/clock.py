"""Whose clock to believe.

A Pi has no clock battery: after a power cut it runs behind until it is synchronised. So a device
that is behind the Pi is corrected, but one that is ahead is believed unless the Pi is sure.
"""

import ctypes
from dataclasses import dataclass
from datetime import datetime, timedelta

# Less than this between sending and arrival is the network's delay, not a wrong clock.
_TOLERANCE = timedelta(minutes=2)
_TIME_ERROR = 5  # adjtimex(2): the clock is not synchronised
_libc = ctypes.CDLL(None)


def is_synchronised() -> bool:
    zeroed_timex = ctypes.create_string_buffer(512)  # no mode bits set, so this only reads
    return bool(0 <= _libc.adjtimex(zeroed_timex) < _TIME_ERROR)


@dataclass(frozen=True)
class Clocks:
    """One batch's two readings of the same moment."""

    arrived_at: datetime
    sent_at: datetime | None
    pi_is_sure: bool

    @property
    def now(self) -> datetime:
        if self.sent_at and self.sent_at > self.arrived_at + _TOLERANCE and not self.pi_is_sure:
            return self.sent_at
        return self.arrived_at

    def true_time(self, stated: datetime) -> datetime:
        # Stated later than sent: the device's clock was reset in between, so no offset applies.
        if self.sent_at is None or stated > self.sent_at + _TOLERANCE:
            return stated
        error = self.now - self.sent_at
        return stated + error if abs(error) > _TOLERANCE else stated
