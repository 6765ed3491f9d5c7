"""A damaged database's rows, table by table, from every page that is still whole."""

import sqlite3
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain

from edge.system.backup.salvage import shapes
from edge.system.backup.salvage.pages import Pages
from edge.system.backup.salvage.shapes import Shape
from edge.system.backup.salvage.trees import Cell, Node, reach

MIGRATIONS = "_sqlite_migrations"
_SCHEMA_TYPES = ("table", "index", "view", "trigger")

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


class Wreck:
    def __init__(self, pages: Pages, roots: dict[str, int], like: sqlite3.Connection) -> None:
        """`like` has the same format."""
        self._pages = pages
        self.shapes = {shape.name: shape for shape in shapes.every(like)}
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
