"""An xlsx workbook's cells as the text that its CSV would have. Formulas give their last result."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import column_index_from_string
from openpyxl.worksheet._read_only import ReadOnlyWorksheet

from edge.core import limits
from edge.core.errors import BadInput
from edge.importing.tabular.sources import Reject, Rows, choices, over_limit, too_long

_HALF_SECOND = timedelta(milliseconds=500)
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')


class Workbook:
    has_sheets = True

    def __init__(self, path: Path, sheet: str | None, reject: Reject) -> None:
        self.path, self.reject = path, reject
        with self._explained(), zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
                mib = limits.WORKBOOK_BYTES // 2**20
                raise over_limit(path, f"{mib} MiB unpacked; save it as CSV")
        self._file = path.open("rb")  # given a name, openpyxl would go by its ending
        with self._explained():
            book = openpyxl.load_workbook(self._file, read_only=True, data_only=True)
        self._sheets = {s.title: s for s in book.worksheets if isinstance(s, ReadOnlyWorksheet)}
        self.views = [
            title
            for title, page in self._sheets.items()
            if (title.casefold() == sheet.casefold() if sheet else page.sheet_state == "visible")
        ]
        with self._explained():
            self._merges = {title: _merges(self._sheets[title]) for title in self.views}
        if not self.views:
            self.close()
            listed = choices(list(self._sheets))
            raise BadInput(
                "unknown_sheet", "{path}: choose a sheet from {listed}", path=path, listed=listed
            )

    def top(self, view: str, count: int) -> Rows:
        return islice(self.rows(view, 0), count)

    def rows(self, view: str, after: int) -> Rows:
        sheet = self._sheets[view]
        sheet.reset_dimensions()  # some programs state a size that leaves rows out
        with self._explained():
            merges, above = self._merges[view], dict[int, tuple[int, str]]()
            for number, cells in enumerate(sheet.iter_rows(after + 1), after + 1):
                if number > limits.FILE_LINES:
                    raise too_long(self.path, limits.FILE_LINES)
                row = list(map(_shown, cells))
                above = {place: kept for place, kept in above.items() if number <= kept[0]}
                for place, (_, text) in above.items():
                    row += [""] * (place + 1 - len(row))
                    row[place] = text
                above |= {p: (last, row[p]) for p, last in merges.get(number, ()) if p < len(row)}
                yield number, row

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles and such, never read
        try:
            yield
        except BadInput:
            raise
        except Exception:  # openpyxl passes on whatever zipfile and the XML parser raise
            raise BadInput(
                "bad_workbook",
                "{path}: not an xlsx workbook, or a damaged one; save it again as xlsx or CSV",
                path=self.path,
            ) from None


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row: the column and last row of each cell that is merged downwards.

    openpyxl reads these only with the whole sheet in memory.
    """
    found: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as xml:
        tail = b""
        while chunk := xml.read(2**20):
            for column, first, last in _MERGE.findall(tail + chunk):
                place = column_index_from_string(column.decode()) - 1
                found.setdefault(int(first), []).append((place, int(last)))
            tail = chunk[-64:]
    return found


def _shown(cell: Any) -> str:
    """A number's format matters where it changes the meaning."""
    if type(value := cell.value) not in (int, float):
        return _text(value)
    sign, is_percent, digits = _meaning(cell.number_format or "")
    return f"{_text(value * 100)}%" if is_percent else sign + _text(value).zfill(digits)


@lru_cache(maxsize=256)
def _meaning(format: str) -> tuple[str, bool, int]:
    # Not the dollar: that is how the built-in formats are spelt, whichever currency they show.
    sign = re.search("[€£¥₹]", format)
    return sign[0] if sign else "", "%" in format, len(format) * (set(format) == {"0"})


def _text(value: object) -> str:
    match value:
        case str() | bool():
            return str(value)
        case None:
            return ""
        case int() | float():
            text = f"{value:.15G}"  # all the digits that a spreadsheet keeps
            return text + "0" if text[-4:-3] == "." else text  # so never 1.250, read as thousands
        case datetime():
            return f"{value + _HALF_SECOND:%Y-%m-%d %H:%M:%S}"
        case time():
            return value.isoformat("seconds")
    return str(value)
