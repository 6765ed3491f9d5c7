"""What else is known of restaurants: their details, their tags and their reviews' topics."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from edge.core.errors import BadCell, BadInput
from edge.core.names import slug
from edge.core.wording import Notice, notice
from edge.importing.tabular import sources
from edge.importing.tabular.cells import is_missing
from edge.importing.tabular.header import Layout
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import Table, read_table
from edge.insights.diners.visit_file import (
    MOST_RESTAURANTS,
    RESTAURANT_HEADINGS,
    VisitFile,
    read_id,
)

_CUISINES = ("cuisine", "cuisines", "rcuisine", "category", "categories")
_DETAILS = {
    "name": ("name", "restaurant name", "title"),
    "city": ("city", "town"),
    "cuisine": _CUISINES,
    "price": ("price", "price range", "price level"),
}
_TAGS = {"tags": ("tags", "tag", "labels", "label", "keywords", *_CUISINES)}
_TOPICS = {"topic": ("topic", "topic name"), "weight": ("weight", "share")}
FIELDS = frozenset({"key", *_DETAILS, *_TAGS, *_TOPICS})  # `key` is the restaurant's id

_BETWEEN_TAGS = re.compile("[,;|]")
Trait = tuple[str, str]  # its kind and its name, such as ("tag", "patio")


@dataclass
class Details:
    name: str = ""
    city: str = ""
    traits: dict[Trait, float] = field(default_factory=dict)


class RestaurantFiles:
    """Gathers the files that go with one log. Only a list of details can add a restaurant."""

    def __init__(self, log: VisitFile, options: Options) -> None:
        self.details: dict[str, Details] = defaultdict(Details)
        self.notes: list[Notice] = []
        self._ids = set(log.restaurants.values)
        self._encoding, self._chosen = options.encoding, dict(options.columns)
        self._key = (log.table.headings["restaurant"], *RESTAURANT_HEADINGS, "id", "name")

    def read_details(self, path: Path) -> None:
        table = self._table(path, self._encoding, _DETAILS)
        self._ids.update(table.column("key"))
        if len(self._ids) > MOST_RESTAURANTS:
            raise sources.over_limit(path, f"{MOST_RESTAURANTS:,} restaurants")
        names, cities, prices = (table.parse(name, _label) for name in ("name", "city", "price"))
        for index, details in self._rows(table):
            details.name, details.city = details.name or names[index], details.city or cities[index]
            if details.city:
                details.traits["city", slug(details.city).replace("-", " ")] = 1
            if prices[index]:
                details.traits["price", prices[index].casefold()] = 1
        self._add_tags(table, "cuisine")

    def read_tags(self, path: Path) -> None:
        self._add_tags(self._table(path, self._encoding, _TAGS, "tags"), "tags")

    def read_topics(self, path: Path) -> None:
        table = self._table(path, "utf-8", _TOPICS, "topic", "weight")  # as Maitre wrote it
        topics, weights = table.parse("topic", _label), table.parse("weight", _weight)
        for index, details in self._rows(table):
            if topics[index] and weights[index]:
                details.traits["topic", topics[index]] = weights[index]

    def _add_tags(self, table: Table, name: str) -> None:
        tags = table.parse(name, _tags)
        for index, details in self._rows(table):
            details.traits |= {("tag", tag): 1 for tag in tags[index]}

    def _rows(self, table: Table) -> Iterator[tuple[int, Details]]:
        for index, id in enumerate(table.column("key")):
            if id in self._ids:
                yield index, self.details[id]

    def _table(
        self, path: Path, encoding: str, headings: Mapping[str, tuple[str, ...]], *required: str
    ) -> Table:
        # One choice of column serves all these files, so it is tried first, and not demanded.
        spellings = {
            name: (self._chosen.get(name) or usual[0], *usual)
            for name, usual in {"key": self._key, **headings}.items()
            if self._chosen.get(name) != "" or name in ("key", *required)
        }
        options = Options(encoding=encoding)
        with sources.opened(path, options) as source:
            table = read_table(source, Layout(spellings, frozenset({"key", *required})), options)
        table.skip(map(is_missing, table.column("key")), "no restaurant")
        table.cells["key"] = self._as_in_the_log(table.column("key"))
        self._note_matches(table, set(table.each("key", read_id)))
        return table

    def _as_in_the_log(self, keys: list[str]) -> list[str]:
        """A file of reviews often has the names where a log has ids."""
        if not self._ids.isdisjoint(keys):
            return keys
        called = defaultdict(set)
        for id in self._ids:
            for name in filter(None, (id, id in self.details and self.details[id].name)):
                called[slug(name)].add(id)
        return [min(ids) if len(ids := called.get(slug(key), set())) == 1 else key for key in keys]

    def _note_matches(self, table: Table, ids: set[str]) -> None:
        if not (matched := len(ids & self._ids)):
            raise BadInput(
                "no_restaurant_matches",
                "{path}: no {heading} in it, such as {own!r}, "
                "is a restaurant of the log, such as {logged!r}",
                path=table.path,
                heading=table.headings["key"],
                own=min(ids),
                logged=min(self._ids),
            )
        used = ", ".join(f'"{heading}"' for heading in table.headings.values())
        note = notice(
            "restaurants_described",
            "{name} describes {matched:,} of {known:,} restaurants, from {used}.",
            name=table.path.name,
            matched=matched,
            known=len(self._ids),
            used=used,
        )
        self.notes.append(note)


def _label(cell: str) -> str:
    return "" if is_missing(cell) or cell == "?" else cell[:100]


def _tags(cell: str) -> list[str]:
    """A list that a program has printed, `['a', 'b']`, is read too."""
    parts = _BETWEEN_TAGS.split(cell.casefold().replace("_", " "))
    return [tag for part in parts if (tag := _label(part.strip(" []'\"")))]


def _weight(cell: str) -> float:
    try:
        weight = float(cell.replace(",", "."))
    except ValueError:
        weight = math.nan
    if not 0 <= weight <= 10**9:
        raise BadCell("not_a_weight", "is not a weight such as 0.25")
    return weight
