"""A file as named columns. Only those that are understood are ever held."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, compress, islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from edge.core import limits
from edge.core.errors import BadCell, BadInput, BadRow
from edge.core.wording import Notice, notice, short_list
from edge.importing.tabular import bad_rows
from edge.importing.tabular.cells import cleaned, cleaned_lines, unguarded
from edge.importing.tabular.header import Header, Layout, find_header
from edge.importing.tabular.options import DateOrder, Options
from edge.importing.tabular.sheet_cells import UNCOMPUTED
from edge.importing.tabular.sources import Parts, Source, over_limit, question, separator_of
from edge.runtime import jobs

T = TypeVar("T")
K = TypeVar("K")

_TOTAL = re.compile(r"(grand |sub ?)?totals?:?( \(.*\))?|summe|gesamt", re.IGNORECASE)
_IN_A_TOTAL = re.compile(r"totals?\b|summe|gesamt", re.IGNORECASE)
_ROWS_AT_ONCE = 500
_REMEMBERED = 150_000  # distinct cells a column; equal ones share one string
_YES = """true yes y 1 x ✓ ✔ wahr ja j sí si sì s sim oui vrai verdadero vero verdadeiro waar tak
    ano áno igen da evet kyllä ya có да так ναι ใช่ はい 是 예 نعم כן"""  # noqa: RUF001
_NO = """false no n 0 - ✗ ✘ falsch nein non não nao faux falso nee onwaar nej nei nie ne nem nu
    hayır ei tidak không нет ні όχι ไม่ いいえ 否 아니요 아니오 لا לא"""  # noqa: RUF001
_FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(["", *_NO.split()], False)


class NoRows(BadInput):
    """A reader of many files may go on without this one."""


@dataclass
class Table:
    path: Path
    options: Options
    headings: dict[str, str]  # field -> its heading as the file spells it
    unread: list[str]  # the other headings
    cells: dict[str, list[str]]
    rows: "array[int]" = field(default_factory=lambda: array("I"))  # as a spreadsheet numbers them
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[Notice] = field(default_factory=list)  # on how it was read, for the summary
    hides_formats: bool = False  # a cell that shows 10% comes as 0.1
    usual_dates: DateOrder | None = None  # of the till that wrote it
    has_left_out: bool = False  # bad rows
    header: Header | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def summary(self) -> Iterator[Notice]:
        """How it was read."""
        used = (f'{name} from "{heading}"' for name, heading in self.headings.items())
        yield notice("columns_read", "Columns: {columns}.", columns=", ".join(used))
        if self.unread:
            yield notice("columns_unread", "Not read: {columns}.", columns=short_list(self.unread))
        for why, count in self.skipped.items():
            yield notice("rows_skipped", "Rows skipped ({why}): {count:,}.", why=why, count=count)
        yield from self.notes

    def notice(self, code: str, template: str, /, **params: object) -> None:
        """Adds a note for the summary."""
        self.notes.append(Notice(code, template, params))

    def error(self, index: int, why: Notice) -> BadRow:
        return BadRow(self.path, self.rows[index], why)

    def question(self, index: int, why: Notice) -> BadInput:
        """About how to read the whole table. The row is only an example."""
        return question(self.path, self.rows[index], why)

    def about_cell(self, name: str, cell: str, problem: Notice | ValueError) -> Notice:
        if not cell:
            return self.about_empty(name)
        why = problem if isinstance(problem, Notice) else getattr(problem, "notice", str(problem))
        heading, cell = self.headings[name], cell[:60]
        return notice("bad_cell", "{heading} {cell!r} {why}", heading=heading, cell=cell, why=why)

    def about_empty(self, name: str) -> Notice:
        return notice("empty_cell", "{heading} is empty", heading=self.headings[name])

    def cell_error(self, index: int, name: str, cell: str, problem: Notice | ValueError) -> BadRow:
        return self.error(index, self.about_cell(name, cell, problem))

    def column(self, name: str) -> list[str]:
        return self.cells.get(name) or [""] * len(self)

    def each(self, name: str, read: Callable[[str], T]) -> Iterator[T]:
        """The sentence of a BadCell follows the heading and the value."""
        return self.each_of(name, lambda: self.column(name), read, str)

    def skip_where(self, name: str, is_unwanted: Callable[[str], bool], why: str) -> None:
        if name in self.cells:
            self.skip(self.each(name, is_unwanted), why)

    def each_of(
        self,
        name: str,
        values: Callable[[], Iterable[K]],
        read: Callable[[K], T],
        shown: Callable[[K], str],
    ) -> Iterator[T]:
        """For values that may span columns. Each distinct one is read once."""

        def unreadable() -> Iterator[BadRow]:
            for index, value in enumerate(values()):
                try:
                    known[value]
                except ValueError as error:
                    yield self.cell_error(index, name, shown(value), error)

        known = _Memo(read)
        try:
            yield from map(known.__getitem__, values())
        except ValueError:
            refuse_any(unreadable())
            raise

    def parse(self, name: str, read: Callable[[str], T]) -> list[T]:
        return list(self.each(name, read))

    def array(self, name: str, read: Callable[[str], object], dtype: DTypeLike) -> NDArray[Any]:
        if name not in self.cells:
            return np.full(len(self), read(""), dtype)
        return np.fromiter(self.each(name, read), dtype, len(self))

    def skip(self, unwanted: Iterable[bool], why: str) -> None:
        if any(flags := list(unwanted)):
            keep = [not flag for flag in flags]
            self.skipped[why] += keep.count(False)
            self.rows = type(self.rows)("I", compress(self.rows, keep))
            for name, cells in self.cells.items():
                self.cells[name] = list(compress(cells, keep))
        if not self.rows:
            skipped = "".join(f"; {why}: {count:,}" for why, count in self.skipped.items())
            raise NoRows(
                "no_usable_rows",
                "{path}: no usable rows follow the header{skipped}",
                path=self.path,
                skipped=skipped,
            )

    def leave_out_bad_rows(self) -> None:
        """Those that earlier readings have found, inside `bad_rows.around`."""
        if not ((found := bad_rows.found.get()) and found.faults):
            return
        unwanted = found.unwanted(self.rows, self.cells)
        self.has_left_out = True
        if all(unwanted) or not found.faults.keys() <= set(self.rows):
            raise bad_rows.TooMany
        self.skip(unwanted, "bad, or in one order with a bad row" if found.records else "bad")
        for fault in found.listed():
            self.notice("bad_row_left_out", "Left out {fault}.", fault=fault)

    def split_off(self, leaving: Iterable[bool]) -> "Table":
        """Moves rows to a table of their own, which shares the notes of this one."""
        flags = list(leaving)
        taken = self._with_rows([index for index, flag in enumerate(flags) if flag])
        rest = self._with_rows([index for index, flag in enumerate(flags) if not flag])
        self.cells, self.rows = rest.cells, rest.rows
        return taken

    def with_rows_of(self, other: "Table") -> "Table":
        """In the file's order."""
        cells = {name: own + other.column(name) for name, own in self.cells.items()}
        both = replace(self, cells=cells, rows=self.rows + other.rows)
        return both._with_rows(sorted(range(len(both)), key=both.rows.__getitem__))

    def _with_rows(self, indexes: list[int]) -> "Table":
        cells = {name: [own[index] for index in indexes] for name, own in self.cells.items()}
        rows = array("I", (self.rows[index] for index in indexes))
        return replace(self, headings=dict(self.headings), cells=cells, rows=rows)

    def take(self, name: str) -> NDArray[Any]:
        """Move a column into an array, bit by bit. Long ids then need half of the memory."""
        cells, packed = self.cells.pop(name), np.empty(len(self), np.dtypes.StringDType())
        while cells:
            start = max(len(cells) - 10_000, 0)
            packed[start : len(cells)] = cells[start:]
            del cells[start:]
        return packed

    def ignore(self, name: str) -> None:
        self.unread.append(self.headings.pop(name))
        del self.cells[name]


def refuse_any(errors: Iterator[BadRow]) -> None:
    for first in errors:
        first.alike = errors
        raise first


def read_flag(cell: str) -> bool:
    if cell.casefold() not in _FLAGS:
        raise BadCell("not_a_flag", "is neither true nor false")
    return _FLAGS[cell.casefold()]


def read_table(
    source: Source, layout: Layout, options: Options, most_rows: int = limits.FILE_LINES
) -> Table:
    header = find_header(source, layout, options)
    headings = {name: " + ".join(header.cells[p] for p in ps) for name, ps in header.places.items()}
    used = {place for places in header.places.values() for place in places}
    unread = [cell for place, cell in enumerate(header.cells) if cell and place not in used]
    table = Table(source.path, options, headings, unread, {name: [] for name in headings})
    table.header = header
    if source.has_sheets:
        table.notice("sheet_read", "Sheet: {sheet}.", sheet=header.view)
        table.hides_formats = isinstance(source, Parts) and source.hides_formats(header.view)

    def tidy(cell: str) -> str:
        text = unguarded(cell) if layout.is_exact else cleaned(cell)
        return cell if text == cell else text  # one string in memory, not two

    columns = [
        (at, table.cells[name], _Memo(cleaned_lines if name.startswith(layout.multiline) else tidy))
        for name, at in header.places.items()
    ]
    proof = table.cells.get(layout.never_in_totals or "", [])
    footer: int | None = None  # the first of the totals that nothing but notes has followed
    misfits = _Misfits(source, header)
    rows = data_rows(source, header, misfits.keep)
    batches = iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])
    for batch in jobs.tracked(batches, "Reading the file"):
        if len(table) + len(batch) > most_rows:
            raise over_limit(source.path, f"{most_rows:,} rows")
        numbers, own = zip(*batch, strict=True)
        table.rows.extend(numbers)
        for places, cells, clean in columns:
            picked = map(itemgetter(*places), own)
            cells += map(clean.__getitem__, picked if len(places) == 1 else map(" ".join, picked))
        footer = _footer(batch, proof, footer)
    if not layout.is_exact:
        table.skip((number >= footer for number in table.rows) if footer else (), "a total")
    _settle(table, chain(misfits.faults, _uncomputed(table) if source.has_sheets else ()))
    return table


def _footer(batch: list[tuple[int, list[str]]], proof: list[str], before: int | None) -> int | None:
    """Where the totals at the end begin. `proof` is a column that is empty in those."""
    found = None
    for (number, row), proven in zip(
        reversed(batch), chain(reversed(proof), repeat("")), strict=False
    ):
        if _TOTAL.fullmatch(row[0] or next(filter(None, row))) and not proven:
            found = number
        elif sum(map(bool, row)) > 1:
            return found
    return before or found


def _settle(table: Table, faults: Iterator[BadRow]) -> None:
    """Raises those that no earlier reading has found."""
    found = bad_rows.found.get() or bad_rows.Found(())
    found.rows = len(table)
    refuse_any(fault for fault in faults if fault.row not in found.faults)
    if found.records is not None:
        table.leave_out_bad_rows()


class _Misfits:
    """Rows with too many cells. They stay in the table, so that their orders can go with them."""

    def __init__(self, source: Source, header: Header) -> None:
        self._source, self._width, self._found = source, len(header.cells), bad_rows.found.get()
        records = (self._found and self._found.records) or ()
        self._keys = [header.places[key] for key, _ in records if key in header.places]
        self.faults: list[BadRow] = []

    def keep(self, number: int, row: list[str], why: Notice) -> bool:
        if not self._found:
            return False
        if len(self.faults) <= bad_rows.MOST:
            self.faults.append(BadRow(self._source.path, number, why))
            shifted = row[-self._width :]  # as it is if the stray separator comes before the key
            self._found.other_keys |= {
                cleaned(" ".join(shifted[p] for p in at)) for at in self._keys if at[0]
            }
        return True


def _uncomputed(table: Table) -> Iterator[BadRow]:
    """A subtotal may well be such a formula, and is not read."""
    for name, cells in table.cells.items():
        for index in compress(range(len(cells)), map(UNCOMPUTED.__eq__, cells)):
            if not any(_IN_A_TOTAL.search(own[index]) for own in table.cells.values()):
                why = notice(
                    "uncomputed_formula",
                    "{heading} holds a formula without its result; open the workbook in a "
                    "spreadsheet program, and save it again",
                    heading=table.headings[name],
                )
                yield table.error(index, why)


class _Memo(dict[K, T]):
    def __init__(self, read: Callable[[K], T]) -> None:
        self._read = read

    def __missing__(self, key: K) -> T:
        if len(self) == _REMEMBERED:
            self.clear()
        value = self[key] = self._read(key)
        return value


def data_rows(
    source: Source, header: Header, keep: Callable[[int, list[str], Notice], bool] | None = None
) -> Iterator[tuple[int, list[str]]]:
    """As wide as the header, and neither empty nor the header again.

    A row with too many cells is rejected, unless `keep` wants it.
    """
    separator = separator_of(source, header.view)
    width, first = len(header.cells), min(min(places) for places in header.places.values())
    headed, heading = width, header.cells[first]
    if source.has_sheets:  # its header is filled up with empty cells
        headed = max(chain(*header.places.values(), compress(range(width), header.cells))) + 1
    for number, row in source.rows(header.view, header.line):
        if len(row) != width:
            if separator and any(map(str.strip, row[headed:])):
                why = notice(
                    "too_many_cells",
                    "more cells than the header; quote any cell that holds {separator!r}",
                    separator=separator,
                )
                if not (keep and keep(number, row, why)):
                    source.reject(number, why)
                    continue
            row = (row + [""] * width)[:width]
        if (cell := row[first].strip()) and cell != heading:
            yield number, row
            continue
        is_header = header.line and cell == heading and [*map(cleaned, row)] == header.cells
        if any(map(str.strip, row)) and not is_header:
            yield number, row


def distinct_cells(
    source: Source, header: Header, places: Iterable[int], most: int
) -> dict[int, set[str]]:
    """Up to `most` for each place, from the whole file, since a mark may be rare."""
    found = {place: set[str]() for place in places}
    for _, row in data_rows(source, header, keep=lambda *_: True) if found else ():
        for place, cells in found.items():
            if len(cells) < most:
                cells.add(row[place])
    return {place: set(map(cleaned, cells)) for place, cells in found.items()}
