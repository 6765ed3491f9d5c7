"""A little room, held back. Even to read its database, SQLite must first make a small file."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

_NAME, _BYTES = "reserve", 256 * 1024


def keep_or_release(folder: Path) -> None:
    """Call before opening the database."""
    with suppress(OSError):
        free = shutil.disk_usage(folder).free
        if free < _BYTES:
            (folder / _NAME).unlink()
        elif free > 4 * _BYTES:
            with (folder / _NAME).open("ab") as file:
                os.posix_fallocate(file.fileno(), 0, _BYTES)
