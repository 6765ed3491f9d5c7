"""The part of the step from format 8 to format 9 that format_9.sql cannot do."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from edge.core.names import order_number
from edge.db import rankings
from edge.db.values import Tx

_Fields = set[tuple[str, str]]  # each an item's id, and a field of it
_LOGGED = re.compile(
    r"(Imported the menu ).*|.*: (changed the [a-z ]+|has (a new|no) photo)\.", re.S
)
_BY_CONSOLE = ("price", "description", "allergens", "photo")
_WITH_EDITIONS = """
    CREATE VIEW booked_{table} AS SELECT * FROM {table}
        WHERE since <= (SELECT edition FROM editions)
        AND (until IS NULL OR until > (SELECT edition FROM editions));
    CREATE INDEX ending_{table} ON {table} (until) WHERE until NOT NULL;
    CREATE TRIGGER outdate_draft_of_{table} AFTER DELETE ON {table}
    WHEN OLD.until > (SELECT edition FROM editions) BEGIN
        UPDATE editions SET is_stale = 1;
    END;
"""


def apply(tx: Tx, script: str) -> None:
    sql = """SELECT sql FROM sqlite_schema
             WHERE type = 'trigger' AND tbl_name IN ('orders', 'order_lines')"""
    triggers = [row[0] for row in tx.execute(sql)]  # they go when the script drops those tables
    tx.conn.create_function("order_number", 1, order_number)
    tx.conn.create_function("packed", 1, lambda raw: rankings.packed(np.frombuffer(raw, "<u2")))
    tx.executescript(script + ";\n".join(triggers))
    for table in ("orders", "order_copies", "reductions", "imports"):
        tx.executescript(_WITH_EDITIONS.format(table=table))
    for table in ("sessions", "orders"):
        _bound_revisions(tx, table)
    _fill_menus(tx)


def _bound_revisions(tx: Tx, table: str) -> None:
    sql = f"SELECT serial, revisions FROM {table} WHERE length(revisions) > 400"
    for serial, text in tx.execute(sql).fetchall():
        first, *later = sorted(json.loads(text).items(), key=lambda seen: int(seen[0]))
        kept = json.dumps(dict([first, *later[-10:]]))
        tx.execute(f"UPDATE {table} SET revisions = ? WHERE serial = ?", [kept, serial])


def _fill_menus(tx: Tx) -> None:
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
    sql = "SELECT categories FROM menus WHERE version = ?"
    return str(tx.execute(sql, [version]).fetchone()[0])
