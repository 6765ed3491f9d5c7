"""How values are written into columns."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any, TypeAlias, TypeVar

import msgspec
from sqlite_utils import Database

_ROWS_A_STATEMENT = 128

T = TypeVar("T")
# A connection, as `Db.read` and `Db.write` lend it: inside a transaction.
Tx: TypeAlias = Database


def time_text(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).isoformat(timespec="seconds") if moment else None


def optional_time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def json_text(value: object) -> str:
    return msgspec.json.encode(value).decode()


def from_json(text: str, shape: type[T]) -> T:
    return msgspec.json.decode(text, type=shape)


def insert_all(tx: Tx, table: str, rows: list[dict[str, Any]], on_conflict: str = "ABORT") -> int:
    """Gives the last one's rowid. A column that is null in all must have null as its default.

    It is then left out, since sqlite3 takes several times as long to bind a None.
    """
    named = zip(rows[0], zip(*map(dict.values, rows), strict=True), strict=True)
    columns = {name: cells for name, cells in named if cells.count(None) < len(rows)}
    into = f"INSERT OR {on_conflict} INTO {table} ({', '.join(columns)})"
    return insert_rows(tx, into, list(zip(*columns.values(), strict=True)))


def insert_rows(tx: Tx, into: str, rows: Sequence[tuple[object, ...]]) -> int:
    """`into` is the statement up to VALUES. One statement for many rows takes half the time."""
    done = last = 0
    while left := len(rows) - done:
        count = min(1 << left.bit_length() - 1, _ROWS_A_STATEMENT)  # so that few are compiled
        marks = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * count)
        cells = list(chain.from_iterable(rows[done : done + count]))
        done, last = done + count, tx.conn.execute(f"{into} VALUES {marks}", cells).lastrowid or 0
    return last


def insert(tx: Tx, table: str, row: dict[str, Any], on_conflict: str = "ABORT") -> int:
    """Unlike `Table.insert`, this never creates a table and skips the look-up of its columns."""
    sql = f"INSERT OR {on_conflict} INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
    return tx.execute(sql, row).lastrowid or 0
