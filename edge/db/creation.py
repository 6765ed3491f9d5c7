"""A new data folder."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from sqlite_utils import Migrations

from edge.db import Tx, files
from edge.db.database import connect


def create_database(
    path: Path, schema: Migrations, fill: Callable[[Tx], None] = lambda tx: None
) -> bool:
    """It appears whole or not at all, and never in place of another. False if there is one."""
    folder = path.parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(folder.glob(f"{path.name}*")):  # a leftover -wal would be replayed into the new one
        return False
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch) / path.name
        draft.touch(mode=0o600)
        with connect(draft, "rw") as tx:
            with tx.atomic():
                schema.apply(tx)
                fill(tx)
            tx.enable_wal()
        try:
            path.hardlink_to(draft)
        except FileExistsError:
            return False
    files.sync_folder(folder)
    files.sync_folder(folder.absolute().parent)
    return True
