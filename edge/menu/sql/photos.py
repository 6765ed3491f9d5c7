"""The dishes' photos. They are in the database, so that one transaction saves a whole menu."""

import re
from collections.abc import Iterator

from sqlite_utils import Database

from edge.core.errors import NotFound
from edge.db import values
from edge.menu.sql import menus

SPARE = 500  # that neither the menu nor the one before it shows
_SLACK = 50  # so that they are sorted out only now and then
_PHOTO = re.compile(r'"photo":"(\w+)"')


def put(db: Database, id: str, jpeg: bytes) -> None:
    values.insert(db, "photos", {"id": id, "jpeg": jpeg}, "IGNORE")


def jpeg(db: Database, id: str) -> bytes:
    if row := db.execute("SELECT jpeg FROM photos WHERE id = ?", [id]).fetchone():
        return bytes(row[0])
    raise NotFound("there is no such photo; see GET /v1/menu", "id")


def ids(db: Database) -> set[str]:
    return {id for (id,) in db.execute("SELECT id FROM photos")}


def forget_unused(db: Database) -> None:
    """The spare ones are for retired dishes, and for going back to an earlier menu."""
    shown = (menu := menus.current(db)), menus.by_version(db, menu.version - 1)
    spare = ids(db) - {item.photo for one in shown for item in one.items.values()}
    if len(spare) > SPARE:
        wanted = list(dict.fromkeys(id for id in _by_worth(db) if id in spare))
        gone = spare.difference(wanted[: SPARE - _SLACK])
        db.conn.executemany("DELETE FROM photos WHERE id = ?", [(id,) for id in gone])


def _by_worth(db: Database) -> Iterator[str]:
    """Retired dishes' photos before replaced ones, and of each the latest first."""
    retired = [item.photo for item in menus.last_listings(db).values() if item.photo]
    rows = db.execute("SELECT coalesce(edits, categories) FROM menus ORDER BY version DESC")
    latest_first = dict.fromkeys(id for (text,) in rows for id in _PHOTO.findall(text))
    yield from sorted(
        latest_first | dict.fromkeys(retired), key=set(retired).__contains__, reverse=True
    )
