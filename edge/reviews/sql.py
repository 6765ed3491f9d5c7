"""What reviews say of this restaurant, the quotes that a manager approved, and its neighbours."""

from datetime import datetime
from typing import NamedTuple

from sqlite_utils import Database

from edge.db import restaurant, values
from edge.reviews.model import Neighbourhood, Profile


class Loaded(NamedTuple):
    profile: Profile
    at: datetime


def put_reviews(db: Database, id: str, profile: Profile, at: datetime) -> None:
    db.execute("DELETE FROM reviews")
    row = {"id": id, "loaded_at": values.time_text(at), "profile": values.json_text(profile)}
    values.insert(db, "reviews", row)


def reviews(db: Database) -> Loaded | None:
    row = db.execute("SELECT profile, loaded_at FROM reviews").fetchone()
    return row and Loaded(values.from_json(row[0], Profile), datetime.fromisoformat(row[1]))


def put_neighbours(
    db: Database, own_id: str, every: dict[str, Neighbourhood], from_visits: bool
) -> None:
    db.execute("DELETE FROM neighbours")
    rows = ((id, id == own_id, from_visits, values.json_text(found)) for id, found in every.items())
    db.conn.executemany("INSERT INTO neighbours VALUES (?, ?, ?, ?)", rows)


def has_neighbours_from_visits(db: Database) -> bool:
    return bool(db.execute("SELECT 1 FROM neighbours WHERE is_own AND is_from_visits").fetchone())


def neighbourhoods(db: Database, ids: list[str]) -> dict[str, Neighbourhood]:
    """This restaurant's own, and those of the others that are known."""
    rows = db.execute(
        """SELECT id, neighbourhood FROM neighbours WHERE is_own UNION
           SELECT id, neighbourhood FROM neighbours WHERE id IN (SELECT value FROM json_each(?))""",
        [values.json_text(ids)],
    )
    return {id: values.from_json(found, Neighbourhood) for id, found in rows}


def own_ids(db: Database) -> list[str]:
    """What this restaurant was called in the files loaded before."""
    sql = "SELECT id FROM reviews UNION ALL SELECT id FROM neighbours WHERE is_own"
    return [id for (id,) in db.execute(sql)]


def quotes(db: Database) -> dict[str, str]:
    """By item."""
    return dict(db.execute("SELECT item, text FROM quotes ORDER BY item").fetchall())


def set_quote(db: Database, item: str, text: str | None) -> None:
    db.execute("DELETE FROM quotes WHERE item = ?", [item])
    if text:
        values.insert(db, "quotes", {"item": item, "text": text})
    restaurant.setup_changed(db)


def remove_all(db: Database) -> None:
    for table in ("reviews", "neighbours", "quotes"):
        db.execute(f"DELETE FROM {table}")
