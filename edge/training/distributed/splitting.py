"""Deals a file's rows out to their stores."""

import pickle
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from edge.cluster.inputs import File
from edge.cluster.rejects import without_bad_rows
from edge.core.names import slug
from edge.importing.orders import sales_file
from edge.importing.orders.columns import STORE_HEADINGS
from edge.importing.tabular import dates
from edge.importing.tabular.cells import cleaned
from edge.importing.tabular.header import Header, heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Rows, Source
from edge.training.distributed import pieces
from edge.training.distributed.facts import REGION_HEADINGS, ZONE_HEADINGS, StoreFrom
from edge.training.distributed.pieces import Broken, FileRows

_HELD_ROWS = 50_000
_OF_HEAD_OFFICE = "daily-sales.csv"
_MARKS = "sequences.csv", _OF_HEAD_OFFICE
_BESIDE_ORDERS = (
    "menu.csv",
    "sessions.csv",
    "sequences.csv",
    "suggestions.csv",
    "table-suggestions.csv",
    "lost-orders.csv",
    "lost-sessions.csv",
)


def is_rest_of_an_export(path: Path) -> bool:
    if path.name == _OF_HEAD_OFFICE:
        return any(path.parent.rglob("orders.csv"))
    has_orders, *marks = (path.with_name(name).exists() for name in ("orders.csv", *_MARKS))
    return path.name in _BESIDE_ORDERS and has_orders and any(marks)


@dataclass(frozen=True)
class Splitter:
    options: Options
    store_from: StoreFrom | None
    unnamed: str  # the store of a file that names none

    def __call__(self, file: File, source: Source) -> Iterator[pa.RecordBatch]:
        header, all_rows = file.table(source, sales_file.layout_of(source), self.options)
        order_at = header.places.get("order", [])
        date_at = [*header.places.get("date", []), *header.places.get("time", [])][:1]
        order, stores = None, set[str]()
        rows = self._with_stores(file, header, without_bad_rows(file.broken, all_rows, order_at))
        for chunk in pieces.chunks(rows, _HELD_ROWS):
            dealt = defaultdict(list)
            for store, numbered in chunk:
                dealt[store].append(numbered)
            days = {row[place][:20] for _, (_, row) in chunk for place in date_at}
            order = order or next(filter(None, map(dates.order_shown_by, sorted(days))), None)
            made = [(s, piece) for s, own in dealt.items() for piece in _lines(file, header, own)]
            yield pieces.batch(made)
            stores.update(dealt)
        last = FileRows(str(file.path), header.cells, order_at, [], dates=order)
        yield pieces.batch((store, last) for store in sorted(stores) if order)
        broken, anywhere = map(pickle.dumps, file.rejects()), self._store_of(file)
        yield pieces.batch((anywhere, Broken(chunk)) for chunk in pieces.chunks(broken))

    def _with_stores(
        self, file: File, header: Header, rows: Rows
    ) -> Iterator[tuple[str, tuple[int, list[str]]]]:
        """An order's store, like its number, may stand on its first row alone."""
        store_at = header.places.get("location") or _place(header, STORE_HEADINGS)
        store_at, order_at = [] if self.store_from else store_at, header.places.get("order", [])
        store = usual = self._store_of(file)
        above = ""
        for numbered in rows:
            number = _joined(numbered[1], order_at) or above
            if name := _joined(numbered[1], store_at):
                store = _store_named(name)
            elif number != above:
                store = usual
            above = number
            yield store, numbered

    def _store_of(self, file: File) -> str:
        if self.store_from is StoreFrom.FILE:
            return slug(Path(file.path.name.removesuffix(".gz")).stem)
        if self.store_from is StoreFrom.FOLDER:
            return slug(file.path.parent.name)
        name = file.partition(*STORE_HEADINGS)
        return slug(name) if name else self.unnamed


def _lines(file: File, header: Header, own: list[tuple[int, list[str]]]) -> Iterator[FileRows]:
    region, zone = (
        cleaned(_joined(own[0][1], _place(header, headings))) or file.partition(*headings)
        for headings in (REGION_HEADINGS, ZONE_HEADINGS)
    )
    order_at = header.places.get("order", [])
    for rows in pieces.chunks(own):
        yield FileRows(str(file.path), header.cells, order_at, rows, region, zone)


def _place(header: Header, headings: tuple[str, ...]) -> list[int]:
    keys = list(map(heading_key, header.cells))
    return [keys.index(key) for key in map(heading_key, headings) if key in keys][:1]


def _joined(row: list[str], places: list[int]) -> str:
    return " ".join([row[place] for place in places]).strip()


@lru_cache(maxsize=50_000)
def _store_named(cell: str) -> str:
    return slug(cleaned(cell))
