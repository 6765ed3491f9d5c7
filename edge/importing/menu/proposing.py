"""Which columns to read from a price list whose headings do not say it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from edge.core.errors import BadInput
from edge.core.wording import Notice, notice
from edge.importing.menu import by_content
from edge.importing.menu.by_content import Guess
from edge.importing.menu.columns import LAYOUT, field_under
from edge.importing.orders.order_table import ORDER_HEADINGS
from edge.importing.tabular.cells import cleaned
from edge.importing.tabular.header import fits, heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Source, choices

_SAMPLE_ROWS = 200
_HEADER_WITHIN = 10


def with_columns(source: Source, options: Options) -> Options:
    """Unchanged if the headings do, or if nothing in the file looks like a price list."""
    if options.no_header or fits(source, LAYOUT, options):
        return options
    chosen = dict(options.columns)
    if not chosen.keys().isdisjoint({"item", "price"}):
        return options
    found = [guess for view in source.views for guess in _guesses(source, view)]
    if not found or (source.has_sheets and len(found) > 1):
        return options
    headings, guess = max(found, key=lambda pair: len(pair[0]))
    refuse_sales_export(source.path, headings)
    columns = {
        field: headings[place] if headings.count(headings[place]) == 1 else str(place + 1)
        for field, place in guess.places.items()
        if field not in chosen
    }
    if guess.is_sure:
        return replace(options, columns=(*options.columns, *columns.items()))
    raise BadInput(
        "menu_columns_in_doubt",
        "{path}: its headings are not known. By their values, {proposed}. The columns are {seen}",
        path=source.path,
        proposed=_proposed(*columns.items()),
        seen=choices(list(filter(None, headings)), most=12, width=30),
    )


def _proposed(first: tuple[str, str], *rest: tuple[str, str]) -> Notice:
    """Chained, since a list would have semicolons between flags that are to be pasted."""
    name, heading = first
    return notice(
        "proposed_menu_column",
        "the {name} may be {heading!r}{more}",
        name=name,
        heading=heading,
        more=notice("and_proposed", ", {next}", next=_proposed(*rest)) if rest else "",
    )


def refuse_sales_export(path: Path, headings: list[str]) -> None:
    keys = set(map(heading_key, headings))
    has_orders = keys & set(map(heading_key, ORDER_HEADINGS))
    if has_orders and re.search("date|qty|quantity", " ".join(keys)):
        raise BadInput("sales_as_menu", "{path}: this looks like a list of sales", path=path)


def _guesses(source: Source, view: str) -> Iterator[tuple[list[str], Guess]]:
    """The header is the fullest of the first rows. Its cells are words."""
    rows = [[*map(cleaned, row)] for _, row in source.top(view, _SAMPLE_ROWS)]
    top = [sum(map(bool, row)) for row in rows[:_HEADER_WITHIN]]
    if not top or max(top) < 2:
        return
    headings, *below = rows[top.index(max(top)) :]
    if not all(any(map(str.isalpha, cell)) and not cell[0].isdigit() for cell in headings if cell):
        return
    below = [row + [""] * len(headings) for row in below if sum(map(bool, row)) > 1]
    fields = {place: field_under(heading) for place, heading in enumerate(headings) if heading}
    known = {field: place for place, field in fields.items() if field}
    if "item" not in known:
        known.pop("description", None)  # which is many a till's word for the name
    if guess := by_content.guess({p: [row[p] for row in below] for p in fields}, known):
        yield headings, guess
