"""Which columns and rows of a till's export are about items sold.

An export may be laid out for reading: with subtotals, and an order's facts given only once.
"""

import re
from dataclasses import replace

from edge.core.errors import BadInput
from edge.importing import catalogue
from edge.importing.catalogue import Catalogue
from edge.importing.orders import pricing
from edge.importing.tabular import locations, numbers
from edge.importing.tabular.cells import is_rounded_id
from edge.importing.tabular.header import Layout, heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Source
from edge.importing.tabular.table import Table, read_flag, read_table

ORDER_HEADINGS = (
    *("order number", "order id", "transaction", "order no", "order", "transaction id"),
    *("transaction no", "transaction number", "receipt number", "receipt no", "receipt"),
    *("receipt id", "check number", "check id", "check", "ticket number", "ticket id", "ticket"),
    *("bill number", "bill no", "invoice number", "invoice no", "invoice", "sale id"),
    *("bestellnummer", "bestellung", "bon", "commande", "pedido"),
)
STORE_HEADINGS = (
    *("location", "store", "store id", "store number", "store no", "store name", "location id"),
    *("location name", "branch", "outlet", "restaurant id"),
)
_HEADINGS = {
    "order": ORDER_HEADINGS,
    "item": catalogue.ITEM_HEADINGS,  # in a sales export, "Name" is usually the customer's
    "size": catalogue.SIZE_HEADINGS,
    "item-id": catalogue.ITEM_ID_HEADINGS,
    "category": catalogue.CATEGORY_HEADINGS,
    "quantity": (
        *("quantity", "qty", "quantity sold", "item quantity", "qty sold", "qty ordered"),
        *("quantity ordered", "lineitem quantity", "units", "count", "sold"),
        *("menge", "anzahl", "quantite", "qte", "cantidad"),
    ),
    "price": pricing.HEADINGS,
    "date": (
        *("order date", "date", "date time", "timestamp", "transaction date", "sale date"),
        *("created at", "ordered at", "opened at", "paid at", "closed at", "at", "datum", "fecha"),
    ),
    "time": ("order time", "time", "transaction time", "uhrzeit", "zeit", "heure", "hora"),
    "zone": ("time zone",),
    "void": ("void", "voided", "is void", "cancelled", "canceled", "refunded", "storno"),
    "status": ("status", "order status", "state"),
    "payment-status": ("payment status", "financial status"),
    "event": ("event type", "receipt type", "transaction type"),
    "type": ("line type", "item type", "type"),
    "parent": ("parent", "parent item", "parent id", "is modifier", "part of"),
    "modifiers": ("modifiers applied", "modifiers", "choice description"),
    "deferred": ("deferred",),
    "location": STORE_HEADINGS,
    "total": pricing.TOTAL_HEADINGS,
    "discount": ("discount", "discounts", "discount amount", "rabatt", "remise"),
    "tax": ("tax", "vat", "gst", "tax amount"),
    "currency": ("currency",),
    "till": ("order id", "transaction id", "till", "register"),
}
LAYOUT = Layout(_HEADINGS, frozenset({"order", "item"}), more=catalogue.square_token)

# A file may lack these fields, so a heading that was nearly understood must not pass unnoticed.
_NEAR_MISSES = {
    "quantity": "qty|quantit",
    "price": "price(?!point)|sales$|amount|subtotal|revenue|^value$",
    "date": "^date|date$|^day$",
}
_NOT_AN_ITEM = re.compile(
    r"""(?: none|null|n/a | (grand\ |order\ |sub\ ?)?total:? | tips?|gratuity|trinkgeld|rounding
          | (sales\ |state\ )?tax|vat|gst|mwst | delivery|shipping
          | (service|delivery|card|booking|cover)\ ?(sur)?(charge|fee) | surcharge
          | e?-?gift\ ?(card|voucher|certificate)
        )[^a-z]*""",
    re.IGNORECASE | re.VERBOSE,
)
_TOTAL = re.compile(r"(\b|sub)totals?\b|summe|gesamt", re.IGNORECASE)
_OF_THE_ORDER = ("date", "time", "zone", "location", "till")
_STATUSES = ("status", "payment-status", "event")


def read_order_table(source: Source, options: Options, known: Catalogue) -> Table:
    table = read_table(source, LAYOUT, options)
    if (intact := _instead_of_rounded_numbers(table)) and "order" not in dict(options.columns):
        rounded, table.cells = table.headings["order"], {}
        columns = (*options.columns, ("order", intact))
        table = read_table(source, LAYOUT, replace(options, columns=columns))
        table.notice(
            "rounded_order_ids",
            "A spreadsheet has rounded the ids in {heading}, so they are not used.",
            heading=rounded,
        )
    _refuse_near_misses(table)
    _skip_summaries(table)
    table.skip((cell.casefold() in ("payment", "tender") for cell in _types(table)), "a payment")
    _fill_in(table)
    rows = zip(*map(table.column, ("item", "price", "quantity")), strict=True)
    table.skip((not any(cells) for cells in rows), "no item")
    locations.narrow_sales(table)

    def is_no_item(name: str) -> bool:
        return bool(_NOT_AN_ITEM.fullmatch(name)) and not known.has_name(name)

    table.skip(table.each("item", is_no_item), "no item")
    table.skip(table.each("deferred", read_flag), "a gift card or other deferred sale")
    if "quantity" in table.cells:
        quantities = table.each("quantity", numbers.read_quantity)
        table.skip((quantity == 0 for quantity in quantities), "a quantity of 0")
    return table


def _types(table: Table) -> list[str]:
    """Some tills call every sale a payment, so the word means a tender only beside other types."""
    cells = table.column("type")
    return cells if any("sale" in cell.casefold() for cell in set(cells)) else [""] * len(table)


def _instead_of_rounded_numbers(table: Table) -> str | None:
    if not any(map(is_rounded_id, table.cells["order"])):
        return None
    others = {heading_key(h): h for h in (*table.unread, table.headings.get("till", ""))}
    headings = (others[key] for key in map(heading_key, ORDER_HEADINGS) if key in others)
    return next(headings, None)


def _refuse_near_misses(table: Table) -> None:
    for name, pattern in _NEAR_MISSES.items():
        settled = name in table.headings or name in dict(table.options.columns)
        for heading in () if settled else table.unread:
            if re.search(pattern, heading_key(heading)):
                raise BadInput(
                    "unrecognised_column",
                    "{path}: no {name} column was recognised, but {heading!r} may be it",
                    path=table.path,
                    name=name,
                    heading=heading,
                )


def _skip_summaries(table: Table) -> None:
    """Rows with no order of their own: notes, subtotals, and a footer that stands apart."""
    numbers, items = table.cells["order"], table.cells["item"]
    if all(numbers) and all(items):
        return
    last = max((index for index, number in enumerate(numbers) if number), default=len(table))
    sums = ("price", "quantity") if "price" in table.cells else ("item",)
    unwanted, is_apart = [], False
    for index, (number, item, *cells) in enumerate(
        zip(numbers, items, *map(table.column, sums), strict=True)
    ):
        is_total = (not number or not item) and bool(_TOTAL.search(number + item))
        after_gap = index > last and table.rows[index] > table.rows[index - 1] + 1
        is_apart = not number and (is_apart or is_total or after_gap)
        unwanted.append(
            is_total or is_apart or not (any(cells) or (number and item)) or not (number or item)
        )
    table.skip(unwanted, "a total or note")


def _fill_in(table: Table) -> None:
    """An order's number, or all that belongs to the order, may stand on its first row alone."""
    numbers = table.cells["order"]
    times = [table.cells[name] for name in ("date", "time") if name in table.cells]
    if not all(map(all, (numbers, *times))):
        shared = [table.cells[name] for name in _OF_THE_ORDER if name in table.cells]
        for index in range(1, len(table)):
            is_same = all(cells[index] in ("", cells[index - 1]) for cells in times)
            if is_same and numbers[index] in ("", numbers[index - 1]):
                for cells in (numbers, *shared):
                    cells[index] = cells[index] or cells[index - 1]
    for name in table.cells.keys() & _STATUSES:
        _fill_in_status(table, name)


def _fill_in_status(table: Table, name: str) -> None:
    """Elsewhere, an empty status beside a void one is a line that was sold."""
    numbers, cells = table.cells["order"], table.cells[name]
    if all(cells):
        return
    goes_on = [False, *map(str.__eq__, numbers[1:], numbers)]
    stated = {(bool(cell), later) for cell, later in zip(cells, goes_on, strict=True)}
    by_heading = re.search("order|financial|payment", table.headings[name], re.IGNORECASE)
    words = set(cells) - {""}
    on_every_first = (False, False) not in stated and any("void" not in w.casefold() for w in words)
    if (True, True) not in stated and (by_heading or on_every_first):
        for index in range(1, len(table)):
            cells[index] = cells[index - 1] if goes_on[index] else cells[index]
