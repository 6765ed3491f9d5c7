"""An xlsx, xls or ods workbook's sheets, as the text that their CSV would have.

calamine holds a whole sheet in memory, as a rectangle, and aborts if it cannot. Two cells far
apart can ask for gigabytes. So it runs in a child process whose memory is limited.
"""

import json
import signal
import subprocess
import sys
import tempfile
import zipfile
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from edge.core import limits
from edge.core.errors import BadInput
from edge.importing.tabular import sheet_cells
from edge.importing.tabular.sheet_cells import Exit
from edge.importing.tabular.sources import Parts, Reject, Rows, over_limit, too_long, unknown_sheet

_BATCH = msgspec.json.Decoder(list[tuple[int, list[str]]])
_OUT_OF_ROOM = (Exit.TOO_LARGE, -signal.SIGABRT, -signal.SIGKILL, -signal.SIGXCPU, -signal.SIGXFSZ)


class _Sheet(NamedTuple):
    has_formats: bool
    batches: list[int]  # where each of its lines begins in the child's output


class Workbook(Parts):
    def __init__(self, path: Path, file: IO[bytes], sheet: str | None, reject: Reject) -> None:
        self.path, self.reject, self._file, self._wanted = path, reject, file, sheet
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
                    mib = limits.WORKBOOK_BYTES // 2**20
                    raise over_limit(path, f"{mib} MiB unpacked; save it as CSV")
        self._cells = tempfile.TemporaryFile()  # noqa: SIM115 - see close

    @property
    def views(self) -> list[str]:
        return list(self._sheets)

    def top(self, view: str, count: int) -> Rows:
        return takewhile(lambda row: row[0] <= count, self.rows(view, 0))

    def rows(self, view: str, after: int) -> Rows:
        for start in self._sheets[view].batches:
            self._cells.seek(start)
            batch = _BATCH.decode(self._cells.readline())
            yield from batch if batch[0][0] > after else (row for row in batch if row[0] > after)

    def hides_formats(self, view: str) -> bool:
        return not self._sheets[view].has_formats

    def close(self) -> None:
        self._cells.close()

    @cached_property
    def _sheets(self) -> dict[str, _Sheet]:
        self._convert()
        self._cells.seek(0)
        names, sheets = json.loads(self._cells.readline()), dict[str, _Sheet]()
        while line := self._cells.readline():
            if line.startswith(b"{"):
                about = json.loads(line)
                batches = sheets.setdefault(about["name"], _Sheet(about["has_formats"], [])).batches
            else:
                batches.append(self._cells.tell() - len(line))
        if not sheets:
            raise unknown_sheet(self.path, names)
        return sheets

    def _convert(self) -> None:
        most = limits.WORKBOOK_MEMORY, limits.FILE_BYTES, limits.FILE_LINES
        arguments = json.dumps([self._wanted, *most])
        self._file.seek(0)
        child = subprocess.run(
            [sys.executable, "-m", sheet_cells.__name__, arguments],
            cwd=Path(sheet_cells.__file__).parents[3],
            stdin=self._file,
            stdout=self._cells,
            stderr=subprocess.DEVNULL,
            check=False,
        )
        if child.returncode:
            raise _failure(self.path, child.returncode)


def _failure(path: Path, code: int) -> BadInput:
    if code == Exit.TOO_LONG:
        return too_long(path, limits.FILE_LINES)
    if code in _OUT_OF_ROOM:
        mib = limits.WORKBOOK_MEMORY // 2**20
        remedy = "delete any stray cells far from the table, or save it as CSV"
        return over_limit(path, f"{mib:,} MiB of memory for a sheet; {remedy}")
    if code == Exit.LOCKED:
        return BadInput("locked_file", "{path}: it has a password; save it without one", path=path)
    if code == Exit.NO_ROOM:
        return BadInput(
            "no_room_for_sheet", "{path}: there is no disk space to unpack it", path=path
        )
    return BadInput(
        "bad_workbook",
        "{path}: not a workbook, or a damaged one; save it again as xlsx or CSV",
        path=path,
    )
