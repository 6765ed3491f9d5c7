"""The roads by which an order arrives, and what its id says about where it was numbered."""

import re
from datetime import timedelta
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

TWIN_MARK = "~"  # `17~2` is a second order that was numbered 17 on its day
ONE_VISIT = timedelta(hours=3)  # two records of one order state times at most this far apart

_FROM_THE_CASHIERS_PAGE = re.compile(r"(?=.*[g-z])[0-9a-z]{14,21}")
_HEXADECIMAL = re.compile(r"(?=.*[a-f])[0-9a-f-]{12,}", re.IGNORECASE)
_RUNNING = re.compile(r"(\D*|.*[\W_])(\d{1,9})\D{0,2}")
_TWIN = re.compile(rf"(.+){TWIN_MARK}\d+")
_ONE_QUEUE, _ONE_DAY = 50, 2_000  # orders that one till can number within minutes, and in a day
_LONG_ID = 24


class Road(StrEnum):
    TILL = "till"
    CASHIER = "cashier"
    EXPORT = "export"


class Doubt(StrEnum):
    """Why an order is held back: how it differs from the stored one that it may be."""

    CONTENT = "content"  # other lines or another total
    TIME = "time"
    NUMBER = "number"
    UNDATED = "undated"
    REVISION = "revision"  # it may correct an earlier day's


def road_of(id: str, is_uploaded: bool) -> Road:
    if not is_uploaded:
        return Road.EXPORT
    return Road.CASHIER if _FROM_THE_CASHIERS_PAGE.fullmatch(id) else Road.TILL


def without_twin_mark(number: str) -> str:
    return twin[1] if TWIN_MARK in number and (twin := _TWIN.fullmatch(number)) else number


def is_never_reused(number: str) -> bool:
    """A long random id, as Square's is, means one sale on whichever day a source places it."""
    return len(number) >= _LONG_ID and numbering(number).style in ("random", "hexadecimal")


class Numbering(NamedTuple):
    """Ids of one `style` may come from one counter, in which two ids are two orders."""

    style: str
    place: int = 0

    @property
    def is_reused(self) -> bool:
        """A counter may begin again each day."""
        return self.style.endswith("#")

    def is_beside(self, other: "Numbering", within_minutes: bool = True) -> bool:
        most = _ONE_QUEUE if within_minutes else _ONE_DAY
        return self.style == other.style and abs(self.place - other.place) <= most


@lru_cache(maxsize=4096)
def numbering(number: str) -> Numbering:
    number = without_twin_mark(number)
    if _FROM_THE_CASHIERS_PAGE.fullmatch(number):
        return Numbering("cashier")
    if _HEXADECIMAL.fullmatch(number):
        return Numbering("hexadecimal")
    if running := _RUNNING.fullmatch(number):
        return Numbering(f"{running[1]}#", int(running[2]))
    return Numbering("long" if number.isdigit() else "random")
