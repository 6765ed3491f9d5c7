"""Rows of text, from a CSV, TSV or JSON Lines file or from a workbook."""

import csv
import gzip
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TextIO

import msgspec

from edge.core import limits
from edge.core.errors import BadInput, BadRow
from edge.core.wording import Notice, notice
from edge.importing.tabular.options import Options

Rows = Iterator[tuple[int, list[str]]]  # numbered as a spreadsheet does
Reject = Callable[[int, Notice], None]  # is given a row's number, and what is wrong with it

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')  # a list too, so that its refusal can say why
_MOST_KEYS = 500
_NUMBERS_AS_SPELT = msgspec.json.Decoder(dict[str, Any], float_hook=str)


class Source(Protocol):
    """Its views are the tables that it may hold: one for each separator, or for each sheet."""

    path: Path
    views: list[str]
    has_sheets: bool

    @property
    def reject(self) -> Reject: ...

    def top(self, view: str, count: int) -> Rows: ...

    def rows(self, view: str, after: int) -> Rows: ...


@contextmanager
def opened(path: Path, options: Options, most_lines: int | None = None) -> Iterator[Source]:
    if not path.is_file():
        raise BadInput(
            "not_a_file",
            "{path}: not a file; save what it gives to one, and import that",
            path=path,
        )
    if (size := path.stat().st_size) > limits.FILE_BYTES:
        raise over_limit(path, f"{limits.FILE_BYTES // 2**20} MiB; split it")
    if not size:
        raise BadInput("empty_file", "{path}: it is empty", path=path)
    if not zipfile.is_zipfile(path):
        _require_few_lines(path, most_lines or limits.FILE_LINES)
    with _opened(path, options, open, partial(_refuse, path)) as source:
        yield source


def streamed(path: Path, options: Options, reject: Reject) -> AbstractContextManager[Source]:
    """Text of any length, which may be gzipped. A broken row need not be the end of it."""
    return _opened(path, options, gzip.open if path.suffix == ".gz" else open, reject)


def question(path: Path, row: int, why: Notice) -> BadInput:
    """About how to read the whole table, so leaving out that row would not help."""
    return BadInput("table_question", "{path}, row {row}: {why}", path=path, row=row, why=why)


def choices(names: list[str], most: int | None = None, width: int | None = None) -> Notice:
    """Reads as a list. A front end that asks the question itself finds them whole in `names`."""
    text = ", ".join(repr(name[:width]) for name in names[:most])
    return notice("choices", "{text}", text=text, names=names)


def _refuse(path: Path, row: int, problem: Notice) -> None:
    raise BadRow(path, row, problem) from None


@contextmanager
def _opened(
    path: Path, options: Options, opener: Callable[..., Any], reject: Reject
) -> Iterator[Source]:
    if zipfile.is_zipfile(path):
        from edge.importing.tabular import workbook  # here, to keep openpyxl out of serving

        with closing(workbook.Workbook(path, options.sheet, reject)) as book:
            yield book
        return
    try:
        with opener(path, "rt", encoding=options.encoding, newline="") as file:
            if _JSON.match(file.read(1000).removeprefix("\ufeff")):
                yield _JsonLines(path, file, reject)
            else:
                yield _TextFile(path, file, reject)
    except UnicodeError:
        raise BadInput(
            "not_a_table",
            '{path}: neither {encoding} text nor xlsx; save it as "CSV UTF-8" or xlsx',
            path=path,
            encoding=options.encoding,
        ) from None


def over_limit(path: Path, limit: str) -> BadInput:
    return BadInput("table_over_limit", "{path}: over the limit of {limit}", path=path, limit=limit)


def too_long(path: Path, most: int) -> BadInput:
    return over_limit(path, f"{most:,} lines; split it by date")


def _require_few_lines(path: Path, most_lines: int) -> None:
    with path.open("rb") as file:
        chunks = iter(partial(file.read, 2**20), b"")
        if sum(max(c.count(b"\n"), c.count(b"\r")) for c in chunks) > most_lines:
            raise too_long(path, most_lines)


class _TextFile:
    has_sheets = False

    def __init__(self, path: Path, file: TextIO, reject: Reject) -> None:
        self.path, self._file, self.reject, self.views = path, file, reject, list(",;\t|")

    def top(self, view: str, count: int) -> Rows:
        """Unlike `rows`, this forgives a title's stray quote, and a wrong separator."""
        lines = list(islice(_lines(self.path, self._file), count))
        for start in range(len(lines)):
            try:
                row = next(csv.reader(lines[start:], delimiter=view, skipinitialspace=True))
            except csv.Error:
                row = []
            yield start + 1, row

    def rows(self, view: str, after: int) -> Rows:
        lines = islice(_lines(self.path, self._file), max(after - 1, 0), None)
        if after:
            next(csv.reader(lines, delimiter=view, skipinitialspace=True))  # it may span lines
        reader = csv.reader(lines, delimiter=view, skipinitialspace=True, strict=True)
        number = after
        while True:
            read = reader.line_num
            try:
                row = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                why = notice("bad_quotes", "check its quotes ({detail})", detail=str(error))
                for _ in range(reader.line_num - read):  # an open quote swallows what follows
                    self.reject(number := number + 1, why)
            else:
                yield (number := number + 1), row


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    file.seek(0)
    while line := file.readline(limits.LINE_LENGTH):
        if len(line) == limits.LINE_LENGTH:
            raise BadInput(
                "line_too_long", "{path}: a line is over {n:,} characters", path=path, n=len(line)
            )
        yield line.removeprefix("\ufeff")


class _JsonLines:
    """Keys are the headings, and `{"user": {"id": 7}}` has `user.id`."""

    has_sheets = False

    def __init__(self, path: Path, file: TextIO, reject: Reject) -> None:
        self.path, self._file, self.reject, self.views = path, file, reject, ["JSON Lines"]

    def top(self, view: str, count: int) -> Rows:
        yield 0, self._keys  # no line is the header

    def rows(self, view: str, after: int) -> Rows:
        for number, cells in self._records():
            yield number, [cells.get(key, "") for key in self._keys]

    @cached_property
    def _keys(self) -> list[str]:
        """From the whole file: in a log of events, the first rating may be on the last line."""
        keys: dict[str, str] = {}
        for number, cells in self._records():
            keys |= cells
            if len(keys) > _MOST_KEYS:
                raise over_limit(self.path, f"{_MOST_KEYS} keys, in row {number}")
        return list(keys)

    def _records(self) -> Iterator[tuple[int, dict[str, str]]]:
        for number, line in enumerate(_lines(self.path, self._file), 1):
            if line.isspace():
                continue
            try:
                cells = _flattened(_NUMBERS_AS_SPELT.decode(line))
            except (msgspec.DecodeError, RecursionError) as error:
                why = notice(
                    "bad_json_line",
                    "JSON Lines needs one whole object on each line ({detail})",
                    detail=str(error),
                )
                self.reject(number, why)
            else:
                yield number, cells


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _flattened(value, f"{prefix}{key}.")
        else:
            cells[prefix + key] = _text(value)
    return cells


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else str(value)
