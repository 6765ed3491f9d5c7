"""A damaged database's rows, table by table, from every page that is still whole."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from edge.db import tables
from edge.system.backup.salvage.pages import Cell, Node, Pages, reach

# SQLite stores a whole REAL as an integer.
_TYPES = {"INTEGER": (int,), "REAL": (float, int), "TEXT": (str,), "BLOB": (bytes,)}
_ANY = (int, float, str, bytes)
_NULL = type(None)
MIGRATIONS = "_sqlite_migrations"
_SCHEMA_TYPES = ("table", "index", "view", "trigger")


class Field(NamedTuple):
    name: str
    types: tuple[type, ...]
    default: Any = None
    is_rowid: bool = False  # its place in the record holds null


@dataclass(frozen=True)
class Shape:
    """What the records of a table or an index look like. A page does not say whose it is."""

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


def _shapes_in(tx: sqlite3.Connection) -> Iterator[Shape]:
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


# Of several tables whose shape a stray page fits, the one that it belongs to, if that can be told.
Judge = Callable[[list[Shape], list[Cell]], Shape | None]


def roots_in(pages: Pages) -> dict[str, int]:
    """By name. If the first page is gone, the rest of the schema is on stray pages."""
    numbers, is_whole = reach(pages, 1)
    if not is_whole:
        numbers = set(range(1, pages.count + 1)) - pages.free()
    rows = (row for number in numbers for row in _schema_rows(Node(pages, number)))
    return {name: root for name, root in rows if root}


def format_in(pages: Pages, roots: dict[str, int]) -> int | None:
    """How many migrations it has had."""
    numbers, is_whole = reach(pages, roots.get(MIGRATIONS, 0))
    nodes = [Node(pages, number) for number in numbers]
    count = sum(1 for node in nodes for _ in node.cells())
    return count if is_whole and all(node.is_sound for node in nodes) else None


class DamagedFile:
    def __init__(self, pages: Pages, roots: dict[str, int], like: sqlite3.Connection) -> None:
        """`like` has the same format."""
        self._pages = pages
        self.shapes = {shape.name: shape for shape in _shapes_in(like)}
        self._trees = {name: reach(pages, roots.get(name, 0)) for name in self.shapes}
        self._garbled: set[str] = set()

    def is_whole(self, name: str) -> bool:
        """Ask once its cells have been read."""
        return self._trees[name][1] and name not in self._garbled

    def cells(self, name: str, judge: Judge | None = None) -> Iterator[Cell]:
        """Those from stray pages come first, since they are the less certain."""
        shape = self.shapes[name]
        for number in chain(self._strays_of(shape, judge), sorted(self._trees[name][0])):
            node = Node(self._pages, number)
            found = list(node.cells())
            yield from (fitting := list(filter(shape.fits, found)))
            if len(fitting) < len(found) or not node.is_sound:
                self._garbled.add(name)

    def rowids(self, table: str) -> set[int] | None:
        """Every row that the table had, if one of its indexes is whole."""
        for name, shape in self.shapes.items():
            if shape.table == table and shape.lists_every_row and self.is_whole(name):
                found = {cell.values[-1] for cell in self.cells(name)}
                if self.is_whole(name):
                    return found
        return None

    def _strays_of(self, shape: Shape, judge: Judge | None) -> Iterator[int]:
        for number, fitting in self._strays.items() if not self._trees[shape.name][1] else ():
            if fitting == [shape] or (
                shape in fitting
                and judge
                and judge(fitting, list(Node(self._pages, number).cells())) is shape
            ):
                yield number

    @cached_property
    def _strays(self) -> dict[int, list[Shape]]:
        """The pages that no root leads to, each with the broken trees that it could be from."""
        placed = self._pages.free().union(*(numbers for numbers, _ in self._trees.values()))
        broken = [shape for name, shape in self.shapes.items() if not self._trees[name][1]]
        strays = sorted(set(range(2, self._pages.count + 1)) - placed)
        return {number: _fitting(broken, Node(self._pages, number)) for number in strays}


def _fitting(candidates: list[Shape], node: Node) -> list[Shape]:
    """Those that need the fewest columns filled in. One cell is usually enough to tell."""
    found: list[Shape] = []
    for cell in node.cells():
        found = [shape for shape in found or candidates if shape.fits(cell)]
        if len(found) < 2:
            break
    fewest = min((len(shape.fields) for shape in found), default=0)
    return [shape for shape in found if len(shape.fields) == fewest]


def _schema_rows(node: Node) -> Iterator[tuple[str, int]]:
    for rowid, values in node.cells():
        match values:
            case [kind, str(name), str(), int(root), _] if rowid and kind in _SCHEMA_TYPES:
                yield name, root
            case _:
                return
