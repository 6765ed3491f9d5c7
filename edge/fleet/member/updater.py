"""From a manifest on the broker to an accepted release, for models and menus alike.

A release's number is committed together with what it brings, so a kill at any point leaves either
the old release or the new. A refusal is not stored: after a restart the store judges afresh.
"""

import logging
import time
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from edge.core.errors import BadInput
from edge.db import Db, Tx
from edge.fleet import manifests, topics
from edge.fleet.link import Link, Message
from edge.fleet.manifests import ReleaseManifest, Selection
from edge.fleet.member import download
from edge.fleet.member.download import Download
from edge.fleet.member.membership import TRUST
from edge.fleet.member.service import FleetLink
from edge.fleet.reports import ReleaseState, Report
from edge.fleet.topics import EVERY_STORE, Leaf
from edge.fleet.tracks import Track
from edge.fleet.trust import Trust, chain_in

LOOK_AGAIN_S = 300  # a busy broker may have dropped a manifest on its way here
FIRST_RETRY_S = 300  # a self-test may fail only because the Pi was busy

log = logging.getLogger(__name__)


class _Refusal(NamedTuple):
    manifest: ReleaseManifest
    reason: str
    menu_version: int | None  # None where another menu would not help
    wait_s: float
    until: float


class Updater(ABC):
    track: ClassVar[Track]
    folder: ClassVar[str]  # for the chunks that are on their way

    def __init__(self, db: Db, store_id: str, fleet: FleetLink) -> None:
        self._db, self._id, self._fleet = db, store_id, fleet
        self._incoming = db.folder / self.folder
        self._retained: dict[str, bytes] = {}
        self._inputs: object = None
        self._selection = Selection(None, ())
        self._in_hand: ReleaseManifest | None = None
        self._download: Download | None = None
        self._refusal: _Refusal | None = None
        self._looked_at = 0.0
        self._keys_topic = topics.of(EVERY_STORE, Leaf.KEYS)
        self._release_topics = [topics.of(to, self.track.leaf) for to in (EVERY_STORE, store_id)]

    @abstractmethod
    def _advance(self, link: Link, manifest: ReleaseManifest) -> None:
        """The next step towards taking this release. It must not wait for anything."""

    @abstractmethod
    def _drop(self) -> None:
        """Forgets how far `_advance` has got."""

    @abstractmethod
    def _accepted_id(self, tx: Tx) -> str | None:
        """The hash of what was accepted last, or its start."""

    @abstractmethod
    def _on_accepted(self, tx: Tx) -> Report | None: ...

    def connect(self, link: Link) -> None:
        self._retained, self._download = {}, None
        self._look(link)

    def take(self, link: Link, message: Message) -> None:
        if message.topic in (self._keys_topic, *self._release_topics):
            self._retained[message.topic] = message.payload
        elif self._download and self._in_hand:
            try:
                self._download.take(link, message)
            except OSError as error:
                self._refuse(link, self._in_hand, error)

    def step(self, link: Link) -> None:
        if time.monotonic() - self._looked_at > LOOK_AGAIN_S:
            self._look(link)
        if (wanted := self._chosen()) != self._in_hand:
            self._abandon(link)
        if wanted is None or self._is_refused(wanted):
            return
        self._in_hand = wanted
        try:
            self._advance(link, wanted)
        except (BadInput, OSError) as error:
            self._refuse(link, wanted, error)

    def stop(self) -> None:
        self._drop()

    def reports(self) -> tuple[Report, ...]:
        with self._db.read() as tx:
            accepted = self._on_accepted(tx)
        wanted, pending = self._selection.newest, None
        if wanted and accepted and accepted.release == wanted.release:
            wanted = None  # it was committed a moment ago
        if (refusal := self._refusal) and refusal.manifest == wanted:
            pending = Report.of(wanted.release, ReleaseState.REFUSED, refusal.reason)
        elif fetching := self._download:
            pending = fetching.report
        elif wanted and wanted == self._in_hand:
            pending = Report(wanted.release, ReleaseState.FETCHING)
        return *filter(None, (accepted, pending)), *self._selection.refusals

    def _look(self, link: Link) -> None:
        link.subscribe(self._keys_topic, *self._release_topics)
        self._looked_at = time.monotonic()

    def _chosen(self) -> ReleaseManifest | None:
        with self._db.read() as tx:
            trust, accepted = TRUST.get(tx) or Trust(), self._accepted_id(tx)
        if (inputs := (dict(self._retained), trust, accepted)) != self._inputs:
            trust = self._follow_rotations(trust)
            payloads = [*filter(None, map(self._retained.get, self._release_topics))]
            selection = manifests.choose(payloads, trust, self._id, accepted, self.track)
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
        self._download = self._download or Download(self._incoming, manifest)
        if not self._download.is_complete:
            self._download.ask(link)
            return None
        finished, self._download = self._download, None
        return finished.assembled()

    def _raise_floor(self, tx: Tx, manifest: ReleaseManifest) -> None:
        if (trust := TRUST.get(tx)) is None:
            raise BadInput("left_the_fleet", "the store has left the fleet")
        TRUST.put(tx, trust.with_floor(self.track, manifest.release))

    def _abandon(self, link: Link) -> None:
        if self._download:
            self._download.abandon(link)
        self._drop()
        self._download = self._in_hand = None

    def _refuse(self, link: Link, manifest: ReleaseManifest, error: BadInput | OSError) -> None:
        self._abandon(link)
        before, reason = self._refusal, str(error)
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
