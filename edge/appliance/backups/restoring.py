"""Restoring: a backup is unpacked and checked beside the data, and only then takes its place."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from edge.appliance import authority, timekeeping
from edge.appliance.backups import archive, shelf
from edge.appliance.backups.archive import BadBackup
from edge.appliance.backups.new_store import start_as_new_store
from edge.appliance.first_run import FirstRun
from edge.errors import BadInput, NeedsRepair
from edge.fleet.member import joining
from edge.fleet.office.database import COLLECT_LOCK
from edge.store import changes, files, models, restaurant, spare, swapping
from edge.store.database import DATABASE_NAME, Store, has_restaurant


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
        with Store(self.staged) as store, store.read() as db:
            model = models.active(db)
            return model if model and not models.path(store, model).exists() else None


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


def restore(backup: Verified, folder: Path, as_new_store: bool, who: str) -> Path | None:
    """Gives the folder in which the data that was there has been set aside."""
    names = archive.databases_in(backup.staged)
    if (held := archive.databases_in(folder)) and not set(held) & set(names):
        raise BadInput(
            f"{folder} and {backup.source} are a store's and head office's; check --data"
        )
    if as_new_store and names != [DATABASE_NAME]:
        raise BadInput(f"{backup.source} is head office's, so it can only --replace it")
    if backup.has_restaurant:
        give_identity(backup, folder, as_new_store, who)
    with ExitStack() as locks:
        if names != [DATABASE_NAME]:
            in_use = NeedsRepair(f"`maitre fleet collect` is using {folder}; stop it first")
            locks.enter_context(files.holding(folder / COLLECT_LOCK, 0, in_use))
        if as_new_store:  # or either store could pass for the other
            (backup.staged / authority.FILE).unlink(missing_ok=True)
        locks.enter_context(swapping.exclusively(folder))
        aside = swapping.swap_in(backup.staged, folder, names)
        if (stale := folder / spare.FOLDER).exists():  # it is a copy of what was here before
            stale.rename((aside or swapping.new_aside(folder)) / spare.FOLDER)
    FirstRun(folder).withdraw_code()  # or a blank box's code would open the restored restaurant
    return aside


def give_identity(backup: Verified, folder: Path, as_new_store: bool, who: str) -> None:
    with Store(backup.staged) as store, store.write() as db:
        restaurant.set_clock_behind(db, timedelta())  # that was another box's clock
        if as_new_store:
            start_as_new_store(db)
        else:
            joining.take_over_here(db, folder)
        how = "as a new store" if as_new_store else "in place of the box that it came from"
        changes.log(db, timekeeping.corrected_now(db), who, f"Restored {backup.source.name} {how}.")


def _candidates(source: Path) -> list[Path]:
    if not source.is_dir() or archive.databases_in(source):
        return [source]
    owners = list(shelf.by_owner(source).values())
    if not owners:
        raise BadInput(f"{source} holds no backup from `maitre backup --to`; name the file")
    if len(owners) > 1:
        newest = ", ".join(sorted(str(some[0].path) for some in owners))
        raise BadInput(f"{source} holds backups of several boxes; name one of the newest: {newest}")
    return [one.path for one in owners[0]]
