"""When a release goes on to more stores, and when it halts. Nothing here reads or writes.

1. A staged release halts at the first failure in one of its first stores.
2. It opens to the rest once four fifths of those have been online, serving it, for its soak.
3. An open release halts once it has failed in three stores, and in a fifth of those it reaches.
   So one store with an odd menu takes it from nobody else.
"""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from edge.core.wording import printable
from edge.fleet.reports import FAILURES, Report, State
from edge.fleet.topics import EVERY_STORE
from edge.suggesting.model.bundle import id_of

_QUORUM = 0.8
_FEWEST_FAILURES, _FAILING_SHARE = 3, 0.2


class Stage(StrEnum):
    FIRST = "staged"
    OPEN = "open"
    HALTED = "halted"


class Release(Struct, frozen=True):
    """No `stores` means all."""

    number: int
    series: int  # the number of the first release that the same command made
    sha256: str
    size: int
    published_at: datetime
    stores: frozenset[str] = frozenset()
    first: frozenset[str] = frozenset()
    soak_s: float = 0
    stage: Stage = Stage.OPEN
    reason: str = ""
    steady_since: datetime | None = None
    has_opened: bool = True
    is_failing: bool = False  # at more stores than serve it
    undoes: frozenset[str] = frozenset()  # the bundles that it takes back, if it is a rollback
    is_cleared: bool = False  # its chunks have been taken off the broker

    @property
    def model(self) -> str:
        return id_of(self.sha256)

    @property
    def homes(self) -> frozenset[str]:
        """Whose topics hold its chunks."""
        return self.stores or frozenset([EVERY_STORE])

    @property
    def audiences(self) -> frozenset[str]:
        """Whose topics hold its manifest at this stage."""
        stages = {Stage.FIRST: self.first, Stage.OPEN: self.homes}
        return stages.get(self.stage, frozenset())

    @property
    def reached(self) -> frozenset[str]:
        """Whose topics have ever held its manifest."""
        return self.homes if self.has_opened else self.first

    def halted(self, reason: str) -> "Release":
        return replace(self, stage=Stage.HALTED, reason=reason)


class StoreReport(NamedTuple):
    """What a store has said of a release. `online_at` is when, or None if it has gone offline."""

    report: Report | None
    online_at: datetime | None


def advanced(release: Release, words: Mapping[str, StoreReport], now: datetime) -> Release:
    """`words` has each store that should run it, and is online or has said something of it."""
    said = {store: word.report for store, word in words.items() if word.report}
    failed = {store: one.reason for store, one in said.items() if one.state in FAILURES}
    serving = [store for store, one in said.items() if one.state is State.SERVING]
    if failed or serving:
        release = replace(release, is_failing=len(failed) > len(serving))
    enough = max(_FEWEST_FAILURES, _FAILING_SHARE * len(words))
    if len(failed) >= (1 if release.stage is Stage.FIRST else enough):
        first, others = min(failed), f" and {len(failed) - 1} more" * (len(failed) > 1)
        return release.halted(f"it failed at {first}{others}: {printable(failed[first])}")
    if release.stage is not Stage.FIRST:
        return release
    return _soaked(release, [at for store in serving if (at := words[store].online_at)], now)


def _soaked(release: Release, serving_at: list[datetime], now: datetime) -> Release:
    """Silence is no proof: the stores must speak after the soak, if there is one."""
    quorum = math.ceil(_QUORUM * len(release.first))
    if len(serving_at) < quorum:
        return replace(release, steady_since=None)
    end = (since := release.steady_since or now) + timedelta(seconds=release.soak_s)
    if release.soak_s and sum(at >= end for at in serving_at) < quorum:
        return replace(release, steady_since=since)
    return replace(release, stage=Stage.OPEN, has_opened=True)


def standing(releases: list[Release]) -> dict[str, Release]:
    """For each audience, the release whose manifest belongs on its topic."""
    found = {audience: one for one in releases for audience in one.audiences}  # oldest first
    common = found[EVERY_STORE].number if EVERY_STORE in found else 0
    return {whose: one for whose, one in found.items() if one.number >= common}


def is_foreign(number: int, audience: str, releases: list[Release]) -> bool:
    """Published from another folder, or after the backup that this one was restored from."""
    ours = (one for one in releases if not one.audiences.isdisjoint({audience, EVERY_STORE}))
    is_known = any(one.number == number for one in releases)
    return not is_known and all(number > one.number for one in ours)


def wanted_by(store: str, by_audience: Mapping[str, Release]) -> Release | None:
    return by_audience.get(store) or by_audience.get(EVERY_STORE)
