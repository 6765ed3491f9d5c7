"""The key that opens the secrets in a box's backups. It is a file, so it outlives the database.

The file's first line is the key in use. Those after it are earlier ones, for older backups.
"""

import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

from edge.access import model as access_model
from edge.core.errors import BadInput
from edge.core.wording import Notice, notice
from edge.db import files

FILE = "recovery-key"
KEEP_IT = "Keep it away from the box and its backups. A new card needs it."
_SAVED = "recovery-key-saved"  # it exists once the owner has said that they have a copy
_GROUPS = 7  # 140 bits
_LONGEST_FILE = 4096


def known(folder: Path) -> list[str]:
    try:
        lines = (folder / FILE).read_text("ascii", "replace").split()
    except FileNotFoundError:
        return []
    return [key for line in lines if (key := access_model.tidied_code(line, _GROUPS))]


def current(folder: Path) -> str:
    """Made on first use. Where the card takes no write, it lasts as long as this process."""
    with suppress(OSError):
        if not (folder / FILE).exists():
            _create(folder, _unstored(folder))
        elif not known(folder):
            renew(folder)
    return next(iter(known(folder)), None) or _unstored(folder)


def renew(folder: Path) -> str:
    (folder / _SAVED).unlink(missing_ok=True)
    _store(folder, [key := access_model.new_code(_GROUPS), *known(folder)])
    return key


def adopt(folder: Path, key: str) -> None:
    """The key that the owner holds goes on sealing, unless they hold this box's own too."""
    _store(folder, [*known(folder), key] if is_saved(folder) else [key, *known(folder)])
    note_saved(folder)


def is_saved(folder: Path) -> bool:
    return (folder / _SAVED).exists()


def note_saved(folder: Path) -> None:
    files.write_durably(folder / _SAVED, b"", private=True)


def reminder(folder: Path, shows_key: bool) -> Notice | None:
    """For after a backup, until the owner has said that they have a copy."""
    is_stored = bool(known(folder))
    if is_stored and is_saved(folder):
        return None
    if shows_key:
        return notice(
            "key_shown",
            "Its secrets are sealed under the recovery key {key}\n{warning}{advice}",
            key=current(folder),
            warning="" if is_stored else "This card cannot store that key. ",
            advice=KEEP_IT,
        )
    if is_stored:
        return notice("key_not_shown", "Its secrets are sealed. Save the recovery key.")
    return notice(
        "key_lost", "This card cannot store a recovery key. To be shown one, back up by hand."
    )


def read(file: IO[bytes]) -> str:
    """As typed, or as any editor saves it. Of several lines, the first that is a key."""
    lines = file.read(_LONGEST_FILE).decode("ascii", "ignore").splitlines()
    if key := next(filter(None, (access_model.tidied_code(line, _GROUPS) for line in lines)), None):
        return key
    raise BadInput(
        "not_a_recovery_key",
        "that is no recovery key, which has {groups} groups of 4 letters and digits",
        groups=_GROUPS,
    )


@cache
def _unstored(folder: Path) -> str:
    return access_model.new_code(_GROUPS)


def _create(folder: Path, key: str) -> None:
    """Never in place of one that another process has just made."""
    with tempfile.NamedTemporaryFile(dir=folder, prefix=f".{FILE}.", buffering=0) as draft:
        draft.write(f"{key}\n".encode())
        os.fsync(draft.fileno())
        (folder / FILE).hardlink_to(draft.name)
    files.sync_folder(folder)


def _store(folder: Path, keys: list[str]) -> None:
    text = "".join(f"{key}\n" for key in dict.fromkeys(keys))
    files.write_durably(folder / FILE, text.encode(), private=True)
