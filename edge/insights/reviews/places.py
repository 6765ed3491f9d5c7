"""Which restaurant each review is about."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from edge.core import limits
from edge.core.names import slug
from edge.core.wording import notice
from edge.importing.insights import ONLY_RESTAURANT
from edge.importing.tabular.cells import cleaned, limited
from edge.importing.tabular.header import heading_key
from edge.importing.tabular.table import Table

_FIELDS = ("restaurant-id", "restaurant", "address", "city")
_PERSON = re.compile("name$|guest|author|reviewer|customer|user|diner|email")
_ANYONES_PLACE = ("address", "fulladdress", "location", "city", "town")
_ONE_OFF_SHARE = 0.3
_CITY_BEFORE_STATE = re.compile(r", ([^,\d]+), [A-Z]{2} (?:\d{5}|[A-Z]\d[A-Z])\b")


class Restaurant(NamedTuple):
    id: str
    name: str
    city: str | None = None


def read_restaurants(table: Table) -> list[Restaurant]:
    _settle_bare_names(table)
    _leave_out_where_guests_live(table)
    if table.cells.keys().isdisjoint(_FIELDS):
        table.notes.append(notice("one_restaurant", "All reviews are taken as one restaurant's."))
    return _restaurant_of_each_row(table)


def _label(cell: str) -> str:
    return limited(cleaned(cell), limits.NAME_LENGTH)


def _settle_bare_names(table: Table) -> None:
    for field in ("bare-name", "bare-title"):
        if field not in table.cells:
            continue
        if "restaurant" not in table.cells and _follows(table, field, "restaurant-id"):
            table.cells["restaurant"] = table.cells.pop(field)
            table.headings["restaurant"] = table.headings.pop(field)
        else:
            table.ignore(field)


def _leave_out_where_guests_live(table: Table) -> None:
    """Beside a column about people, an address that few rows share is a guest's, not a branch's."""
    if not any(_PERSON.search(heading_key(heading)) for heading in table.unread):
        return
    guessed = table.cells.keys() - dict(table.options.columns).keys()
    for field in sorted(guessed & {"restaurant", "address", "city"}):
        heading, counts = table.headings[field], Counter(filter(None, table.cells[field]))
        is_scattered = list(counts.values()).count(1) > max(_ONE_OFF_SHARE * len(counts), 2)
        keys = table.cells.keys() & {"restaurant-id", "restaurant"} - {field}
        is_a_restaurants = any(_follows(table, field, key) for key in keys)
        if heading_key(heading) in _ANYONES_PLACE and is_scattered and not is_a_restaurants:
            table.ignore(field)
            note = notice(
                "guests_address",
                "{heading} looks like where guests live.",
                heading=heading,
                name=field,
            )
            table.notes.append(note)


def _follows(table: Table, field: str, key: str) -> bool:
    """Whether rows with the same key, and there are some, always agree on the field."""
    keys = set(table.cells.get(key, ()))
    pairs = set(zip(table.column(key), table.cells[field], strict=True))
    return len(pairs) == len(keys) < len(table)


def _restaurant_of_each_row(table: Table) -> list[Restaurant]:
    """A chain's branches share a name, so their addresses tell them apart."""
    rows = list(zip(*(table.parse(field, _label) for field in _FIELDS), strict=True))
    sites: dict[str, set[str]] = defaultdict(set)
    for _, name, address, city in rows:
        if address or city:
            sites[name.casefold()].add(slug(address or city))
    known: dict[object, Restaurant] = {}
    found = []
    for id, name, address, city in rows:
        site = address or city if not name or len(sites[name.casefold()]) > 1 else ""
        label = ", ".join(filter(None, (name, site)))[: limits.NAME_LENGTH] or id
        place = Restaurant(id or label, label, city or _city_in(address or name))
        if not label:
            place = Restaurant(ONLY_RESTAURANT, "Unnamed restaurant")
        found.append(known.setdefault(id or (name.casefold(), slug(site)), place))
    if len(known) > 1 and (nameless := sum(not any(row) for row in rows)):
        note = notice(
            "unnamed_reviews",
            "Reviews that name no restaurant, grouped as Unnamed: {n:,}.",
            n=nameless,
        )
        table.notes.append(note)
    return found


def _city_in(address: str) -> str | None:
    """Only North American addresses mark their city plainly."""
    return match[1] if (match := _CITY_BEFORE_STATE.search(address)) else None
