"""When a release goes on to more stores, and when it halts. Nothing here reads or writes.

1. A staged release halts at the first failure in one of its first stores.
2. It opens to the rest once four fifths of those have served it for its whole soak.
3. An open release halts once it has failed in three stores, and in a fifth of those it reaches.
   So one store with an odd menu takes it from nobody else.
"""

import math
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from edge.fleet.reports import FAILURES, Report, State
from edge.fleet.topics import EVERY_STORE
from edge.restaurant.wording import printable
from edge.suggesting.bundle import id_of

_QUORUM = 0.8
_FEWEST_FAILURES, _FAILING_SHARE = 3, 0.2


class Stage(StrEnum):
    FIRST = "staged"
    OPEN = "open"
    HALTED = "halted"


class Release(Struct, frozen=True):
    """No `stores` means all. `is_cleared` once its chunks have been taken off the broker."""

    number: int
    sha256: str
    size: int
    published_at: datetime
    stores: frozenset[str] = frozenset()
    first: frozenset[str] = frozenset()
    soak_s: float = 0
    stage: Stage = Stage.OPEN
    reason: str = ""
    steady_since: datetime | None = None
    is_cleared: bool = False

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

    def halted(self, reason: str) -> "Release":
        return replace(self, stage=Stage.HALTED, reason=reason)


def covers(stores: frozenset[str], others: frozenset[str]) -> bool:
    """No stores means all."""
    return not stores or (bool(others) and others <= stores)


def advanced(release: Release, reports: Mapping[str, Report | None], now: datetime) -> Release:
    """`reports` has each store that should run it, and is online or has said something of it."""
    failed = {id: r.reason for id, r in reports.items() if r and r.state in FAILURES}
    enough = max(_FEWEST_FAILURES, _FAILING_SHARE * len(reports))
    if len(failed) >= (1 if release.stage is Stage.FIRST else enough):
        others = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
        return release.halted(
            f"it failed at {min(failed)}{others}: {printable(failed[min(failed)])}"
        )
    if release.stage is not Stage.FIRST:
        return release
    serving = sum(bool(report and report.state is State.SERVING) for report in reports.values())
    if serving < math.ceil(_QUORUM * len(release.first)):
        return replace(release, steady_since=None)
    since = release.steady_since or now
    is_soaked = (now - since).total_seconds() >= release.soak_s
    return replace(release, steady_since=since, stage=Stage.OPEN if is_soaked else Stage.FIRST)


def standing(releases: list[Release]) -> dict[str, Release]:
    """For each audience, the release whose manifest belongs on its topic."""
    found = {audience: one for one in releases for audience in one.audiences}  # oldest first
    common = found[EVERY_STORE].number if EVERY_STORE in found else 0
    return {whose: one for whose, one in found.items() if one.number >= common}


def wanted_by(store: str, by_audience: Mapping[str, Release]) -> Release | None:
    return by_audience.get(store) or by_audience.get(EVERY_STORE)
