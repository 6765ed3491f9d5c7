"""A damaged file is set aside, never deleted, and the spare copy takes its place."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from edge.core.errors import BadInput, NeedsRepair
from edge.core.wording import notice
from edge.db import Db, files, integrity, read_only, registry
from edge.db.database import DATABASE_NAME, Damaged, has_restaurant
from edge.runtime import hang_detector
from edge.system.backup import archive, spare, swapping

T = TypeVar("T")

NOTICE_S = 7 * 24 * 3600
_NOTICE = "notice"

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
            for table in registry.having(registry.SAFETY, registry.SETUP):
                tx.execute(f"SELECT count(*) FROM {table.name} NOT INDEXED").fetchone()


def repair_database(folder: Path) -> None:
    """The spare copy, with whatever newer can be read. A sound file is left alone."""
    from edge.system.backup import rebuilding  # here, to keep it out of serving's memory

    path = folder / DATABASE_NAME
    if read_only.is_so(folder):
        raise NeedsRepair(
            "damaged_read_only", "{path} is damaged, and its disk is read-only", path=path
        )
    with swapping.exclusively(folder), hang_detector.long_work():
        if not (finding := integrity.finding_in(path)):
            return
        damage = notice("damage_found", "{path} is damaged ({finding})", path=path, finding=finding)
        if spare.state(folder) is None:
            raise NeedsRepair(
                "damaged_without_spare",
                "{damage}, and there is no spare copy; restore the latest backup",
                damage=damage,
            )
        log.error("%s. The spare copy takes its place.", damage)
        with files.scratch(folder) as staged:
            try:
                summary = rebuilding.rebuild(folder, staged, needs_spare=True).summary
            except (BadInput, Damaged) as error:
                raise NeedsRepair(
                    "damaged_with_spare",
                    "{damage}, and so is the spare copy ({why}); restore the latest backup",
                    damage=damage,
                    why=error.notice,
                ) from None
            rebuilding.put_into_service(staged, folder, summary)
            quarantine = swapping.swap_in(staged, folder, [DATABASE_NAME])
        _leave_summary(quarantine or swapping.new_quarantine(folder), summary)


def repair_model(path: Path) -> None:
    """If the bundle is damaged or gone, and its spare is sound."""
    folder = path.parent.parent
    copy = folder / spare.FOLDER / path.relative_to(folder)
    if not copy.exists() or (path.exists() and archive.is_sound_bundle(path)):
        return
    if archive.is_sound_bundle(copy):
        quarantine = swapping.new_quarantine(folder)
        if path.exists():
            (quarantine / path.name).hardlink_to(path)
        files.make_private_folder(path.parent)
        files.write_durably(path, copy.read_bytes())
        _leave_summary(
            quarantine, f"the file of model {path.stem} was damaged, so its last good copy serves"
        )


def notices(folder: Path) -> list[str]:
    """What was repaired: for a week, or until the folder that holds the damaged file is removed."""
    recent = [
        path
        for path in folder.glob(f"{swapping.QUARANTINE}*/{_NOTICE}")
        if time.time() - path.stat().st_mtime < NOTICE_S
    ]
    return sorted({path.read_text(errors="replace") for path in recent})


def _leave_summary(quarantine: Path, summary: str) -> None:
    files.write_durably(quarantine / _NOTICE, summary.encode())
    log.error("%s. The damaged file is in %s.", summary.capitalize(), quarantine)
