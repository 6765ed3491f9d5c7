"""Head office on the broker: it hears the stores, moves rollouts on, and may collect records."""

import logging
import math
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import msgspec
from msgspec.structs import replace

from edge.core.decoding import decode
from edge.core.errors import BadInput, MaitreError
from edge.core.settings import now
from edge.db import Tx
from edge.fleet import manifests, topics
from edge.fleet.broker import Broker
from edge.fleet.link import Link, Message
from edge.fleet.office import collected, releases, rollout
from edge.fleet.office.database import Office
from edge.fleet.office.rollout import Release, Stage, StoreReport
from edge.fleet.records import Ack, Batch
from edge.fleet.reports import HEALTH_KEPT_S, Health, ReleaseState, StorePresence
from edge.fleet.signing import Envelope
from edge.fleet.topics import ANY_STORE, EVERY_STORE, Leaf
from edge.fleet.trust import chain_in

RESEND_AFTER_S = 60.0
_REVIEW_EVERY_S = 1.0
_FRESH_S = 300
_LONGEST_LEAP = 1_000_000  # a release number that is further ahead is taken to be false
_ROUTINE = {ReleaseState.FETCHING, ReleaseState.LOADING}

log = logging.getLogger(__name__)


@contextmanager
def connected(office: Office, broker: Broker) -> Iterator["FleetController"]:
    """By the time that the block starts, all that the broker retains has been taken in."""
    with Link(broker, name := f"maitre-office-{secrets.token_hex(4)}") as link:
        link.subscribe(
            *(topics.of(EVERY_STORE, leaf) for leaf in (Leaf.KEYS, Leaf.RELEASE)),
            *(topics.of(ANY_STORE, leaf) for leaf in (Leaf.RELEASE, Leaf.PRESENCE, Leaf.HEALTH)),
        )
        link.settle(topics.office_echo(name))
        controller = FleetController(office, link)
        controller.listen(0)
        yield controller


class FleetController:
    def __init__(self, office: Office, link: Link) -> None:
        self.office, self.reconciler, self._link = office, BrokerReconciler(office, link), link
        self._stalled: dict[str, int | None] = {}
        self._reviewed_at = -_REVIEW_EVERY_S

    def start_collecting(self) -> None:
        self._link.subscribe(topics.of(ANY_STORE, Leaf.RECORDS))

    def work(self, wait_s: float = _REVIEW_EVERY_S / 2) -> None:
        self.listen(wait_s)
        if time.monotonic() - self._reviewed_at >= _REVIEW_EVERY_S:
            self.move_rollouts_on()
            self.reconciler.reconcile()
            while self._stalled:
                self.reconciler.resend(*self._stalled.popitem())
            self._reviewed_at = time.monotonic()

    def send(self, overriding: int | None = None) -> None:
        """Returns once the broker holds what is on record."""
        self.reconciler.reconcile(overriding)
        self._link.flush()

    def last_number(self, tx: Tx) -> int:
        """The broker and the stores know it too, should this folder be new or restored."""
        own = max((release.number for release in releases.all_releases(tx)), default=0)
        claims = filter(None, map(manifests.claim_in, self.reconciler.manifests.values()))
        floors = (member.health.floor for member in collected.members(tx).values())
        heard = [*(claim.release for claim in claims), *floors]
        return max([own, *(number for number in heard if number <= own + _LONGEST_LEAP)])

    def listen(self, wait_s: float) -> None:
        """All that arrives together shares one commit."""
        if not (messages := self._link.receive(wait_s)):
            return
        with self.office.write() as tx:
            acks = [answer for message in messages if (answer := self._take(tx, message))]
        for store, ack in acks:
            self._link.publish(topics.of(store, Leaf.RECEIPTS), msgspec.json.encode(ack))

    def _take(self, tx: Tx, message: Message) -> tuple[str, Ack] | None:
        try:
            match topics.store_and_leaf(message.topic):
                case (_, Leaf.KEYS):
                    self.reconciler.chain = message.payload
                case (audience, Leaf.RELEASE):
                    self.reconciler.manifests[audience] = message.payload
                case (store, Leaf.PRESENCE) if message.payload:
                    presence = decode(message.payload, StorePresence)
                    collected.set_online(tx, store, presence.online)
                    collected.set_left(tx, store, presence.has_left)
                case (store, Leaf.HEALTH) if message.payload:
                    self._take_health(tx, store, message)
                case (store, Leaf.RECORDS):
                    return store, collected.take(tx, store, decode(message.payload, Batch))
        except BadInput as error:
            log.warning("Left out a message on %s: %r", message.topic, str(error))
        return None

    def _take_health(self, tx: Tx, store: str, message: Message) -> None:
        health = decode(message.payload, Health)
        age_s = max(HEALTH_KEPT_S - (message.expires_in_s or HEALTH_KEPT_S), 0)
        before = collected.set_health(tx, store, health, now() - timedelta(seconds=age_s))
        for report in health.releases:
            if report.state is ReleaseState.STALLED and age_s < _FRESH_S:
                self._stalled[store] = report.release
            if report.state not in _ROUTINE and not (before and report in before.releases):
                log.info("%s: %s", store, report)

    def move_rollouts_on(self) -> None:
        with self.office.read() as tx:
            moves = [(old, new) for old, new in _reviews(tx) if new != old]
        if moves:
            with self.office.write() as tx:
                unchanged = releases.all_releases(tx)  # another command may have been quicker
                for before, after in (move for move in moves if move[0] in unchanged):
                    releases.put(tx, after)
                    if after.stage is Stage.HALTED:
                        log.warning("Release %s has halted", after.number)
                    elif after.stage is not before.stage:
                        log.info("Release %s is now open to all of its stores", after.number)


def _reviews(tx: Tx) -> Iterator[tuple[Release, Release]]:
    if not (current := releases.current(tx)):
        return
    reports = {release: dict[str, StoreReport]() for release in current.values()}
    for store, member in collected.members(tx).items():
        if release := rollout.wanted_by(store, current):
            report = member.health.on(release.number)
            if report or member.is_online:
                online_at = member.heard_at if member.is_online else None
                reports[release][store] = StoreReport(report, online_at)
    for release, stores in reports.items():
        yield release, rollout.advanced(release, stores, now())


class BrokerReconciler:
    """Keeps what the broker retains equal to head office's record, whatever the broker forgets."""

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
