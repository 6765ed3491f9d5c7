"""Which release of a track each store is to run. Nothing here reads or writes.

1. A staged release halts at the first failure in one of its first stores.
2. It opens to the rest once four fifths of those have been online, serving it, for its soak.
3. An open release halts once it has failed in three stores, and in a fifth of those it reaches.
   So one store with an odd menu takes it from nobody else.
4. A rollback takes a store to the latest one that reached it and is not known to be bad. Bad are
   the present one, any that halted or that most stores failed on, and any undone there since.
"""

import math
from collections.abc import Collection, Mapping
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from edge.core.errors import BadInput, NotFound
from edge.core.wording import printable
from edge.fleet.reports import FAILURES, TAKEN, Report
from edge.fleet.topics import EVERY_STORE
from edge.fleet.tracks import Track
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
    track: Track = Track.MODEL
    from_day: date | None = None  # of a menu

    @property
    def model(self) -> str:
        return id_of(self.sha256)

    @property
    def homes(self) -> frozenset[str]:
        """Whose topics hold its manifest once it is open."""
        return self.stores or frozenset([EVERY_STORE])

    def chunks_home(self, audience: str) -> str:
        """Menus share their photos, which the broker would otherwise hold once for each store."""
        return audience if self.stores and self.track is Track.MODEL else EVERY_STORE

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


class RollbackStep(NamedTuple):
    """No `stores` means all. `undoes` holds bundles' hashes."""

    stores: frozenset[str]
    sha256: str
    undoes: frozenset[str]


def require_first_among(
    first: frozenset[str] | float, stores: frozenset[str], able: Collection[str]
) -> None:
    """`able` are the stores that are known to take such a release."""
    if isinstance(first, frozenset) and (strangers := first.difference(stores or able)):
        if stores:
            raise BadInput("first_left_out", "{id} is not among its stores", id=min(strangers))
        raise BadInput(
            "first_unknown",
            "head office has not heard from {id}, or it cannot take this",
            id=min(strangers),
        )


def advanced(release: Release, stores: Mapping[str, StoreReport], now: datetime) -> Release:
    """`stores` has each that should run it, and is online or has reported on it."""
    reports = [(id, store.report) for id, store in stores.items() if store.report]
    failed = {id: report.reason for id, report in reports if report.state in FAILURES}
    serving = [stores[id] for id, report in reports if report.state in TAKEN]
    if failed or serving:
        release = replace(release, is_failing=len(failed) > len(serving))
    enough = max(_FEWEST_FAILURES, _FAILING_SHARE * len(stores))
    if len(failed) >= (1 if release.stage is Stage.FIRST else enough):
        first, others = min(failed), f" and {len(failed) - 1} more" * (len(failed) > 1)
        return release.halted(f"it failed at {first}{others}: {printable(failed[first])}")
    if release.stage is not Stage.FIRST:
        return release
    return _soaked(release, [at for store in serving if (at := store.online_at)], now)


def _soaked(release: Release, serving_at: list[datetime], now: datetime) -> Release:
    """Silence is no proof: the stores must speak after the soak, if there is one."""
    quorum = math.ceil(_QUORUM * len(release.first))
    if len(serving_at) < quorum:
        return replace(release, steady_since=None)
    end = (since := release.steady_since or now) + timedelta(seconds=release.soak_s)
    if release.soak_s and sum(at >= end for at in serving_at) < quorum:
        return replace(release, steady_since=since)
    return replace(release, stage=Stage.OPEN, has_opened=True)


def current(releases: list[Release]) -> dict[str, Release]:
    """For each audience, the release whose manifest belongs on its topic. Give the oldest first."""
    latest = {audience: release for release in releases for audience in release.audiences}
    common = latest[EVERY_STORE].number if EVERY_STORE in latest else 0
    return {audience: release for audience, release in latest.items() if release.number >= common}


def is_foreign(number: int, audience: str, releases: list[Release]) -> bool:
    """Published from another folder, or after the backup that this one was restored from."""
    ours = (release.number for release in releases if release.audiences & {audience, EVERY_STORE})
    return number > max(ours, default=0) and all(number != release.number for release in releases)


def wanted_by(store: str, by_audience: Mapping[str, Release]) -> Release | None:
    return by_audience.get(store) or by_audience.get(EVERY_STORE)


def going_back(
    releases: list[Release], stores: frozenset[str], to: int | None
) -> list[RollbackStep]:
    """By default, for the stores that the last command reached. One for all comes first."""
    last = (release for release in releases if release.series == releases[-1].series)
    audiences = stores or frozenset().union(*(release.reached for release in last))
    if EVERY_STORE in audiences and to is None:  # some may have had a model of their own
        audiences = audiences.union(*(release.stores for release in releases))
    target, steps = numbered(releases, to) if to else None, dict[str, RollbackStep]()
    for audience in sorted(audiences):
        history = [release for release in releases if release.reached & {audience, EVERY_STORE}]
        good = target or _last_good(history, audience)
        undone = {later.sha256 for later in history if later.number > good.number} - {good.sha256}
        step = steps.get(good.sha256, RollbackStep(frozenset(), good.sha256, frozenset()))
        steps[good.sha256] = RollbackStep(
            step.stores | {audience}, good.sha256, step.undoes | undone
        )
    return [
        step._replace(stores=frozenset()) if EVERY_STORE in step.stores else step
        for step in steps.values()
    ]


def numbered(releases: list[Release], number: int) -> Release:
    for release in releases:
        if release.number == number:
            return release
    raise NotFound("unknown_release", "there is no release {n} in this folder", n=number)


def _last_good(history: list[Release], audience: str) -> Release:
    bad = {release.sha256 for release in history[-1:]}
    for release in reversed(history):
        if release.stage is not Stage.OPEN or release.is_failing:
            bad.add(release.sha256)
        if release.sha256 not in bad:
            return release
        bad |= release.undoes
    to = audience or "all stores"
    raise NotFound("no_good_release", "there is no earlier good release for {to}", to=to)
