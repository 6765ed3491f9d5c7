"""Whose clock to believe, while the Pi has no time server. Nothing here reads a clock.

A clock is given as the time at which it says that this machine booted. That stays the same while
the clock runs, so readings from different moments can be compared.

- Clocks that agree form a group, and the heaviest group wins. A tie keeps the Pi's own time.
- The Pi's time from before a jump is a clock too, but needs a device to agree with it.
- A Pi with no battery is often behind and seldom ahead. So a till alone can put the time forward,
  but only two clocks can put it back.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from itertools import accumulate
from typing import NamedTuple

from edge.core.settings import is_plausible

# Less than this between two clocks is the network's delay, or too little to matter.
TOLERANCE = timedelta(minutes=2)


class Vote(NamedTuple):
    boot: datetime
    weight: int = 1


class Consensus(NamedTuple):
    """It is confirmed if two clocks agree on it."""

    boot: datetime
    is_confirmed: bool


class _Group(NamedTuple):
    weight: int
    clocks: int
    boot: datetime


def agree(first: datetime, second: datetime) -> bool:
    return abs(first - second) <= TOLERANCE


def decide(
    devices: Collection[Vote], own: datetime, before_jump: datetime, default: datetime
) -> Consensus:
    """`default` is one of the Pi's two times: that which holds if no device settles it."""
    pi = [own] if agree(own, before_jump) else [own, before_jump]
    votes = sorted(vote for vote in (*devices, *map(Vote, pi)) if is_plausible(vote.boot))
    able = [g for g in _groups(votes) if g.clocks > 1 or (g.weight > 1 and g.boot > default)]
    if able:
        best = max(able, key=lambda g: (g.weight, g.clocks, -abs(g.boot - own)))
        return Consensus(best.boot, best.clocks > 1)
    later = [vote.boot for vote in devices if vote.boot > default]
    times = sorted(filter(is_plausible, [default, *later]))
    return Consensus(times[(len(times) - 1) // 2] if times else default, False)


def _groups(votes: list[Vote]) -> Iterator[_Group]:
    """Each vote, with the later ones that agree with it."""
    boots, weights = [vote.boot for vote in votes], [0, *accumulate(v.weight for v in votes)]
    for first, boot in enumerate(boots):
        end = bisect_right(boots, boot + TOLERANCE)
        yield _Group(weights[end] - weights[first], end - first, boots[(first + end - 1) // 2])
