"""Makes the merged rows agree again. No sale is dropped because something beside it was lost."""

import secrets
import sqlite3
from collections import defaultdict

from edge.core.settings import now
from edge.db import tables, values
from edge.system.backup.salvage.merging import LINES, Gaps

LOST_ITEM = "lost-in-a-repair"
_LOST = "Lost in a repair"


def repair_editions(tx: sqlite3.Connection, gaps: Gaps) -> None:
    """Orders have no unique key, so the copy's may stand beside their later revisions."""
    if "editions" in gaps:
        tx.execute(
            """UPDATE main.editions SET is_open = 1, version = version + 1,
                   edition = max(edition, (SELECT coalesce(max(since), 0) FROM main.imports))"""
        )
    if "orders" in gaps and "editions" in tables.names(tx):
        tx.execute(
            """DELETE FROM main.orders WHERE serial IN (
                   SELECT earlier.serial FROM main.booked_orders AS earlier
                   JOIN main.booked_orders AS later USING (number, business_day)
                   WHERE later.serial > earlier.serial)"""
        )


def repair_references(tx: sqlite3.Connection, gaps: Gaps) -> None:
    """A lost device or import gets a stand-in. Any other row whose parent is gone goes too."""
    while broken := _broken_references(tx):
        for (table, column, parent), ids in broken.items():
            if parent in gaps and parent in _STAND_INS:
                for id in ids:
                    _add_stand_in(tx, parent, id)
            else:
                sql = f"DELETE FROM main.{table} WHERE {column} IN (SELECT value FROM json_each(?))"
                tx.execute(sql, [values.json_text(ids)])


def repair_lines(tx: sqlite3.Connection, gaps: Gaps) -> int:
    """One line stands for those that a record lost, so its total stays. Gives how many did."""
    repaired = 0
    for lines, records in LINES.items():
        if lines in gaps or records in gaps:
            repaired += tx.execute(
                f"""INSERT INTO main.{lines} (serial, line, item, quantity, amount)
                    SELECT serial, coalesce(max(line), 0) + 1, ?, iif(revenue < 0, -1, 1),
                        revenue - coalesce(sum(amount), 0)
                    FROM main.{records} LEFT JOIN main.{lines} USING (serial) GROUP BY serial
                    HAVING revenue != total(amount)""",
                [LOST_ITEM],
            ).rowcount
    if repaired:
        sql = "INSERT OR IGNORE INTO main.items (id, name, price) VALUES (?, ?, 0)"
        tx.execute(sql, [LOST_ITEM, _LOST])
    return repaired


def _broken_references(tx: sqlite3.Connection) -> dict[tuple[str, str, str], set[int]]:
    """By table, column and parent table, the values that refer to nothing."""
    found = defaultdict(set)
    sql = "SELECT [from], [table] FROM pragma_foreign_key_list(?, 'main')"
    for table in tables.names(tx):
        for column, parent in tx.execute(sql, [table]).fetchall():
            key_sql = "SELECT name FROM pragma_table_info(?, 'main') WHERE pk"
            (key,) = tx.execute(key_sql, [parent]).fetchone()
            missing = f"""SELECT DISTINCT {column} FROM main.{table} WHERE {column} NOT NULL
                          AND {column} NOT IN (SELECT {key} FROM main.{parent})"""
            for (value,) in tx.execute(missing):
                found[table, column, parent].add(value)
    return found


_STAND_INS = {
    "devices": """(id, name, role, paired_at, revoked_at)
                  VALUES (:id, :name || ' ' || :tag, 'tablet', :now, :now)""",
    "imports": "(id, imported_at, file, sha256, options) VALUES (:id, :now, :name, :tag, '{}')",
}


def _add_stand_in(tx: sqlite3.Connection, table: str, id: int) -> None:
    given = {"id": id, "name": _LOST, "tag": secrets.token_hex(4), "now": values.time_text(now())}
    tx.execute(f"INSERT OR IGNORE INTO main.{table} {_STAND_INS[table]}", given)
