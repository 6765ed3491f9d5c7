"""The dishes' photos. They are in the database, so that one transaction saves a whole menu."""

import re

from edge.core.errors import NotFound
from edge.db import Tx, values
from edge.menu.sql import chain, menus

SPARE = 500  # that neither the menu nor the one before it shows
_SLACK = 50  # so that they are sorted out only now and then
_PHOTO = re.compile(r'"photo":"(\w+)"')


def put(tx: Tx, id: str, jpeg: bytes) -> None:
    values.insert(tx, "photos", {"id": id, "jpeg": jpeg}, "IGNORE")


def jpeg(tx: Tx, id: str) -> bytes:
    if row := tx.execute("SELECT jpeg FROM photos WHERE id = ?", [id]).fetchone():
        return bytes(row[0])
    raise NotFound("unknown_photo", "there is no such photo; see GET /v1/menu", field="id")


def ids(tx: Tx) -> set[str]:
    return {id for (id,) in tx.execute("SELECT id FROM photos")}


def forget_unused(tx: Tx) -> None:
    """The spare ones are for retired dishes, and for going back to an earlier menu."""
    menu = menus.current(tx)
    spare = ids(tx) - menu.photos - menus.by_version(tx, menu.version - 1).photos
    spare -= chain.PHOTOS.get(tx) or frozenset()
    if len(spare) > SPARE:
        wanted = [id for id in _by_worth(tx) if id in spare]
        gone = spare.difference(wanted[: SPARE - _SLACK])
        tx.conn.executemany("DELETE FROM photos WHERE id = ?", [(id,) for id in gone])


def _by_worth(tx: Tx) -> list[str]:
    """Retired dishes' photos before replaced ones, and of each the latest first."""
    retired = {item.photo: None for item in menus.last_listings(tx).values() if item.photo}
    rows = tx.execute("SELECT coalesce(edits, categories) FROM menus ORDER BY version DESC")
    latest_first = dict.fromkeys(id for (text,) in rows for id in _PHOTO.findall(text))
    return sorted(latest_first | retired, key=lambda id: id not in retired)
