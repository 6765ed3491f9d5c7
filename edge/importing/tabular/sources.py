"""Rows of text, from a CSV, TSV or JSON Lines file, a workbook, or a zip of those."""

import csv
import gzip
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal, Protocol, TextIO

import msgspec

from edge.core import limits
from edge.core.errors import BadInput, BadRow
from edge.core.wording import Notice, notice
from edge.importing.tabular.options import Options

Rows = Iterator[tuple[int, list[str]]]  # numbered as a spreadsheet does
Reject = Callable[[int, Notice], None]  # is given a row's number, and what is wrong with it

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')  # a list too, so that its refusal can say why
_OLD_EXCEL = bytes.fromhex("d0cf11e0a1b11ae1")
_OF_A_WORKBOOK = frozenset({"[Content_Types].xml", "xl/workbook.xml", "content.xml"})
_MOST_KEYS = 500
_NUMBERS_AS_SPELT = msgspec.json.Decoder(dict[str, Any], float_hook=str)


class Source(Protocol):
    """Its views are the tables that it may hold: one for each separator, or for each sheet."""

    path: Path
    has_sheets: bool

    @property
    def views(self) -> list[str]: ...

    @property
    def reject(self) -> Reject: ...

    def top(self, view: str, count: int) -> Rows: ...

    def rows(self, view: str, after: int) -> Rows: ...


class Parts:
    """A source whose views are different tables: a workbook's sheets, or a zip's files."""

    has_sheets = True

    def separator(self, view: str) -> str | None:
        return None

    def hides_formats(self, view: str) -> bool:
        """Whether a cell that shows 10% comes as 0.1."""
        return False


def separator_of(source: Source, view: str) -> str | None:
    """None for a sheet."""
    return source.separator(view) if isinstance(source, Parts) else view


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
    with _opened(path, options, partial(_refuse, path), most_lines or limits.FILE_LINES) as source:
        yield source


def streamed(path: Path, options: Options, reject: Reject) -> AbstractContextManager[Source]:
    """Text of any length, which may be gzipped. A broken row need not be the end of it."""
    return _opened(path, options, reject, None)


def unknown_sheet(path: Path, names: list[str]) -> BadInput:
    return BadInput(
        "unknown_sheet", "{path}: choose a sheet from {listed}", path=path, listed=choices(names)
    )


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
    path: Path, options: Options, reject: Reject, most_lines: int | None
) -> Iterator[Source]:
    from edge.importing.tabular.archive import Archive  # which opens its files with this module

    opener: Callable[..., Any] = gzip.open if path.suffix == ".gz" and not most_lines else open
    with opener(path, "rb") as file:
        reading = path, file, options.encoding, options.sheet, reject, most_lines
        is_archive = _kind(path, file) == "archive"
        with closing(Archive(*reading)) if is_archive else of_one_file(*reading) as source:
            yield source


@contextmanager
def of_one_file(
    path: Path,
    file: IO[bytes],
    encoding: str,
    sheet: str | None,
    reject: Reject,
    most_lines: int | None,
) -> Iterator[Source]:
    from edge.importing.tabular.workbook import Workbook

    if _kind(path, file) == "workbook":
        with closing(Workbook(path, file, sheet, reject)) as book:
            yield book
        return
    file.seek(0)
    marked = json.detect_encoding(file.read(4))  # UTF-8 unless the first bytes say otherwise
    file.seek(0)
    text = io.TextIOWrapper(file, encoding if marked == "utf-8" else marked, newline="")
    try:
        start = text.read(1000)
        if most_lines:
            _require_few_lines(path, text, most_lines)
        yield (_JsonLines if _JSON.match(start) else _TextFile)(path, text, reject)
    except UnicodeError:
        raise BadInput(
            "not_a_table",
            '{path}: neither {encoding} text nor a workbook; save it as "CSV UTF-8" or xlsx',
            path=path,
            encoding=text.encoding.removesuffix("-sig"),
        ) from None
    finally:
        text.detach()


def _kind(path: Path, file: IO[bytes]) -> Literal["text", "workbook", "archive"]:
    """By content, since many an export that is called .xls is text."""
    file.seek(0)
    if not (start := file.read(8)).startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "workbook" if start == _OLD_EXCEL else "text"
    try:
        with zipfile.ZipFile(file) as archive:
            return "archive" if _OF_A_WORKBOOK.isdisjoint(archive.namelist()) else "workbook"
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        raise BadInput(
            "zip_cut_short",
            "{path}: a damaged or incomplete zip, xlsx or ods file; download or save it again",
            path=path,
        ) from None


def over_limit(path: Path, limit: str) -> BadInput:
    return BadInput("table_over_limit", "{path}: over the limit of {limit}", path=path, limit=limit)


def too_long(path: Path, most: int) -> BadInput:
    return over_limit(path, f"{most:,} lines; split it by date")


def _require_few_lines(path: Path, file: TextIO, most_lines: int) -> None:
    file.seek(0)
    chunks = iter(partial(file.read, 2**20), "")
    if sum(max(chunk.count("\n"), chunk.count("\r")) for chunk in chunks) > most_lines:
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
                for row in reader:
                    yield (number := number + 1), row
                    read = reader.line_num
            except csv.Error as error:
                why = notice("bad_quotes", "check its quotes ({detail})", detail=str(error))
                for _ in range(reader.line_num - read):  # an open quote swallows what follows
                    self.reject(number := number + 1, why)
            else:
                return


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    file.seek(0)
    while line := file.readline(limits.LINE_LENGTH):
        if len(line) == limits.LINE_LENGTH:
            raise BadInput(
                "line_too_long", "{path}: a line is over {n:,} characters", path=path, n=len(line)
            )
        yield line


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
