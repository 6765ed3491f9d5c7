"""A zipped export. Its tables are chosen among as a workbook's sheets are."""

import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

from edge.core import limits
from edge.core.errors import BadInput
from edge.importing.tabular import sources
from edge.importing.tabular.sources import Parts, Reject, Rows, Source, over_limit, unknown_sheet

_TEXT = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # Python unpacks the others with no bound
_MOST_FILES = 100
_SAMPLE_ROWS = 30


class Archive(Parts):
    """A view is a file's name, or `FILE: SHEET`."""

    def __init__(
        self,
        path: Path,
        file: IO[bytes],
        encoding: str,
        wanted: str | None,
        reject: Reject,
        most_lines: int | None,
    ) -> None:
        self.path, self.reject, self._encoding, self._wanted = path, reject, encoding, wanted or ""
        self._open, self._most_lines = ExitStack(), most_lines
        self._zip = zipfile.ZipFile(file)
        self._members = list(filter(_is_table, self._zip.infolist()))
        if not self._members:
            raise BadInput(
                "no_table_in_zip", "{path}: it holds no CSV, xlsx, xls or ods file", path=path
            )

    @property
    def views(self) -> list[str]:
        return list(self._tables)

    def top(self, view: str, count: int) -> Rows:
        source, own = self._tables[view]
        return source.top(own, count)

    def rows(self, view: str, after: int) -> Rows:
        source, own = self._tables[view]
        return source.rows(own, after)

    def separator(self, view: str) -> str | None:
        return sources.separator_of(*self._tables[view])

    def hides_formats(self, view: str) -> bool:
        source, own = self._tables[view]
        return isinstance(source, Parts) and source.hides_formats(own)

    def close(self) -> None:
        self._open.close()

    @cached_property
    def _tables(self) -> dict[str, tuple[Source, str]]:
        file, _, sheet = self._wanted.partition(": ")
        members = [m for m in self._members if file.casefold() in ("", *_names(m))]
        if not members:
            raise unknown_sheet(self.path, [member.filename for member in self._members])
        self._require_small(members)
        tables: dict[str, tuple[Source, str]] = {}
        for member in members:
            source = self._source(member, sheet or None)
            if source.has_sheets:
                tables |= {f"{member.filename}: {view}": (source, view) for view in source.views}
            else:
                tables[member.filename] = source, max(source.views, key=lambda v: _fit(source, v))
        return tables

    def _require_small(self, members: list[zipfile.ZipInfo]) -> None:
        if len(members) > _MOST_FILES:
            raise over_limit(self.path, f"{_MOST_FILES} tables; unpack it")
        if sum(member.file_size for member in members) > limits.FILE_BYTES:
            raise over_limit(self.path, f"{limits.FILE_BYTES // 2**20} MiB unpacked; split it")

    def _source(self, member: zipfile.ZipInfo, sheet: str | None) -> Source:
        file = self._open.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - see close
        with self._explained(member), self._zip.open(member) as packed:
            shutil.copyfileobj(packed, file)  # no more than its stated size
        file.flush()
        opened = sources.of_one_file(
            self.path, file, self._encoding, sheet, self.reject, self._most_lines
        )
        return self._open.enter_context(opened)

    @contextmanager
    def _explained(self, member: zipfile.ZipInfo) -> Iterator[None]:
        unreadable = BadInput(
            "bad_zip",
            "{path}: {name!r} in it is damaged, locked or packed in an unusual way; "
            "unpack it, and import that file",
            path=self.path,
            name=member.filename[:60],
        )
        if member.compress_type not in _METHODS:
            raise unreadable
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
            raise unreadable from None


def _is_table(member: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(member.filename)
    is_litter = name.name.startswith((".", "~$"))  # of macOS and of Excel
    return name.suffix.casefold() in _TEXT + _WORKBOOKS and member.file_size > 0 and not is_litter


def _names(member: zipfile.ZipInfo) -> tuple[str, str]:
    return (whole := member.filename.casefold()), PurePosixPath(whole).name


def _fit(source: Source, separator: str) -> tuple[int, int]:
    """The right separator gives most rows the same number of cells."""
    widths = Counter(len(row) for _, row in source.top(separator, _SAMPLE_ROWS) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))
