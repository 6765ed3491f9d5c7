"""From a manifest on the broker to an installed model.

The number of a release and its model are committed together, so a kill at any point leaves either
the old release or the new. A refusal is not stored: after a restart the store judges afresh.
"""

import logging
import time
from typing import NamedTuple

from msgspec.structs import replace

from edge.core.errors import BadInput
from edge.db import Db
from edge.fleet import manifests, topics
from edge.fleet.link import Link, Message
from edge.fleet.manifests import ReleaseManifest, Selection
from edge.fleet.member import download, gating
from edge.fleet.member.download import Download
from edge.fleet.member.membership import ACCEPTED, TRUST, Accepted
from edge.fleet.member.service import FleetLink
from edge.fleet.reports import ReleaseState, Report
from edge.fleet.topics import EVERY_STORE, Leaf
from edge.fleet.trust import Trust, chain_in
from edge.sales.sql import sales
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.gate import FEWEST_ORDERS
from edge.suggesting.sql import Origin

LOOK_AGAIN_S = 300  # a busy broker may have dropped a manifest on its way here
FIRST_RETRY_S = 300  # a self-test may fail only because the Pi was busy

log = logging.getLogger(__name__)


class _Refusal(NamedTuple):
    manifest: ReleaseManifest
    reason: str
    menu_version: int | None  # None where another menu would not help
    wait_s: float
    until: float


class Updater:
    def __init__(self, db: Db, store_id: str, fleet: FleetLink) -> None:
        self._db, self._id, self._fleet = db, store_id, fleet
        self._incoming = db.folder / "incoming"
        self._retained: dict[str, bytes] = {}
        self._inputs: object = None
        self._selection = Selection(None, ())
        self._download: Download | None = None
        self._gate: gating.Gate | None = None
        self._refusal: _Refusal | None = None
        self._looked_at = 0.0
        self._keys_topic = topics.of(EVERY_STORE, Leaf.KEYS)
        self._release_topics = [topics.of(to, Leaf.RELEASE) for to in (EVERY_STORE, store_id)]

    def connect(self, link: Link) -> None:
        self._retained, self._download = {}, None
        self._look(link)

    def take(self, link: Link, message: Message) -> None:
        if message.topic in (self._keys_topic, *self._release_topics):
            self._retained[message.topic] = message.payload
        elif self._download:
            try:
                self._download.take(link, message)
            except OSError as error:
                self._refuse(link, self._download.manifest, error)

    def step(self, link: Link) -> None:
        if time.monotonic() - self._looked_at > LOOK_AGAIN_S:
            self._look(link)
        wanted = self._chosen()
        if self._download and self._download.manifest != wanted:
            self._download.abandon(link)
            self._download = None
        if self._gate and self._gate.manifest != wanted:
            self.close_gate()
        if wanted is None or self._is_refused(wanted):
            return
        try:
            if self._gate:
                self._await_gate(self._gate)
            elif data := self._fetched(link, wanted):
                self._consider(wanted, Bundle.unpack(data))
        except (BadInput, OSError) as error:
            self._refuse(link, wanted, error)

    def close_gate(self) -> None:
        gate, self._gate = self._gate, None
        if gate:
            gate.close()

    def reports(self) -> tuple[Report, ...]:
        with self._db.read() as tx:
            accepted, active = ACCEPTED.get(tx), suggesting_sql.active(tx)
        installed = [self._report_on(accepted, active)] if accepted else []
        wanted, pending = self._selection.newest, []
        if (refusal := self._refusal) and refusal.manifest == wanted:
            pending = [Report.of(wanted.release, ReleaseState.REFUSED, refusal.reason)]
        elif fetching := self._download:
            pending = [fetching.report]
        elif gate := self._gate:
            pending = [Report(gate.manifest.release, ReleaseState.FETCHING)]
        return *installed, *pending, *self._selection.refusals

    def _look(self, link: Link) -> None:
        link.subscribe(self._keys_topic, *self._release_topics)
        self._looked_at = time.monotonic()

    def _report_on(self, accepted: Accepted, active: str | None) -> Report:
        release, model = accepted.release, accepted.model
        if model != active and accepted.failure:
            return Report.of(release, ReleaseState.FAILED, accepted.failure)
        if model != active:
            return Report(release, ReleaseState.OVERRIDDEN, "the store chose another model")
        if model == self._fleet.unloadable:
            return Report(release, ReleaseState.FAILED, "it was installed, but cannot be loaded")
        is_serving = model == self._fleet.serving
        return Report(release, ReleaseState.SERVING if is_serving else ReleaseState.LOADING)

    def _chosen(self) -> ReleaseManifest | None:
        with self._db.read() as tx:
            trust, accepted = TRUST.get(tx) or Trust(), ACCEPTED.get(tx)
        if (inputs := (dict(self._retained), trust, accepted)) != self._inputs:
            trust = self._follow_rotations(trust)
            payloads = [*filter(None, map(self._retained.get, self._release_topics))]
            model = accepted.model if accepted else None
            selection = manifests.choose(payloads, trust, self._id, model)
            for report in set(selection.refusals) - set(self._selection.refusals):
                log.warning("Fleet: %s", report)
            self._selection, self._inputs = selection, inputs
            if payloads and not (selection.newest or selection.refusals):  # up to date
                download.discard(self._incoming)
        return self._selection.newest

    def _follow_rotations(self, trust: Trust) -> Trust:
        chain = chain_in(self._retained.get(self._keys_topic, b""))
        if trust.following(chain) != trust:
            with self._db.write() as tx:
                TRUST.put(tx, trust := (TRUST.get(tx) or Trust()).following(chain))
            log.info("Trusted keys are now %s", ", ".join(key[:8] for key in trust.keys))
        return trust

    def _fetched(self, link: Link, manifest: ReleaseManifest) -> bytes | None:
        if self._download is None:
            held = suggesting_sql.bundle_path(self._db, manifest.model)
            if held.exists() and manifests.digest(data := held.read_bytes()) == manifest.sha256:
                return data
            self._download = Download(self._incoming, manifest)
        if not self._download.is_complete:
            self._download.ask(link)
            return None
        finished, self._download = self._download, None
        return finished.assembled()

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
        self.close_gate()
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
            if (trust := TRUST.get(tx)) is None:
                raise BadInput("left_the_fleet", "the store has left the fleet")
            TRUST.put(tx, replace(trust, floor=manifest.release))
            ACCEPTED.put(tx, Accepted(manifest.release, bundle.id))
        self._refusal = None
        log.info("Installed release %s, model %s", manifest.release, bundle.id)

    def _refuse(self, link: Link, manifest: ReleaseManifest, error: BadInput | OSError) -> None:
        if self._download:
            self._download.abandon(link)
        self.close_gate()
        before, reason, self._download = self._refusal, str(error), None
        if isinstance(error, OSError):
            reason = f"it could not be stored ({error.strerror})"
        wait_s = 4 * before.wait_s if before and before.manifest == manifest else FIRST_RETRY_S
        is_worse = isinstance(error, BadInput) and error.notice.code == "release_worse"
        menu = None if is_worse else self._fleet.menu_version
        self._refusal = _Refusal(manifest, reason, menu, wait_s, time.monotonic() + wait_s)
        log.warning("Release %s was refused: %s", manifest.release, reason)

    def _is_refused(self, manifest: ReleaseManifest) -> bool:
        if not (refusal := self._refusal) or refusal.manifest != manifest:
            return False
        is_same_menu = refusal.menu_version in (None, self._fleet.menu_version)
        return is_same_menu and time.monotonic() < refusal.until
