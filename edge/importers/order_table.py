"""Which columns and rows of a till's export are sales."""

import re
from pathlib import Path

from edge.errors import BadInput
from edge.importers import catalogue, numbers, price_kind
from edge.importers.table import Table, heading_key, read_table

ORDER_HEADINGS = (
    *("order number", "order id", "transaction", "order no", "order", "transaction id"),
    *("transaction no", "transaction number", "receipt number", "receipt no", "receipt"),
)
HEADINGS = {
    "order": ORDER_HEADINGS,
    "item": catalogue.ITEM_HEADINGS[:-1],  # in a sales export, "Name" is usually the customer's
    "item id": catalogue.ITEM_ID_HEADINGS,
    "category": catalogue.CATEGORY_HEADINGS,
    "quantity": ("quantity", "qty", "quantity sold", "item quantity", "units", "count", "sold"),
    "price": price_kind.HEADINGS,
    "date": (
        *("order date", "date", "date time", "timestamp"),
        *("created at", "opened at", "paid at", "closed at"),
    ),
    "time": ("order time", "time"),
    "void": ("void", "voided", "is void", "cancelled", "canceled", "refunded"),
    "status": ("status", "order status", "event type", "receipt type", "transaction type"),
    # The rest are only checked against the others.
    "total": price_kind.TOTAL_HEADINGS,
    "discount": ("discount", "discounts", "discount amount"),
    "currency": ("currency",),
    "till or id": ("order id", "transaction id", "till", "register", "store", "location"),
}
# A file may lack these fields, so a heading that was nearly understood must not pass unnoticed.
_NEAR_MISSES = {
    "quantity": "qty|quantit",
    "price": "price|sales$|amount|subtotal|^value$",
    "date": "^date|date$|^day$",
}
_NOT_AN_ITEM = re.compile(
    r"none|null|n/a|(grand |order |sub ?)?total:?|tips?|gratuity|tax|vat|service charge", re.I
)
_NOT_A_SALE = re.compile(r"cancell?ed|void(ed)?|refunded|failed|deleted|declined|rejected", re.I)
_TRUE, _FALSE = ("true", "yes", "y", "1"), ("false", "no", "n", "0", "")


def read_order_table(path: Path, encoding: str) -> Table:
    table = read_table(path, HEADINGS, {"order", "item"}, encoding)
    _refuse_near_misses(table)
    table.skip(table.parse("void", _read_flag), "void")
    table.skip(table.parse("status", _is_no_sale), "void")
    table.skip(table.parse("item", lambda name: bool(_NOT_AN_ITEM.fullmatch(name))), "no item")
    table.skip([quantity == 0 for quantity in read_quantities(table)], "a quantity of 0")
    return table


def read_quantities(table: Table) -> list[int]:
    if "quantity" not in table.cells:
        return [1] * len(table.rows)
    return table.parse("quantity", numbers.read_quantity)


def _refuse_near_misses(table: Table) -> None:
    for name, pattern in _NEAR_MISSES.items():
        for heading in () if name in table.headings else table.unread:
            if re.search(pattern, heading_key(heading)):
                raise BadInput(
                    f"{table.path}: no {name} column was recognised; if {heading!r} is it, "
                    f"head it {name!r}, and otherwise remove that column"
                )


def _read_flag(cell: str) -> bool:
    if cell.casefold() not in _TRUE + _FALSE:
        raise ValueError("is neither true nor false")
    return cell.casefold() in _TRUE


def _is_no_sale(status: str) -> bool:
    if _NOT_A_SALE.fullmatch(status):
        return True
    if "refund" in status.casefold():
        raise ValueError(f"marks a refund; {numbers.NO_REFUNDS}")
    return False
