"""A till's order history, one row for each line of an order."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mode

from edge.importers import catalogue, dates, numbers, order_rows, price_kind, row_order
from edge.importers.catalogue import Catalogue
from edge.importers.dates import DateOrder
from edge.importers.order_table import read_order_table, read_quantities
from edge.importers.price_kind import PriceKind
from edge.importers.row_order import RowOrder
from edge.importers.table import Table
from edge.restaurant.menu import Item
from edge.restaurant.records import Line, Order
from edge.restaurant.settings import Settings

_RECENT_LINES = 50
_AS_TOLD = "as you said"


@dataclass(frozen=True)
class Options:
    """What is left as None is found out from the file."""

    encoding: str = "utf-8"
    row_order: RowOrder | None = None
    prices: PriceKind | None = None
    dates: DateOrder | None = None


@dataclass(frozen=True)
class OrderFile:
    table: Table
    orders: list[Order]  # oldest first
    items: list[tuple[str, Item]]  # with their categories, best sellers first
    row_order: row_order.Finding
    prices: price_kind.Finding | None
    spellings: list[list[str]]  # different names that were read as one item


def read_orders(path: Path, settings: Settings, known: Catalogue, options: Options) -> OrderFile:
    table = read_order_table(path, options.encoding)
    lines, prices = _lines(table, settings, known, options.prices)
    when = dates.read_times(table, settings, options.dates)
    rows = order_rows.rows_of_each_order(table, when)
    price_kind.require_prices_paid(table, lines, rows, settings.currency)
    names = dict(zip((line.item for line in lines), table.column("item"), strict=True))
    finding = (
        row_order.Finding(options.row_order, _AS_TOLD)
        if options.row_order
        else row_order.find_row_order(([lines[i] for i in some] for some in rows), names)
    )
    orders = [
        Order(
            id=table.cells["order"][some[0]],
            lines=tuple(lines[index] for index in some),
            at=(start := order_rows.start(some, when)).at,
            business_day=start.day,
            in_adding_order=finding.order is RowOrder.ADDED,
        )
        for some in rows
    ]
    return OrderFile(
        table, orders, _items(table, lines, rows), finding, prices, _spellings(table, lines)
    )


def _item_ids(table: Table, known: Catalogue) -> list[str]:
    """The row's id. Its name decides instead where it has none, or the menu goes by names."""
    given = table.parse("item id", catalogue.read_optional_id)
    names = table.parse("item", catalogue.read_name)
    found: dict[tuple[str, str], str] = {}
    for index, (id, name) in enumerate(zip(given, names, strict=True)):
        if (id, name) not in found:
            by_id = id and (id in known.items or not known.has_name(name))
            found[id, name] = known.id_for(table, index, id if by_id else "")
    return [found[key] for key in zip(given, names, strict=True)]


def _lines(
    table: Table, settings: Settings, known: Catalogue, told: PriceKind | None
) -> tuple[list[Line], price_kind.Finding | None]:
    items, finding = _item_ids(table, known), None
    if "price" in table.cells:
        prices = numbers.read_prices(table, "price", settings.currency)
    else:
        prices = [known.items[item].price if item in known.items else 0 for item in items]
    lines = list(map(Line, items, read_quantities(table), prices))
    if "price" in table.cells:
        finding = (
            price_kind.Finding(told, _AS_TOLD)
            if told
            else price_kind.find_price_kind(table, lines, known.menu)
        )
    if finding is None or finding.kind is PriceKind.UNIT:
        for index, (item, quantity, price) in enumerate(lines):
            if quantity > 1:
                lines[index] = Line(item, quantity, quantity * price)
    return lines, finding


def _items(table: Table, lines: list[Line], rows: list[list[int]]) -> list[tuple[str, Item]]:
    """Each item as it was most often named and priced in its latest sales."""
    sales = defaultdict(list)
    for some in rows:
        for index in some:
            sales[lines[index].item].append(index)
    names, categories = table.column("item"), table.parse("category", catalogue.read_optional_name)
    items = []
    for id in sorted(sales, key=lambda id: (-len(sales[id]), id)):
        latest = sales[id][: -_RECENT_LINES - 1 : -1]
        price = mode(lines[index].unit_price for index in latest)
        item = Item(id, mode(names[index] for index in latest), price)
        items.append((categories[latest[0]] or "Menu", item))
    return items


def _spellings(table: Table, lines: list[Line]) -> list[list[str]]:
    names: dict[str, dict[str, str]] = defaultdict(dict)
    for line, name in zip(lines, table.column("item"), strict=True):
        names[line.item].setdefault(name.casefold(), name)
    return [list(seen.values()) for seen in names.values() if len(seen) > 1]
