"""The database that a restore is about to replace, as far as it can be read."""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from edge.core.errors import NeedsRepair
from edge.db import files, integrity, restaurant
from edge.db.database import DATABASE_NAME, Db, WrongFormat, has_restaurant
from edge.system.backup import rebuilding, spare


class Live:
    """`store` is None if there is nothing to draw on. `obstacle` says why, unless it is blank."""

    def __init__(self, folder: Path, backup: Db) -> None:
        self.db: Db | None = None
        self.obstacle: str | None = None
        self._folder, self._cleanup = folder, ExitStack()
        with backup.read() as tx:
            self._secret = restaurant.secret(tx)
        exists = has_restaurant(folder) or spare.path_in(folder).exists()
        self._is_damaged = exists and bool(integrity.finding_in(folder / DATABASE_NAME))
        if exists and not self._is_damaged:
            self._open(folder)

    def settle(self) -> None:
        """Call it under the write lock. A damaged file is read only then, and only once."""
        if self.db and self.db.is_replaced:
            raise NeedsRepair("the database was replaced meanwhile; run the restore again")
        if self._is_damaged:
            self.obstacle = "it is too damaged"
            scratch = self._cleanup.enter_context(files.scratch(self._folder))
            with suppress(NeedsRepair):
                rebuilding.rebuild(self._folder, scratch, needs_spare=False)
                self._open(scratch)

    def _open(self, folder: Path) -> None:
        try:
            db = self._cleanup.enter_context(Db(folder))
        except WrongFormat as error:
            is_newer = error.notice.code == "database_too_new"
            self.obstacle = f"{'a newer' if is_newer else 'an unreleased'} Maitre wrote it"
            return
        with db.read() as tx:
            is_same = restaurant.secret(tx) == self._secret
        self.db, self.obstacle = (db, None) if is_same else (None, "it is another restaurant's")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
