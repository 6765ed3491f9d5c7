"""Whole tables, whatever their columns: for backups, the spare copy and repairs."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_CACHE_KIB = 16_000


def names(tx: sqlite3.Connection) -> list[str]:
    """`sqlite_sequence` comes last, since filling the others changes it."""
    sql = """SELECT name FROM main.sqlite_schema WHERE type = 'table'
             AND (name NOT LIKE 'sqlite%' OR name = 'sqlite_sequence')
             ORDER BY name = 'sqlite_sequence', rowid"""
    return [row[0] for row in tx.execute(sql)]


def columns(tx: sqlite3.Connection, table: str) -> list[str]:
    """With `rowid` first, where there is one."""
    named = [row[0] for row in tx.execute("SELECT name FROM pragma_table_info(?, 'main')", [table])]
    return ["rowid", *named] if has_rowid(tx, table) else named


def has_rowid(tx: sqlite3.Connection, table: str) -> bool:
    sql = "SELECT NOT wr FROM pragma_table_list(?) WHERE schema = 'main'"
    return bool(tx.execute(sql, [table]).fetchone()[0])


def rising_key(tx: sqlite3.Connection, table: str) -> str | None:
    """A column of integers by which the rows are stored, if there is one."""
    sql = "SELECT name FROM pragma_table_info(?, 'main') WHERE pk = 1 AND type = 'INTEGER'"
    first = next((row[0] for row in tx.execute(sql, [table]).fetchall()), None)
    return "rowid" if has_rowid(tx, table) else first


def key(tx: sqlite3.Connection, table: str) -> list[str]:
    """The columns that tell its rows apart."""
    sql = "SELECT name FROM pragma_table_info(?, 'main') WHERE pk ORDER BY pk"
    return ["rowid"] if has_rowid(tx, table) else [row[0] for row in tx.execute(sql, [table])]


def listed(columns: list[str]) -> str:
    return ", ".join(f"[{column}]" for column in columns)


def replacing(table: str, columns: list[str]) -> str:
    """The statement that stores one row."""
    return f"REPLACE INTO main.{table} ({listed(columns)}) VALUES ({', '.join('?' * len(columns))})"


def copy_all(
    source: sqlite3.Connection, empty: sqlite3.Connection, instead: Mapping[str, str]
) -> None:
    """Row by row, so no deleted text comes along. `instead` gives a table's rows by a query."""
    empty.executescript(f"PRAGMA cache_size = -{_CACHE_KIB}; PRAGMA temp_store = MEMORY; BEGIN")
    sql = "SELECT type, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid"
    schema = source.execute(sql).fetchall()
    for statement in (sql for kind, sql in schema if kind == "table"):
        empty.execute(statement)
    for table in names(empty):
        fields = columns(empty, table)
        empty.execute(f"DELETE FROM {table}")
        rows = source.execute(instead.get(table, f"SELECT {listed(fields)} FROM {table}"))
        empty.executemany(replacing(table, fields), rows)
    for statement in (sql for kind, sql in schema if kind != "table"):
        empty.execute(statement)
    empty.commit()


def match_all(tx: sqlite3.Connection, source: str) -> None:
    """Make every table like that of an attached database. Only rows that differ are written."""
    for table in names(tx):
        fields, theirs = columns(tx, table), f"{source}.{table}"
        is_there = "EXISTS (SELECT 1 FROM {} AS other WHERE {})".format
        same_key, same = (
            " AND ".join(f"other.[{field}] IS own.[{field}]" for field in some)
            for some in (key(tx, table), fields)
        )
        tx.execute(f"DELETE FROM main.{table} AS own WHERE NOT {is_there(theirs, same)}")
        tx.execute(
            f"""INSERT INTO main.{table} ({listed(fields)}) SELECT {listed(fields)}
                FROM {theirs} AS own WHERE NOT {is_there(f"main.{table}", same_key)}"""
        )


@contextmanager
def without_triggers(tx: sqlite3.Connection) -> Iterator[None]:
    """For rows whose effects on other tables are copied too. Use it inside a transaction."""
    sql = "SELECT name, sql FROM main.sqlite_schema WHERE type = 'trigger' ORDER BY rowid"
    triggers = tx.execute(sql).fetchall()
    for name, _ in triggers:
        tx.execute(f"DROP TRIGGER main.{name}")
    yield
    for _, statement in triggers:
        tx.execute(statement)
