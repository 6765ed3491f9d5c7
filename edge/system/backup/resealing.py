"""Sealing the backups that an earlier release left on a shelf with their secrets in the clear."""

import os
import shutil
import sqlite3
import zipfile
from contextlib import closing, suppress
from pathlib import Path

from edge.db import files
from edge.db.database import DATABASE_NAME, translated
from edge.system.backup import archive, sealing
from edge.system.backup.sealing import Secrets

_BLOCK = 2**20


def is_unsealed(backup: Path) -> bool:
    with suppress(*archive.DAMAGE, OSError), zipfile.ZipFile(backup) as old:
        return sealing.FILE not in old.namelist()
    return False


def seal(backup: Path, key: str, scratch: Path) -> None:
    """Its databases keep their format. `scratch` is on the box itself, and not on the shelf."""
    archive.extract(backup, scratch)
    with files.scratch(backup.parent) as beside:
        with (
            files.replacing(draft := beside / backup.name, private=True) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as new,
        ):
            _fill(new, scratch, beside, key)
        shutil.copystat(backup, draft)
        with backup.open("r+b") as old:
            draft.replace(backup)
            files.sync_folder(backup.parent)
            _overwrite(old.fileno())


def _fill(new: zipfile.ZipFile, folder: Path, beside: Path, key: str) -> None:
    password = None
    for name in archive.databases_in(folder):
        with translated(folder / name), closing(sqlite3.connect(folder / name)) as tx:
            archive.add_database(new, tx, folder / name, beside)
            password = sealing.broker_password(tx) if name == DATABASE_NAME else password
    archive.add_the_rest(new, folder, Secrets(sealing.authority_in(folder), password), key)


def _overwrite(descriptor: int) -> None:
    """Deleting a file leaves its bytes on the disk."""
    size = os.fstat(descriptor).st_size
    if os.fstat(descriptor).st_nlink:  # the owner keeps it under another name too
        return
    for start in range(0, size, _BLOCK):
        os.pwrite(descriptor, bytes(min(_BLOCK, size - start)), start)
    os.fsync(descriptor)
