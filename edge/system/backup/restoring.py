"""Restoring: a backup is unpacked and checked beside the data, and only then takes its place."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from edge.access import sql as access_sql
from edge.bills import sql as bills_sql
from edge.core.errors import BadInput, NeedsRepair
from edge.db import Tx, changes, files, restaurant
from edge.db.database import DATABASE_NAME, Db, has_restaurant
from edge.experiments import sql as experiments_sql
from edge.fleet.member import joining
from edge.fleet.office.database import COLLECT_LOCK
from edge.reviews import sql as reviews_sql
from edge.sales.sql import outbox
from edge.suggesting import sql as suggesting_sql
from edge.system import authority, to_review
from edge.system.backup import archive, retention, spare, swapping, unsealing
from edge.system.backup.archive import BadBackup
from edge.system.backup.carrying.carrier import Carrier
from edge.system.backup.live import Live
from edge.system.backup.unsealing import Unsealed
from edge.system.first_run import FirstRun

REVIEW = (
    "A backup was restored, and later changes are missing. "
    "Review the devices, logins and allergens."
)


@dataclass(frozen=True)
class Verified:
    """`passed_over` says what is wrong with each newer backup on the same shelf."""

    source: Path
    staged: Path
    passed_over: list[str]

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
    aside: Path | None = None  # where the data that was there has been set aside
    kept: list[str] | None = None  # phrases; None if that data could not be drawn on
    why_not_kept: str | None = None
    to_do: list[str] = field(default_factory=list)


@contextmanager
def verified(source: Path, beside: Path) -> Iterator[Verified]:
    candidates = _candidates(source)
    passed_over: list[str] = []
    for candidate in candidates:
        with files.scratch(beside) as staged:
            try:
                archive.unpack(candidate, staged)
            except BadBackup as error:
                if candidate == candidates[-1]:
                    raise BadBackup(f"{error}. Nothing was changed.") from None
                passed_over.append(str(error))
                continue
            yield Verified(candidate, staged, passed_over)
            return


def restore(
    backup: Verified, folder: Path, as_new_store: bool, who: str, key: str | None = None
) -> Restored:
    """`key` is a recovery key that was typed. Those that the box holds need no typing."""
    names = _databases_to_replace(backup, folder, as_new_store)
    secrets = Unsealed() if as_new_store else unsealing.unseal(backup.staged, folder, key)
    (backup.staged / authority.FILE).unlink(missing_ok=True)
    result = Restored()
    with ExitStack() as locks:
        if names != [DATABASE_NAME]:
            in_use = NeedsRepair(f"`maitre fleet collect` is using {folder}; stop it first")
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
        result.aside = _swap(backup.staged, folder, names)
    secrets.adopt_key(folder)
    FirstRun(folder).withdraw_code()  # or a blank box's code would open the restored restaurant
    return result


def _databases_to_replace(backup: Verified, folder: Path, as_new_store: bool) -> list[str]:
    names = archive.databases_in(backup.staged)
    if (held := archive.databases_in(folder)) and not set(held) & set(names):
        raise BadInput(
            f"{folder} and {backup.source} are a store's and head office's; check --data"
        )
    if as_new_store and names != [DATABASE_NAME]:
        raise BadInput(f"{backup.source} is head office's, so it can only --replace it")
    return names


def _keep_and_lock(backup: Verified, folder: Path, locks: ExitStack, result: Restored) -> None:
    """Uploads go on until the lock is taken, so what is new by then is fetched under it."""
    if not has_restaurant(folder):
        with swapping.exclusively(folder):
            swapping.undo_unfinished(folder, DATABASE_NAME)
    with Db(backup.staged) as staged, Live(folder, staged) as live:
        keeper = Carrier(staged)
        if live.db:
            with live.db.read() as theirs:
                keeper.run(theirs)
        locks.enter_context(swapping.exclusively(folder))
        live.settle()
        result.why_not_kept = live.obstacle
        if live.db:
            with live.db.read() as theirs:
                result.kept = keeper.finish(theirs)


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
        to_review.ask(tx, REVIEW)
    has_own_authority = result.kept is not None and bool(authority.certificate(folder))
    to_review.ask(tx, *secrets.to_set_up_again(tx, has_own_authority))
    return to_review.pending(tx)


def _log(tx: Tx, who: str, name: str, as_new_store: bool, kept: list[str] | None) -> None:
    how = "as a new store" if as_new_store else "in place of the box that it came from"
    since = f" Kept from since then: {'; '.join(kept)}." if kept else ""
    changes.log(tx, restaurant.corrected_now(tx), who, f"Restored {name} {how}.{since}")


def _swap(staged: Path, folder: Path, names: list[str]) -> Path | None:
    aside = swapping.swap_in(staged, folder, names)
    if (stale := folder / spare.FOLDER).exists():  # it is a copy of what was here before
        stale.rename((aside or swapping.new_quarantine(folder)) / spare.FOLDER)
    return aside


def _candidates(source: Path) -> list[Path]:
    if not source.is_dir() or archive.databases_in(source):
        return [source]
    owners = list(retention.by_owner(source).values())
    if not owners:
        raise BadInput(f"{source} holds no backup from `maitre backup --to`; name the file")
    if len(owners) > 1:
        newest = ", ".join(sorted(str(some[0].path) for some in owners))
        raise BadInput(f"{source} holds backups of several boxes; name one of the newest: {newest}")
    return [one.path for one in owners[0]]


def start_as_new_store(tx: Tx) -> None:
    """The history stays, to learn from. Nothing that lets anyone in, or speaks for the old one."""
    tx.execute("PRAGMA secure_delete = ON")  # an unsealed backup's password must not linger
    to_review.put(tx, [])
    joining.forget_fleet(tx)
    outbox.disown_history(tx)
    access_sql.retire_devices(tx)
    access_sql.remove_logins(tx)
    bills_sql.remove_all(tx)
    reviews_sql.remove_all(tx)  # what was said of another restaurant
    restaurant.renew(tx, secrets.token_bytes(32))
    experiments_sql.start_both_anew(tx)
