"""When to renew the data folder's spare copy."""

import shutil
import time

from edge.appliance.backups.archive import is_sound_bundle
from edge.store import files, models, spare
from edge.store.database import Damaged, Store

RENEW_AFTER_S = 24 * 3600  # if anything was sold
_SHORTEST_WAIT_S = 600
_GROWTH = 0.25  # or once the history has grown by this share
_RETRY_S = 30
_QUICK_BYTES = 16 * 2**20
_ROOM_LEFT_BYTES = 16 * 2**20


class SpareKeeper:
    def __init__(self, store: Store) -> None:
        self._store, self._path = store, spare.path_in(store.folder)
        self._kept: spare.State | None = None
        self._copied_at, self._tried_at = time.monotonic(), -float(_RETRY_S)
        self._setup_version: int | None = None

    def catch_up(self, is_last: bool = False) -> None:
        """`is_last` is for a clean stop, which a small database can afford to end with a copy."""
        if self._store.is_replaced or self._store.damage():
            return
        now, kept = (
            spare.state_of_original(self._store),
            self._kept or spare.state(self._store.folder),
        )
        self._kept = None  # should anything below fail, the copy is looked at afresh
        is_ours = kept and kept.origin == now.origin
        if kept and is_ours and kept.setup_version != now.setup_version:
            try:
                spare.copy_setup(self._store)
                kept = kept._replace(setup_version=now.setup_version)
            except Damaged:
                kept = None
        is_quick = self._store.path.stat().st_size <= _QUICK_BYTES
        is_due = not (kept and is_ours) or self._is_due(kept, now, is_last)
        if is_due and (is_quick or not is_last) and self._copy_whole():
            kept = now
        if self._path.exists() and self._setup_version != now.setup_version:
            self._copy_models()
            self._setup_version = now.setup_version
        self._kept = kept

    def _is_due(self, kept: spare.State, now: spare.State, is_last: bool) -> bool:
        if not (more := now.records - kept.records):
            return False
        if is_last or time.monotonic() - self._copied_at < _SHORTEST_WAIT_S:
            return is_last
        age_s = abs(time.time() - self._path.stat().st_mtime)
        return (
            more >= _GROWTH * kept.records
            or max(age_s, time.monotonic() - self._copied_at) > RENEW_AFTER_S
        )

    def _copy_whole(self) -> bool:
        """Never at the price of the room that uploads need."""
        size, free = self._store.path.stat().st_size, shutil.disk_usage(self._store.folder).free
        if free < 2 * size + _ROOM_LEFT_BYTES or time.monotonic() - self._tried_at < _RETRY_S:
            return False
        self._tried_at = time.monotonic()
        spare.copy_whole(self._store)
        self._copied_at, self._tried_at = time.monotonic(), -float(_RETRY_S)
        return True

    def _copy_models(self) -> None:
        with self._store.read() as db:
            wanted = [models.path(self._store, id) for id in models.installed(db).values()]
        files.make_private_folder(copies := self._path.parent / models.FOLDER)
        for path in wanted:
            if not (copies / path.name).exists() and path.exists() and is_sound_bundle(path):
                files.write_durably(copies / path.name, path.read_bytes())
        for copy in set(copies.iterdir()) - {copies / path.name for path in wanted}:
            copy.unlink()
