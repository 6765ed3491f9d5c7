"""Keeps what the broker retains equal to head office's record, whatever the broker forgets."""

import logging
import math
import time

import msgspec
from msgspec.structs import replace

from edge.core.errors import MaitreError
from edge.fleet import manifests, topics
from edge.fleet.link import Link
from edge.fleet.office import releases, rollout
from edge.fleet.office.database import Office
from edge.fleet.office.rollout import Release
from edge.fleet.signing import Envelope
from edge.fleet.topics import EVERY_STORE, Leaf
from edge.fleet.trust import chain_in

RESEND_AFTER_S = 60.0

log = logging.getLogger(__name__)


class BrokerReconciler:
    def __init__(self, office: Office, link: Link) -> None:
        self.manifests: dict[str, bytes] = {}  # on the broker, by audience
        self.chain = b""
        self._office, self._link = office, link
        self._uploaded_at: dict[tuple[str, str], float] = {}
        self._reconciled: object = None

    def reconcile(self, overriding: int | None = None) -> None:
        """A foreign manifest is left, unless a release from number `overriding` on replaces it."""
        with self._office.read() as tx:
            recorded, chain = releases.all_releases(tx), releases.rotations(tx)
            if (recorded, chain, self.manifests, self.chain) == self._reconciled:
                return
            current, ours = rollout.current(recorded), releases.audiences(tx)
            signed = {to: releases.manifest(tx, current[to].number, to) for to in current}
        self._restore_chain(chain)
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
        self._reconciled = recorded, chain, dict(self.manifests), self.chain

    def resend(self, store: str, number: int | None) -> None:
        """For a store that is waiting for chunks in vain."""
        with self._office.read() as tx:
            release = rollout.wanted_by(store, releases.current(tx))
        if release and release.number == number:
            self._upload(release, store if release.stores else EVERY_STORE, RESEND_AFTER_S)

    def _restore_chain(self, chain: list[Envelope]) -> None:
        if chain_in(self.chain)[: len(chain)] != chain:
            self.chain = msgspec.json.encode(chain)
            self._link.publish(topics.of(EVERY_STORE, Leaf.KEYS), self.chain, retain=True)

    def _announce(self, audience: str, release: Release | None, manifest: bytes) -> None:
        if release:
            self._upload(release, audience if release.stores else EVERY_STORE, math.inf)
        self._link.publish(topics.of(audience, Leaf.RELEASE), manifest, retain=True)
        self.manifests[audience] = manifest

    def _upload(self, release: Release, home: str, unless_within_s: float) -> None:
        last = self._uploaded_at.get((home, release.sha256))
        if last is not None and time.monotonic() - last < unless_within_s:
            return
        self._uploaded_at[home, release.sha256] = time.monotonic()
        try:
            data = self._office.bundle(release.sha256).data
        except (MaitreError, OSError) as error:  # no reason to stop collecting
            log.error("Release %s cannot be sent: %s", release.number, error)
            return
        for number, chunk in enumerate(manifests.chunks_of(data)):
            self._link.publish(topics.chunk(home, release.sha256, number), chunk, retain=True)
        self._link.flush()

    def _clear(self, recorded: list[Release], current: dict[str, Release]) -> None:
        """Take chunks that no store is to fetch off the broker, which holds them in memory."""
        live = {release.number: release for release in current.values()}
        needed = {(home, release.sha256) for release in live.values() for home in release.homes}
        changed = [old for old in recorded if old.is_cleared == (old.number in live)]
        for release in changed:
            for home, sha256 in {(home, release.sha256) for home in release.homes} - needed:
                self._uploaded_at.pop((home, sha256), None)
                for number in range(math.ceil(release.size / manifests.CHUNK_BYTES)):
                    self._link.publish(topics.chunk(home, sha256, number), b"", retain=True)
                self._link.flush()
        if changed:
            with self._office.write() as tx:
                for release in releases.all_releases(tx):
                    if release in changed:
                        releases.put(tx, replace(release, is_cleared=release.number not in live))
