"""Taking a backup while the appliance serves."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from edge.appliance import timekeeping
from edge.appliance.backups import archive, disks, shelf
from edge.errors import BadInput, TryAgain
from edge.experiments.assignment import keyed_hash
from edge.restaurant.settings import now
from edge.store import files, restaurant
from edge.store.database import Store, has_restaurant

_NOTE_WAIT_S = 5


class Taken(NamedTuple):
    path: Path
    is_on_another_disk: bool


def to_file(folder: Path, out: Path) -> Taken:
    archive.require_databases(folder)
    if out.exists() and folder.resolve() in out.resolve().parents and out.suffix != ".zip":
        raise BadInput(f"{out} is one of the data folder's own files", "--out")
    with files.scratch(out.parent) as scratch:
        # Drafted in there too, so that what a power cut leaves is cleared away next time.
        with files.replacing(draft := scratch / "backup.zip", private=True) as file:
            archive.write(folder, file, scratch)
        draft.replace(out)
    files.sync_folder(out.parent)
    if is_elsewhere := disks.is_apart(out, folder):
        _note(folder)
    return Taken(out, is_elsewhere)


def to_shelf(folder: Path, place: Path, keep: int) -> Taken:
    """An old one goes only once the new one is on the disk."""
    archive.require_databases(folder)
    if disks.is_unmounted(place) or not (place.is_dir() and os.access(place, os.W_OK)):
        raise BadInput(
            f"{place} is not a folder that can be written to; is its disk plugged in and mounted?"
        )
    owner, today = "office", now().date()
    if has_restaurant(folder):
        with Store(folder) as store, store.read() as db:
            owner = keyed_hash(restaurant.secret(db), "backups").hex()[:8]
            today = restaurant.settings(db).to_local(timekeeping.corrected_now(db)).date()
    taken = to_file(folder, shelf.next_path(place, owner, today))
    shelf.keep_newest(place, owner, keep)
    return taken


def to_download(folder: Path) -> IO[bytes]:
    """A nameless file that goes once closed. It is on the data's disk: /tmp may be memory."""
    file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - the caller closes it
    with files.scratch(folder) as scratch:
        archive.write(folder, file, scratch)
    file.seek(0)
    return file


def _note(folder: Path) -> None:
    """A full card is when a backup matters most, so failing to note it is no failure."""
    if has_restaurant(folder):
        with suppress(TryAgain, OSError), Store(folder) as store, store.write(_NOTE_WAIT_S) as db:
            restaurant.set_backed_up_at(db, timekeeping.corrected_now(db))
