"""Joining and leaving a fleet."""

import secrets
import time
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from edge.core.errors import BadInput, BrokerUnreachable
from edge.core.names import slug
from edge.db import Tx, restaurant
from edge.db.database import Db
from edge.fleet import topics
from edge.fleet.broker import Broker
from edge.fleet.link import Link
from edge.fleet.member.identity import presence_in
from edge.fleet.member.membership import ACCEPTED, LINK_PROBLEM, MEMBERSHIP, Membership, this_box
from edge.fleet.member.updater import TRUST
from edge.fleet.reports import Presence
from edge.fleet.topics import Leaf
from edge.fleet.trust import Trust
from edge.sales.sql import outbox


class Joined(NamedTuple):
    is_new: bool
    unreachable: str | None


def join(
    db: Db, store_id: str, broker: Broker, keys: frozenset[str], take_over: bool = False
) -> Joined:
    """Raises if the broker refuses this store. One that is only out of reach may be back later."""
    try:
        holder, unreachable = _holder_of(store_id, broker), None
    except BrokerUnreachable as error:
        holder, unreachable = None, str(error)
    claim = _claim_after(holder.generation if holder else 0)
    member = Membership(store_id, broker, this_box(db.folder), claim, not unreachable)
    with db.write() as tx:
        before, trusted = MEMBERSHIP.get(tx), TRUST.get(tx) or Trust()
        if not take_over:
            _require_no_mix_up(member, before, holder)
        trust = trusted.with_keys(keys)
        if keys.isdisjoint(trusted.keys | trusted.retired):  # consent was for another head office
            outbox.pause(tx)
        if before and before.store != store_id:
            trust = replace(trust, floor=0)  # it may have had releases of its own
            if outbox.is_open(tx):
                outbox.open_with_history(tx, store_id)
        elif before and not before.obstacle(db.folder):
            member = replace(before, broker=broker)
        if is_new := (member, trust) != (before, trusted):
            MEMBERSHIP.put(tx, member)
            TRUST.put(tx, trust)
            restaurant.set_names(tx, slug(store_id), restaurant.settings(tx).region)
    return Joined(is_new, unreachable)


def leave(db: Db) -> bool:
    """The model stays. False if it was no member."""
    with db.write() as tx:
        was_member = MEMBERSHIP.get(tx) is not None
        forget_fleet(tx)
    return was_member


def forget_fleet(tx: Tx) -> None:
    for note in (MEMBERSHIP, TRUST, ACCEPTED, LINK_PROBLEM):
        note.forget(tx)
    outbox.pause(tx)
    restaurant.setup_changed(tx)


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


def _require_no_mix_up(new: Membership, before: Membership | None, holder: Presence | None) -> None:
    """Two restaurants under one id would have their sales mixed at head office."""
    if before and before.store == new.store:
        return
    remedy = "nothing was changed. Check --store, or pass --take-over if you mean it"
    if before:
        raise BadInput(f"this is store {before.store}, and not {new.store}; {remedy}")
    if holder and holder.online and holder.box != new.box:
        raise BadInput(f"another box is online as store {new.store}; {remedy}")


def _holder_of(store_id: str, broker: Broker) -> Presence | None:
    with Link(broker, f"maitre-{store_id}-{secrets.token_hex(4)}") as link:
        link.subscribe(topics.of(store_id, Leaf.PRESENCE))
        link.settle(topics.of(store_id, Leaf.ECHO))
        claims = filter(None, (presence_in(message.payload) for message in link.receive(0)))
        return max(claims, key=lambda claim: claim.generation, default=None)
