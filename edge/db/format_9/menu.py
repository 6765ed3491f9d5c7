"""Menu versions as edits, the earlier state of menu files, and both values of a change."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from edge.db import Tx

_Fields = set[tuple[str, str]]  # each an item's id, and a field of it
_LOGGED = re.compile(
    r"(Imported the menu ).*|.*: (changed the [a-z ]+|has (a new|no) photo)\.", re.S
)
_BY_CONSOLE = ("price", "description", "allergens", "photo")


def apply(tx: Tx) -> None:
    tx.executescript("""
        -- JSON: the items that differ from the version before. `categories` is then empty.
        ALTER TABLE menus ADD edits TEXT;
        ALTER TABLE menus ADD digest TEXT NOT NULL DEFAULT '';  -- of the whole menu
        CREATE INDEX whole_menus ON menus (version) WHERE edits IS NULL;
        CREATE INDEX sequences_by_menu ON sequences (menu);

        ALTER TABLE items ADD listing TEXT;  -- JSON: a retired item, as it last stood on the menu
        UPDATE items SET listing = last.value FROM (
            SELECT json_extract(item.value, '$.id') AS id, item.value, max(version) AS version
            FROM menus, json_each(categories) AS category,
                json_each(category.value, '$.items') AS item
            GROUP BY 1
        ) AS last WHERE last.id = items.id AND last.version < (SELECT max(version) FROM menus);

        CREATE TABLE menu_files (  -- what they said when they were imported
            serial INTEGER PRIMARY KEY AUTOINCREMENT,
            source TEXT NOT NULL,  -- see edge/menu/sql/menu_files.py
            menu INTEGER NOT NULL,  -- the version in force afterwards
            categories TEXT NOT NULL  -- JSON, as in `menus`
        ) STRICT;

        ALTER TABLE changes ADD details TEXT;  -- JSON: [{subject, field, old, new}]
        ALTER TABLE changes ADD menu INTEGER REFERENCES menus ON DELETE SET NULL;  -- that it made
        CREATE INDEX changes_by_menu ON changes (menu) WHERE menu NOT NULL;
    """)
    versions = [version for (version,) in tx.execute("SELECT version FROM menus ORDER BY 1")]
    for version in versions:
        digest = hashlib.sha256(_text(tx, version).encode()).hexdigest()[:16]
        tx.execute("UPDATE menus SET digest = ? WHERE version = ?", [digest, version])
    if versions:
        row = [versions[-1], json.dumps(_as_imported(tx, versions))]
        tx.execute("INSERT INTO menu_files (source, menu, categories) VALUES ('file', ?, ?)", row)


def _as_imported(tx: Tx, versions: list[int]) -> Any:
    """Format 8 kept no file, so this is the menu without what the log says the console did."""
    log = [
        m
        for (what,) in tx.execute("SELECT what FROM changes ORDER BY serial")
        if (m := _LOGGED.fullmatch(what))
    ]
    menu, settled = json.loads(_text(tx, versions[-1])), _Fields()
    earlier: dict[tuple[str, str], Any] = {}
    after = _items(menu)
    for version in reversed(versions[:-1]):
        before = _items(json.loads(_text(tx, version)))
        changed = set(_differing(before, after))
        if before.keys() == after.keys() and _was_edit(changed, log):
            earlier |= {(id, field): before[id].get(field) for id, field in changed - settled}
        else:
            settled |= changed
            del log[max((n for n, entry in enumerate(log) if entry[1]), default=len(log)) :]
        after = before
    for item in (item for category in menu for item in category["items"]):
        item |= {f: earlier[item["id"], f] for f in _BY_CONSOLE if (item["id"], f) in earlier}
    return menu


def _was_edit(changed: _Fields, log: list[re.Match[str]]) -> bool:
    """Whether the log's latest entries account for this change. If so, they are used up."""
    are_photos = {field for _, field in changed} == {"photo"}
    while log and log[-1][3] and not are_photos:  # a photo that was sent twice made no version
        log.pop()
    if not changed or not log or log[-1][1]:
        return False
    log.pop()
    for _ in range(len(changed) - 1 if are_photos else 0):
        if log and log[-1][3]:
            log.pop()
    return True


def _differing(before: dict[str, Any], after: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for id in before.keys() & after.keys():
        yield from ((id, f) for f in _BY_CONSOLE if before[id].get(f) != after[id].get(f))


def _items(menu: Any) -> dict[str, Any]:
    return {item["id"]: item for category in menu for item in category["items"]}


def _text(tx: Tx, version: int) -> str:
    return str(
        tx.execute("SELECT categories FROM menus WHERE version = ?", [version]).fetchone()[0]
    )
