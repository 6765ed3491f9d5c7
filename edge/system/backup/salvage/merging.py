"""Brings a copy up to date with a damaged database. The copy's rows only fill the gaps.

The merged rows are then made to agree. No sale is dropped because something beside it was lost.
"""

import secrets
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from edge.core.settings import now
from edge.db import registry, tables, values
from edge.system.backup.salvage.pages import Cell
from edge.system.backup.salvage.reading import MIGRATIONS, DamagedFile, Shape

LINES = registry.lines_and_sales()
LOST_ITEM = "lost-in-a-repair"
_LOST = "Lost in a repair"
_STAND_INS = {
    "devices": """(id, name, role, paired_at, revoked_at)
                  VALUES (:id, :name || ' ' || :tag, 'tablet', :now, :now)""",
    "imports": "(id, imported_at, file, sha256, options) VALUES (:id, :now, :name, :tag, '{}')",
}


# The tables that were not read whole, each with the rowids that it had, if those are known.
Gaps = dict[str, set[int] | None]


def attach(copy: sqlite3.Connection, damaged: Path, scratch: Path) -> set[str]:
    """Gives the tables that SQLite itself can read, which is much the quicker way."""
    copy.execute("ATTACH ? AS found", [str(scratch / "found.db")])
    copy.execute("PRAGMA found.journal_mode = OFF")
    if not (damaged.exists() and damaged.stat().st_size):  # SQLite would delete its log
        return set()
    uri = f"{damaged.absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, uri=True)) as old:
        sound = {table for table in tables.names(copy) if _is_sound(old, copy, table)}
    if sound:
        copy.execute("PRAGMA writable_schema = ON")
        copy.execute("ATTACH ? AS old", [uri])
    return sound


def merge(copy: sqlite3.Connection, damaged: DamagedFile, sound: set[str]) -> Gaps:
    gaps = Gaps()
    names = [name for name in tables.names(copy) if name != MIGRATIONS]
    for table in sorted(names, key=lambda name: (name == "sqlite_sequence", name in LINES)):
        if table in sound:
            _match(copy, table, f"old.{table}", is_whole=True)
        elif table != "sqlite_sequence":
            _merge_pages(copy, damaged, table, gaps)
    return gaps


def _is_sound(old: sqlite3.Connection, copy: sqlite3.Connection, table: str) -> bool:
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
        old.execute("PRAGMA writable_schema = ON")  # with it, a file that is cut short opens
        old.execute(f"SELECT {tables.listed(tables.columns(copy, table))} FROM {table} LIMIT 0")
        return bool(old.execute(f"PRAGMA integrity_check({table})").fetchone() == ("ok",))
    return False


def _merge_pages(copy: sqlite3.Connection, damaged: DamagedFile, table: str, gaps: Gaps) -> None:
    shape, key = damaged.shapes[table], tables.listed(tables.key(copy, table))
    # With the same types, or a comparison with the copy's rows could not use the key.
    types = dict(copy.execute("SELECT name, type FROM pragma_table_info(?, 'main')", [table]))
    named = ", ".join(f"[{name}] {types.get(name, 'INTEGER')}" for name in shape.columns)
    copy.execute(f"CREATE TABLE found.rows ({named}, PRIMARY KEY ({key})) WITHOUT ROWID")
    copy.executemany(
        f"REPLACE INTO found.rows VALUES ({', '.join('?' * len(shape.columns))})",
        map(shape.row, damaged.cells(table, partial(_whose_lines, copy))),
    )
    is_whole = damaged.is_whole(table)
    if not is_whole and (listed := damaged.rowids(table)) is not None:
        for source in ("found.rows", f"main.{table}"):
            sql = f"DELETE FROM {source} WHERE rowid NOT IN (SELECT value FROM json_each(?))"
            copy.execute(sql, [values.json_text(listed)])
        is_whole = len(listed) == copy.execute("SELECT count(*) FROM found.rows").fetchone()[0]
    if not is_whole:
        gaps[table] = listed
    _match(copy, table, "found.rows", is_whole)
    copy.execute("DROP TABLE found.rows")


def _match(copy: sqlite3.Connection, table: str, source: str, is_whole: bool) -> None:
    """Only rows that differ are written."""
    columns = tables.columns(copy, table)
    key = tables.key(copy, table)

    def same(names: list[str]) -> str:
        return " AND ".join(f"ours.[{name}] IS theirs.[{name}]" for name in names)

    if is_whole:
        copy.execute(
            f"""DELETE FROM main.{table} AS ours
                WHERE NOT EXISTS (SELECT 1 FROM {source} AS theirs WHERE {same(key)})"""
        )
    named = tables.listed(columns)
    copy.execute(
        f"""REPLACE INTO main.{table} ({named}) SELECT {named} FROM {source} AS theirs
            WHERE NOT EXISTS (SELECT 1 FROM main.{table} AS ours WHERE {same(columns)})"""
    )


def _whose_lines(copy: sqlite3.Connection, fitting: list[Shape], cells: list[Cell]) -> Shape | None:
    """Sessions' and orders' lines look alike, but only add up to their own records' revenue."""
    if not all(shape.name in LINES for shape in fitting):
        return None
    sums: Counter[int] = Counter()
    for _, (serial, _line, _item, _quantity, amount, *_) in cells:
        sums[serial] += amount

    def matches(shape: Shape) -> int:
        sql = f"SELECT 1 FROM main.{LINES[shape.name]} WHERE serial = ? AND revenue = ?"
        return sum(bool(copy.execute(sql, pair).fetchone()) for pair in sums.items())

    worse, better = sorted(fitting, key=matches)
    return better if matches(better) > matches(worse) else None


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


def _add_stand_in(tx: sqlite3.Connection, table: str, id: int) -> None:
    given = {"id": id, "name": _LOST, "tag": secrets.token_hex(4), "now": values.time_text(now())}
    tx.execute(f"INSERT OR IGNORE INTO main.{table} {_STAND_INS[table]}", given)
