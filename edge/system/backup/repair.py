"""A damaged file is set aside, never deleted, and the spare copy takes its place."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from edge.core.errors import BadInput, NeedsRepair
from edge.db import files, integrity, read_only
from edge.db.database import DATABASE_NAME, Damaged, Db, has_restaurant
from edge.runtime import hang_detector
from edge.system.backup import archive, spare, swapping

T = TypeVar("T")

NOTICE_S = 7 * 24 * 3600
_NOTICE = "notice"
_FROM_A_FAILED_CARD = "on a new card, run `maitre restore` with the latest backup"

log = logging.getLogger(__name__)


def repairing(folder: Path, opening: Callable[[], T]) -> T:
    """`opening` is tried again if the database turns out to be damaged."""
    if folder.exists() and not has_restaurant(folder):
        with swapping.exclusively(folder):
            swapping.undo_unfinished(folder, DATABASE_NAME)
        if spare.path_in(folder).exists():
            repair_database(folder)
    try:
        _require_sound_setup(folder)
        return opening()
    except Damaged:
        repair_database(folder)
        return opening()


def _require_sound_setup(folder: Path) -> None:
    """So that nothing is served from a damaged menu, or to a revoked token."""
    if spare.path_in(folder).exists() and not read_only.is_so(folder):
        with Db(folder) as db, db.read() as tx:
            for table in spare.SET_UP:
                tx.execute(f"SELECT count(*) FROM {table} NOT INDEXED").fetchone()


def repair_database(folder: Path) -> None:
    """The spare copy, with whatever newer can be read. A sound file is left alone."""
    from edge.system.backup import rebuilding  # here, to keep it out of serving's memory

    remedy, path = "run `maitre restore` with the latest backup", folder / DATABASE_NAME
    if read_only.is_so(folder):
        raise NeedsRepair(f"{path} is damaged, and its disk is read-only; {_FROM_A_FAILED_CARD}")
    with swapping.exclusively(folder), hang_detector.long_work():
        if not (finding := integrity.finding_in(path)):
            return
        damage = f"{path} is damaged ({finding})"
        if spare.state(folder) is None:
            raise NeedsRepair(f"{damage}, and there is no spare copy; {remedy}")
        log.error("%s. The spare copy takes its place.", damage)
        with files.scratch(folder) as staged:
            try:
                notice = rebuilding.rebuild(folder, staged, needs_spare=True).notice
            except (BadInput, Damaged) as error:
                raise NeedsRepair(
                    f"{damage}, and so is the spare copy ({error}); {remedy}"
                ) from None
            rebuilding.put_into_service(staged, folder, notice)
            aside = swapping.swap_in(staged, folder, [DATABASE_NAME])
        _leave_notice(aside or swapping.new_quarantine(folder), notice)


def repair_model(path: Path) -> None:
    """If the bundle is damaged or gone, and its spare is sound."""
    folder = path.parent.parent
    copy = folder / spare.FOLDER / path.relative_to(folder)
    if not copy.exists() or (path.exists() and archive.is_sound_bundle(path)):
        return
    if archive.is_sound_bundle(copy):
        aside = swapping.new_quarantine(folder)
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
