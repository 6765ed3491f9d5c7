"""The whole fleet at a glance."""

from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct

from edge.db import Tx
from edge.experiments.model.pooling import Pooled, pool
from edge.fleet import manifests
from edge.fleet.office import collected, releases, rollout
from edge.fleet.office.rollout import Release
from edge.fleet.reports import Health, ReleaseState
from edge.fleet.topics import EVERY_STORE
from edge.sales.sql.outbox import Kind
from edge.suggesting.model.bundle import id_of


class Version(Struct, frozen=True):
    """`release` is null for a model that was installed at the store."""

    release: int | None
    model: str | None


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


class Overview(Struct, frozen=True):
    stores: list[StoreView]
    releases: list[Release]
    verdicts: list[Pooled]


def overview(tx: Tx, on_broker: Mapping[str, bytes]) -> Overview:
    recorded, members = releases.all_releases(tx), collected.members(tx)
    wanted = {to: Version(r.number, r.model) for to, r in rollout.current(recorded).items()}
    for audience, manifest in on_broker.items():
        claim = manifests.claim_in(manifest)
        if claim and rollout.is_foreign(claim.release, audience, recorded):
            wanted[audience] = Version(claim.release, claim.sha256 and id_of(claim.sha256))
    stores = sorted((members.keys() | wanted.keys()) - {EVERY_STORE})
    views = [_view(tx, store, members.get(store), wanted) for store in stores]
    return Overview(views, recorded, pool(collected.strata(tx)))


def _view(
    tx: Tx, store: str, member: collected.Member | None, by_audience: dict[str, Version]
) -> StoreView:
    versions = filter(None, map(by_audience.get, (store, EVERY_STORE)))
    wanted = max(versions, key=lambda version: version.release or 0, default=None)
    orders, sessions = (collected.sales(tx, store, kind) for kind in (Kind.ORDER, Kind.SESSION))
    if member is None:
        return StoreView(store, False, wanted, None, None, None, orders, sessions, None)
    is_online, health, heard_at, collected_at = member
    serving = (report.release for report in health.releases if report.state is ReleaseState.SERVING)
    running = Version(next(serving, None), model) if (model := health.vitals.model) else None
    return StoreView(
        store, is_online, wanted, running, heard_at, health, orders, sessions, collected_at
    )
