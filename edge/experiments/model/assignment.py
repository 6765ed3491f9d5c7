"""Blind assignment: a keyed hash that no device can predict and no restart can change."""

import hashlib
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from edge.experiments.model.arms import AnyPeriod, Shares


def keyed_hash(secret: bytes, *parts: str | int) -> bytes:
    message = b"".join([b"%d:%s" % (len(text := str(part).encode()), text) for part in parts])
    return hashlib.blake2b(message, key=secret, digest_size=12).digest()


def arm_for(period: AnyPeriod, secret: bytes, *unit: str | int) -> tuple[str, str | None]:
    """The arm that serves a session or car, and the stopped arm that it stands in for, if any."""
    shares = period.experiment.arms
    assigned = assign(shares, secret, period.id, *unit)
    if assigned in period.stops and shares.control:
        return shares.control, assigned
    return assigned, None


def assign(shares: Shares, secret: bytes, period: int, *unit: str | int) -> str:
    """The arm of one session or car. Each period draws afresh."""
    arms, bounds, total = _lots(shares)
    draw = int.from_bytes(keyed_hash(secret, "arm", period, *unit)[:6]) / 2**48
    return arms[bisect_right(bounds, draw * total)]


@lru_cache(maxsize=8)
def _lots(shares: Shares) -> tuple[list[str], list[float], float]:
    *bounds, total = accumulate((arms := shares.in_use()).values())
    return list(arms), bounds, total
