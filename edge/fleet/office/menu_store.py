"""The parts of head office's menus. Each is stored once, however many releases have it."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from edge.core.errors import NeedsRepair
from edge.db import Tx, values
from edge.fleet.manifests import digest
from edge.fleet.menu_parts import Edition, Part, PhotoList, Schedule, pack, unpack

T = TypeVar("T")


def put(tx: Tx, data: bytes) -> Part:
    part = Part.of(data)
    tx.execute(
        """INSERT INTO menu_parts VALUES (?1, ?2)
           ON CONFLICT DO UPDATE SET data = ?2 WHERE data != ?2""",
        [part.sha256, data],
    )
    return part


def put_schedule(tx: Tx, schedule: Schedule) -> Part:
    """Its parts must be stored already, in the same transaction."""
    top = put(tx, pack(schedule))
    parts = (part for entry in schedule.entries for part in _parts_of(tx, entry.edition))
    rows = [(top.sha256, part.sha256, part.size) for part in (top, *parts)]
    tx.conn.executemany("INSERT OR IGNORE INTO menu_contents VALUES (?, ?, ?)", rows)
    return top


def _parts_of(tx: Tx, top: Part) -> Iterable[Part]:
    edition = read(tx, top.sha256, Edition)
    photos = read(tx, edition.photos.sha256, PhotoList).values()
    own = *edition.regions.values(), *edition.stores.values()
    return top, edition.dishes, edition.photos, *photos, *own


def part(tx: Tx, sha256: str) -> bytes:
    row = tx.execute("SELECT data FROM menu_parts WHERE sha256 = ?", [sha256]).fetchone()
    if not row or digest(row[0]) != sha256:
        raise NeedsRepair("menu_damaged", "a part of a menu is missing or damaged; send it again")
    return bytes(row[0])


def read(tx: Tx, sha256: str, shape: type[T]) -> T:
    return unpack(part(tx, sha256), shape)


def sizes(tx: Tx, schedule: str) -> dict[str, int]:
    """Of all its parts, by hash."""
    return dict(tx.execute("SELECT part, size FROM menu_contents WHERE schedule = ?", [schedule]))


def keep_only(tx: Tx, schedules: Collection[str]) -> None:
    kept = "SELECT value FROM json_each(?)"
    tx.execute(
        f"DELETE FROM menu_contents WHERE schedule NOT IN ({kept})", [values.json_text(schedules)]
    )
    tx.execute("DELETE FROM menu_parts WHERE sha256 NOT IN (SELECT part FROM menu_contents)")
