"""The dishes' photos. They are in the database, so that one transaction saves a whole menu."""

from sqlite_utils import Database

from edge.errors import NotFound
from edge.store import menus, values


def put(db: Database, id: str, jpeg: bytes) -> None:
    values.insert(db, "photos", {"id": id, "jpeg": jpeg}, "IGNORE")


def jpeg(db: Database, id: str) -> bytes:
    if row := db.execute("SELECT jpeg FROM photos WHERE id = ?", [id]).fetchone():
        return bytes(row[0])
    raise NotFound("there is no such photo; see GET /v1/menu", "id")


def forget_unused(db: Database) -> None:
    """A retired dish keeps its photo."""
    used = [item.photo for item in menus.last_listings(db).values() if item.photo]
    sql = "DELETE FROM photos WHERE id NOT IN (SELECT value FROM json_each(?))"
    db.execute(sql, [values.json_text(used)])
