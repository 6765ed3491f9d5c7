"""Menu versions, every item ever known, and the owner's rules.

A version stores only how it differs from the one before, as `edits`.
It is whole again if they are half as long as the menu, or all edits in a row twice as long.
"""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from weakref import WeakValueDictionary

from edge.core.names import slug
from edge.core.settings import now
from edge.db import Tx, restaurant, values
from edge.menu.model.menu import NO_MENU, Category, Choice, Item, Menu
from edge.menu.model.rules import MenuRules
from edge.menu.sql import choices, deltas, stored
from edge.menu.sql.deltas import Delta

KEPT = 1_000  # versions, apart from older ones that a record refers to
_NEWEST = "SELECT version, digest FROM menus WHERE {} ORDER BY version DESC LIMIT 1"
_FROM_LAST_WHOLE = """FROM menus WHERE version <= :version AND version >= (
    SELECT max(version) FROM menus WHERE edits IS NULL AND version <= :version)"""
_in_memory = WeakValueDictionary[tuple[int, str], Menu]()  # by version and digest

stored_text, from_stored = stored.whole_text, stored.from_whole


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


def since(tx: Tx, version: int, before: int = 2**62, most: int = KEPT) -> Iterator[Menu]:
    """Oldest first, and only the latest `most`, unless that is negative."""
    sql = """SELECT version FROM menus WHERE version >= ? AND version < ?
             ORDER BY version DESC LIMIT ?"""
    found = tx.execute(sql, [version, before, most]).fetchall()
    return (by_version(tx, number) for (number,) in reversed(found))


def added_since(tx: Tx, moment: datetime) -> dict[str, datetime]:
    """Items that have joined the menu since this moment, and when. The first menu adds none."""
    first = in_force_at(tx, moment).version or 1
    known: set[str] = set()
    added: dict[str, datetime] = {}
    sql = "SELECT version, published_at, edits FROM menus WHERE version >= ? ORDER BY version"
    for version, published_at, edits in tx.execute(sql, [first]).fetchall():
        names = _names_in(tx, version, edits if known else None)  # a new id is no new dish
        if known:
            fresh = (id for id, name in names.items() if name not in known and id not in known)
            added |= dict.fromkeys(fresh, datetime.fromisoformat(published_at))
        known.update(names, names.values())
    return added


def _names_in(tx: Tx, version: int, edits: str | None) -> dict[str, str]:
    """Slugs by id: of the items that these edits name, or else of all."""
    if edits is None:
        return {id: slug(item.name) for id, item in by_version(tx, version).items.items()}
    items = values.from_json(edits, Delta).items
    return {i.id: slug(i.name) for i in (*items.new, *items.edited) if i.name} if items else {}


def last_listings(tx: Tx) -> dict[str, Item]:
    """Every item that was ever on the menu, with the details that it last had.

    An option group that is still on the menu is as it stands there.
    """
    rows = tx.execute(
        """SELECT json_set(listing, '$.id', id, '$.photo', (
               SELECT id FROM photos WHERE id = json_extract(listing, '$.photo')
           )) FROM items WHERE listing NOT NULL"""
    )
    retired = (values.from_json(listing, stored.StoredItem) for (listing,) in rows)
    return stored.items_from(retired, (menu := current(tx)).groups) | menu.items


def last_choices(tx: Tx) -> dict[str, Choice]:
    return choices.all_retired(tx) | current(tx).choices


def last_items_of(tx: Tx, categories: Collection[str]) -> dict[str, set[str]]:
    """The items of each of these categories that have left the menu, as it last stood."""
    found: dict[str, set[str]] = {}
    sql = """SELECT earlier FROM (
                 SELECT edits, lag(version) OVER (ORDER BY version) AS earlier FROM menus
             ) WHERE edits IS NULL OR json_type(edits, '$.order') NOT NULL ORDER BY 1 DESC"""
    for (version,) in tx.execute(sql).fetchall() if categories else ():
        for category in by_version(tx, version).categories:
            if category.id in categories:
                found.setdefault(category.id, {item.id for item in category.items})
        if len(found) == len(categories):
            break
    return found


def publish(tx: Tx, categories: tuple[Category, ...]) -> None:
    before, after = current(tx), Menu(0, categories)
    changed = [item for id, item in after.items.items() if item != before.items.get(id)]
    whole, edits = stored_text(categories), values.json_text(deltas.between(before, after))
    is_large = 2 * len(edits) > len(whole) or _edited_length(tx, before) > 2 * len(whole)
    is_whole = is_large or not before.version
    row = {
        "published_at": values.time_text(now()),
        "digest": hashlib.sha256(whole.encode()).hexdigest()[:16],
        **({"categories": whole} if is_whole else {"categories": "[]", "edits": edits}),
    }
    version = values.insert(tx, "menus", row)
    remember(tx, changed)
    _note_retired(tx, before, after)
    choices.note_retired(tx, before, after)
    _tell_head_office(tx, before, after)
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


def _tell_head_office(tx: Tx, before: Menu, after: Menu) -> None:
    """Of the items that differ. A whole version tells of all, by a trigger."""
    old, new = ({id: (i, m.homes[id].id) for id, i in m.items.items()} for m in (before, after))
    differing = [(id,) for id in old | new if old.get(id) != new.get(id)]
    sql = "INSERT INTO to_send SELECT 'item', ? FROM restaurant WHERE shares"
    tx.conn.executemany(sql, differing)


def _edited_length(tx: Tx, menu: Menu) -> int:
    sql = f"SELECT total(length(edits)) {_FROM_LAST_WHOLE}"
    return int(tx.execute(sql, {"version": menu.version}).fetchone()[0])


def _note_retired(tx: Tx, before: Menu, after: Menu) -> None:
    seen, retired = set(after.groups), (i for i in before.items.values() if i.id not in after.items)
    gone = [(values.json_text(stored.stored_item(item, seen)), item.id) for item in retired]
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
    key = row["version"], row["digest"]
    if not (cached := _cache_for(*key)):
        cached.append(_in_memory.get(key) or _in_memory.setdefault(key, _read(tx, key[0])))
    return cached[0]


@lru_cache(maxsize=16)
def _cache_for(version: int, digest: str) -> list[Menu]:
    """Empty at first. The digest tells apart two databases, and a version that was rolled back."""
    return []


def _read(tx: Tx, version: int) -> Menu:
    """From the nearest version that is in memory, or else from the last whole one."""
    later: list[Delta] = []
    sql = "SELECT version, digest, edits FROM menus WHERE version <= ? ORDER BY version DESC"
    with closing(tx.execute(sql, [version])) as rows:
        for number, digest, edits in rows:
            if (base := _in_memory.get((number, digest))) or edits is None:
                break
            later.append(values.from_json(edits, Delta))
    if not later:
        (text,) = tx.execute("SELECT categories FROM menus WHERE version = ?", [version]).fetchone()
        return Menu(version, from_stored(text))
    return Menu(version, deltas.apply(base or by_version(tx, number), reversed(later)))


def current_rules(tx: Tx) -> MenuRules:
    return values.from_json(tx.execute("SELECT rules FROM restaurant").fetchone()[0], MenuRules)


def put_rules(tx: Tx, rules: MenuRules) -> None:
    if rules != current_rules(tx):
        tx.execute("UPDATE restaurant SET rules = ?", [values.json_text(rules)])
        restaurant.setup_changed(tx)
