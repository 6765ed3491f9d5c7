"""Menu versions, every item ever known, and the owner's rules.

A version that only changes some items' details stores just those, as `edits` of the one before.
Once the edits outweigh the menu, the next version is whole again.
"""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise

import numpy as np

from edge.core.names import slug
from edge.core.settings import now
from edge.db import Tx, restaurant, values
from edge.menu.model.menu import NO_MENU, Category, Item, Menu, Ranking, with_items
from edge.menu.model.rules import MenuRules

KEPT = 1_000  # versions, apart from older ones that a record refers to
_NEWEST = "SELECT version, digest FROM menus WHERE {} ORDER BY version DESC LIMIT 1"
_FROM_LAST_WHOLE = """FROM menus WHERE version <= :version AND version >= (
    SELECT max(version) FROM menus WHERE edits IS NULL AND version <= :version)"""
_RANKING = np.dtype("<u2")


def current(tx: Tx) -> Menu:
    return _newest(tx, "true")


def by_version(tx: Tx, version: int) -> Menu:
    return _newest(tx, "version = ?", version)


def in_force_at(tx: Tx, moment: datetime) -> Menu:
    return _newest(tx, "published_at <= ?", values.time_text(moment))


def by_digest(tx: Tx, digest: str) -> Menu:
    return _newest(tx, "digest = ?", digest)


def digest(tx: Tx) -> str:
    """Of the current menu. The same menu has the same digest on every box."""
    row = tx.execute(_NEWEST.format("true")).fetchone()
    return str(row["digest"]) if row else ""


def since(tx: Tx, version: int, before: int = 2**62) -> Iterator[Menu]:
    """Oldest first, and at most the latest `KEPT`."""
    sql = """SELECT version FROM menus WHERE version >= ? AND version < ?
             ORDER BY version DESC LIMIT ?"""
    found = tx.execute(sql, [version, before, KEPT]).fetchall()
    return (by_version(tx, number) for (number,) in reversed(found))


def added_since(tx: Tx, moment: datetime) -> dict[str, datetime]:
    """Items that have joined the menu since this moment, and when. The first menu adds none."""
    first = in_force_at(tx, moment).version or 1
    known: set[str] = set()
    added: dict[str, datetime] = {}
    sql = """SELECT version, published_at FROM menus
             WHERE version >= ?1 AND (edits IS NULL OR version = ?1) ORDER BY version"""
    for version, published_at in tx.execute(sql, [first]).fetchall():
        items = by_version(tx, version).items
        names = {slug(item.name): id for id, item in items.items()}  # a new id is no new dish
        if known:
            fresh = (id for name, id in names.items() if name not in known and id not in known)
            added |= dict.fromkeys(fresh, datetime.fromisoformat(published_at))
        known.update(items, names)
    return added


def last_listings(tx: Tx) -> dict[str, Item]:
    """Every item that was ever on the menu, with the details that it last had."""
    rows = tx.execute(
        """SELECT id, json_set(listing, '$.photo', (
               SELECT id FROM photos WHERE id = json_extract(listing, '$.photo')
           )) FROM items WHERE listing NOT NULL"""
    )
    return {id: values.from_json(listing, Item) for id, listing in rows} | current(tx).items


def last_items_of(tx: Tx, categories: Collection[str]) -> dict[str, set[str]]:
    """The items of each of these categories, as it last stood."""
    found: dict[str, set[str]] = {}
    sql = "SELECT categories FROM menus WHERE edits IS NULL ORDER BY version DESC"
    for (text,) in tx.execute(sql):
        if len(found) == len(categories):
            break
        for category in values.from_json(text, tuple[Category, ...]):
            if category.id in categories:
                found.setdefault(category.id, {item.id for item in category.items})
    return found


def publish(tx: Tx, categories: tuple[Category, ...]) -> None:
    before, after = current(tx), Menu(0, categories)
    changed = [item for id, item in after.items.items() if item != before.items.get(id)]
    whole, edits = values.json_text(categories), values.json_text(changed)
    are_edits_larger = _edited_length(tx, before) + len(edits) > len(whole)
    is_whole = are_edits_larger or _outline(before) != _outline(after)
    row = {
        "published_at": values.time_text(now()),
        "digest": hashlib.sha256(whole.encode()).hexdigest()[:16],
        **({"categories": whole} if is_whole else {"categories": "[]", "edits": edits}),
    }
    version = values.insert(tx, "menus", row)
    remember(tx, changed)
    _note_retired(tx, before, after)
    if is_whole:
        _forget_before(tx, version - KEPT)
    restaurant.setup_changed(tx)


def has_any_after(tx: Tx, moment: datetime) -> bool:
    sql = "SELECT published_at > ? FROM menus ORDER BY version DESC LIMIT 1"
    return any(row[0] for row in tx.execute(sql, [values.time_text(moment)]))


def pull_back(tx: Tx, now: datetime, by: timedelta) -> None:
    """Dated in the future by a wrong clock, a menu's prices would not apply to today's orders."""
    tx.execute(
        """UPDATE menus
           SET published_at = min(?1, strftime('%Y-%m-%dT%H:%M:%S+00:00', published_at, ?2))
           WHERE published_at > ?1""",
        [values.time_text(now), f"{round(by.total_seconds())} seconds"],
    )


def remember(tx: Tx, items: Iterable[Item]) -> None:
    tx.conn.executemany(
        """INSERT INTO items (id, name, price) VALUES (?1, ?2, ?3)
           ON CONFLICT DO UPDATE SET name = ?2, price = ?3""",
        [(item.id, item.name, item.price) for item in items],
    )


def known_items(tx: Tx) -> dict[str, Item]:
    return {row["id"]: Item(*row) for row in tx.execute("SELECT id, name, price FROM items")}


def last_price(tx: Tx, item: str) -> int | None:
    row = tx.execute("SELECT price FROM items WHERE id = ?", [item]).fetchone()
    return int(row[0]) if row else None


def _outline(menu: Menu) -> object:
    """All that an edit cannot change."""
    return [
        (c.id, c.name, c.translations, [(i.id, i.name) for i in c.items]) for c in menu.categories
    ]


def _edited_length(tx: Tx, menu: Menu) -> int:
    sql = f"SELECT total(length(edits)) {_FROM_LAST_WHOLE}"
    return int(tx.execute(sql, {"version": menu.version}).fetchone()[0])


def _note_retired(tx: Tx, before: Menu, after: Menu) -> None:
    gone = [(values.json_text(i), id) for id, i in before.items.items() if id not in after.items]
    back = [(None, id) for id in after.items if id not in before.items]
    tx.conn.executemany("UPDATE items SET listing = ? WHERE id = ?", gone + back)


def _forget_before(tx: Tx, version: int) -> None:
    """A whole menu and its edits go together, unless a foreign key holds one of them."""
    sql = "SELECT version FROM menus WHERE edits IS NULL AND version <= ? ORDER BY 1"
    for (start,), (end,) in pairwise(tx.execute(sql, [version]).fetchall()):
        with suppress(sqlite3.IntegrityError):
            tx.execute(
                """DELETE FROM menus WHERE version >= ?1 AND version < ?2
                   AND NOT EXISTS (SELECT 1 FROM sequences WHERE menu >= ?1 AND menu < ?2)""",
                [start, end],
            )


def _newest(tx: Tx, condition: str, *given: object) -> Menu:
    if not (row := tx.execute(_NEWEST.format(condition), given).fetchone()):
        return NO_MENU
    if not (cached := _cache_for(*row)):
        cached.append(_read(tx, row["version"]))
    return cached[0]


@lru_cache(maxsize=8)
def _cache_for(version: int, digest: str) -> list[Menu]:
    """Empty at first. The digest tells apart two databases, and a version that was rolled back."""
    return []


def _read(tx: Tx, version: int) -> Menu:
    sql = f"SELECT categories, edits {_FROM_LAST_WHOLE} ORDER BY version"
    whole, *later = tx.execute(sql, {"version": version}).fetchall()
    edited = {i.id: i for row in later for i in values.from_json(row["edits"], list[Item])}
    categories = values.from_json(whole["categories"], tuple[Category, ...])
    return Menu(version, with_items(categories, edited))


def ranking_bytes(ranking: Ranking) -> bytes:
    return ranking.astype(_RANKING).tobytes()


def ranking_from(blob: bytes) -> Ranking:
    return np.frombuffer(blob, _RANKING)


def current_rules(tx: Tx) -> MenuRules:
    return values.from_json(tx.execute("SELECT rules FROM restaurant").fetchone()[0], MenuRules)


def put_rules(tx: Tx, rules: MenuRules) -> None:
    if rules != current_rules(tx):
        tx.execute("UPDATE restaurant SET rules = ?", [values.json_text(rules)])
        restaurant.setup_changed(tx)
