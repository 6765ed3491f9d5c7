"""A link's connection, and how far it has got.

The connection is a file, so that no backup, spare copy or export can hold its credentials. The
progress is in the database, so that a restore takes it back along with the orders.
"""

from datetime import date, datetime
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from edge.core.errors import NeedsRepair
from edge.db import Tx, files
from edge.db.notes import Note
from edge.importing.links.model import Connection, Vendor

FILE, LOCK = "till-link.json", "till-link.lock"


class Progress(Struct, frozen=True):
    vendor: Vendor
    account: str
    since: date
    reached: datetime | None = None  # by the till's clock
    synced_at: datetime | None = None  # an hour out of date at most, to spare the card
    unreadable: tuple[str, ...] = ()  # the till's ids of orders


class Mark(NamedTuple):
    kind: Literal["item", "choice"]
    id: str


class Followed(Struct, frozen=True):
    """The till's menu and its sold-out marks, as they were last seen."""

    account: str
    digest: str = ""
    items: dict[str, str] = {}  # by the till's keys
    sold_out: frozenset[Mark] = frozenset()
    marked: frozenset[Mark] = frozenset()  # those of them that the link has marked


PROGRESS = Note("progress", Progress, "till_link")
FOLLOWED = Note("followed", Followed, "till_link")


def progress(tx: Tx, link: Connection) -> Progress:
    """Another account, or another first day, begins afresh."""
    fresh, found = Progress(link.vendor, link.account, link.since), PROGRESS.get(tx)
    return found if found and (found.account, found.since) == (link.account, link.since) else fresh


def followed(tx: Tx, link: Connection) -> Followed:
    found = FOLLOWED.get(tx)
    return found if found and found.account == link.account else Followed(link.account)


def connection(folder: Path) -> Connection | None:
    try:
        return msgspec.json.decode((folder / FILE).read_bytes(), type=Connection)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):  # its message may quote a secret
        raise NeedsRepair("till_link_damaged", "the till's credentials are damaged") from None


def keep(folder: Path, new: Connection | None) -> None:
    if new:
        files.write_durably(folder / FILE, msgspec.json.encode(new), private=True)
    else:
        (folder / FILE).unlink(missing_ok=True)
        files.sync_folder(folder)
