"""Keeps what the broker retains equal to head office's record, whatever the broker forgets."""

import logging
import math
import time

from msgspec.structs import replace

from edge.core.errors import MaitreError
from edge.fleet import manifests, topics
from edge.fleet.link import Link
from edge.fleet.office import menu_store, releases, rollout
from edge.fleet.office.database import Office
from edge.fleet.office.rollout import Release
from edge.fleet.tracks import Track

RESEND_AFTER_S = 60.0

log = logging.getLogger(__name__)


class BrokerReconciler:
    """For one track."""

    def __init__(self, office: Office, link: Link, track: Track) -> None:
        self.manifests: dict[str, bytes] = {}  # on the broker, by audience
        self._office, self._link, self._track = office, link, track
        self._uploaded_at: dict[tuple[str, str], float] = {}
        self._reconciled: object = None

    def reconcile(self, overriding: int | None = None) -> None:
        """A foreign manifest is left, unless a release from number `overriding` on replaces it."""
        with self._office.read() as tx:
            recorded = releases.of(tx, self._track)
            if (recorded, keys := len(releases.rotations(tx)), self.manifests) == self._reconciled:
                return
            current, ours = rollout.current(recorded), releases.audiences(tx, recorded)
            signed = {to: releases.manifest(tx, current[to].number, to) for to in current}
        self._note_parts_on_broker(recorded)
        # The highest first, and removals last, so that no store starts on an older one meanwhile.
        for audience in sorted(ours, key=lambda to: -current[to].number if to in current else 0):
            release, found = current.get(audience), self.manifests.get(audience, b"")
            claim = manifests.claim_in(found)
            is_foreign = claim and rollout.is_foreign(claim.release, audience, recorded)
            if is_foreign and not (release and overriding and release.number >= overriding):
                continue
            if found != (manifest := signed.get(audience, b"")):
                self._announce(audience, release, manifest)
        self._clear(recorded, current)
        self._reconciled = recorded, keys, dict(self.manifests)

    def resend(self, store: str, number: int | None) -> None:
        """For a store that is waiting for chunks in vain."""
        with self._office.read() as tx:
            release = rollout.wanted_by(store, releases.current(tx, self._track))
        if release and release.number == number:
            self._upload(release, store, RESEND_AFTER_S)

    def _sizes(self, release: Release) -> dict[str, int]:
        """By hash: a model's one file, or all the parts of a menu."""
        if release.track is Track.MODEL:
            return {release.sha256: release.size}
        with self._office.read() as tx:
            return menu_store.sizes(tx, release.sha256)

    def _data(self, sha256: str) -> bytes:
        if self._track is Track.MODEL:
            return self._office.bundle(sha256).data
        with self._office.read() as tx:
            return menu_store.part(tx, sha256)

    def _note_parts_on_broker(self, recorded: list[Release]) -> None:
        """So that a new price does not send every photo again. A store asks for a lost one."""
        if self._track is Track.MENU:
            claims = filter(None, map(manifests.claim_in, set(self.manifests.values())))
            announced = {(claim.release, claim.sha256) for claim in claims}
            for release in recorded:
                if (release.number, release.sha256) in announced and not release.is_cleared:
                    for sha256 in self._sizes(release):
                        self._uploaded_at.setdefault((topics.EVERY_STORE, sha256), -RESEND_AFTER_S)

    def _announce(self, audience: str, release: Release | None, manifest: bytes) -> None:
        if release:
            self._upload(release, audience, math.inf)
        self._link.publish(topics.of(audience, self._track.leaf), manifest, retain=True)
        self.manifests[audience] = manifest

    def _upload(self, release: Release, audience: str, unless_within_s: float) -> None:
        home = release.chunks_home(audience)
        for sha256 in self._sizes(release):
            last = self._uploaded_at.get((home, sha256))
            if last is not None and time.monotonic() - last < unless_within_s:
                continue
            self._uploaded_at[home, sha256] = time.monotonic()
            try:
                data = self._data(sha256)
            except (MaitreError, OSError) as error:  # no reason to stop collecting
                log.error("Release %s cannot be sent: %s", release.number, error)
                continue
            for number, chunk in enumerate(manifests.chunks_of(data)):
                self._link.publish(topics.chunk(home, sha256, number), chunk, retain=True)
            self._link.flush()

    def _chunks(self, release: Release) -> dict[tuple[str, str], int]:
        """Their number, by home and hash."""
        homes = set(map(release.chunks_home, release.homes))
        return {
            (home, sha256): math.ceil(size / manifests.CHUNK_BYTES)
            for sha256, size in self._sizes(release).items()
            for home in homes
        }

    def _clear(self, recorded: list[Release], current: dict[str, Release]) -> None:
        """Take chunks that no store is to fetch off the broker, which holds them in memory."""
        live = {release.number: release for release in current.values()}
        if not (changed := [old for old in recorded if old.is_cleared == (old.number in live)]):
            return
        needed = {key for release in live.values() for key in self._chunks(release)}
        for release in changed:
            for (home, sha256), count in self._chunks(release).items():
                if (home, sha256) not in needed:
                    self._uploaded_at.pop((home, sha256), None)
                    for number in range(count):
                        self._link.publish(topics.chunk(home, sha256, number), b"", retain=True)
                    self._link.flush()
        with self._office.write() as tx:
            for release in releases.of(tx, self._track):
                if release in changed:
                    releases.put(tx, replace(release, is_cleared=release.number not in live))
