"""The time, by a time server if the Pi has one, and else by the vote in clock_votes.py."""

import ctypes
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from edge.core.clock_votes import TOLERANCE, Consensus, Vote, agree, decide
from edge.core.settings import is_plausible, now

_VOTE_LASTS = timedelta(days=1)  # longer than the newest one: clocks drift, and devices go
_JUMP_DOUBTED_FOR = timedelta(days=1)
_TIME_ERROR = 5  # adjtimex(2): the clock is not synchronised
_libc = ctypes.CDLL(None)


def is_synchronised() -> bool:
    zeroed_timex = ctypes.create_string_buffer(512)  # no mode bits set, so this only reads
    return bool(0 <= _libc.adjtimex(zeroed_timex) < _TIME_ERROR)


def own_time() -> datetime:
    """Whatever the devices say."""
    return now()


def uptime() -> timedelta:
    return timedelta(seconds=time.clock_gettime(time.CLOCK_BOOTTIME))


@dataclass(frozen=True)
class Clocks:
    """One request's two readings of the same moment.

    A device that is behind is corrected. One that is ahead is believed unless the Pi is sure,
    since a Pi runs behind after a power cut.
    """

    arrived_at: datetime
    sent_at: datetime | None
    pi_is_sure: bool
    uptime: timedelta = field(default_factory=uptime)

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
    """The appliance's best idea of the time, for whatever states none of its own."""

    def __init__(self) -> None:
        self.is_synchronised = is_synchronised()
        self._lock = threading.Lock()
        self._votes: dict[int, Vote] = {}
        self._heard: dict[int, timedelta] = {}
        self._started = self._jumped = uptime()
        # Each of these is a time of booting, as in clock_votes.py.
        self._own = self._before_jump = self._default = self._settled = now() - self._started
        self._decision = Consensus(self._own, self.is_synchronised)

    def resume(self, behind: timedelta) -> None:
        """A clock that ran ahead is still ahead after a restart, unless somebody has set it."""
        if behind < timedelta() and not self.is_synchronised:
            with self._lock:
                self._before_jump = self._default = self._settled = self._own + behind
                self._count()

    def now(self) -> datetime:
        return self._readings()[1]

    @property
    def is_sure(self) -> bool:
        return self.is_synchronised or self._decision.is_confirmed

    @property
    def was_put_right(self) -> bool:
        """By a time server or the devices. Any other jump may be time that really passed."""
        return self.is_synchronised or bool(self.behind)

    @property
    def behind(self) -> timedelta:
        """How far the devices have put the Pi's own clock forward. Negative if back."""
        own, best = self._readings()
        return best - own

    def passed(self, moment: datetime) -> datetime:
        """`moment`, but no later than the time is, leaving out any jump that is still in doubt."""
        up, boot = uptime(), self._settled
        is_doubted = not self.is_sure and up - self._jumped < _JUMP_DOUBTED_FOR
        if is_doubted and agree(boot, self._own) and is_plausible(self._before_jump):
            boot = min(boot, self._before_jump)
        return moment if moment < boot + up + TOLERANCE else boot + up

    def read(self, device: int, sent_at: datetime | None, weight: int = 1) -> Clocks:
        self.is_synchronised = is_synchronised()
        self._look()
        if sent_at:
            self._vote(device, Vote(sent_at - uptime(), weight))
        return Clocks(self.now(), sent_at, self.is_sure)

    def jump(self) -> Jump | None:
        self.is_synchronised = is_synchronised()
        self._look()
        steady = self._settled + uptime()
        if abs(by := self.now() - steady) < TOLERANCE:
            return None
        return Jump(self._settled + self._started, steady, by)

    def settle(self, jump: Jump) -> None:
        self._settled += jump.by

    def _readings(self) -> tuple[datetime, datetime]:
        """The Pi's own time and the best time, from one look, since the clock may jump."""
        own, up = now(), uptime()
        if not (agree(own - up, self._own) and agree(own - up, self._decision.boot)):
            self._look()  # which also waits for another thread that is just taking note
        decided = self._decision.boot + up
        return own, own if self.is_synchronised or agree(own, decided) else decided

    def _look(self) -> None:
        """Takes note if the Pi's own clock has jumped, or has found a time server."""
        with self._lock:
            own = now() - uptime()  # under the lock, or a reading from before a jump could undo it
            if self.is_synchronised:
                self._own = self._before_jump = self._default = own
                self._decision = Consensus(own, True)
            elif not agree(own, self._own):
                self._own, self._default, self._jumped = own, own, uptime()
                self._count()

    def _vote(self, device: int, vote: Vote) -> None:
        with self._lock:
            before, decided = self._votes.get(device), self._decision
            self._heard[device] = uptime()
            if before and abs(vote.boot - before.boot) < TOLERANCE / 4:
                return
            if before and agree(before.boot, decided.boot) and self._has_followed(vote, before):
                self._votes.clear()
            self._votes[device] = vote
            if not (decided.is_confirmed and agree(vote.boot, decided.boot)):
                self._count(keeping=decided if decided.is_confirmed else None)

    def _has_followed(self, vote: Vote, before: Vote) -> bool:
        """It made the same jump as the Pi. So that was real, and the earlier votes are stale."""
        return agree(vote.boot, self._own) and not agree(before.boot, self._own)

    def _count(self, keeping: Consensus | None = None) -> None:
        """`keeping` gives way only to a time that is confirmed too."""
        if self.is_synchronised:
            return
        oldest = max(self._heard.values(), default=timedelta()) - _VOTE_LASTS
        votes = [vote for device, vote in self._votes.items() if self._heard[device] > oldest]
        decision = decide(votes, self._own, self._before_jump, self._default)
        self._decision = decision if decision.is_confirmed else keeping or decision
        if self._decision.is_confirmed and agree(self._decision.boot, self._own):
            self._before_jump = self._default = self._own
