"""A folder of backups, named `maitre-OWNER-NUMBER-DATE.zip`.

The number, and not the date, says which is newest, since a Pi's clock may be wrong. The owner
keeps a blank card's first backups from pushing out those of the card that died.
"""

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

_NAME = re.compile(r"maitre-(?P<owner>[0-9a-z]+)-(?P<number>\d+)-\d{4}-\d\d-\d\d\.zip")


class Kept(NamedTuple):
    number: int
    path: Path


def by_owner(place: Path) -> dict[str, list[Kept]]:
    """Newest first."""
    found: dict[str, list[Kept]] = {}
    for path in place.iterdir():
        if name := _NAME.fullmatch(path.name):
            found.setdefault(name["owner"], []).append(Kept(int(name["number"]), path))
    return {owner: sorted(backups, reverse=True) for owner, backups in found.items()}


def next_path(place: Path, owner: str, today: date) -> Path:
    last = max((kept.number for kept in by_owner(place).get(owner, [])), default=0)
    return place / f"maitre-{owner}-{last + 1:05}-{today}.zip"


def keep_newest(place: Path, owner: str, count: int) -> None:
    for old in by_owner(place)[owner][count:]:
        old.path.unlink(missing_ok=True)
