"""From a model's manifest to an installed model."""

import logging

from edge.core.errors import BadInput
from edge.db import Tx
from edge.fleet import manifests
from edge.fleet.link import Link
from edge.fleet.manifests import ReleaseManifest
from edge.fleet.member import gating
from edge.fleet.member.membership import ACCEPTED, Accepted
from edge.fleet.member.updater import Updater
from edge.fleet.reports import ReleaseState, Report
from edge.fleet.tracks import Track
from edge.sales.sql import sales
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.gate import FEWEST_ORDERS
from edge.suggesting.sql import Origin

log = logging.getLogger(__name__)


class ModelUpdater(Updater):
    track, folder = Track.MODEL, "incoming"
    _gate: gating.Gate | None = None

    def _advance(self, link: Link, manifest: ReleaseManifest) -> None:
        if self._gate:
            self._await_gate(self._gate)
        elif data := self._kept(manifest) or self._fetched(link, manifest):
            self._consider(manifest, Bundle.unpack(data))

    def _drop(self) -> None:
        gate, self._gate = self._gate, None
        if gate:
            gate.close()

    def _accepted_id(self, tx: Tx) -> str | None:
        return accepted.model if (accepted := ACCEPTED.get(tx)) else None

    def _on_accepted(self, tx: Tx) -> Report | None:
        if not (accepted := ACCEPTED.get(tx)):
            return None
        release, model, active = accepted.release, accepted.model, suggesting_sql.active(tx)
        if model != active and accepted.failure:
            return Report.of(release, ReleaseState.FAILED, accepted.failure)
        if model != active:
            return Report(release, ReleaseState.OVERRIDDEN, "the store chose another model")
        if model == self._fleet.unloadable:
            return Report(release, ReleaseState.FAILED, "it was installed, but cannot be loaded")
        is_serving = model == self._fleet.serving
        return Report(release, ReleaseState.SERVING if is_serving else ReleaseState.LOADING)

    def _kept(self, manifest: ReleaseManifest) -> bytes | None:
        path = suggesting_sql.bundle_path(self._db, manifest.model)
        if self._download or not path.exists():
            return None
        return data if manifests.digest(data := path.read_bytes()) == manifest.sha256 else None

    def _consider(self, manifest: ReleaseManifest, bundle: Bundle) -> None:
        self._fleet.vet(bundle)
        with self._db.read() as tx:
            is_gated = gating.is_needed(manifest, bundle, suggesting_sql.is_release(tx, bundle.id))
            has_orders = sales.last_serial(tx, "order") >= FEWEST_ORDERS
        if is_gated and has_orders:
            self._gate = gating.Gate(self._db.folder, manifest, bundle)
        else:
            self._install(manifest, bundle)

    def _await_gate(self, gate: gating.Gate) -> None:
        if (defeats := gate.defeats()) is None:
            return
        self._drop()
        if defeats:
            raise BadInput(
                "release_worse",
                "it is worse on this store's orders. {why} "
                "Head office can publish it again, even if worse",
                why=defeats[0],
            )
        self._install(gate.manifest, gate.bundle)

    def _install(self, manifest: ReleaseManifest, bundle: Bundle) -> None:
        with suggesting_sql.installing(self._db, bundle.id, bundle.data, Origin.RELEASE) as tx:
            self._raise_floor(tx, manifest)
            ACCEPTED.put(tx, Accepted(manifest.release, bundle.id))
        log.info("Installed release %s, model %s", manifest.release, bundle.id)
