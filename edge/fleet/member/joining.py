"""Joining and leaving a fleet."""

import secrets

from edge.errors import BrokerUnreachable
from edge.fleet import topics
from edge.fleet.broker import Broker
from edge.fleet.link import Link
from edge.fleet.member import membership
from edge.fleet.member.updater import TRUST
from edge.fleet.topics import Leaf
from edge.fleet.trust import Trust
from edge.store import fleet_notes, outbox, restaurant
from edge.store.database import Store


def try_broker(broker: Broker, store_id: str) -> str | None:
    """Raises if it refuses this store. One that is only out of reach may be back later."""
    try:
        with Link(broker, f"maitre-{store_id}-{secrets.token_hex(4)}") as link:
            link.settle(topics.of(store_id, Leaf.ECHO))
    except BrokerUnreachable as error:
        return str(error)
    return None


def join(store: Store, store_id: str, broker: Broker, keys: frozenset[str]) -> bool:
    """False if nothing had to change."""
    with store.write() as db:
        before, trust = membership.MEMBERSHIP.get(db), TRUST.get(db) or Trust()
        is_new = membership.join(db, store.folder, store_id, broker)
        if (after := trust.with_keys(keys)) != trust:
            TRUST.put(db, after)
            restaurant.setup_changed(db)
        if before and before.store != store_id:
            TRUST.put(db, Trust(after.keys, after.retired))  # it may have had releases of its own
        return is_new or after != trust


def leave(store: Store) -> bool:
    """The model stays. False if it was no member."""
    with store.write() as db:
        was_member = membership.MEMBERSHIP.get(db) is not None
        fleet_notes.clear(db)
        outbox.stop(db)
        restaurant.setup_changed(db)
    return was_member
