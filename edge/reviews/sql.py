"""What reviews say of this restaurant, the quotes that a manager approved, and its neighbours."""

from datetime import datetime
from typing import NamedTuple

from edge.db import Tx, restaurant, values
from edge.reviews.model import Neighbourhood, Profile


class Loaded(NamedTuple):
    profile: Profile
    at: datetime


def put_reviews(tx: Tx, id: str, profile: Profile, at: datetime) -> None:
    tx.execute("DELETE FROM reviews")
    row = {"id": id, "loaded_at": values.time_text(at), "profile": values.json_text(profile)}
    values.insert(tx, "reviews", row)


def reviews(tx: Tx) -> Loaded | None:
    row = tx.execute("SELECT profile, loaded_at FROM reviews").fetchone()
    return row and Loaded(values.from_json(row[0], Profile), datetime.fromisoformat(row[1]))


def put_neighbours(tx: Tx, own_id: str, by_id: dict[str, Neighbourhood], from_visits: bool) -> None:
    tx.execute("DELETE FROM neighbours")
    rows = ((id, id == own_id, from_visits, values.json_text(found)) for id, found in by_id.items())
    tx.conn.executemany("INSERT INTO neighbours VALUES (?, ?, ?, ?)", rows)


def has_neighbours_from_visits(tx: Tx) -> bool:
    return bool(tx.execute("SELECT 1 FROM neighbours WHERE is_own AND is_from_visits").fetchone())


def neighbourhoods(tx: Tx, ids: list[str]) -> dict[str, Neighbourhood]:
    """This restaurant's own, and those of the others that are known."""
    rows = tx.execute(
        """SELECT id, neighbourhood FROM neighbours WHERE is_own UNION
           SELECT id, neighbourhood FROM neighbours WHERE id IN (SELECT value FROM json_each(?))""",
        [values.json_text(ids)],
    )
    return {id: values.from_json(found, Neighbourhood) for id, found in rows}


def own_ids(tx: Tx) -> list[str]:
    """What this restaurant was called in the files loaded before."""
    sql = "SELECT id FROM reviews UNION ALL SELECT id FROM neighbours WHERE is_own"
    return [id for (id,) in tx.execute(sql)]


def quotes(tx: Tx) -> dict[str, str]:
    """By item."""
    return dict(tx.execute("SELECT item, text FROM quotes ORDER BY item").fetchall())


def set_quote(tx: Tx, item: str, text: str | None) -> None:
    tx.execute("DELETE FROM quotes WHERE item = ?", [item])
    if text:
        values.insert(tx, "quotes", {"item": item, "text": text})
    restaurant.setup_changed(tx)
