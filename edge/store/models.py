"""Installed bundles: files in the data folder, and the order in which they were installed."""

from pathlib import Path

from sqlite_utils import Database

from edge.restaurant.settings import now
from edge.store import files, restaurant, values
from edge.store.database import Store


def path(store: Store, model: str) -> Path:
    return store.folder / "models" / f"{model}.bundle"


def install(store: Store, model: str, bundle: bytes) -> None:
    # The file comes first, so that the database never names one that a power cut took.
    path(store, model).parent.mkdir(mode=0o700, exist_ok=True)
    files.sync_folder(store.folder)
    files.write_durably(path(store, model), bundle)
    with store.write() as db:
        row = {"id": model, "installed_at": values.time_text(now())}
        values.insert(db, "models", row, "REPLACE")
        restaurant.setup_changed(db)


def installed(db: Database) -> dict[int, str]:
    """Model ids by install number, the active one first."""
    return dict(db.execute("SELECT serial, id FROM models ORDER BY serial DESC").fetchall())
