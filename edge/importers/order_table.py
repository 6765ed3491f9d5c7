"""Which columns and rows of a till's export are sales."""

import re
from collections import defaultdict
from pathlib import Path

from edge.errors import BadInput
from edge.importers import catalogue, numbers
from edge.importers.price_kind import NET_HEADINGS, TOTAL_HEADINGS, UNIT_HEADINGS, is_headed
from edge.importers.table import Table, heading_key, read_table

HEADINGS = {
    "order": (
        *("order number", "order id", "transaction", "order no", "order", "transaction id"),
        *("transaction no", "transaction number", "receipt number", "receipt no", "receipt"),
    ),
    "item": catalogue.ITEM_HEADINGS[:-1],  # in a sales export, "Name" is usually the customer's
    "item id": catalogue.ITEM_ID_HEADINGS,
    "category": catalogue.CATEGORY_HEADINGS,
    "quantity": ("quantity", "qty", "quantity sold", "item quantity", "units", "count"),
    "price": (*NET_HEADINGS, *UNIT_HEADINGS, *TOTAL_HEADINGS),
    "discount": ("discount", "discounts"),
    "void": ("void", "voided"),
    "date": ("order date", "date", "date time", "timestamp", "created at"),
    "time": ("order time", "time"),
}
# A file may lack these fields, so a heading that was nearly understood must not pass unnoticed.
_NEAR_MISSES = {"quantity": "qty|quantit", "price": "price|sales$|amount", "date": "^date|date$"}
_FORMATTED_NUMBER = re.compile(r"(\d+|[1-9]\d{0,2}([., ]\d{3})+)([.,]00?)?")
_PLACEHOLDERS = {"none", "null", "n/a"}
_FLAGS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0", ""), False
)


def read_order_table(path: Path, encoding: str) -> Table:
    table = read_table(path, HEADINGS, {"order", "item"}, encoding)
    _refuse_near_misses(table)
    table.skip(table.parse("void", _read_flag), "void")
    table.skip((name.casefold() in _PLACEHOLDERS for name in table.column("item")), "no item")
    table.skip([quantity == 0 for quantity in read_quantities(table)], "a quantity of 0")
    if not is_headed(table, NET_HEADINGS):
        table.parse("discount", _no_discount)
    if is_headed(table, TOTAL_HEADINGS):
        _refuse_order_totals(table)
    return table


def read_quantities(table: Table) -> list[int]:
    if "quantity" not in table.cells:
        return [1] * len(table.rows)
    return table.parse("quantity", numbers.read_quantity)


def read_order_ids(table: Table) -> list[str]:
    """A spreadsheet may have made 16118 into `16,118` or `16118.0`. It is the same order."""
    ids = table.parse("order", catalogue.read_id)
    if all(map(_FORMATTED_NUMBER.fullmatch, set(ids))):
        return table.parse("order", lambda id: re.sub(r"[.,]00?$|\D", "", id))
    return ids


def _refuse_near_misses(table: Table) -> None:
    for name, pattern in _NEAR_MISSES.items():
        for heading in () if name in table.headings else table.unread:
            if re.search(pattern, heading_key(heading)):
                raise BadInput(
                    f"{table.path}: no {name} column was recognised; if {heading!r} is it, "
                    f"head it {name!r}, and otherwise remove that column"
                )


def _refuse_order_totals(table: Table) -> None:
    """Some tills repeat the whole order's total on each of its rows."""
    sales = defaultdict(set)
    for order, *sale in zip(*map(table.column, ("order", "item", "price")), strict=True):
        sales[order].add(tuple(sale))
    several = [rows for rows in sales.values() if len({item for item, _ in rows}) > 1]
    if len(several) > 1 and all(len({price for _, price in rows}) == 1 for rows in several):
        raise table.error(
            0,
            f"{table.headings['price']} is the same on every row of an order, so it may be the "
            "order's total; if it is the line's, head it 'Line total'",
        )


def _read_flag(cell: str) -> bool:
    if cell.casefold() not in _FLAGS:
        raise ValueError("is neither true nor false")
    return _FLAGS[cell.casefold()]


def _no_discount(cell: str) -> None:
    if re.search("[1-9]", cell):
        raise ValueError(
            "may or may not be in the price; add a 'Net sales' column of what was paid"
        )
