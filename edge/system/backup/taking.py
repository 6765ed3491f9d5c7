"""Taking a backup while the appliance serves."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from edge.core.errors import BadInput, MaitreError, NeedsRepair, TryAgain
from edge.core.settings import now
from edge.core.wording import Notice, notice
from edge.db import Db, files, read_only, restaurant
from edge.db.database import has_restaurant
from edge.experiments.model.assignment import keyed_hash
from edge.fleet.office import database as office
from edge.system.backup import archive, recovery_key, retention, sealing

_NOTE_WAIT_S = 5
FSTAB, MOUNTS = Path("/etc/fstab"), Path("/proc/self/mountinfo")
_IN_MEMORY = ("tmpfs", "ramfs", "devtmpfs")
_BLOCK = 2**20
_ON_THE_SAME_DISK = notice(
    "backup_on_same_disk", "That would be lost with this box's own disk, so copy it somewhere else."
)


class Taken(NamedTuple):
    path: Path
    is_on_another_disk: bool
    left_unsealed: tuple[Notice, ...] = ()  # of older backups in the same folder


def back_up(
    folder: Path, out: Path | None, places: Iterable[Path], keep: int, key: str
) -> Iterator[Notice]:
    """A job's work: into a file, or into each folder. One disk's trouble costs no other its backup.

    The starter gives the recovery key, since one that is not stored ends with its process.
    """
    takers = [partial(to_file, folder, out, key)] if out else []
    takers += [partial(to_folder, folder, place, keep, key) for place in places]
    are_apart, failures = [], []
    for take in takers:
        try:
            path, is_on_another_disk, warnings = take()
        except (MaitreError, OSError) as error:
            if out:
                raise
            failures.append(_why(error))
            continue
        are_apart.append(is_on_another_disk)
        mb = path.stat().st_size / 1e6
        yield notice("backup_written", "Wrote {path} ({mb:,.1f} MB).", path=path, mb=mb)
        yield from warnings
    if are_apart and not any(are_apart):
        yield _ON_THE_SAME_DISK
    if failures:
        raise MaitreError("backups_failed", "{why}", why=list(dict.fromkeys(failures)))


def _why(error: MaitreError | OSError) -> Notice:
    if isinstance(error, MaitreError):
        return error.notice
    return notice("backup_os_error", "{why}", why=str(error))


def to_file(folder: Path, out: Path, key: str | None = None) -> Taken:
    archive.require_databases(folder)
    if out.exists() and folder.resolve() in out.resolve().parents and out.suffix != ".zip":
        raise BadInput("backup_over_data", "{path} is one of the data folder's own files", path=out)
    with files.scratch(out.parent) as scratch:
        # Drafted in there too, so that what a power cut leaves is cleared away next time.
        with files.replacing(draft := scratch / "backup.zip", private=True) as file:
            archive.write(folder, file, scratch, key or recovery_key.current(folder))
        draft.replace(out)
    files.sync_folder(out.parent)
    if office.is_in(folder):  # on any disk, since a server's is often saved as a whole
        with suppress(OSError):
            (folder / office.BACKED_UP).touch()
    if is_elsewhere := is_apart(out, folder):
        _note(folder)
    return Taken(out, is_elsewhere)


def to_folder(folder: Path, place: Path, keep: int, key: str | None = None) -> Taken:
    """An old one goes only once the new one is on the disk."""
    archive.require_databases(folder)
    if is_unmounted(place) or not (place.is_dir() and os.access(place, os.W_OK)):
        raise BadInput(
            "backup_folder_unwritable",
            "{folder} is not a folder that can be written to; is its disk plugged in and mounted?",
            folder=place,
        )
    owner, today = "office", now().date()
    if not office.is_only_office(folder):
        with Db(folder) as db, db.read() as tx:
            owner = keyed_hash(restaurant.secret(tx), "backups").hex()[:8]
            today = restaurant.settings(tx).to_local(restaurant.corrected_now(tx)).date()
    taken = to_file(folder, retention.next_path(place, owner, today), key)
    left = tuple(_seal_older(folder, place, owner))
    retention.keep_newest(place, owner, keep)
    return taken._replace(left_unsealed=left)


def download_file(folder: Path) -> IO[bytes]:
    """For `write_download`. It has no name, and goes once closed."""
    return tempfile.TemporaryFile(dir=_room_for(folder))


def write_download(folder: Path, descriptor: int, key: str) -> Iterator[Notice]:
    """A job's work, into a file that it has inherited, which is then ready to be read."""
    with open(descriptor, "wb", closefd=False) as file, files.scratch(_room_for(folder)) as scratch:
        archive.write(folder, file, scratch, key)
        mb = file.tell() / 1e6
        file.seek(0)
    yield notice("download_ready", "The backup is ready ({mb:,.1f} MB).", mb=mb)


def _room_for(folder: Path) -> Path:
    """The data's own disk if it can be, since the other places may be memory."""
    needed = sum((folder / name).stat().st_size for name in archive.databases_in(folder)) * 3 // 2
    if read_only.is_so(folder):
        return read_only.place_with_room(needed)
    with suppress(NeedsRepair):
        if shutil.disk_usage(folder).free < needed:
            return read_only.place_with_room(needed)
    return folder


def _seal_older(folder: Path, place: Path, owner: str) -> Iterator[Notice]:
    """Release 0.1.0 left their secrets in the clear. Warns of those that stay so."""
    keys = recovery_key.known(folder)  # one that is not stored would lose their secrets
    for whose, backups in retention.by_owner(place).items():
        for path in filter(_is_unsealed, (backup.path for backup in backups)):
            if whose != owner:
                yield _left_unsealed(path, notice("another_boxs_backup", "it is another box's"))
            elif keys:
                try:
                    with files.scratch(_room_for(folder)) as scratch:
                        _reseal(path, keys[0], scratch)
                except (MaitreError, OSError) as error:
                    yield _left_unsealed(path, _why(error))


def _left_unsealed(path: Path, why: Notice) -> Notice:
    return notice(
        "backup_left_unsealed",
        "This older backup has its secrets in the clear: {path} ({why})",
        path=path,
        why=why,
    )


def _note(folder: Path) -> None:
    """A full card is when a backup matters most, so failing to note it is no failure."""
    if has_restaurant(folder):
        with suppress(TryAgain, OSError), Db(folder) as db, db.write(_NOTE_WAIT_S) as tx:
            restaurant.set_backed_up_at(tx, restaurant.corrected_now(tx))


def is_apart(place: Path, folder: Path) -> bool:
    """Not in memory, and not on any partition of the disk that `folder` is on."""
    device = _device(place)
    kinds = [fields[fields.index("-") + 1] for fields in _rows(MOUNTS) if fields[2] == device]
    return not set(kinds) & set(_IN_MEMORY) and _disk(device) != _disk(_device(folder))


def is_unmounted(place: Path) -> bool:
    """It is meant to be on a disk that is not there, so writing would fill the card instead."""
    idle = {fields[1] for fields in _rows(FSTAB)} - {fields[4] for fields in _rows(MOUNTS)}
    real = place.resolve()
    return any(str(path) in idle for path in (real, *real.parents[:-1]))


def _device(path: Path) -> str:
    number = path.stat().st_dev
    return f"{os.major(number)}:{os.minor(number)}"


def _disk(device: str) -> Path:
    block = Path("/sys/dev/block", device).resolve()
    return block.parent if (block / "partition").exists() else block


def _rows(table: Path) -> list[list[str]]:
    lines = table.read_text(errors="replace").splitlines() if table.exists() else []
    return [fields for line in lines if len(fields := line.split()) > 3 and line.strip()[0] != "#"]


def _is_unsealed(backup: Path) -> bool:
    with suppress(*archive.DAMAGE, OSError), zipfile.ZipFile(backup) as old:
        return sealing.FILE not in old.namelist()
    return False


def _reseal(backup: Path, key: str, scratch: Path) -> None:
    """Its databases keep their format. `scratch` is on the box, as it holds the secrets."""
    archive.extract(backup, scratch)
    with files.scratch(backup.parent) as beside:
        with files.replacing(draft := beside / backup.name, private=True) as file:
            archive.write(scratch, file, beside, key, is_resealing=True)
        shutil.copystat(backup, draft)
        with backup.open("r+b") as old:
            draft.replace(backup)
            files.sync_folder(backup.parent)
            _overwrite(old.fileno())


def _overwrite(descriptor: int) -> None:
    """Deleting a file leaves its bytes on the disk."""
    size = os.fstat(descriptor).st_size
    if os.fstat(descriptor).st_nlink:  # the owner keeps it under another name too
        return
    for start in range(0, size, _BLOCK):
        os.pwrite(descriptor, bytes(min(_BLOCK, size - start)), start)
    os.fsync(descriptor)
