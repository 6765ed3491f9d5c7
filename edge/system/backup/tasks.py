"""When to renew the data folder's spare copy."""

import shutil
import sqlite3
import time
from pathlib import Path

from edge.db import Db, files
from edge.db.database import Damaged, is_served
from edge.runtime import hang_detector
from edge.suggesting import sql as suggesting_sql
from edge.system.backup import spare
from edge.system.backup.archive import is_sound_bundle

RENEW_AFTER_S = 24 * 3600  # if anything was sold
_SHORTEST_WAIT_S = 600
_GROWTH = 0.25  # or once the history has grown by this share
_RETRY_S = 30
_QUEUES_WAIT_S = 2
_QUICK_BYTES = 16 * 2**20
_ROOM_LEFT_BYTES = 16 * 2**20


def follow_once(folder: Path) -> None:
    """For a command that has written. An appliance that serves copies its changes by itself."""
    if not is_served(folder):
        with Db(folder) as db:
            SpareCopier(db).follow()


class SpareCopier:
    def __init__(self, db: Db) -> None:
        self._db, self._path = db, spare.path_in(db.folder)
        self._kept: spare.State | None = None
        self._copied_at, self._tried_at = time.monotonic(), -float(_RETRY_S)
        self._setup_version: int | None = None
        self._tallied: spare.State | None = None
        self._queues: object = None
        self._queues_at = -float(_QUEUES_WAIT_S)

    def run(self, is_last: bool = False) -> None:
        """`is_last` is for a clean stop, which a small database can afford to end with a copy."""
        if self._db.is_replaced or self._db.damage():
            return
        now, kept = self.follow(is_last)
        is_quick = self._db.path.stat().st_size <= _QUICK_BYTES
        own = kept if kept and kept.file == now.file else None
        is_due = not own or self._is_due(own, now, is_last)
        if is_due and (is_quick or not is_last) and self._renew(in_place=own is not None):
            self._kept = now
            self.follow()
        if self._kept and self._setup_version != now.setup_version:
            self._copy_models()
            self._setup_version = now.setup_version

    def follow(self, is_last: bool = False) -> tuple[spare.State, spare.State | None]:
        """The set-up and the queues. Gives the database's state, and the copy's if usable."""
        now = spare.state_of_original(self._db)
        kept, self._kept = self._kept or spare.state(self._db.folder), None
        if not kept or kept.secret != now.secret or kept.format > now.format:
            return now, None
        self._tally(now)
        try:
            if kept.format < now.format:
                with hang_detector.long_work():
                    spare.upgrade(self._db.folder)
            if kept._replace(file=now.file, records=now.records) != now:
                spare.copy_setup(self._db)
            self._follow_queues(is_last)
        except Damaged:
            return now, None
        # Had anything above failed, the copy would be looked at afresh.
        self._kept = now._replace(file=kept.file, records=kept.records)
        return now, self._kept

    def _tally(self, now: spare.State) -> None:
        if now != self._tallied:
            with self._db.read() as tx:
                spare.write_tally(self._path.parent, spare.tally_of(tx))
            self._tallied = now

    def _follow_queues(self, is_last: bool) -> None:
        if is_last or time.monotonic() - self._queues_at >= _QUEUES_WAIT_S:
            with self._db.read() as tx:
                queues = spare.queues_state(tx)
            if queues != self._queues:
                spare.copy_queues(self._db)
                self._queues, self._queues_at = queues, time.monotonic()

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

    def _renew(self, in_place: bool) -> bool:
        """Never at the price of the room that uploads need."""
        size, free = self._db.path.stat().st_size, shutil.disk_usage(self._db.folder).free
        if free < 2 * size + _ROOM_LEFT_BYTES or time.monotonic() - self._tried_at < _RETRY_S:
            return False
        self._tried_at = time.monotonic()
        with hang_detector.long_work():
            if not (in_place and self._catches_up()):
                spare.copy_whole(self._db)
        self._copied_at, self._tried_at = time.monotonic(), -float(_RETRY_S)
        return True

    def _catches_up(self) -> bool:
        try:
            spare.catch_up(self._db)
        except (Damaged, sqlite3.IntegrityError):  # a whole copy shows which file is at fault
            return False
        return True

    def _copy_models(self) -> None:
        with self._db.read() as tx:
            wanted = [
                suggesting_sql.bundle_path(self._db, id)
                for id in suggesting_sql.installed(tx).values()
            ]
        files.make_private_folder(copies := self._path.parent / suggesting_sql.FOLDER)
        for path in wanted:
            if not (copies / path.name).exists() and path.exists() and is_sound_bundle(path):
                files.write_durably(copies / path.name, path.read_bytes())
        for copy in set(copies.iterdir()) - {copies / path.name for path in wanted}:
            copy.unlink()
