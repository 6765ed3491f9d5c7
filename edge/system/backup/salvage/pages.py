"""A database's pages, b-trees and records, read by https://sqlite.org/fileformat2.html alone.

SQLite reaches a row only from its tree's root. Its `.recover` is a shell command that Python lacks,
and it does not say which table a stray page belongs to.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

SIZE = 4096  # SQLite's default, which Maitre never changes
FILE_HEADER = 100
_LOG_HEADER, _FRAME_HEADER = struct.Struct(">I12x8s2I"), struct.Struct(">2I8s2I")
_BYTE_ORDERS = {0x377F0682: "<", 0x377F0683: ">"}  # of the log's checksums, by its magic number
_left_open: dict[tuple[Path, int], IO[bytes]] = {}
_INDEX_INTERIOR, _TABLE_INTERIOR, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_FLOAT = 7
_LEAST_LOCAL = (SIZE - 12) * 32 // 255 - 23
_GARBLED = (ValueError, IndexError, struct.error)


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


class Cell(NamedTuple):
    rowid: int | None  # None in an index, and in a table without rowids
    values: list[Any]


class Node:
    """One page of a tree. `is_sound` is false for any other page, and once a cell is garbled."""

    def __init__(self, pages: Pages, number: int) -> None:
        self._pages, self._data = pages, pages[number]
        self._start = FILE_HEADER if number == 1 else 0
        self._kind, count = struct.unpack_from(">B2xH", self._data, self._start)
        self._is_interior = self._kind in (_INDEX_INTERIOR, _TABLE_INTERIOR)
        first = self._start + (12 if self._is_interior else 8)
        is_node = self._is_interior or self._kind in (_INDEX_LEAF, _TABLE_LEAF)
        self.is_sound = is_node and first + 2 * count <= SIZE
        self._cells = struct.unpack_from(f">{count}H", self._data, first) if self.is_sound else ()

    def children(self) -> list[int]:
        places = [*self._cells, self._start + 8] if self.is_sound and self._is_interior else []
        return [int.from_bytes(self._data[at : at + 4]) for at in places]

    def cells(self) -> Iterator[Cell]:
        for at in self._cells if self._kind != _TABLE_INTERIOR else ():
            try:
                yield self._cell(at + 4 * self._is_interior)
            except _GARBLED:
                self.is_sound = False

    def _cell(self, at: int) -> Cell:
        length, at = _varint(self._data, at)
        rowid, most_local = None, (SIZE - 12) * 64 // 255 - 23
        if self._kind == _TABLE_LEAF:
            (rowid, at), most_local = _varint(self._data, at), SIZE - 35
        if length <= most_local:
            return Cell(rowid, _record(self._data[at : at + length]))
        local = _LEAST_LOCAL + (length - _LEAST_LOCAL) % (SIZE - 4)
        end = at + (local if local <= most_local else _LEAST_LOCAL)
        rest = self._overflow(int.from_bytes(self._data[end : end + 4]), length - (end - at))
        return Cell(rowid, _record(self._data[at:end] + rest))

    def _overflow(self, number: int, length: int) -> bytes:
        parts: dict[int, bytes] = {}
        for _ in range(0, length, SIZE - 4):
            if number in parts or not any(page := self._pages[number]):
                raise ValueError("an overflow page is gone")
            parts[number], number = page[4:], int.from_bytes(page[:4])
        return b"".join(parts.values())[:length]


def reach(pages: Pages, root: int) -> tuple[set[int], bool]:
    """The pages that can be reached from a root, and whether that is all of its tree."""
    found, waiting, is_whole = set(), [root], True
    while waiting:
        if (number := waiting.pop()) in found or not (node := Node(pages, number)).is_sound:
            is_whole = False
        else:
            found.add(number)
            waiting += node.children()
    return found, is_whole


def _record(payload: bytes) -> list[Any]:
    header_end, at = _varint(payload, 0)
    values, start = [], header_end
    while at < header_end:
        kind, at = _varint(payload, at)
        value, start = _value(kind, payload, start)
        values.append(value)
    if start != len(payload) or not values:
        raise ValueError("a record has the wrong length")
    return values


def _value(kind: int, payload: bytes, start: int) -> tuple[Any, int]:
    if kind in _CONSTANTS:
        return _CONSTANTS[kind], start
    if kind in _INTEGER_BYTES:
        end = start + _INTEGER_BYTES[kind]
        return int.from_bytes(payload[start:end], signed=True), end
    if kind == _FLOAT:
        return struct.unpack_from(">d", payload, start)[0], start + 8
    if kind < 12:
        raise ValueError("a value has a reserved type")
    end = start + (kind - 12) // 2
    return payload[start:end].decode() if kind % 2 else payload[start:end], end


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """No length and no rowid of Maitre's needs the ninth byte."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError("a number is too long")
