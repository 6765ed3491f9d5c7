"""One box for each store id. The box that joined last keeps it, and any other steps back."""

import msgspec
from msgspec.structs import replace

from edge.core.decoding import decode
from edge.core.errors import BadInput, NeedsRepair
from edge.db import restaurant
from edge.db.database import Db
from edge.fleet import topics
from edge.fleet.link import Link, Message
from edge.fleet.member.membership import MEMBERSHIP, Membership
from edge.fleet.reports import Presence
from edge.fleet.topics import Leaf


def presence_in(payload: bytes) -> Presence | None:
    try:
        return decode(payload, Presence)
    except BadInput:
        return None


class Identity:
    def __init__(self, db: Db, membership: Membership) -> None:
        self.membership, self._db = membership, db
        self._topic = topics.of(membership.store, Leaf.PRESENCE)
        self._on_broker: Presence | None = None

    @property
    def farewell(self) -> Message:
        return Message(self._topic, msgspec.json.encode(self._presence(online=False)))

    def connect(self, link: Link) -> None:
        self._on_broker = None
        link.subscribe(self._topic)

    def take(self, link: Link, message: Message) -> None:
        if message.topic == self._topic:
            self._on_broker = presence_in(message.payload)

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

    def _presence(self, online: bool) -> Presence:
        return Presence(online, self.membership.generation, self.membership.box)

    def _save(self, changed: Membership) -> None:
        with self._db.write() as tx:
            if MEMBERSHIP.get(tx) != self.membership:
                raise NeedsRepair("the store joined or left meanwhile")
            MEMBERSHIP.put(tx, changed)
            restaurant.setup_changed(tx)
        self.membership = changed
