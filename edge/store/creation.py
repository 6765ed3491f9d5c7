"""A new data folder."""

import secrets
import tempfile
from datetime import datetime
from pathlib import Path

from edge.errors import BadInput
from edge.experiments.arms import DEFAULT_BOARD_EXPERIMENT, DEFAULT_MENU_EXPERIMENT
from edge.restaurant.settings import Settings
from edge.store import files, periods, restaurant
from edge.store.database import DATABASE_NAME, connect
from edge.store.schema import migrations


def create(folder: Path, settings: Settings, opened_at: datetime | None = None) -> None:
    """The database appears whole or not at all, and never in place of another."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    taken = BadInput(f"{folder} already holds a restaurant; nothing was changed")
    if any(folder.glob(f"{DATABASE_NAME}*")):  # a leftover -wal would be replayed into the new one
        raise taken
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch) / DATABASE_NAME
        draft.touch(mode=0o600)
        with connect(draft, "rw") as db:
            with db.atomic():
                migrations.apply(db)
                restaurant.insert(db, settings, secret=secrets.token_bytes(32))
                periods.start(db, DEFAULT_MENU_EXPERIMENT, opened_at)
                periods.start(db, DEFAULT_BOARD_EXPERIMENT, opened_at)
            db.enable_wal()
        try:
            (folder / DATABASE_NAME).hardlink_to(draft)
        except FileExistsError:
            raise taken from None
    files.sync_folder(folder)
    files.sync_folder(folder.absolute().parent)
