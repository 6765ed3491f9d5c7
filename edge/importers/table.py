"""A CSV or TSV file as named columns, wherever its header stands and whatever separates it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO, TypeVar

from edge.errors import BadInput
from edge.restaurant import limits
from edge.restaurant.menu import slug

T = TypeVar("T")

# For each field, the headings that mean it, best first.
Headings = dict[str, tuple[str, ...]]

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 30
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_TOTAL = re.compile(r"(grand |sub ?)?totals?:?( \(.*\))?", re.IGNORECASE)


@dataclass
class Table:
    path: Path
    headings: dict[str, str]  # field -> its heading as the file spells it
    unread: list[str]  # the other headings
    cells: dict[str, list[str]]
    rows: list[int] = field(default_factory=list)  # numbered as a spreadsheet does
    skipped: Counter[str] = field(default_factory=Counter)

    def error(self, index: int, message: str) -> BadInput:
        return BadInput(f"{self.path}, row {self.rows[index]}: {message}")

    def column(self, name: str) -> list[str]:
        return self.cells.get(name) or [""] * len(self.rows)

    def parse(self, name: str, read: Callable[[str], T], cells: list[str] | None = None) -> list[T]:
        """Read each distinct cell once. A ValueError's text follows the column and the value."""
        cells = cells or self.column(name)
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = read(cell)
            except ValueError as error:
                problem = f"{cell[:60]!r} {error}" if cell else "is empty"
                raise self.error(cells.index(cell), f"{self.headings[name]} {problem}") from None
        return [values[cell] for cell in cells]

    def skip(self, unwanted: Iterable[bool], why: str) -> None:
        keep = [index for index, flag in enumerate(unwanted) if not flag]
        if dropped := len(self.rows) - len(keep):
            self.skipped[why] += dropped
            self.rows = [self.rows[index] for index in keep]
            self.cells = {name: [c[index] for index in keep] for name, c in self.cells.items()}
        if not self.rows:
            raise BadInput(f"{self.path}: no usable rows follow the header")


def read_table(path: Path, headings: Headings, required: set[str], encoding: str) -> Table:
    if path.stat().st_size > limits.FILE_BYTES:
        raise BadInput(f"{path}: over the limit of {limits.FILE_BYTES // 2**20} MiB; split it")
    try:
        with path.open(encoding=encoding, newline="") as file:
            return _read(path, file, _find_header(path, file, headings, required))
    except UnicodeError:
        raise BadInput(
            f'{path}: not {encoding} text; save it as "CSV UTF-8", or name its encoding '
            "with --encoding (Windows often uses cp1252 or utf-16)"
        ) from None


def heading_key(heading: str) -> str:
    """`Order #`, `order_number` and `OrderNumber` are one heading; `Price (GBP)` is `price`."""
    return slug(re.sub(r"[(\[].*[)\]]", "", heading[:200]).replace("#", "number")).replace("-", "")


class _Header(NamedTuple):
    separator: str
    line: int
    cells: list[str]
    places: dict[str, int]


def _read(path: Path, file: TextIO, header: _Header) -> Table:
    headings = {name: header.cells[place] for name, place in header.places.items()}
    unread = [cell for cell in header.cells if cell and cell not in headings.values()]
    table = Table(path, headings, unread, {name: [] for name in headings})
    last: list[str] = []
    for number, row in _rows(path, file, header):
        if any(row[len(header.cells) :]):
            message = f"more cells than the header; quote any cell that holds {header.separator!r}"
            raise BadInput(f"{path}, row {number}: {message}")
        if any(row) and row != header.cells:
            last = row
            table.rows.append(number)
            for name, place in header.places.items():
                table.cells[name].append(row[place] if place < len(row) else "")
    ends_in_total = bool(_TOTAL.fullmatch(next(filter(None, last), "")))
    table.skip((ends_in_total and number == table.rows[-1] for number in table.rows), "a total")
    return table


def _find_header(path: Path, file: TextIO, headings: Headings, required: set[str]) -> _Header:
    """The line and separator that give the most known headings."""
    candidates = [_Header(",", 1, [], {})]
    for number, line in enumerate(islice(file, _HEADER_WITHIN_LINES), 1):
        for separator in _SEPARATORS:
            reader = csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True)
            cells = list(map(_clean, next(reader, [])))
            candidates.append(_Header(separator, number, cells, _places(cells, headings)))
    header = max(candidates, key=lambda found: (found.places.keys() >= required, len(found.places)))
    keys = list(map(heading_key, header.cells))
    for name, spellings in headings.items():
        if name in required and name not in header.places:
            message = f"no {name} column; head it {' or '.join(map(repr, spellings[:3]))}"
            raise BadInput(f"{path}, row {header.line}: {message}")
        if name in header.places and keys.count(keys[place := header.places[name]]) > 1:
            message = f"{header.cells[place]!r} and another column could be the {name}; rename one"
            raise BadInput(f"{path}, row {header.line}: {message}")
    return header


def _places(header: list[str], headings: Headings) -> dict[str, int]:
    keys = [heading_key(heading) for heading in header]
    places = {}
    for name, spellings in headings.items():
        if found := [key for key in map(heading_key, spellings) if key in keys]:
            places[name] = keys.index(found[0])
            keys[places[name]] = ""  # a column means one thing
    return places


def _rows(path: Path, file: TextIO, header: _Header) -> Iterator[tuple[int, list[str]]]:
    file.seek(0)
    lines = islice(file, header.line, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    number = header.line
    try:
        for number, row in enumerate(reader, header.line + 1):
            yield number, list(map(_clean, row))
    except csv.Error as error:
        raise BadInput(f"{path}, row {number + 1}: check its quotes ({error})") from None


@lru_cache(maxsize=4096)  # also lets a column's equal cells share one string
def _clean(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
