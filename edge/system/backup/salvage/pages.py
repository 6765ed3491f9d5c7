"""A database's pages, read without SQLite, as laid out in https://sqlite.org/fileformat2.html.

SQLite reaches a row only from its tree's root. Its `.recover` is a shell command that Python lacks,
and it does not say which table a stray page belongs to.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

SIZE = 4096  # SQLite's default, which Maitre never changes
FILE_HEADER = 100

_LOG_HEADER, _FRAME_HEADER = struct.Struct(">I12x8s2I"), struct.Struct(">2I8s2I")
_BYTE_ORDERS = {0x377F0682: "<", 0x377F0683: ">"}  # of the log's checksums, by its magic number
_left_open: dict[tuple[Path, int], IO[bytes]] = {}


class Pages:
    """The latest committed state of each page, from the write-ahead log or else the file."""

    def __init__(self, path: Path) -> None:
        self._file = _left_open.pop(_identity(path), None) or _open(path)
        self._path, self._log = path, _open(path.with_name(f"{path.name}-wal"))
        self._frames = _committed_frames(self._log) if self._log else {}
        self.count = max([path.stat().st_size // SIZE if self._file else 0, *self._frames])

    def __getitem__(self, number: int) -> bytes:
        """Zeros for a page that is gone, or that the card cannot read."""
        file, start = self._file, (number - 1) * SIZE
        if number in self._frames:
            file, start = self._log, self._frames[number]
        with suppress(OSError):
            if file and number > 0:
                file.seek(start)
                return file.read(SIZE).ljust(SIZE, b"\0")
        return bytes(SIZE)

    def free(self) -> set[int]:
        """They may still hold rows that were deleted."""
        found: set[int] = set()
        (trunk,) = struct.unpack_from(">I", self[1], 32)
        while trunk and trunk not in found:
            following, count, *leaves = struct.unpack(f">{SIZE // 4}I", self[trunk])
            found |= {trunk, *leaves[:count]}
            trunk = following
        return found

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        """Closing a file drops its process's locks on it, which SQLite needs if it stays in use."""
        if self._log:
            self._log.close()
        if self._file and failure:
            _left_open[_identity(self._path)] = self._file
        elif self._file:
            self._file.close()


def _open(path: Path) -> IO[bytes] | None:
    return path.open("rb", buffering=0) if path.exists() else None


def _identity(path: Path) -> tuple[Path, int]:
    return path, path.stat().st_ino if path.exists() else 0


def _committed_frames(log: IO[bytes]) -> dict[int, int]:
    """Where each page lies in the log."""
    committed: dict[int, int] = {}
    pending: dict[int, int] = {}
    with suppress(OSError):
        for page, start, is_commit in _valid_frames(log):
            pending[page] = start
            if is_commit:
                committed |= pending
                pending.clear()
    return committed


def _valid_frames(log: IO[bytes]) -> Iterator[tuple[int, int, bool]]:
    header = log.read(_LOG_HEADER.size).ljust(_LOG_HEADER.size, b"\0")
    magic, salt, *sums = _LOG_HEADER.unpack(header)
    size = _FRAME_HEADER.size + SIZE
    while magic in _BYTE_ORDERS and len(frame := log.read(size)) == size:
        page, size_after_commit, its_salt, *its_sums = _FRAME_HEADER.unpack_from(frame)
        sums = _checksum(frame[:8] + frame[-SIZE:], _BYTE_ORDERS[magic], *sums)
        if its_salt != salt or its_sums != sums:
            return
        yield page, log.tell() - SIZE, bool(size_after_commit)


def _checksum(data: bytes, order: str, first: int, second: int) -> list[int]:
    for even, odd in struct.iter_unpack(f"{order}2I", data):
        first = (first + even + second) & 0xFFFFFFFF
        second = (second + odd + first) & 0xFFFFFFFF
    return [first, second]
