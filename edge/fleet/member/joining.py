"""Joining and leaving a fleet. A store id has one box: the last to join, and others step back."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from edge.core.errors import BadInput, BrokerError, BrokerUnreachable, MaitreError, NeedsRepair
from edge.core.names import slug
from edge.core.wording import Notice
from edge.db import Db, Tx, restaurant
from edge.fleet import topics
from edge.fleet.broker import Broker
from edge.fleet.link import Link, Message
from edge.fleet.member.membership import (
    ACCEPTED,
    ACCEPTED_MENU,
    COMING,
    DISHES,
    LINK_PROBLEM,
    MEMBERSHIP,
    TRUST,
    Membership,
    this_box,
)
from edge.fleet.records import StoreProfile
from edge.fleet.reports import StorePresence, parsed
from edge.fleet.topics import Leaf
from edge.fleet.trust import Trust
from edge.menu.sql import chain
from edge.sales.sql import outbox


def join(
    db: Db, store_id: str, broker: Broker, keys: frozenset[str], take_over: bool = False
) -> tuple[bool, Notice | None]:
    """Whether anything changed, and why the broker is out of reach, if it is. A refusal raises."""
    try:
        holder, unreachable = check_broker(store_id, broker), None
    except BrokerUnreachable as error:
        holder, unreachable = None, error.notice
    claim = _claim_after(holder.generation if holder else 0)
    member = Membership(store_id, broker, this_box(db.folder), claim, not unreachable)
    with db.write() as tx:
        before, trusted = MEMBERSHIP.get(tx), TRUST.get(tx) or Trust()
        if not take_over:
            _require_no_mix_up(member, before, holder)
        trust = trusted.with_keys(keys)
        if keys.isdisjoint(trusted.keys | trusted.retired):  # consent was for another head office
            outbox.pause(tx)
            _forget_chain_menu(tx)
        if before and before.store != store_id:
            trust = trust.at_most(0, 0)  # it may have had releases of its own
            if outbox.is_open(tx):
                outbox.open_with_history(tx, store_id)
        elif before and not before.obstacle(db.folder):
            member = replace(before, broker=broker)
        if is_new := (member, trust) != (before, trusted):
            MEMBERSHIP.put(tx, member)
            TRUST.put(tx, trust)
            restaurant.set_names(tx, slug(store_id), restaurant.settings(tx).region)
        profile = StoreProfile.of(restaurant.settings(tx))
    if not unreachable:  # so that a menu can be published for it before it has ever served
        with (
            suppress(BrokerError),
            _brief_link(store_id, broker) as link,
        ):
            publish_profile(link, store_id, profile)
            link.flush()
    return is_new, unreachable


def _brief_link(store_id: str, broker: Broker) -> Link:
    """Under a name of its own, or the broker would drop the running appliance's."""
    return Link(broker, f"maitre-{store_id}-{secrets.token_hex(4)}")


def publish_profile(link: Link, store_id: str, profile: StoreProfile) -> None:
    link.publish(topics.of(store_id, Leaf.PROFILE), msgspec.json.encode(profile), retain=True)


def announce_leaving(member: Membership) -> None:
    """Not if another box has the store's id by now."""
    holder = check_broker(member.store, member.broker)
    if holder is None or holder.box == member.box:
        with _brief_link(member.store, member.broker) as link:
            _publish_absence(link, member, has_left=True)
            link.flush()


def _publish_absence(link: Link, member: Membership, has_left: bool) -> None:
    presence = msgspec.json.encode(StorePresence(False, member.generation, member.box, has_left))
    link.publish(topics.of(member.store, Leaf.PRESENCE), presence, retain=True)


def forget_fleet(tx: Tx) -> None:
    """The model and the menu stay, and the menu is the store's own again."""
    for note in (MEMBERSHIP, TRUST, ACCEPTED, LINK_PROBLEM):
        note.forget(tx)
    _forget_chain_menu(tx)
    outbox.pause(tx)
    restaurant.setup_changed(tx)


def _forget_chain_menu(tx: Tx) -> None:
    for note in (ACCEPTED_MENU, COMING, DISHES, chain.HELD, chain.PHOTOS):
        note.forget(tx)


def take_over_here(tx: Tx, folder: Path) -> None:
    """For restored data: the box that it came from steps back once this one has connected."""
    if (member := MEMBERSHIP.get(tx)) is None:
        return
    box, claim = this_box(folder), _claim_after(member.generation)
    MEMBERSHIP.put(tx, replace(member, box=box, generation=claim, has_claimed=False))
    LINK_PROBLEM.forget(tx)
    # While it was blank, a new box may have sent head office empty periods under the same keys.
    if member.box != box and outbox.is_open(tx):
        outbox.open_with_history(tx, member.store)


def _claim_after(generation: int) -> int:
    # The time is only a head start, for a broker that has forgotten the box before this one.
    return max(time.time_ns() // 10**6, generation + 1)


def _require_no_mix_up(
    new: Membership, before: Membership | None, holder: StorePresence | None
) -> None:
    """Two restaurants under one id would have their sales mixed at head office."""
    if before and before.store == new.store:
        return
    if before:
        raise BadInput(
            "other_store_id", "this is store {own}, and not {id}", own=before.store, id=new.store
        )
    if holder and holder.online and holder.box != new.box:
        raise BadInput("store_id_in_use", "another box is online as store {id}", id=new.store)


def check_broker(store_id: str, broker: Broker) -> StorePresence | None:
    """Raises unless the broker accepts this store. Gives the claim to its id, if there is one."""
    with _brief_link(store_id, broker) as link:
        link.subscribe(topics.of(store_id, Leaf.PRESENCE))
        link.settle(topics.of(store_id, Leaf.ECHO))
        claims = (parsed(message.payload, StorePresence) for message in link.receive(0))
        return max(filter(None, claims), key=lambda claim: claim.generation, default=None)


class Identity:
    """Keeps this box's claim on the broker, until a later box outranks it."""

    def __init__(self, db: Db, membership: Membership) -> None:
        self.membership, self._db = membership, db
        self._topic = topics.of(membership.store, Leaf.PRESENCE)
        self._on_broker: StorePresence | None = None

    @property
    def last_will(self) -> Message:
        return Message(self._topic, msgspec.json.encode(self._presence(online=False)))

    def connect(self, link: Link) -> None:
        self._on_broker = None
        link.subscribe(self._topic)

    def take(self, link: Link, message: Message) -> None:
        if message.topic == self._topic:
            self._on_broker = parsed(message.payload, StorePresence)

    def step(self, link: Link) -> None:
        """Afterwards, either the broker has this box's claim or `membership` is ousted."""
        found, membership = self._on_broker, self.membership
        if not membership.has_claimed:
            generation = max(membership.generation, found.generation + 1 if found else 0)
            self._save(replace(membership, generation=generation, has_claimed=True))
        if found and found.outranks(self._presence(online=True)):
            self._save(replace(membership, is_ousted=True))
        elif found != (own := self._presence(online=True)):
            link.publish(self._topic, msgspec.json.encode(own), retain=True)
            self._on_broker = own

    def say_goodbye(self, link: Link) -> None:
        has_left = False
        with suppress(MaitreError), self._db.read() as tx:
            stored = MEMBERSHIP.get(tx)
            has_left = stored is None or stored.store != self.membership.store
        _publish_absence(link, self.membership, has_left)

    def _presence(self, online: bool) -> StorePresence:
        return StorePresence(online, self.membership.generation, self.membership.box)

    def _save(self, changed: Membership) -> None:
        with self._db.write() as tx:
            if MEMBERSHIP.get(tx) != self.membership:
                raise NeedsRepair("membership_changed", "the store joined or left meanwhile")
            MEMBERSHIP.put(tx, changed)
            restaurant.setup_changed(tx)
        self.membership = changed
