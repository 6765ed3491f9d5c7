"""Putting other databases in place of a folder's own, which are set aside and never deleted.

Whenever power fails, the folder has its old database whole, the new one whole, or none. A process
that has the old one open finds that out at its next write: see `Store.is_replaced`.
"""

from itertools import count
from pathlib import Path

from edge.errors import TryAgain
from edge.store import files
from edge.store.database import BUSY, WRITE_LOCK, WRITE_WAIT_S

ASIDE = "set-aside-"


def swap_in(staged: Path, folder: Path, databases: list[str]) -> Path | None:
    """`staged` is on the same disk. Files in its subfolders come along."""
    with files.holding(folder / WRITE_LOCK, WRITE_WAIT_S, TryAgain(BUSY)):
        parts = [folder / f"{name}{end}" for name in databases for end in ("", "-wal", "-shm")]
        aside = _set_aside(folder, parts, [path.name for path in staged.glob("*/")])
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
        return aside


def new_aside(folder: Path) -> Path:
    aside = next(path for n in count(1) if not (path := folder / f"{ASIDE}{n}").exists())
    files.make_private_folder(aside)
    return aside


def _set_aside(folder: Path, parts: list[Path], subfolders: list[str]) -> Path | None:
    """As links, which take no room. The result is a data folder that can be restored in turn."""
    if not any(part.exists() for part in parts):
        return None
    others = [path for name in subfolders for path in folder.glob(f"{name}/*")]
    aside = new_aside(folder)
    for path in filter(Path.is_file, [*parts, *others]):
        if not path.name.endswith("-shm"):
            (link := aside / path.relative_to(folder)).parent.mkdir(mode=0o700, exist_ok=True)
            link.hardlink_to(path)
            files.sync_folder(link.parent)
    files.sync_folder(aside)
    files.sync_folder(folder)
    return aside
