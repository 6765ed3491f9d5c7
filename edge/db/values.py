"""How values are written into columns."""

from datetime import UTC, datetime
from typing import Any, TypeAlias, TypeVar

import msgspec
from sqlite_utils import Database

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


def insert(tx: Tx, table: str, row: dict[str, Any], on_conflict: str = "ABORT") -> int:
    """Unlike `Table.insert`, this never creates a table and skips the look-up of its columns."""
    sql = f"INSERT OR {on_conflict} INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
    return tx.execute(sql, row).lastrowid or 0
