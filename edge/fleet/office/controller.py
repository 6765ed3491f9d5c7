"""Head office on the broker: it hears the stores, moves rollouts on, and may collect records."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import msgspec

from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.core.settings import now
from edge.db import Tx
from edge.fleet import manifests, topics
from edge.fleet.broker import Broker
from edge.fleet.link import Link, Message
from edge.fleet.office import collected, releases, rollout
from edge.fleet.office.database import Office
from edge.fleet.office.reconciler import BrokerReconciler
from edge.fleet.office.rollout import Release, Stage, StoreReport
from edge.fleet.records import Ack, Batch, StoreProfile
from edge.fleet.reports import HEALTH_KEPT_S, Health, ReleaseState, StorePresence
from edge.fleet.topics import ANY_STORE, EVERY_STORE, Leaf
from edge.fleet.tracks import Track
from edge.fleet.trust import chain_in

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
            topics.of(EVERY_STORE, Leaf.KEYS),
            *(topics.of(to, track.leaf) for to in (EVERY_STORE, ANY_STORE) for track in Track),
            *(topics.of(ANY_STORE, leaf) for leaf in (Leaf.PRESENCE, Leaf.PROFILE, Leaf.HEALTH)),
        )
        link.settle(topics.office_echo(name))
        controller = FleetController(office, link)
        controller.listen(0)
        yield controller


class FleetController:
    def __init__(self, office: Office, link: Link) -> None:
        self.office, self._link = office, link
        self.reconcilers = {track: BrokerReconciler(office, link, track) for track in Track}
        self.key_chain = b""  # on the broker
        self._stalled: set[tuple[str, int | None]] = set()
        self._reviewed_at = -_REVIEW_EVERY_S

    def start_collecting(self) -> None:
        self._link.subscribe(topics.of(ANY_STORE, Leaf.RECORDS))

    def work(self, wait_s: float = _REVIEW_EVERY_S / 2) -> None:
        self.listen(wait_s)
        if time.monotonic() - self._reviewed_at >= _REVIEW_EVERY_S:
            self.move_rollouts_on()
            self._reconcile()
            while self._stalled:
                store, release = self._stalled.pop()
                for reconciler in self.reconcilers.values():
                    reconciler.resend(store, release)
            self._reviewed_at = time.monotonic()

    def send(self, overriding: int | None = None) -> None:
        """Returns once the broker holds what is on record."""
        self._reconcile(overriding)
        self._link.flush()

    def _reconcile(self, overriding: int | None = None) -> None:
        with self.office.read() as tx:
            chain = releases.rotations(tx)
        if chain_in(self.key_chain)[: len(chain)] != chain:
            self.key_chain = msgspec.json.encode(chain)
            self._link.publish(topics.of(EVERY_STORE, Leaf.KEYS), self.key_chain, retain=True)
        for reconciler in self.reconcilers.values():
            reconciler.reconcile(overriding)

    def last_number(self, tx: Tx) -> int:
        """The broker and the stores know it too, should this folder be new or restored."""
        own = max((release.number for release in releases.all_releases(tx)), default=0)
        retained = (
            found for each in self.reconcilers.values() for found in each.manifests.values()
        )
        claims = filter(None, map(manifests.claim_in, retained))
        healths = [member.health for member in collected.members(tx).values()]
        floors = (*(h.floor for h in healths), *(h.menus.floor for h in healths if h.menus))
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
                    self.key_chain = message.payload
                case (audience, Leaf.RELEASE):
                    self.reconcilers[Track.MODEL].manifests[audience] = message.payload
                case (audience, Leaf.MENU):
                    self.reconcilers[Track.MENU].manifests[audience] = message.payload
                case (store, Leaf.PROFILE) if message.payload:
                    collected.set_announced(tx, store, decode(message.payload, StoreProfile))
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
        for report in health.reports:
            if report.state is ReleaseState.STALLED and age_s < _FRESH_S:
                self._stalled.add((store, report.release))
            if report.state not in _ROUTINE and not (before and report in before.reports):
                log.info("%s: %s", store, report)

    def move_rollouts_on(self) -> None:
        with self.office.read() as tx:
            moves = [
                (old, new) for track in Track for old, new in _reviews(tx, track) if new != old
            ]
        if moves:
            with self.office.write() as tx:
                unchanged = releases.all_releases(tx)  # another command may have been quicker
                for before, after in (move for move in moves if move[0] in unchanged):
                    releases.put(tx, after)
                    if after.stage is Stage.HALTED:
                        log.warning("Release %s has halted", after.number)
                    elif after.stage is not before.stage:
                        log.info("Release %s is now open to all of its stores", after.number)


def _reviews(tx: Tx, track: Track) -> Iterator[tuple[Release, Release]]:
    if not (current := releases.current(tx, track)):
        return
    reports = {release: dict[str, StoreReport]() for release in current.values()}
    for store, member in collected.members(tx).items():
        if (release := rollout.wanted_by(store, current)) and member.takes(track):
            report = member.health.on(release.number)
            if report or member.is_online:
                online_at = member.heard_at if member.is_online else None
                reports[release][store] = StoreReport(report, online_at)
    for release, stores in reports.items():
        yield release, rollout.advanced(release, stores, now())
