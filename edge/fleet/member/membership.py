"""What a store remembers of its fleet."""

import hashlib
from datetime import date
from pathlib import Path

from msgspec import Struct, field

from edge.core.errors import BadInput
from edge.core.wording import Notice, notice
from edge.db.notes import Note
from edge.fleet.broker import Broker
from edge.fleet.menu_parts import Experiments
from edge.fleet.trust import Trust
from edge.menu.service import Editor
from edge.menu.sql.chain import StoredHeld
from edge.sales.sql import outbox

_MACHINE_NAMES = (Path("/etc/machine-id"), Path("/proc/device-tree/serial-number"))


class Membership(Struct, frozen=True):
    """`has_claimed` is set once `generation` is known to exceed that of any box before."""

    store: str
    broker: Broker
    box: str
    generation: int
    has_claimed: bool = False
    is_ousted: bool = False

    def obstacle(self, folder: Path) -> Notice | None:
        """Why this box must stay off the broker."""
        if self.box != this_box(folder):
            return notice(
                "box_copied",
                "this data was copied or moved from the box of store {id}",
                id=self.store,
            )
        if self.is_ousted:
            return notice("box_replaced", "another box has since joined as {id}", id=self.store)
        return None


class Accepted(Struct, frozen=True):
    """The latest release that was installed. `failure` is why it was taken out of service."""

    release: int
    model: str
    failure: str | None = None


class OwnEdition(Struct, frozen=True):
    """An edition of the chain's menu, with this store's variations applied."""

    sha256: str
    from_day: date | None
    held: StoredHeld
    experiments: Experiments
    left_out: frozenset[str]


class AcceptedMenu(Struct, frozen=True):
    """The latest menu release. `edition` and `experiments` are those in force."""

    release: int
    sha256: str
    edition: str | None = None
    experiments: Experiments = field(default_factory=Experiments)
    next_day: date | None = None  # on which a menu is to start
    failure: str | None = None  # why that has not started


MEMBERSHIP = Note("membership", Membership)
TRUST = Note("trust", Trust)
ACCEPTED = Note("accepted", Accepted)
ACCEPTED_MENU = Note("accepted menu", AcceptedMenu)
COMING = Note("coming menus", tuple[OwnEdition, ...])
DISHES = Note("chain dishes", bytes)  # that part of the latest menu, which a new price leaves alone
LINK_PROBLEM = Note("link problem", str)  # empty if the last try to connect worked


def this_box(folder: Path) -> str:
    """An id that changes if the data is restored elsewhere, or the card moves to another Pi."""
    names = [path.read_bytes() for path in _MACHINE_NAMES if path.exists()]
    return hashlib.sha256(repr([*names, folder.resolve()]).encode()).hexdigest()[:12]


def share_sales(editor: Editor, on: bool) -> None:
    """Switching it on when it is on sends everything again."""
    if on and (member := MEMBERSHIP.get(editor.tx)):
        outbox.open_with_history(editor.tx, member.store)
        editor.log("Orders and sessions go to head office.")
    elif on:
        raise BadInput("not_in_a_fleet", "this store is in no fleet")
    elif outbox.is_open(editor.tx):
        outbox.pause(editor.tx)
        editor.log("Orders and sessions no longer go to head office.")
