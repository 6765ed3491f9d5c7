"""The set-up and the incidents. They are files, since an alert may be about the database's disk."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec

from edge.alerts.model.incidents import Book
from edge.alerts.model.setup import Setup
from edge.core.errors import NeedsRepair, TryAgain
from edge.db import files

FOLDER = "alerts"
SETUP_FILE = f"{FOLDER}/setup.json"
_ROOM = 64 * 1024
_EDIT_WAIT_S = 5

Page = tuple[int, Book]  # the higher number is the newer


class Whose(StrEnum):
    """One data folder may be both."""

    RESTAURANT = "restaurant"
    OFFICE = "office"


def setup(folder: Path) -> Setup:
    try:
        return msgspec.json.decode((folder / SETUP_FILE).read_bytes(), type=Setup)
    except FileNotFoundError:
        return Setup()
    except (msgspec.DecodeError, UnicodeDecodeError):  # its message may quote an address
        raise NeedsRepair(
            "alerts_damaged",
            "{file} is damaged; delete it, and set up alerts again",
            file=folder / SETUP_FILE,
        ) from None


def edit_setup(folder: Path, change: Callable[[Setup], Setup]) -> Setup:
    busy = TryAgain("alerts_busy", "someone else is changing the alerts; try again")
    try:
        files.make_private_folder(folder / FOLDER)
        with files.holding(folder / FOLDER / "setup.lock", _EDIT_WAIT_S, busy):
            if (new := change(old := setup(folder))) != old:
                files.write_durably(folder / SETUP_FILE, msgspec.json.encode(new), private=True)
    except OSError as error:
        raise TryAgain(
            "alerts_not_saved", "the alerts could not be saved: {why}", why=error.strerror
        ) from None
    for whose in Whose:
        BookFiles(folder, whose).reserve()
    return new


def book(folder: Path) -> Book:
    """All that the folder's watchers last wrote, for showing."""
    books = [BookFiles(folder, whose).read() for whose in Whose]
    incidents = sorted((i for each in books for i in each.incidents), key=lambda i: i.began_at)
    return Book(tuple(incidents), {id: why for b in books for id, why in b.failures.items()})


class BookFiles:
    """Two files are overwritten in turn, in room that they already have.

    So a full disk takes the write, and a power cut spoils only the newer one, which zlib's checksum
    shows.
    """

    def __init__(self, folder: Path, whose: Whose) -> None:
        self._paths = [folder / FOLDER / f"{whose}-{turn}" for turn in (0, 1)]
        self._lock = folder / FOLDER / f"{whose}.lock"

    def claim(self) -> int | None:
        """A descriptor that lets this process write, or None if another one does."""
        if not self._lock.parent.is_dir():
            files.make_private_folder(self._lock.parent)
        return files.lock(self._lock, wait_s=0)

    def reserve(self) -> None:
        with suppress(OSError):
            for path in self._paths:
                with path.open("ab") as file:
                    os.posix_fallocate(file.fileno(), 0, _ROOM)
            files.sync_folder(self._lock.parent)

    def read(self) -> Book:
        return self._newest()[1]

    def write(self, book: Book) -> None:
        number = self._newest()[0] + 1
        self.reserve()
        with self._paths[number % 2].open("r+b") as file:
            file.write(zlib.compress(msgspec.json.encode((number, book))))
            file.flush()
            os.fsync(file.fileno())

    def _newest(self) -> Page:
        pages: list[Page] = [(0, Book())]
        for path in self._paths:
            with suppress(FileNotFoundError, zlib.error, msgspec.DecodeError):
                pages.append(msgspec.json.decode(zlib.decompress(path.read_bytes()), type=Page))
        return max(pages, key=lambda page: page[0])
