"""The till's products that matched no item, and what a manager has said of them."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from edge.db import Tx, values
from edge.lanes.model.lines import Label
from edge.lanes.model.matching import Mapped, key_of

MOST_WAITING = 500


@dataclass(frozen=True)
class Sighting:
    label: Label
    price: int | None  # for one, when last seen
    seen_at: datetime
    sold: int = 0  # portions in finished orders
    stored_as: str | None = None  # the id that those orders have for it


def id_of(label: Label) -> str:
    return hashlib.sha256(values.json_text(key_of(label)).encode()).hexdigest()[:16]


def note(tx: Tx, seen: list[Sighting]) -> None:
    tx.conn.executemany(
        """INSERT INTO till_items (id, plu, name, price, seen_at, sold, stored_as)
           VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET
           price = coalesce(?4, price), seen_at = ?5, sold = sold + ?6,
           stored_as = coalesce(?7, stored_as)""",
        [
            (id_of(s.label), *s.label, s.price, values.time_text(s.seen_at), s.sold, s.stored_as)
            for s in seen
        ],
    )
    tx.execute(
        """DELETE FROM till_items WHERE id IN (
               SELECT id FROM till_items WHERE NOT is_mapped
               ORDER BY sold > 0 DESC, seen_at DESC LIMIT -1 OFFSET ?)""",
        [MOST_WAITING],
    )


def mapped(tx: Tx) -> list[Mapped]:
    rows = tx.execute("SELECT plu, name, item FROM till_items WHERE is_mapped")
    return [Mapped(Label(plu, name), item or None) for plu, name, item in rows]


def items_but(tx: Tx, ids: tuple[str, ...]) -> list[tuple[str, str]]:
    """The id and name of every other item that was ever listed or sold."""
    sql = "SELECT id, name FROM items WHERE id NOT IN (SELECT value FROM json_each(?))"
    return [(id, name) for id, name in tx.execute(sql, [values.json_text(ids)])]
