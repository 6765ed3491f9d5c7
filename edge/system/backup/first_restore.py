"""A backup that is handed to a blank box on its first-run page."""

import io
import shutil
from pathlib import Path, PurePath
from typing import IO

from edge.access.model import OWNER
from edge.core.errors import BadInput
from edge.core.wording import printable
from edge.db import files
from edge.db.database import DATABASE_NAME
from edge.system.backup import archive, recovery_key, restoring


def restore(folder: Path, name: str, content: IO[bytes], as_new_store: bool, key: str) -> None:
    """`key` is the recovery key as it was typed, or empty."""
    typed = recovery_key.read(io.BytesIO(key.encode())) if key.strip() else None
    with files.scratch(folder) as scratch:
        # Under its own name, which the messages and the log of changes give.
        path = scratch / f"{printable(PurePath(name).stem)[:50]}.zip"
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        with restoring.verified(path, folder) as backup:
            if archive.databases_in(backup.staged) != [DATABASE_NAME]:
                raise BadInput(
                    "backup_of_head_office", "{path} is head office's, and not a store's", path=path
                )
            restoring.restore(backup, folder, as_new_store, OWNER, typed)
