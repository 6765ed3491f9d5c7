"""Files that survive a power cut, and locks between processes."""

import fcntl
import glob
import os
import time
from pathlib import Path


def write_durably(path: Path, data: bytes, private: bool = False) -> None:
    """Afterwards `path` holds all of the old bytes or all of the new, whenever power fails."""
    for earlier in path.parent.glob(f".{glob.escape(path.name)}.*.draft"):
        if not Path("/proc", earlier.suffixes[-2][1:]).exists():  # its writer was killed
            earlier.unlink(missing_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def lock(path: Path, wait_s: float) -> int | None:
    """A descriptor that holds `path` until it is closed or its process dies; None on timeout."""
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
