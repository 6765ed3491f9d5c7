"""What a till calls its products, what a manager has said of them, and the rate of tax."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from edge.core.names import slug
from edge.db import Tx, editions, restaurant, values
from edge.lanes.model.lines import Label
from edge.lanes.model.matching import Mapped, key_of
from edge.lanes.model.spelling import code_key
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


class Origin(NamedTuple):
    """What the till called one line of a stored order."""

    line: int
    item: str
    label: Label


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
    sql = "UPDATE till_items SET is_mapped = 1, is_from_a_file = 0, item = ? WHERE id = ?"
    tx.execute(sql, [item or "", id])
    restaurant.setup_changed(tx)


def set_plus(tx: Tx, plus: Mapping[str, str], now: datetime) -> None:
    """By item, from a menu file. They replace an earlier file's, but no manager's answer."""
    listed = [values.json_text(list(plus))]
    tx.execute(
        "DELETE FROM till_items WHERE is_from_a_file AND item IN (SELECT value FROM json_each(?))",
        listed,
    )
    uses = Counter(map(code_key, plus.values()))
    own = {item: plu for item, plu in plus.items() if plu != item and uses[code_key(plu)] == 1}
    tx.conn.executemany(
        """INSERT INTO till_items (id, plu, name, seen_at, sold, is_mapped, is_from_a_file, item)
           VALUES (?1, ?2, '', ?3, 0, 1, 1, ?4) ON CONFLICT DO UPDATE SET
           is_mapped = 1, is_from_a_file = 1, item = ?4 WHERE is_from_a_file OR NOT is_mapped""",
        [(id_of(Label(p, "")), p, values.time_text(now), item) for item, p in own.items() if p],
    )
    restaurant.setup_changed(tx)


def unmap(tx: Tx, id: str) -> None:
    tx.execute("DELETE FROM till_items WHERE id = ? AND stored_as IS NULL", [id])
    tx.execute("UPDATE till_items SET is_mapped = 0, item = '' WHERE id = ?", [id])
    restaurant.setup_changed(tx)


def forget_stand_in(tx: Tx, id: str) -> None:
    tx.execute("UPDATE till_items SET stored_as = NULL, sold = 0 WHERE stored_as = ?", [id])


def note_origins(tx: Tx, number: str, after: int, origins: Iterable[Origin]) -> None:
    """For the order with that number that was stored `after` a serial, if there is one."""
    tx.conn.executemany(
        """UPDATE order_lines SET sent_as = ? WHERE line = ? AND item = ?
           AND serial = (SELECT max(serial) FROM orders WHERE serial > ? AND +number = ?)""",
        [(id_of(label), line, item, after, number) for line, item, label in origins],
    )


def move_sales(tx: Tx, label: Label, item: str) -> int:
    """Whatever they are stored as. Gives the number of lines."""
    sql = "UPDATE order_lines SET item = ?1 WHERE sent_as = ?2 AND item != ?1"
    if moved := tx.execute(sql, [item, id_of(label)]).rowcount:
        editions.touch(tx)
    return moved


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
