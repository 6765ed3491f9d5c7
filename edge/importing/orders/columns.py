"""Which headings of a till's export mean which field."""

import msgspec

from edge.importing import catalogue
from edge.importing.orders import words
from edge.importing.tabular.header import Layout, Places
from edge.importing.tabular.options import DateOrder, Discounts
from edge.importing.tabular.tills import TillLayout, data_file, recognised


class Till(TillLayout, frozen=True):
    name: str = ""
    dates: DateOrder | None = None  # for a file whose own dates do not show it
    is_net: bool = False  # its price is the line's, after discounts
    discounts: Discounts | None = None
    first_row_only: tuple[str, ...] = ()  # fields that hold for the whole order


TILLS = [
    msgspec.convert({"name": name, **till}, Till)
    for name, till in data_file(__package__, "tills.toml").items()
]

# The first two groups can be taken at their word. The first is after discounts.
NET_HEADINGS = (
    *("net sales", "net price", "net amount", "net total", "line total"),
    *words.PRICES["net"],
)
UNIT_HEADINGS = (
    *("unit price", "price each", "einzelpreis", "prix unitaire", "precio unitario"),
    *words.PRICES["unit"],
)
GROSS_HEADINGS = ("gross sales", "gross price", "gross amount", *words.PRICES["gross"])
TOTAL_HEADINGS = (
    *("line amount", "total price", "item total", "amount", "total"),
    *("gesamt", "betrag", "summe", "montant", "importe"),
)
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
    "price": (
        *(*NET_HEADINGS, *UNIT_HEADINGS),
        *("product price", "item price", "lineitem price", "price", "price cents"),
        *("preis", "prix", "precio", *TOTAL_HEADINGS, *GROSS_HEADINGS),
    ),
    "date": (
        *("order date", "date", "date time", "timestamp", "transaction date", "sale date"),
        *("created at", "ordered at", "opened at", "paid at", "closed at", "at", "datum", "fecha"),
    ),
    "time": ("order time", "time", "transaction time", "uhrzeit", "zeit", "heure", "hora"),
    "zone": ("time zone",),
    "void": ("void", "voided", "is void", "cancelled", "canceled", "refunded", "storno"),
    "cancelled-at": ("cancelled at", "canceled at", "voided at", "void date", "deleted at"),
    "status": ("status", "order status", "state"),
    "payment-status": ("payment status", "financial status"),
    "event": ("event type", "receipt type", "transaction type"),
    "type": ("line type", "item type", "type"),
    "parent": ("parent", "parent item", "parent id", "is modifier", "part of"),
    "modifiers": ("modifiers applied", "modifiers", "choice description"),
    "deferred": ("deferred",),
    "fee": ("is fee",),
    "location": STORE_HEADINGS,
    "total": TOTAL_HEADINGS,
    "discount": ("discount", "discounts", "discount amount", "rabatt", "remise"),
    "tax": ("tax", "vat", "gst", "tax amount"),
    "currency": ("currency",),
    "till": ("order id", "transaction id", "till", "register"),
}


def _of_a_known_till(headings: list[str]) -> Places:
    till = recognised(TILLS, headings)
    return till.places(headings) if till else {}


LAYOUT = Layout(
    {field: (*own, *words.HEADINGS.get(field, ())) for field, own in _HEADINGS.items()},
    frozenset({"order", "item"}),
    more=catalogue.square_token,
    fixed=_of_a_known_till,
)
