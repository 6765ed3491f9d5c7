"""A new data folder."""

import secrets
import tempfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database, Migrations

from edge.errors import BadInput
from edge.experiments.arms import DEFAULT_BOARD_EXPERIMENT, DEFAULT_MENU_EXPERIMENT
from edge.restaurant.settings import Settings
from edge.store import files, periods, reserve, restaurant
from edge.store.database import DATABASE_NAME, connect
from edge.store.schema import migrations


def create(folder: Path, settings: Settings, opened_at: datetime | None = None) -> None:
    def fill(db: Database) -> None:
        restaurant.insert(db, settings, secret=secrets.token_bytes(32))
        periods.start(db, DEFAULT_MENU_EXPERIMENT, opened_at)
        periods.start(db, DEFAULT_BOARD_EXPERIMENT, opened_at)

    if not create_database(folder / DATABASE_NAME, migrations, fill):
        raise BadInput(f"{folder} already holds a restaurant; nothing was changed")
    reserve.keep_or_release(folder)


def create_database(
    path: Path, schema: Migrations, fill: Callable[[Database], None] = lambda db: None
) -> bool:
    """It appears whole or not at all, and never in place of another. False if there is one."""
    folder = path.parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(folder.glob(f"{path.name}*")):  # a leftover -wal would be replayed into the new one
        return False
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch) / path.name
        draft.touch(mode=0o600)
        with connect(draft, "rw") as db:
            with db.atomic():
                schema.apply(db)
                fill(db)
            db.enable_wal()
        try:
            path.hardlink_to(draft)
        except FileExistsError:
            return False
    files.sync_folder(folder)
    files.sync_folder(folder.absolute().parent)
    return True
