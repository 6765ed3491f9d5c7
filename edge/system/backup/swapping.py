"""Putting other databases in place of a folder's own, which are set aside and never deleted.

Whenever power fails, the folder has its old database whole, the new one whole, or none. A process
that has the old one open finds that out at its next write: see `Db.is_replaced`.
"""

from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path

from edge.db import files
from edge.db.database import WRITE_LOCK, WRITE_WAIT_S
from edge.db.turns import Turns

QUARANTINE = "set-aside-"
_UNFINISHED = "unfinished"


def exclusively(folder: Path) -> AbstractContextManager[object]:
    """Nothing is written meanwhile."""
    return Turns(folder / WRITE_LOCK).take(WRITE_WAIT_S)


def swap_in(staged: Path, folder: Path, databases: list[str]) -> Path | None:
    """Call `exclusively`. `staged` is on the same disk. Files in its subfolders come along."""
    parts = [folder / f"{name}{end}" for name in databases for end in ("", "-wal", "-shm")]
    quarantine = _put_in_quarantine(folder, parts, [path.name for path in staged.glob("*/")])
    for path in staged.glob("*/*"):
        (target := folder / path.relative_to(staged)).parent.mkdir(mode=0o700, exist_ok=True)
        path.replace(target)
        files.sync_folder(target.parent)
    for part in parts:  # a database before its log, since without it the rest would be stale
        part.unlink(missing_ok=True)
        files.sync_folder(folder)
    for name in databases:
        (staged / name).rename(folder / name)
    files.sync_folder(folder)
    for mark in folder.glob(f"{QUARANTINE}*/{_UNFINISHED}"):
        mark.unlink()
        files.sync_folder(mark.parent)
    return quarantine


def undo_unfinished(folder: Path, name: str) -> None:
    """Call `exclusively`. If a power cut left no database, the one set aside comes back."""
    for mark in folder.glob(f"{QUARANTINE}*/{_UNFINISHED}"):
        for part in () if (folder / name).exists() else (f"{name}-wal", name):
            if mark.with_name(part).exists() and not (folder / part).exists():
                (folder / part).hardlink_to(mark.with_name(part))
                files.sync_folder(folder)
        mark.unlink()


def new_quarantine(folder: Path) -> Path:
    quarantine = next(path for n in count(1) if not (path := folder / f"{QUARANTINE}{n}").exists())
    files.make_private_folder(quarantine)
    return quarantine


def _put_in_quarantine(folder: Path, parts: list[Path], subfolders: list[str]) -> Path | None:
    """As links, which take no room. The result is a data folder that can be restored in turn."""
    if not any(part.exists() for part in parts):
        return None
    others = [path for name in subfolders for path in folder.glob(f"{name}/*")]
    quarantine = new_quarantine(folder)
    for path in filter(Path.is_file, [*parts, *others]):
        if not path.name.endswith("-shm"):
            (link := quarantine / path.relative_to(folder)).parent.mkdir(mode=0o700, exist_ok=True)
            link.hardlink_to(path)
            files.sync_folder(link.parent)
    (quarantine / _UNFINISHED).touch()
    files.sync_folder(quarantine)
    files.sync_folder(folder)
    return quarantine
