"""Restoring: a backup is unpacked and checked beside the data, and only then takes its place."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from edge.access import sql as access_sql
from edge.alerts import storing as alerts
from edge.core.errors import BadInput, NeedsRepair
from edge.core.wording import Notice, notice
from edge.db import Db, Tx, changes, files, integrity, registry, restaurant
from edge.db.database import DATABASE_NAME, WrongFormat, has_restaurant
from edge.experiments import sql as experiments_sql
from edge.fleet.member import joining
from edge.fleet.office.database import COLLECT_LOCK, SERVES_NO_GUESTS
from edge.kitchen.sql import printers
from edge.runtime import job_log
from edge.sales.sql import outbox
from edge.suggesting import sql as suggesting_sql
from edge.system import authority
from edge.system.backup import archive, rebuilding, retention, sealing, spare, swapping
from edge.system.backup.archive import BadBackup
from edge.system.backup.carrying.carrier import Carrier
from edge.system.backup.sealing import Unsealed
from edge.system.first_run import FirstRun

REVIEW = (
    "A backup was restored, and later changes are missing. "
    "Review the devices, logins and allergens."
)


@dataclass(frozen=True)
class Verified:
    """`passed_over` says what is wrong with each newer backup in the same folder."""

    source: Path
    staged: Path
    passed_over: list[Notice]

    @property
    def has_restaurant(self) -> bool:
        return has_restaurant(self.staged)

    def lost_model(self) -> str | None:
        """The active model, if its file was damaged when the backup was taken."""
        with Db(self.staged) as db, db.read() as tx:
            model = suggesting_sql.active(tx)
            return model if model and not suggesting_sql.bundle_path(db, model).exists() else None


@dataclass
class Restored:
    quarantine: Path | None = None  # where the data that was there has been set aside
    kept: list[str] | None = None  # phrases; None if that data could not be drawn on
    why_not_kept: Notice | None = None
    to_do: list[str] = field(default_factory=list)


@contextmanager
def verified(source: Path, beside: Path) -> Iterator[Verified]:
    candidates = _candidates(source)
    passed_over: list[Notice] = []
    for candidate in candidates:
        with files.scratch(beside) as staged:
            try:
                archive.unpack(candidate, staged)
            except BadBackup as error:
                if candidate == candidates[-1]:
                    raise BadBackup(
                        "nothing_restored", "{why}. Nothing was changed.", why=error.notice
                    ) from None
                passed_over.append(error.notice)
                continue
            yield Verified(candidate, staged, passed_over)
            return


def restore(
    backup: Verified, folder: Path, as_new_store: bool, who: str, key: str | None = None
) -> Restored:
    """`key` is a recovery key that was typed. Those that the box holds need no typing."""
    names = _databases_to_replace(backup, folder, as_new_store)
    secrets = Unsealed() if as_new_store else sealing.unseal(backup.staged, folder, key)
    for name in (authority.FILE, alerts.SETUP_FILE):
        (backup.staged / name).unlink(missing_ok=True)
    result = Restored()
    with ExitStack() as locks:
        if names != [DATABASE_NAME]:
            in_use = NeedsRepair(
                "restore_while_collecting",
                "head office is collecting into {folder}; stop it first",
                folder=folder,
            )
            locks.enter_context(files.holding(folder / COLLECT_LOCK, 0, in_use))
        if backup.has_restaurant and not as_new_store:
            _keep_and_lock(backup, folder, locks, result)
        else:
            locks.enter_context(swapping.exclusively(folder))
        secrets.stage_authority(backup.staged, folder, is_same_box=result.kept is not None)
        if backup.has_restaurant:
            with Db(backup.staged) as db, db.write() as tx:
                result.to_do = _take_over(tx, folder, as_new_store, secrets, result)
                _log(tx, who, backup.source.name, as_new_store, result.kept)
        else:
            result.to_do = [*secrets.alerts_to_set_up_again(folder)]
        secrets.give_alerts(folder)
        job_log.cancel_waiting(folder)  # an import's number may mean another one afterwards
        result.quarantine = _swap(backup.staged, folder, names)
    secrets.adopt_key(folder)
    FirstRun(folder).withdraw_code()  # or a blank box's code would open the restored restaurant
    return result


def _databases_to_replace(backup: Verified, folder: Path, as_new_store: bool) -> list[str]:
    names = archive.databases_in(backup.staged)
    if (held := archive.databases_in(folder)) and not set(held) & set(names):
        raise BadInput(
            "backup_of_other_kind",
            "{folder} and {path} are a store's and head office's",
            folder=folder,
            path=backup.source,
        )
    if as_new_store and names != [DATABASE_NAME]:
        raise BadInput(
            "office_as_new_store",
            "{path} is head office's, so it cannot start a new store",
            path=backup.source,
        )
    return names


def _keep_and_lock(backup: Verified, folder: Path, locks: ExitStack, result: Restored) -> None:
    """Uploads go on until the lock is taken, so what is new by then is fetched under it."""
    if not has_restaurant(folder):
        with swapping.exclusively(folder):
            swapping.undo_unfinished(folder, DATABASE_NAME)
    with Db(backup.staged) as staged, ExitStack() as cleanup:
        live, carrier = _Live(folder, staged, cleanup), Carrier(staged)
        if live.db:
            with live.db.read() as theirs:
                carrier.run(theirs)
        locks.enter_context(swapping.exclusively(folder))
        live.settle()
        result.why_not_kept = live.obstacle
        if live.db:
            with live.db.read() as theirs:
                result.kept = carrier.finish(theirs)


def _take_over(
    tx: Tx, folder: Path, as_new_store: bool, secrets: Unsealed, result: Restored
) -> list[str]:
    """Gives what is left for a manager to do."""
    if result.kept is None:
        restaurant.set_clock_behind(tx, timedelta())  # that was another box's clock
    if as_new_store:
        start_as_new_store(tx)
        return []
    secrets.give_password(tx)
    joining.take_over_here(tx, folder)
    if result.kept is None:
        access_sql.end_sign_ins(tx)
        printers.forget_jobs(tx)  # those meals are long over
        restaurant.ask_for_review(tx, REVIEW)
    has_own_authority = result.kept is not None and bool(authority.certificate(folder))
    restaurant.ask_for_review(tx, *secrets.to_set_up_again(tx, has_own_authority))
    restaurant.ask_for_review(tx, *secrets.alerts_to_set_up_again(folder))
    return restaurant.to_review(tx)


def _log(tx: Tx, who: str, name: str, as_new_store: bool, kept: list[str] | None) -> None:
    how = "as a new store" if as_new_store else "in place of the box that it came from"
    since = f" Kept from since then: {'; '.join(kept)}." if kept else ""
    changes.log(tx, restaurant.corrected_now(tx), who, f"Restored {name} {how}.{since}")


def _swap(staged: Path, folder: Path, names: list[str]) -> Path | None:
    quarantine = swapping.swap_in(staged, folder, names)
    if (stale := folder / spare.FOLDER).exists():  # it is a copy of what was here before
        stale.rename((quarantine or swapping.new_quarantine(folder)) / spare.FOLDER)
    return quarantine


def _candidates(source: Path) -> list[Path]:
    if not source.is_dir() or archive.databases_in(source):
        return [source]
    owners = list(retention.by_owner(source).values())
    if not owners:
        raise BadInput(
            "no_numbered_backup", "{folder} holds no numbered backup; name the file", folder=source
        )
    if len(owners) > 1:
        raise BadInput(
            "backups_of_several_boxes",
            "{folder} holds backups of several boxes; name one of the newest: {newest}",
            folder=source,
            newest=", ".join(sorted(str(backups[0].path) for backups in owners)),
        )
    return [backup.path for backup in owners[0]]


def start_as_new_store(tx: Tx) -> None:
    """The history stays, to learn from. Nothing that lets anyone in, or speaks for the old one."""
    tx.execute("PRAGMA secure_delete = ON")  # an unsealed backup's password must not linger
    restaurant.set_to_review(tx, [])
    joining.forget_fleet(tx)
    SERVES_NO_GUESTS.forget(tx)
    outbox.disown_history(tx)
    access_sql.retire_devices(tx)
    for table in reversed(registry.having(registry.EMPTY)):
        tx.execute(f"DELETE FROM {table.name}")
    restaurant.renew(tx, secrets.token_bytes(32))
    experiments_sql.start_both_anew(tx)


class _Live:
    """The database that is about to be replaced, as far as it can be read.

    `db` is None if there is nothing to draw on. `obstacle` says why, unless the folder is blank.
    """

    def __init__(self, folder: Path, backup: Db, cleanup: ExitStack) -> None:
        self.db: Db | None = None
        self.obstacle: Notice | None = None
        self._folder, self._cleanup = folder, cleanup
        with backup.read() as tx:
            self._secret = restaurant.secret(tx)
        exists = has_restaurant(folder) or spare.path_in(folder).exists()
        self._is_damaged = exists and bool(integrity.finding_in(folder / DATABASE_NAME))
        if exists and not self._is_damaged:
            self._open(folder)

    def settle(self) -> None:
        """Call it under the write lock. A damaged file is read only then, and only once."""
        if self.db and self.db.is_replaced:
            raise NeedsRepair(
                "replaced_during_restore",
                "the database was replaced meanwhile; run the restore again",
            )
        if self._is_damaged:
            self.obstacle = notice("live_too_damaged", "it is too damaged")
            scratch = self._cleanup.enter_context(files.scratch(self._folder))
            with suppress(NeedsRepair):
                rebuilding.rebuild(self._folder, scratch, needs_spare=False)
                self._open(scratch)

    def _open(self, folder: Path) -> None:
        try:
            db = self._cleanup.enter_context(Db(folder))
        except WrongFormat as error:
            is_newer = error.notice.code == "database_too_new"
            which = "a newer" if is_newer else "an unreleased"
            self.obstacle = notice("live_other_format", "{which} Maitre wrote it", which=which)
            return
        with db.read() as tx:
            if restaurant.secret(tx) == self._secret:
                self.db, self.obstacle = db, None
            else:
                self.obstacle = notice("live_of_another", "it is another restaurant's")
