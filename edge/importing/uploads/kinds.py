"""What a file holds: sales, a menu or the weather. Its first rows are enough to tell."""

import re
from contextlib import suppress
from itertools import islice

from edge.core.errors import BadInput
from edge.importing import weather
from edge.importing.menu import columns as menu_columns
from edge.importing.orders import columns as order_columns
from edge.importing.orders import exported
from edge.importing.tabular import header
from edge.importing.tabular.contents import MOSTLY, is_text, share
from edge.importing.tabular.header import Header, Layout, best_header
from edge.importing.tabular.options import NO_OPTIONS
from edge.importing.tabular.sources import Source
from edge.importing.uploads.answers import Kind

LAYOUTS = {
    Kind.ORDERS: order_columns.LAYOUT,
    Kind.MENU: menu_columns.LAYOUT,
    Kind.WEATHER: Layout(weather.HEADINGS),
    Kind.SESSIONS: exported.SESSIONS,
}
_SAMPLED = 300
_A_TIME = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{2,4}|\b\d{1,2}:\d\d\b")


def first_rows(source: Source, found: Header, count: int) -> list[list[str]]:
    """Each as wide as the header."""
    rows: list[list[str]] = []
    with suppress(BadInput):  # the reading will say what is wrong with that row
        filled = (row for _, row in source.rows(found.view, found.line) if any(map(str.strip, row)))
        rows.extend(islice(filled, count))
    width = len(found.cells)
    return [[cell.strip() for cell in (row + [""] * width)[:width]] for row in rows]


def kind_of(source: Source) -> Kind:
    """By its headings. Where those leave it open, sales have dates, or name an item again."""
    if header.fits(source, exported.SESSIONS, NO_OPTIONS):
        return Kind.SESSIONS
    if header.fits(source, exported.ORDERS, NO_OPTIONS):
        return Kind.ORDERS
    sales, menu, readings = (
        best_header(source, LAYOUTS[kind], NO_OPTIONS)
        for kind in (Kind.ORDERS, Kind.MENU, Kind.WEATHER)
    )
    has_items = {*sales.places, *menu.places} & {"item", "price"}
    if readings.places.keys() - {"date", "time"} and not has_items:
        return Kind.WEATHER
    if "order" in sales.places and sales.places.keys() & {"date", "time", "quantity"}:
        return Kind.ORDERS
    columns = list(zip(*first_rows(source, menu, _SAMPLED), strict=True))
    is_dated = any(share(_A_TIME.search, cells) >= MOSTLY for cells in columns)
    if not columns:
        is_sales = "order" in sales.places
    elif menu.places.keys() >= {"item", "price"}:
        # In a price list, a column called Order says where each dish stands in its category.
        is_numbered = sales.places.keys() >= {"order", "item"}
        recur = not _are_distinct(columns[menu.places["item"][0]])
        is_sales = (is_numbered and (recur or "category" not in menu.places)) or (
            recur and is_dated
        )
    else:
        names = [cells for cells in columns if is_text(list(cells))]
        is_sales = is_dated or "order" in sales.places or not any(map(_are_distinct, names))
    return Kind.ORDERS if is_sales else Kind.MENU


def _are_distinct(cells: tuple[str, ...]) -> bool:
    """A dish's sizes stand together, so a name counts again only if it comes back later."""
    runs = [
        cell for cell, above in zip(cells, ("", *cells), strict=False) if cell not in ("", above)
    ]
    return len(set(runs)) >= MOSTLY * len(runs)
