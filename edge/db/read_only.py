"""A failing card turns read-only. What it holds can still be served, exported and backed up."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from edge.core.errors import NeedsRepair, TryAgain

_OTHER_PLACES = ("/var/tmp", "/dev/shm")  # the last is memory, and so outlives the card


def refusal() -> TryAgain:
    return TryAgain(
        "disk_read_only",
        "the disk is read-only, so nothing can be saved; take a backup, and replace the card",
    )


PROBLEM = str(refusal())


def is_so(path: Path) -> bool:
    with suppress(OSError):
        return bool(os.statvfs(path).f_flag & os.ST_RDONLY)
    return False


def open_options(path: Path) -> tuple[str, str]:
    """The URI's parameters and the locking mode with which SQLite needs to make no file."""
    if not Path(f"{path}-wal").exists():
        return "mode=ro&immutable=1", "NORMAL"
    if Path(f"{path}-shm").exists():
        return "mode=ro", "NORMAL"
    return "mode=ro&vfs=unix-none", "EXCLUSIVE"  # which keeps the log's index in memory


def place_with_room(size: int) -> Path:
    """For temporary files that the data folder cannot take."""
    places = list(_OTHER_PLACES)
    with suppress(FileNotFoundError):  # all of the usual ones are on the card
        places.insert(0, tempfile.gettempdir())
    for place in places:
        if os.access(place, os.W_OK) and shutil.disk_usage(place).free > size:
            return Path(place)
    raise NeedsRepair(
        "no_room_for_copy",
        "the disk is read-only, and no other has {mb:,.0f} MB free for a working copy",
        mb=size / 1e6,
    )
