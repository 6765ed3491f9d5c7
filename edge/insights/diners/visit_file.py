"""A log of who visited, searched for or rated which restaurant."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.core.errors import BadInput
from edge.importing.tabular import sources
from edge.importing.tabular.cells import is_missing
from edge.importing.tabular.header import Layout, Places, heading_key
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.importing.tabular.table import Table, read_table
from edge.insights.diners import visit_cells
from edge.insights.diners.visit_cells import EventWeights

MOST_ROWS = 5_000_000
MOST_DINERS = 2_000_000
MOST_RESTAURANTS = 100_000
MOST_CONTEXT_VALUES = 200

_PEOPLE = ("diner", "user", "customer", "guest", "member", "client", "visitor", "reviewer")
_PLACES = ("restaurant", "venue", "place", "business", "store", "outlet", "branch", "site")


def _spellings(nouns: tuple[str, ...]) -> tuple[str, ...]:
    """Ids before names, which two may share."""
    return tuple(f"{noun} {end}" for end in ("id", "number", "no", "", "name") for noun in nouns)


RESTAURANT_HEADINGS = (
    *_spellings(_PLACES),
    "location id",
    "rid",
    "location",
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
_USUAL_CONTEXT = ("daypart", "meal", "weekday", "day of week", "party size", "occasion", "weather")
CONTEXT = "context "  # starts the name of each such field


class Column(NamedTuple):
    values: list[str]  # sorted, so that the order of rows changes nothing
    codes: NDArray[np.int32]  # each row's place among them


@dataclass(frozen=True)
class LogOptions:
    context: tuple[str, ...] = ()  # headings; none means the usual ones
    events: Mapping[str, float] = field(default_factory=dict)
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
    return _weights(table, EventWeights(log.events))


def of_table(table: Table, weights: NDArray[np.float32], log: LogOptions) -> VisitFile:
    ratings = _ratings(table)
    return VisitFile(
        table,
        _coded(table, "diner", visit_cells.read_id, MOST_DINERS, "split it by region"),
        _coded(table, "restaurant", visit_cells.read_id, MOST_RESTAURANTS, "split it by region"),
        weights,
        ratings,
        _liked_from(table, ratings[~np.isnan(ratings)], log.liked_from),
        _context(table),
    )


def context_value(cell: str) -> str:
    return "" if is_missing(cell) else visit_cells.read_id(cell.casefold())


def layout_for(options: Options, context: tuple[str, ...]) -> tuple[Layout, Options]:
    told = tuple((CONTEXT + heading, heading) for heading in context if heading)
    headings = _HEADINGS | {name: () for name, _ in told}
    layout = Layout(headings, frozenset({"diner", "restaurant"}))
    if not context:
        layout = replace(layout, more=_usual_context)
    return layout, replace(options, columns=options.columns + told)


def _usual_context(cells: list[str]) -> Places:
    usual = {heading_key(heading) for heading in _USUAL_CONTEXT}
    return {CONTEXT + c: [place] for place, c in enumerate(cells) if heading_key(c) in usual}


def _weights(table: Table, events: EventWeights) -> NDArray[np.float32]:
    is_vague = heading_key(table.headings.get("event", "")) == "type"  # it may be a cuisine
    if is_vague and not any(map(events.knows, set(table.column("event")) - {""})):
        table.ignore("event")
    weights = table.array("event", events.read, np.float32)
    weights *= table.array("count", visit_cells.read_count, np.float32)
    weights *= table.array(
        "status", lambda c: not events.knows(c) or events.read(c) > 0, np.float32
    )
    table.skip(weights == 0, "cancelled, or worth no visit")
    return weights[weights > 0]


def _ratings(table: Table) -> NDArray[np.float32]:
    ratings = table.array("rating", visit_cells.read_rating, np.float32)
    tops = set(map(visit_cells.stated_top, set(table.cells.get("rating", ())))) - {None}
    if len(tops) > 1:
        scales = " and ".join(sorted(map(str, tops)))
        raise BadInput(f"{table.path}: ratings are out of {scales}; put them on one scale")
    if 4 < np.nanmax(ratings, initial=0) <= 5 and (unrated := ratings == 0).any():
        ratings[unrated] = np.nan
        table.notes.append(f"Out of five, 0 is read as not rated: {unrated.sum():,}.")
    return ratings


def _liked_from(table: Table, given: NDArray[np.float32], told: float | None) -> float:
    if told is not None or not len(given):
        return told or 0
    lowest, highest = min(float(given.min()), 1), float(given.max())
    middle = (lowest + highest) / 2
    if np.mean(given >= middle) < 0.05:  # one slip, such as 55 for 5, would make all a dislike
        raise BadInput(
            f"{table.path}: the highest rating is {highest:g}, but nearly all are under "
            f"{middle:g}; correct it, or pass --liked-from RATING"
        )
    table.notes.append(f"A rating under {middle:g} is a dislike; --liked-from changes that.")
    return middle


def _context(table: Table) -> dict[str, Column]:
    remedy = "group them (times into lunch and dinner, say), or choose others with --context"
    return {
        heading: _coded(table, name, context_value, MOST_CONTEXT_VALUES, remedy)
        for name, heading in table.headings.items()
        if name.startswith(CONTEXT)
    }


def _coded(table: Table, name: str, read: Callable[[str], str], most: int, remedy: str) -> Column:
    cells = table.parse(name, read)
    del table.cells[name]  # the text of millions of rows
    if len(distinct := set(cells)) > most:
        heading = table.headings[name]
        raise BadInput(f"{table.path}: {heading} has over {most:,} different values; {remedy}")
    spellings = {visit_cells.identity(value): value for value in sorted(distinct, reverse=True)}
    values = sorted(spellings.values())
    codes = {value: code for code, value in enumerate(values)}
    codes |= {
        value: codes[spellings[visit_cells.identity(value)]] for value in distinct - codes.keys()
    }
    return Column(values, np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells)))
