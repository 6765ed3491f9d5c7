"""A damaged file is set aside, never deleted, and the spare copy takes its place."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from edge.appliance.backups import archive
from edge.errors import BadInput, NeedsRepair
from edge.store import files, integrity, salvage, spare, swapping
from edge.store.database import DATABASE_NAME, Damaged, Store, has_restaurant

T = TypeVar("T")

NOTICE_S = 7 * 24 * 3600
_NOTICE = "notice"
_OF_THE_DATABASE = (
    "the database was damaged, so its last good copy serves; the newest sales may be missing, "
    "and the latest changes to the menu, devices and passwords need checking"
)

log = logging.getLogger(__name__)


def mending(folder: Path, opening: Callable[[], T]) -> T:
    """`opening` is tried again if the database turns out to be damaged."""
    if folder.exists() and not has_restaurant(folder):
        with swapping.exclusively(folder):
            swapping.undo_unfinished(folder, DATABASE_NAME)
        if spare.path_in(folder).exists():
            mend_database(folder)
    try:
        return opening()
    except Damaged:
        mend_database(folder)
        return opening()


def mend_database(folder: Path) -> None:
    """A restore of the spare copy, with whatever newer can be read. A sound file is left alone."""
    from edge.appliance.backups import restoring  # here, to keep the fleet's code out of serving

    remedy, path = "run `maitre restore` with the latest backup", folder / DATABASE_NAME
    with swapping.exclusively(folder):
        if not (finding := integrity.finding_in(path)):
            return
        damage = f"{path} is damaged ({finding})"
        if spare.state(folder) is None:
            raise NeedsRepair(f"{damage}, and there is no spare copy; {remedy}")
        log.error("%s. The spare copy takes its place.", damage)
        try:
            with restoring.verified(folder / spare.FOLDER, folder) as copy:
                with Store(copy.staged) as store:
                    salvage.into(store, path)
                restoring.give_identity(copy, folder, False, "Maitre, as the database was damaged")
                aside = swapping.swap_in(copy.staged, folder, [DATABASE_NAME])
        except BadInput as error:
            raise NeedsRepair(f"{damage}, and so is the spare copy ({error}); {remedy}") from None
        _leave_notice(aside or swapping.new_aside(folder), _OF_THE_DATABASE)


def mend_model(path: Path) -> None:
    """If the bundle is damaged or gone, and its spare is sound."""
    folder = path.parent.parent
    copy = folder / spare.FOLDER / path.relative_to(folder)
    if not copy.exists() or (path.exists() and archive.is_sound_bundle(path)):
        return
    if archive.is_sound_bundle(copy):
        aside = swapping.new_aside(folder)
        if path.exists():
            (aside / path.name).hardlink_to(path)
        files.make_private_folder(path.parent)
        files.write_durably(path, copy.read_bytes())
        _leave_notice(
            aside, f"the file of model {path.stem} was damaged, so its last good copy serves"
        )


def notices(folder: Path) -> list[str]:
    """For a week, or until the folder that holds the damaged file is removed."""
    recent = [
        path
        for path in folder.glob(f"{swapping.ASIDE}*/{_NOTICE}")
        if time.time() - path.stat().st_mtime < NOTICE_S
    ]
    return sorted({path.read_text(errors="replace") for path in recent})


def _leave_notice(aside: Path, notice: str) -> None:
    files.write_durably(aside / _NOTICE, notice.encode())
    log.error("%s. The damaged file is in %s.", notice.capitalize(), aside)
