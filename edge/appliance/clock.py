"""Whose clock to believe.

A Pi has no clock battery: after a power cut it runs behind until it is synchronised. So a device
that is behind the Pi is corrected, but one that is ahead is believed unless the Pi is sure.
"""

import ctypes
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from edge.restaurant.devices import Device, Role
from edge.restaurant.settings import is_plausible, now

# Less than this between two clocks is the network's delay, or too little to matter.
TOLERANCE = timedelta(minutes=2)
_TIME_ERROR = 5  # adjtimex(2): the clock is not synchronised
_libc = ctypes.CDLL(None)


def is_synchronised() -> bool:
    zeroed_timex = ctypes.create_string_buffer(512)  # no mode bits set, so this only reads
    return bool(0 <= _libc.adjtimex(zeroed_timex) < _TIME_ERROR)


def uptime() -> timedelta:
    return timedelta(seconds=time.clock_gettime(time.CLOCK_BOOTTIME))


@dataclass(frozen=True)
class Clocks:
    """One request's two readings of the same moment."""

    arrived_at: datetime
    sent_at: datetime | None
    pi_is_sure: bool

    @property
    def now(self) -> datetime:
        if self.sent_at and self.sent_at > self.arrived_at + TOLERANCE and not self.pi_is_sure:
            return self.sent_at
        return self.arrived_at

    def true_time(self, stated: datetime) -> datetime:
        # Stated later than sent: the device's clock was reset in between, so no offset applies.
        if self.sent_at is None or stated > self.sent_at + TOLERANCE:
            return stated
        error = self.now - self.sent_at
        return stated + error if abs(error) > TOLERANCE else stated


class Jump(NamedTuple):
    """The clock ran from `start` to `end`, and then moved `by` this much at once."""

    start: datetime
    end: datetime
    by: timedelta


class Clock:
    """The appliance's best idea of the time, for whatever states none of its own.

    Each clock is kept as the time at which it says this machine booted, which no jump changes.
    """

    def __init__(self) -> None:
        self.is_synchronised = is_synchronised()
        self._votes: dict[int, list[datetime]] = {}
        self._agreed_boot: datetime | None = None
        self._started = uptime()
        self._settled_boot = now() - self._started

    def now(self) -> datetime:
        own = now()
        if self._agreed_boot is None or self.is_synchronised:
            return own
        theirs = self._agreed_boot + uptime()
        return theirs if theirs > own + TOLERANCE else own

    @property
    def behind(self) -> timedelta:
        """How far the devices have put the Pi's own clock forward."""
        behind = self.now() - now()
        return behind if behind > TOLERANCE / 2 else timedelta()

    def passed(self, moment: datetime) -> datetime:
        """`moment`, but no later than the time is, leaving out any jump not yet settled."""
        steady = self._settled_boot + uptime()
        return moment if moment < steady + TOLERANCE else steady

    def read(self, device: Device, sent_at: datetime | None) -> Clocks:
        """It takes a till or two tablets to outvote the Pi: one wrong tablet moves nobody else."""
        self.is_synchronised = is_synchronised()
        clocks = Clocks(self.now(), sent_at, self.is_synchronised)
        if sent_at:
            vote, before = sent_at - uptime(), self._votes.get(device.id)
            if not before or abs(vote - before[0]) > TOLERANCE / 4:
                weight = 2 if device.role is Role.BOARD else 1
                self._votes = self._votes | {device.id: [vote] * weight}
                self._agreed_boot = self._count_votes()
        return clocks

    def jump(self) -> Jump | None:
        self.is_synchronised = is_synchronised()
        steady = self._settled_boot + uptime()
        if abs(by := self.now() - steady) < TOLERANCE:
            return None
        return Jump(self._settled_boot + self._started, steady, by)

    def settle(self, jump: Jump) -> None:
        self._settled_boot += jump.by
        self._agreed_boot = self._count_votes()

    def _count_votes(self) -> datetime | None:
        """None unless the Pi is outvoted."""
        own = (moment := now()) - uptime()
        votes = [vote for some in self._votes.values() for vote in some if vote > own - TOLERANCE]
        votes = sorted([*votes, own] if is_plausible(moment) else votes)
        middle = votes[(len(votes) - 1) // 2] if votes else own
        return middle if middle > own + TOLERANCE else None
