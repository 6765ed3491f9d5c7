"""A log of who visited, searched for or rated which restaurant."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.core import limits
from edge.core.errors import BadCell, BadInput
from edge.core.wording import Notice, notice
from edge.importing.tabular import sources
from edge.importing.tabular.cells import is_missing, is_rounded_id, limited
from edge.importing.tabular.header import Layout, Places, heading_key
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.importing.tabular.table import Table, read_table
from edge.insights.ratings import NUMBER, not_a_rating, parse_rating

MOST_ROWS = 5_000_000
MOST_DINERS = 2_000_000
MOST_RESTAURANTS = 100_000
MOST_CONTEXT_VALUES = 200
SPLIT_IT = notice("split_by_region", "split it by region")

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
        *("cancel", "cancelled", "canceled", "cancellation", "no show", "impression", "declined"),
        *("void", "voided"),
    ),
}
_WEIGHTS = {heading_key(name): weight for weight, names in _EVENTS.items() for name in names}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,.' ]\d{3}){1,2}")

_PEOPLE = ("diner", "user", "customer", "guest", "member", "client", "visitor", "reviewer")
_PLACES = ("restaurant", "venue", "place", "business", "store", "outlet", "branch", "site")
_USUAL_CONTEXT = ("daypart", "meal", "weekday", "day of week", "party size", "occasion", "weather")
CONTEXT = "context "  # starts the name of each such field


def read_id(cell: str) -> str:
    if is_rounded_id(cell):
        raise BadCell(
            "rounded_log_id", "is an id that a spreadsheet has rounded; export the column as text"
        )
    return limited(cell, limits.NAME_LENGTH)


def identity(id: str) -> str:
    """Case tells ids apart, but not names or e-mail addresses, which people type."""
    return id.casefold() if " " in id or "@" in id else id


def read_rating(cell: str) -> float:
    """NaN for none."""
    if is_missing(cell):
        return math.nan
    if not (rating := parse_rating(cell)):
        raise not_a_rating()
    return rating.value


def read_count(cell: str) -> float:
    if is_missing(cell):
        return 1
    if _THOUSANDS.fullmatch(cell):
        if cell.count(".") == 1:
            raise BadCell(
                "ambiguous_count", "could have a decimal or a thousands mark; write it without"
            )
        return float(re.sub(r"\D", "", cell))
    if not re.fullmatch(NUMBER, cell.casefold()):
        raise BadCell("not_a_count", "is not a count such as 2")
    return float(cell.replace(",", "."))


def _spellings(nouns: tuple[str, ...]) -> tuple[str, ...]:
    """Ids before names, which two may share."""
    return tuple(f"{noun} {end}" for end in ("id", "number", "no", "", "name") for noun in nouns)


RESTAURANT_HEADINGS = (
    *_spellings(_PLACES),
    *("location id", "rid", "location"),
    *_spellings(("item",)),
)
_HEADINGS = {
    "diner": (*_spellings(_PEOPLE), "uid", "loyalty id", "email"),
    "restaurant": RESTAURANT_HEADINGS,
    "rating": ("rating", "stars", "overall rating", "star rating", "review rating", "score"),
    "count": (
        *("count", "visits", "visit count", "number of visits", "num visits", "n visits"),
        *("check ins", "times", "frequency"),
    ),
    "event": ("event type", "event", "event name", "action", "interaction", "activity", "type"),
    "status": ("status", "booking status", "reservation status", "order status"),
}


class Column(NamedTuple):
    values: list[str]  # sorted, so that the order of rows changes nothing
    codes: NDArray[np.int32]  # each row's place among them


@dataclass(frozen=True)
class LogOptions:
    context: tuple[str, ...] = ()  # headings; none means the usual ones
    events: Mapping[str, float] = field(
        default_factory=dict
    )  # visits, by kind; overrules the usual
    liked_from: float | None = None


@dataclass(frozen=True)
class VisitFile:
    table: Table
    diners: Column
    restaurants: Column
    weights: NDArray[np.float32]  # in visits
    ratings: NDArray[np.float32]  # NaN for none
    liked_from: float  # a lower rating is a dislike
    context: dict[str, Column]  # by heading; "" is unknown


def read_visits(
    path: Path, options: Options = NO_OPTIONS, log: LogOptions | None = None
) -> VisitFile:
    log = log or LogOptions()
    layout, options = layout_for(options, log.context)
    with sources.opened(path, options, MOST_ROWS + 1) as source:
        table = read_table(source, layout, options, MOST_ROWS)
    return of_table(table, weigh(table, log), log)


def weigh(table: Table, log: LogOptions) -> NDArray[np.float32]:
    """What each row is worth, once those that are worth nothing have been skipped."""
    for name in ("diner", "restaurant"):
        table.skip(map(is_missing, table.column(name)), f"no {name}")
    events = _WEIGHTS | {heading_key(name): weight for name, weight in log.events.items()}

    def read_event(cell: str) -> float:
        if heading_key(cell) not in events:
            raise BadCell("unknown_event", "is not a known event", visit=VISIT, search=SEARCH)
        return events[heading_key(cell)]

    is_vague = heading_key(table.headings.get("event", "")) == "type"  # it may be a cuisine
    if is_vague and events.keys().isdisjoint(map(heading_key, set(table.column("event")) - {""})):
        table.ignore("event")
    weights = table.array("event", read_event, np.float32)
    weights *= table.array("count", read_count, np.float32)
    weights *= table.array("status", lambda cell: events.get(heading_key(cell), 1) > 0, np.float32)
    table.skip(weights == 0, "cancelled, or worth no visit")
    return weights[weights > 0]


def of_table(table: Table, weights: NDArray[np.float32], log: LogOptions) -> VisitFile:
    ratings = _ratings(table)
    return VisitFile(
        table,
        _coded(table, "diner", read_id, MOST_DINERS, SPLIT_IT),
        _coded(table, "restaurant", read_id, MOST_RESTAURANTS, SPLIT_IT),
        weights,
        ratings,
        _liked_from(table, ratings[~np.isnan(ratings)], log.liked_from),
        _context(table),
    )


def context_value(cell: str) -> str:
    return "" if is_missing(cell) else limited(cell.casefold(), limits.NAME_LENGTH)


def layout_for(options: Options, context: tuple[str, ...]) -> tuple[Layout, Options]:
    chosen = tuple((CONTEXT + heading, heading) for heading in context if heading)
    headings = _HEADINGS | {name: () for name, _ in chosen}
    layout = Layout(headings, frozenset({"diner", "restaurant"}))
    if not context:
        layout = replace(layout, more=_usual_context)
    return layout, replace(options, columns=options.columns + chosen)


def _usual_context(cells: list[str]) -> Places:
    usual = {heading_key(heading) for heading in _USUAL_CONTEXT}
    return {CONTEXT + c: [place] for place, c in enumerate(cells) if heading_key(c) in usual}


def _ratings(table: Table) -> NDArray[np.float32]:
    ratings = table.array("rating", read_rating, np.float32)
    stated = filter(None, map(parse_rating, set(table.cells.get("rating", ()))))
    if len(tops := {str(rating.top) for rating in stated if rating.top}) > 1:
        raise BadInput(
            "mixed_rating_scales",
            "{path}: ratings are out of {tops}; put them on one scale",
            path=table.path,
            tops=" and ".join(sorted(tops)),
        )
    if 4 < np.nanmax(ratings, initial=0) <= 5 and (unrated := ratings == 0).any():
        ratings[unrated] = np.nan
        count = int(unrated.sum())
        note = notice("zero_is_unrated", "Out of five, 0 is read as not rated: {n:,}.", n=count)
        table.notes.append(note)
    return ratings


def _liked_from(table: Table, given: NDArray[np.float32], chosen: float | None) -> float:
    if chosen is not None or not len(given):
        return chosen or 0
    lowest, highest = min(float(given.min()), 1), float(given.max())
    middle = (lowest + highest) / 2
    if np.mean(given >= middle) < 0.05:  # one slip, such as 55 for 5, would make all a dislike
        raise BadInput(
            "stray_top_rating",
            "{path}: the highest rating is {highest:g}, "
            "but nearly all are under {middle:g}; correct it",
            path=table.path,
            highest=highest,
            middle=middle,
        )
    table.notes.append(
        notice("liked_from", "A rating under {middle:g} is a dislike.", middle=middle)
    )
    return middle


def _context(table: Table) -> dict[str, Column]:
    remedy = notice("group_context", "group them (times into lunch and dinner, say)")
    return {
        heading: _coded(table, name, context_value, MOST_CONTEXT_VALUES, remedy)
        for name, heading in table.headings.items()
        if name.startswith(CONTEXT)
    }


def _coded(
    table: Table, name: str, read: Callable[[str], str], most: int, remedy: Notice
) -> Column:
    cells = table.parse(name, read)
    del table.cells[name]  # the text of millions of rows
    if len(distinct := set(cells)) > most:
        raise BadInput(
            "too_many_values",
            "{path}: {heading} has over {most:,} different values; {remedy}",
            path=table.path,
            heading=table.headings[name],
            most=most,
            remedy=remedy,
        )
    spellings = {identity(value): value for value in sorted(distinct, reverse=True)}
    values = sorted(spellings.values())
    codes = {value: code for code, value in enumerate(values)}
    codes |= {value: codes[spellings[identity(value)]] for value in distinct - codes.keys()}
    return Column(values, np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells)))
