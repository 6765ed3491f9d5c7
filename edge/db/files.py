"""Files that survive a power cut, and locks between processes."""

import fcntl
import glob
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from edge.db import read_only

_RESERVE, _RESERVE_BYTES = "reserve", 256 * 1024


def write_durably(path: Path, data: bytes, private: bool = False) -> None:
    try:
        with replacing(path, private) as file:
            file.write(data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    """Afterwards `path` holds all of the old bytes or all of the new, whenever power fails."""
    for earlier in path.parent.glob(f".{glob.escape(path.name)}.*.draft"):
        if not Path("/proc", earlier.suffixes[-2][1:]).exists():  # its writer was killed
            earlier.unlink(missing_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A temporary folder. One that a power cut leaves behind goes when the next is made."""
    prefix = f".maitre-scratch-{socket.gethostname()}."  # a lock may not reach across a network
    for earlier in parent.glob(f"{glob.escape(prefix)}*"):
        with suppress(OSError), locked_folder(earlier):
            shutil.rmtree(earlier)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as made, locked_folder(Path(made)):
        yield Path(made)


@contextmanager
def locked_folder(folder: Path, mode: int = fcntl.LOCK_EX | fcntl.LOCK_NB) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


def make_private_folder(folder: Path) -> None:
    """If it is missing. Its name is on the disk before anything is put in it."""
    folder.mkdir(mode=0o700, exist_ok=True)
    sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def holding(path: Path, wait_s: float, refusal: Exception) -> Iterator[None]:
    """`lock` for the length of a block. `refusal` is raised on timeout."""
    if (held := lock(path, wait_s)) is None:
        raise refusal
    try:
        yield
    finally:
        os.close(held)


def lock(path: Path, wait_s: float) -> int | None:
    """A descriptor that holds `path` until it is closed or its process dies; None on timeout."""
    if read_only.is_so(path.parent) and not path.exists():
        descriptor = os.open(path.parent, os.O_RDONLY)
    else:
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    deadline = time.monotonic() + wait_s
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                os.close(descriptor)
                return None
            time.sleep(0.002)
        else:
            return descriptor


def keep_or_release_reserve(folder: Path) -> None:
    """Call before opening the database: even to read it, SQLite must first make a small file."""
    with suppress(OSError):
        free = shutil.disk_usage(folder).free
        if free < _RESERVE_BYTES:
            (folder / _RESERVE).unlink()
        elif free > 4 * _RESERVE_BYTES:
            with (folder / _RESERVE).open("ab") as file:
                os.posix_fallocate(file.fileno(), 0, _RESERVE_BYTES)
