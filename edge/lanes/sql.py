"""What a till calls its products, what a manager has said of them, and the rate of tax."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from edge.core.names import slug
from edge.db import Tx, restaurant, values
from edge.lanes.model.lines import Label
from edge.lanes.model.matching import Mapped, key_of
from edge.lanes.model.tax import Tax
from edge.menu.model.menu import Menu

MOST_SEEN = 3_000  # apart from those that are mapped


@dataclass(frozen=True)
class Sighting:
    label: Label
    price: int | None  # for one, when it was last seen
    seen_at: datetime
    sold: int = 0  # portions in finished orders, while it matched nothing
    stored_as: str | None = None  # the id that those orders have for it


def id_of(label: Label) -> str:
    return hashlib.sha256(values.json_text(key_of(label)).encode()).hexdigest()[:16]


def note(tx: Tx, seen: Iterable[Sighting]) -> None:
    """One that is listed already, and adds no sale, costs no write."""
    changed = tx.conn.executemany(
        """INSERT INTO till_items (id, plu, name, price, seen_at, sold, stored_as)
           VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET
           price = coalesce(?4, price), seen_at = ?5, sold = sold + ?6, stored_as = ?7
           WHERE ?7 NOT NULL""",
        [
            (id_of(s.label), *s.label, s.price, values.time_text(s.seen_at), s.sold, s.stored_as)
            for s in seen
        ],
    ).rowcount
    if changed and tx.execute("SELECT count(*) FROM till_items").fetchone()[0] > MOST_SEEN:
        tx.execute(
            """DELETE FROM till_items WHERE id IN (
                   SELECT id FROM till_items WHERE NOT is_mapped
                   ORDER BY sold > 0 DESC, seen_at DESC LIMIT -1 OFFSET ?)""",
            [MOST_SEEN],
        )


def sightings(tx: Tx) -> dict[str, Sighting]:
    """By id, the best sellers first."""
    rows = tx.execute(
        """SELECT id, plu, name, price, seen_at, sold, stored_as FROM till_items
           ORDER BY sold DESC, seen_at DESC, name, plu"""
    )
    return {
        id: Sighting(Label(plu, name), price, datetime.fromisoformat(seen_at), sold, stored_as)
        for id, plu, name, price, seen_at, sold, stored_as in rows
    }


def mapped(tx: Tx) -> list[Mapped]:
    rows = tx.execute("SELECT plu, name, item FROM till_items WHERE is_mapped")
    return [Mapped(Label(plu, name), item or None) for plu, name, item in rows]


def set_item(tx: Tx, id: str, item: str | None) -> None:
    tx.execute("UPDATE till_items SET is_mapped = 1, item = ? WHERE id = ?", [item or "", id])
    restaurant.setup_changed(tx)


def unmap(tx: Tx, id: str) -> None:
    tx.execute("DELETE FROM till_items WHERE id = ? AND stored_as IS NULL", [id])
    tx.execute("UPDATE till_items SET is_mapped = 0, item = '' WHERE id = ?", [id])
    restaurant.setup_changed(tx)


def forget_stand_in(tx: Tx, id: str) -> None:
    tx.execute("UPDATE till_items SET stored_as = NULL, sold = 0 WHERE stored_as = ?", [id])


def off_the_menu(tx: Tx, menu: Menu) -> dict[str, str]:
    """The ids of the other items that were ever listed or sold, by the slugs of their names."""
    sql = "SELECT id, name FROM items WHERE id NOT IN (SELECT value FROM json_each(?))"
    return {slug(name): id for id, name in tx.execute(sql, [values.json_text(menu.item_ids)])}


def has_left_the_menu(tx: Tx, item: str) -> bool:
    sql = "SELECT 1 FROM items WHERE id = ? AND listing NOT NULL"
    return bool(tx.execute(sql, [item]).fetchone())


def tax(tx: Tx) -> Tax:
    rate, is_included = tx.execute("SELECT tax_rate, tax_is_included FROM restaurant").fetchone()
    return Tax(rate, bool(is_included))


def set_tax(tx: Tx, new: Tax) -> None:
    sql = "UPDATE restaurant SET tax_rate = ?, tax_is_included = ?"
    tx.execute(sql, [new.rate, new.is_included])
    restaurant.setup_changed(tx)
