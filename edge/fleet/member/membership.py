"""What a store remembers of its fleet, and joining and leaving one."""

import hashlib
import time
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace
from sqlite_utils import Database

from edge.fleet.broker import Broker
from edge.restaurant.names import slug
from edge.store import outbox, restaurant
from edge.store.fleet_notes import Note

_MACHINE_NAMES = (Path("/etc/machine-id"), Path("/proc/device-tree/serial-number"))


class Membership(Struct, frozen=True):
    """`has_claimed` is set once `generation` is known to exceed that of any box before."""

    store: str
    broker: Broker
    box: str
    generation: int
    has_claimed: bool = False
    is_ousted: bool = False

    def obstacle(self, folder: Path) -> str | None:
        """Why this box must stay off the broker."""
        remedy = "run `maitre fleet join` here if this box should have that id"
        if self.box != this_box(folder):
            return f"this data was copied or moved from the box of store {self.store}; {remedy}"
        if self.is_ousted:
            return f"another box has since joined as store {self.store}; {remedy}"
        return None


class Accepted(Struct, frozen=True):
    """The latest release that was installed. `failure` is why it was taken out of service."""

    release: int
    model: str
    failure: str | None = None


MEMBERSHIP = Note("membership", Membership)
ACCEPTED = Note("accepted", Accepted)


def this_box(folder: Path) -> str:
    """Another for a backup that was restored elsewhere, and for a card cloned to another Pi."""
    names = [path.read_bytes() for path in _MACHINE_NAMES if path.exists()]
    return hashlib.sha256(repr([*names, folder.resolve()]).encode()).hexdigest()[:12]


def join(db: Database, folder: Path, store: str, broker: Broker) -> bool:
    """False if it was a member on these terms already."""
    before = MEMBERSHIP.get(db)
    if before and before.store == store and not before.obstacle(folder):
        if before.broker == broker:
            return False
        MEMBERSHIP.put(db, replace(before, broker=broker))
    else:
        # The time is only a head start, for a broker that has forgotten the box before this one.
        generation = max(int(time.time()), before.generation + 1 if before else 0)
        MEMBERSHIP.put(db, Membership(store, broker, this_box(folder), generation))
    if before and before.store != store:
        outbox.stop(db)  # these sales are at head office under the old id
    restaurant.set_names(db, slug(store), restaurant.settings(db).region)
    return True
