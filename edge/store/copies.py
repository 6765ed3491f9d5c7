"""A copy of the data folder, taken while it is in use. Unzipped, it is a data folder."""

import sqlite3
import tempfile
import zipfile
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from edge.store import models
from edge.store.database import DATABASE_NAME, Store


def zipped(store: Store) -> IO[bytes]:
    """A nameless file that goes once closed. It is on the data's disk: /tmp may be memory."""
    archive = tempfile.TemporaryFile(dir=store.folder)  # noqa: SIM115 - the caller closes it
    with tempfile.TemporaryDirectory(dir=store.folder) as scratch:
        draft = Path(scratch) / DATABASE_NAME
        with store.read() as db, closing(sqlite3.connect(draft)) as copy:
            installed = models.installed(db).values()
            db.conn.backup(copy)
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zip:
            zip.write(draft, DATABASE_NAME)
            for bundle in (models.path(store, model) for model in installed):
                with suppress(FileNotFoundError):
                    zip.write(bundle, bundle.relative_to(store.folder))
    archive.seek(0)
    return archive
