"""What is wrong just now, at a restaurant or at head office."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from edge.core.wording import counted

LITTLE_ROOM = 500 * 2**20
OLD_BACKUP = timedelta(days=7)
LONGEST_TEXT = 500
_FRESH_BACKUP = timedelta(days=2)  # a nightly one has had its chance
_SMALL_DISKS_SHARE, _ENOUGH_AGAIN = 0.1, 1.2

Text = Annotated[str, Meta(max_length=LONGEST_TEXT)]


class Code(StrEnum):
    DISK_FULL = "disk_full"
    DISK_READ_ONLY = "disk_read_only"
    NO_BACKUP = "no_backup"
    RELEASE_REFUSED = "release_refused"
    ARM_STOPPED = "arm_stopped"
    TILL_FEED_DOWN = "till_feed_down"
    TILL_LINK_DOWN = "till_link_down"
    STORE_SILENT = "store_silent"
    STORES_SILENT = "stores_silent"
    NOT_COLLECTING = "not_collecting"


_TITLES: dict[str, str] = {
    Code.DISK_FULL: "The disk is full or nearly full",
    Code.DISK_READ_ONLY: "The disk is read-only",
    Code.NO_BACKUP: "There is no recent backup",
    Code.RELEASE_REFUSED: "A release was refused",
    Code.ARM_STOPPED: "An experiment's arm was stopped",
    Code.TILL_FEED_DOWN: "The till's feed is down",
    Code.TILL_LINK_DOWN: "The link to Square or Toast is down",
    Code.STORE_SILENT: "The store is silent",
    Code.STORES_SILENT: "Most stores are silent",
    Code.NOT_COLLECTING: "No store can be heard",
}


class Key(NamedTuple):
    store: str | None
    code: str
    about: str


class Problem(Struct, frozen=True, omit_defaults=True):
    """One that is not sure keeps its incident open, but begins none.

    `code` is plain text, since a newer store may know more codes. `about` tells apart problems
    with one code, and head office fills in `store`.
    """

    code: Text
    text: Text
    about: Text = ""
    is_sure: bool = True
    store: Text | None = None

    @classmethod
    def of(cls, code: Code, text: object, about: object = "", is_sure: bool = True) -> "Problem":
        return cls(code.value, str(text)[:LONGEST_TEXT], str(about), is_sure)

    @property
    def key(self) -> Key:
        return Key(self.store, self.code, self.about)

    @property
    def title(self) -> str:
        return _TITLES.get(self.code, "There is a problem")


def of_disk(free: int, total: int | None = None) -> Iterator[Problem]:
    little = min(LITTLE_ROOM, total * _SMALL_DISKS_SHARE) if total else LITTLE_ROOM
    if free < little * _ENOUGH_AGAIN:
        text = f"{free / 1e6:,.0f} MB are free. Make room: a full disk can store no sales."
        yield Problem.of(Code.DISK_FULL, text, is_sure=free < little)


def of_backups(last: datetime | None, first_used: datetime, moment: datetime) -> Iterator[Problem]:
    """Only a fresh backup ends it, and not a clock that goes back."""
    if last is None:
        text = "No backup has been taken yet. Check the backup disk."
        yield Problem.of(Code.NO_BACKUP, text, is_sure=moment - first_used > _FRESH_BACKUP)
    elif abs(age := moment - last) > _FRESH_BACKUP:
        text = f"The last backup is {counted(age.days, 'day')} old. Check the backup disk."
        yield Problem.of(Code.NO_BACKUP, text, is_sure=age > OLD_BACKUP)
