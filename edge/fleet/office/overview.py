"""The whole fleet at a glance."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from edge.core.wording import Notice, counted, notice
from edge.db import Tx
from edge.experiments.model.pooling import Pooled, pool
from edge.fleet import manifests
from edge.fleet.office import collected, releases, rollout
from edge.fleet.office.rollout import Release, Stage
from edge.fleet.reports import FAILURES, TAKEN, Health, ReleaseState
from edge.fleet.topics import EVERY_STORE
from edge.fleet.tracks import Track
from edge.sales.sql.outbox import Kind
from edge.suggesting.model.bundle import id_of


class Version(Struct, frozen=True):
    """`release` is null for a model that was installed at the store."""

    release: int | None
    model: str | None


class MenuVersions(Struct, frozen=True):
    """Release numbers. A store has `taken` one that waits for its day, too."""

    can_take: bool
    wanted: int | None
    taken: int | None

    def __str__(self) -> str:
        if not self.can_take:
            return "cannot take menus"
        has = str(self.taken or "own")
        return has if self.wanted in (None, self.taken) else f"{has}, wants {self.wanted}"


class StoreView(Struct, frozen=True):
    """`health` is null for a store that a release names, but that was never heard from."""

    id: str
    online: bool
    wanted: Version | None
    running: Version | None
    heard_at: datetime | None
    health: Health | None
    orders: int
    sessions: int
    collected_at: datetime | None
    menu: MenuVersions


class Progress(NamedTuple):
    """Of a release, among the stores that are to have it just now."""

    release: Release
    taken: list[str]
    waiting: list[str]
    failed: list[str]
    unable: list[str]
    is_current: bool

    @property
    def stage(self) -> str:
        release = self.release
        if release.stage is Stage.FIRST:
            return f"staged at {counted(len(release.first), 'store')}"
        if release.stage is Stage.OPEN:
            return "open" if self.is_current else "replaced"
        return f"halted, because {release.reason}"


class Overview(Struct, frozen=True):
    stores: list[StoreView]
    releases: list[Release]
    verdicts: list[Pooled]
    menus: list[Release]

    def progress(self, latest: int) -> list[Progress]:
        """Of the latest releases on both tracks, the newest first."""
        current = {
            r.number
            for track in (self.releases, self.menus)
            for r in rollout.current(track).values()
        }
        newest = sorted([*self.releases, *self.menus], key=lambda release: -release.number)
        return [self._progress(release, release.number in current) for release in newest[:latest]]

    def _progress(self, release: Release, is_current: bool) -> Progress:
        found = Progress(release, [], [], [], [], is_current)
        is_menu = release.track is Track.MENU
        for store in self.stores:
            wanted = store.menu.wanted if is_menu else store.wanted and store.wanted.release
            report = store.health.on(release.number) if store.health else None
            if report and report.state in TAKEN:
                found.taken.append(store.id)
            elif report and report.state in FAILURES:
                found.failed.append(store.id)
            elif wanted == release.number:
                is_unable = is_menu and not store.menu.can_take
                (found.unable if is_unable else found.waiting).append(store.id)
        return found

    def notes(self, store: StoreView) -> Iterator[Notice | str]:
        """What someone should look at."""
        if (health := store.health) is None:
            return
        recorded = {release.number: release for release in (*self.releases, *self.menus)}
        for floor, reports in (
            (health.floor, health.releases),
            *([(health.menus.floor, health.menus.releases)] if health.menus else []),
        ):
            if floor and floor not in recorded:
                yield f"it took release {floor}, which this folder does not hold"
            is_halted = floor in recorded and recorded[floor].stage is Stage.HALTED
            for report in reports:
                if report.state in TAKEN and is_halted:
                    yield notice("runs_halted", "it runs the halted release {n}", n=report.release)
                # After a halt, the release before it is back on the broker, and is no replay.
                elif report.state not in TAKEN and not (
                    report.state is ReleaseState.IGNORED and is_halted
                ):
                    yield str(report)
        if store.menu.wanted and not store.menu.can_take:
            yield f"it cannot take menus; its software is {health.vitals.software}"
        yield from health.vitals.problems
        if health.waiting and health.is_behind:
            yield notice(
                "records_to_send", "{records} to send", records=counted(health.waiting, "record")
            )


def overview(tx: Tx, on_broker: Mapping[str, bytes], with_verdicts: bool = True) -> Overview:
    """`on_broker` has the manifests of models, by audience."""
    recorded, members = releases.of(tx, Track.MODEL), collected.members(tx)
    wanted = {to: Version(r.number, r.model) for to, r in rollout.current(recorded).items()}
    for audience, manifest in on_broker.items():
        claim = manifests.claim_in(manifest)
        if claim and rollout.is_foreign(claim.release, audience, recorded):
            wanted[audience] = Version(claim.release, claim.sha256 and id_of(claim.sha256))
    current = rollout.current(menus := releases.of(tx, Track.MENU))
    stores = sorted({*members, *wanted, *current} - {EVERY_STORE})
    views = [
        _view(tx, id, members.get(id), wanted, rollout.wanted_by(id, current)) for id in stores
    ]
    return Overview(views, recorded, pool(collected.strata(tx)) if with_verdicts else [], menus)


def _view(
    tx: Tx,
    store: str,
    member: collected.Member | None,
    by_audience: dict[str, Version],
    wanted_menu: Release | None,
) -> StoreView:
    versions = filter(None, map(by_audience.get, (store, EVERY_STORE)))
    wanted = max(versions, key=lambda version: version.release or 0, default=None)
    orders, sessions = (collected.sales(tx, store, kind) for kind in (Kind.ORDER, Kind.SESSION))
    reports = member.health.menus.releases if member and member.health.menus else ()
    taken = next((report.release for report in reports if report.state in TAKEN), None)
    can_take = member is None or member.takes(Track.MENU)
    menu = MenuVersions(can_take, wanted_menu.number if wanted_menu else None, taken)
    if member is None:
        return StoreView(store, False, wanted, None, None, None, orders, sessions, None, menu)
    is_online, health, heard_at, collected_at = member
    serving = (report.release for report in health.releases if report.state is ReleaseState.SERVING)
    running = Version(next(serving, None), model) if (model := health.vitals.model) else None
    return StoreView(
        store, is_online, wanted, running, heard_at, health, orders, sessions, collected_at, menu
    )
