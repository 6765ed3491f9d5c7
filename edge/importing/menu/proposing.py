"""Which columns to read from a price list whose headings do not say it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from edge.core.errors import BadInput
from edge.importing.menu import by_content
from edge.importing.menu.by_content import Guess
from edge.importing.menu.columns import LAYOUT, field_under
from edge.importing.orders.columns import ORDER_HEADINGS
from edge.importing.tabular.contents import Sample, proposal, sample_of
from edge.importing.tabular.header import fits, heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Source, choices

_SAMPLE_ROWS = 200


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
    sample, guess = max(found, key=lambda pair: len(pair[0].headings))
    refuse_sales_export(source.path, headings := sample.headings)
    columns = {f: sample.heading(place) for f, place in guess.places.items() if f not in chosen}
    if guess.is_sure:
        return replace(options, columns=(*options.columns, *columns.items()))
    raise BadInput(
        "menu_columns_in_doubt",
        "{path}: its headings are not known. By their values, {proposed}. The columns are {seen}",
        path=source.path,
        proposed=proposal(columns),
        seen=choices(list(filter(None, headings)), most=12, width=30),
    )


def refuse_sales_export(path: Path, headings: list[str]) -> None:
    keys = set(map(heading_key, headings))
    has_orders = keys & set(map(heading_key, ORDER_HEADINGS))
    if has_orders and re.search("date|qty|quantity", " ".join(keys)):
        raise BadInput("sales_as_menu", "{path}: this looks like a list of sales", path=path)


def _guesses(source: Source, view: str) -> Iterator[tuple[Sample, Guess]]:
    if not (sample := sample_of(source, view, _SAMPLE_ROWS)):
        return
    fields = {place: field_under(sample.headings[place]) for place in sample.columns}
    known = {field: place for place, field in fields.items() if field}
    if "item" not in known:
        known.pop("description", None)  # which is many a till's word for the name
    if guess := by_content.guess(sample.columns, known):
        yield sample, guess
