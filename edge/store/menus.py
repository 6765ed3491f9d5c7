"""Menu versions, and every item ever known."""

import sqlite3
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

import msgspec
from sqlite_utils import Database

from edge.restaurant.menu import NO_MENU, Category, Item, Menu
from edge.restaurant.names import slug
from edge.restaurant.records import Line
from edge.restaurant.settings import now
from edge.store import restaurant, values


def current(db: Database) -> Menu:
    return _menu(db.execute("SELECT * FROM menus ORDER BY version DESC LIMIT 1").fetchone())


def by_version(db: Database, version: int) -> Menu:
    return _menu(db.execute("SELECT * FROM menus WHERE version = ?", [version]).fetchone())


def in_force_at(db: Database, moment: datetime) -> Menu:
    sql = "SELECT * FROM menus WHERE published_at <= ? ORDER BY version DESC LIMIT 1"
    return _menu(db.execute(sql, [values.time_text(moment)]).fetchone())


def added_since(db: Database, moment: datetime) -> dict[str, datetime]:
    """Items that have joined the menu since this moment, and when. The first menu adds none."""
    first = in_force_at(db, moment).version or 1
    known: set[str] = set()
    added: dict[str, datetime] = {}
    for row in db.execute("SELECT * FROM menus WHERE version >= ? ORDER BY version", [first]):
        items = _menu(row).items
        names = {slug(item.name): id for id, item in items.items()}  # a new id is no new dish
        if row["version"] > first:
            fresh = (id for name, id in names.items() if name not in known and id not in known)
            added |= dict.fromkeys(fresh, datetime.fromisoformat(row["published_at"]))
        known.update(items, names)
    return added


def last_listings(db: Database) -> dict[str, Item]:
    """Every item that was ever on the menu, with the details that it last had."""
    rows = db.execute(
        """SELECT item.value, max(version) FROM menus, json_each(categories) AS category,
               json_each(category.value, '$.items') AS item
           WHERE json_extract(item.value, '$.id') IN (SELECT id FROM items)
           GROUP BY json_extract(item.value, '$.id')"""
    )
    return {item.id: item for item in (values.from_json(row[0], Item) for row in rows)}


def retired_categories(db: Database) -> dict[str, set[str]]:
    """The items of each category that has left the menu, as it last stood."""
    rows = db.execute(
        """SELECT value, max(version) AS last FROM menus, json_each(categories)
           GROUP BY json_extract(value, '$.id') HAVING last < (SELECT max(version) FROM menus)"""
    )
    found = (values.from_json(row[0], Category) for row in rows)
    return {category.id: {item.id for item in category.items} for category in found}


def publish(db: Database, categories: tuple[Category, ...]) -> None:
    row = {"published_at": values.time_text(now()), "categories": values.json_text(categories)}
    values.insert(db, "menus", row)
    remember(db, (item for category in categories for item in category.items))
    restaurant.setup_changed(db)


def remember(db: Database, items: Iterable[Item]) -> None:
    db.conn.executemany(
        "INSERT INTO items VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET name = ?2, price = ?3",
        [(item.id, item.name, item.price) for item in items],
    )


def known_items(db: Database) -> dict[str, Item]:
    return {row["id"]: Item(*row) for row in db.execute("SELECT id, name, price FROM items")}


def last_price(db: Database, item: str) -> int | None:
    row = db.execute("SELECT price FROM items WHERE id = ?", [item]).fetchone()
    return int(row[0]) if row else None


def carry_over(db: Database, successors: dict[str, str]) -> None:
    """Move the history from each old item id to its new one."""
    moves = "FROM json_each(?) AS move WHERE item = move.key"
    for table in ("order_lines", "session_lines", "reductions"):
        sql = f"UPDATE OR REPLACE {table} SET item = move.value {moves}"
        db.execute(sql, [values.json_text(successors)])
    for row in db.execute("SELECT serial, voided FROM orders WHERE voided != '[]'").fetchall():
        lines = values.from_json(row["voided"], list[Line])
        moved = [line._replace(item=successors.get(line.item, line.item)) for line in lines]
        sql = "UPDATE orders SET voided = ? WHERE serial = ?"
        db.execute(sql, [values.json_text(moved), row["serial"]])
    db.conn.executemany("DELETE FROM items WHERE id = ?", [(old,) for old in successors])


def _menu(row: sqlite3.Row | None) -> Menu:
    return _parsed(row["version"], row["categories"]) if row else NO_MENU


@lru_cache(maxsize=8)
def _parsed(version: int, categories: str) -> Menu:
    return Menu(version, msgspec.json.decode(categories, type=tuple[Category, ...]))
