"""What each table's and index's records look like. A page does not say whose it is."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from edge.db import tables
from edge.system.backup.salvage.trees import Cell

# SQLite stores a whole REAL as an integer.
_TYPES = {"INTEGER": (int,), "REAL": (float, int), "TEXT": (str,), "BLOB": (bytes,)}
_ANY = (int, float, str, bytes)
_NULL = type(None)


class Field(NamedTuple):
    name: str
    types: tuple[type, ...]
    default: Any = None
    is_rowid: bool = False  # its place in the record holds null


@dataclass(frozen=True)
class Shape:
    name: str
    table: str
    has_rowid: bool
    fields: tuple[Field, ...]  # in the record's order
    lists_every_row: bool = False  # of an index

    @property
    def columns(self) -> list[str]:
        return ["rowid"] * self.has_rowid + [field.name for field in self.fields]

    def fits(self, cell: Cell) -> bool:
        """A row lacks the columns that were added after it was written."""
        return (
            (cell.rowid is not None) == self.has_rowid
            and len(cell.values) <= len(self.fields)
            and all(
                type(value) in field.types
                for value, field in zip(self._padded(cell), self.fields, strict=True)
            )
        )

    def row(self, cell: Cell) -> list[Any]:
        """For `columns`."""
        pairs = zip(self._padded(cell), self.fields, strict=True)
        values = [cell.rowid if field.is_rowid else value for value, field in pairs]
        return [cell.rowid, *values] if self.has_rowid else values

    def _padded(self, cell: Cell) -> list[Any]:
        return cell.values + [field.default for field in self.fields[len(cell.values) :]]


def every(tx: sqlite3.Connection) -> Iterator[Shape]:
    for table in tables.names(tx):
        has_rowid = tables.has_rowid(tx, table)
        fields = {field.name: field for field in _fields(tx, table, has_rowid)}
        if has_rowid:
            yield Shape(table, table, True, tuple(fields.values()))
        sql = "SELECT name, origin = 'pk', partial FROM pragma_index_list(?)"
        for index, is_key, is_partial in tx.execute(sql, [table]).fetchall():
            listed = tuple(_indexed(tx, index, fields))
            if is_key and not has_rowid:
                yield Shape(table, table, False, listed)
            else:
                yield Shape(index, table, False, listed, has_rowid and not is_partial)


def _fields(tx: sqlite3.Connection, table: str, has_rowid: bool) -> Iterator[Field]:
    sql = "SELECT name, type, [notnull], dflt_value, pk FROM pragma_table_info(?)"
    columns = tx.execute(sql, [table]).fetchall()
    has_one_key = sum(bool(column[-1]) for column in columns) == 1
    for name, kind, is_required, default, is_key in columns:
        if has_rowid and has_one_key and is_key and kind == "INTEGER":
            yield Field(name, (_NULL,), is_rowid=True)
        else:
            types = _TYPES.get(kind, _ANY) + (() if is_required else (_NULL,))
            yield Field(name, types, tx.execute(f"SELECT {default or 'NULL'}").fetchone()[0])


def _indexed(tx: sqlite3.Connection, index: str, fields: dict[str, Field]) -> Iterator[Field]:
    for number, name in tx.execute("SELECT cid, name FROM pragma_index_xinfo(?)", [index]):
        if number == -1 or (name and fields[name].is_rowid):
            yield Field("rowid", (int,))
        else:
            yield fields[name] if name else Field("expression", (*_ANY, _NULL))
