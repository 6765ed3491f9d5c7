"""Which columns and rows of a till's export are about things sold."""

import re
from dataclasses import replace

from edge.core.errors import BadInput
from edge.importing import catalogue
from edge.importing.catalogue import Catalogue
from edge.importing.orders import pricing, shapes
from edge.importing.tabular import locations, numbers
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


def read_order_table(source: Source, options: Options, known: Catalogue) -> Table:
    table = read_table(source, LAYOUT, options)
    if (intact := _instead_of_ruined_numbers(table)) and "order" not in dict(options.columns):
        ruined, table.cells = table.headings["order"], {}
        table = read_table(source, LAYOUT, replace(options, columns=(*options.columns, intact)))
        table.notes.append(f"A spreadsheet has rounded the ids in {ruined}, so they are not used.")
    _refuse_near_misses(table)
    shapes.skip_summaries(table)
    table.skip((cell.casefold() in ("payment", "tender") for cell in _types(table)), "a payment")
    shapes.fill_in(table)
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


def _instead_of_ruined_numbers(table: Table) -> tuple[str, str] | None:
    if not any(map(catalogue.is_ruined, table.cells["order"])):
        return None
    others = {heading_key(h): h for h in (*table.unread, table.headings.get("till", ""))}
    return next(
        (("order", others[k]) for k in map(heading_key, ORDER_HEADINGS) if k in others), None
    )


def _refuse_near_misses(table: Table) -> None:
    for name, pattern in _NEAR_MISSES.items():
        settled = name in table.headings or name in dict(table.options.columns)
        for heading in () if settled else table.unread:
            if re.search(pattern, heading_key(heading)):
                raise BadInput(
                    f"{table.path}: no {name} column was recognised; if {heading!r} is it, pass "
                    f'--column {name}="{heading}", and otherwise --column {name}='
                )
