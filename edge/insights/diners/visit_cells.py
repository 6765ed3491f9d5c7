"""The cells of a log of visits, searches and ratings."""

import math
import re
from collections.abc import Mapping

from edge.core import limits
from edge.importing.tabular.cells import is_missing
from edge.importing.tabular.header import heading_key

VISIT = 1.0
SEARCH = 0.25  # looking says less than going
NO_SIGN = 0.0

_EVENTS = {
    VISIT: (
        *("", "visit", "visited", "check in", "checked in", "booking", "book", "booked"),
        *("reservation", "reserve", "reserved", "seated", "dined", "dine in", "walk in", "order"),
        *("ordered", "purchase", "delivery", "takeaway", "completed"),
        *("rating", "rate", "rated", "review", "reviewed", "like", "favourite", "favorite"),
    ),
    SEARCH: ("search", "searched", "view", "viewed", "page view", "click", "clicked", "bookmark"),
    NO_SIGN: (
        "cancel",
        "cancelled",
        "canceled",
        "cancellation",
        "no show",
        "impression",
        "declined",
        "void",
        "voided",
    ),
}
_WEIGHTS = {heading_key(name): weight for weight, names in _EVENTS.items() for name in names}
_NUMBER = r"\d{1,9}(?:[.,]\d{1,20})?(?:e[-+]0\d)?"
_RATING = re.compile(rf"([-+]?{_NUMBER}) ?(?:stars?|[★*]|(?:/|out of) ?(\d{{1,3}}))?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,.' ]\d{3}){1,2}")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")


def read_id(cell: str) -> str:
    if len(cell) > limits.NAME_LENGTH:
        raise ValueError(f"is longer than {limits.NAME_LENGTH} characters")
    if _ROUNDED_ID.fullmatch(cell):
        raise ValueError("is an id that a spreadsheet has rounded; export the column as text")
    return cell


def identity(id: str) -> str:
    """Case tells ids apart, but not names or e-mail addresses, which people type."""
    return id.casefold() if " " in id or "@" in id else id


def read_rating(cell: str) -> float:
    """NaN for none."""
    if is_missing(cell):
        return math.nan
    if not (match := _RATING.fullmatch(cell.casefold())):
        raise ValueError("is not a rating such as 4 or 4.5; --column rating= reads none")
    return float(match[1].replace(",", "."))


def stated_top(rating: str) -> str | None:
    return match[2] if (match := _RATING.fullmatch(rating.casefold())) else None


def read_count(cell: str) -> float:
    if is_missing(cell):
        return 1
    if _THOUSANDS.fullmatch(cell):
        if cell.count(".") == 1:
            raise ValueError("could have a decimal or a thousands mark; write it without")
        return float(re.sub(r"\D", "", cell))
    if not re.fullmatch(_NUMBER, cell.casefold()):
        raise ValueError("is not a count such as 2; --column count= reads none")
    return float(cell.replace(",", "."))


class EventWeights:
    """How many visits an event is worth. `told` adds to the usual kinds, or overrules them."""

    def __init__(self, told: Mapping[str, float]) -> None:
        self._weights = _WEIGHTS | {heading_key(name): weight for name, weight in told.items()}

    def knows(self, cell: str) -> bool:
        return heading_key(cell) in self._weights

    def read(self, cell: str) -> float:
        if not self.knows(cell):
            raise ValueError(
                f"is not a known event; say what it is worth with --event NAME=WEIGHT (a visit "
                f"is {VISIT:g}, a search {SEARCH:g}, and 0 skips it), or pass --column event="
            )
        return self._weights[heading_key(cell)]
