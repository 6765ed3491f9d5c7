"""Rows of text, from a CSV, TSV or JSON Lines file or from a workbook."""

import csv
import gzip
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TextIO

from edge.core import limits
from edge.core.errors import BadInput, BadRow
from edge.importing.tabular.json_lines import JsonLines
from edge.importing.tabular.options import Options

Rows = Iterator[tuple[int, list[str]]]  # numbered as a spreadsheet does
Reject = Callable[[int, str], None]  # is told a row's number, and what is wrong with it

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')  # a list too, so that its refusal can say why


class NotText(BadInput):
    pass


class Source(Protocol):
    """It can be read in several ways: with one separator or another, or sheet by sheet."""

    path: Path
    ways: list[str]
    has_sheets: bool

    @property
    def reject(self) -> Reject: ...

    def top(self, way: str, count: int) -> Rows: ...

    def rows(self, way: str, after: int) -> Rows: ...


@contextmanager
def opened(path: Path, options: Options, most_lines: int | None = None) -> Iterator[Source]:
    if not path.is_file():
        raise BadInput(f"{path}: not a file; save what it gives to one, and import that")
    if path.stat().st_size > limits.FILE_BYTES:
        raise BadInput(f"{path}: over the limit of {limits.FILE_BYTES // 2**20} MiB; split it")
    if not path.stat().st_size:
        raise BadInput(f"{path}: it is empty")
    if not zipfile.is_zipfile(path):
        _require_few_lines(path, most_lines or limits.FILE_LINES)
    with _opened(path, options, open, partial(_refuse, path)) as source:
        yield source


def streamed(path: Path, options: Options, reject: Reject) -> AbstractContextManager[Source]:
    """Text of any length, which may be gzipped. A broken row need not be the end of it."""
    return _opened(path, options, gzip.open if path.suffix == ".gz" else open, reject)


def _refuse(path: Path, row: int, problem: str) -> None:
    raise BadRow(path, row, problem) from None


@contextmanager
def _opened(
    path: Path, options: Options, opener: Callable[..., Any], reject: Reject
) -> Iterator[Source]:
    if zipfile.is_zipfile(path):
        from edge.importing.tabular.workbook import (
            Workbook,  # here, to keep openpyxl out of serving
        )

        with closing(Workbook(path, options.sheet, reject)) as workbook:
            yield workbook
        return
    try:
        with opener(path, "rt", encoding=options.encoding, newline="") as file:
            if _JSON.match(file.read(1000).removeprefix("\ufeff")):
                yield JsonLines(path, partial(_lines, path, file), reject)
            else:
                yield _TextFile(path, file, reject)
    except UnicodeError:
        raise NotText(
            f'{path}: neither {options.encoding} text nor xlsx; save it as "CSV UTF-8" or xlsx, '
            "or name its encoding with --encoding (Windows often uses cp1252 or utf-16)"
        ) from None


def too_long(path: Path, most_lines: int | None = None) -> BadInput:
    most_lines = most_lines or limits.FILE_LINES
    return BadInput(f"{path}: over the limit of {most_lines:,} lines; split it by date")


def _require_few_lines(path: Path, most_lines: int) -> None:
    with path.open("rb") as file:
        chunks = iter(partial(file.read, 2**20), b"")
        if sum(max(c.count(b"\n"), c.count(b"\r")) for c in chunks) > most_lines:
            raise too_long(path, most_lines)


class _TextFile:
    has_sheets = False

    def __init__(self, path: Path, file: TextIO, reject: Reject) -> None:
        self.path, self._file, self.reject, self.ways = path, file, reject, list(",;\t|")

    def top(self, way: str, count: int) -> Rows:
        """Unlike `rows`, this forgives a title's stray quote, and a wrong separator."""
        lines = list(islice(_lines(self.path, self._file), count))
        for start in range(len(lines)):
            try:
                row = next(csv.reader(lines[start:], delimiter=way, skipinitialspace=True))
            except csv.Error:
                row = []
            yield start + 1, row

    def rows(self, way: str, after: int) -> Rows:
        lines = islice(_lines(self.path, self._file), max(after - 1, 0), None)
        if after:
            next(csv.reader(lines, delimiter=way, skipinitialspace=True))  # it may span lines
        reader = csv.reader(lines, delimiter=way, skipinitialspace=True, strict=True)
        number = after
        while True:
            read = reader.line_num
            try:
                row = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                for _ in range(reader.line_num - read):  # an open quote swallows what follows
                    self.reject(number := number + 1, f"check its quotes ({error})")
            else:
                yield (number := number + 1), row


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    file.seek(0)
    while line := file.readline(limits.LINE_LENGTH):
        if len(line) == limits.LINE_LENGTH:
            raise BadInput(f"{path}: a line is over {limits.LINE_LENGTH:,} characters")
        yield line.removeprefix("\ufeff")
