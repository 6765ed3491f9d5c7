"""From POSOutput's bytes to order events."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from edge.core.errors import BadInput
from edge.core.names import order_number
from edge.tills.model.events import Decimals, Heard, OrderEvent, Stage
from edge.tills.model.xenial import values
from edge.tills.model.xenial.documents import Documents
from edge.tills.model.xenial.receipt import Receipt

# Only New and InProgress are from Xenial's documents. The others are tills' usual words.
_STAGES = {
    word: stage
    for stage, words in {
        Stage.NEW: "new",
        Stage.OPEN: "inprogress open recall recalled reopened",
        Stage.FINISHED: "finished complete completed closed done paid tendered stored parked",
    }.items()
    for word in words.split()
}
_NO_SALE = re.compile("cancel|void|delet|abandon|abort|dr[io]veoff|overring|refund|waste")
_OF_A_PART = re.compile("item|line|product|qualifier|discount|coupon|tender|payment")
# A till may not escape the & in a name. This also keeps any entity's reference as plain text.
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]{2,6}|#x[0-9a-fA-F]{2,5});)")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNIX_TIME = re.compile(r"[1-6]?[0-9]{1,9}")
_LONGEST_WORD = 40


class PosOutputReader:
    def __init__(self, decimals: Decimals) -> None:
        self._decimals, self._documents = decimals, Documents()

    def read(self, data: bytes) -> Iterator[Heard]:
        for document in self._documents.cut(data):
            try:
                yield self._event(_parsed(document)) if isinstance(document, str) else document
            except BadInput as fault:
                yield fault

    def end(self) -> Iterator[Heard]:
        return self._documents.end()

    def _event(self, root: Element) -> OrderEvent:
        order = root.find("Order")
        if order is None or not (number := values.text(order, "number")):
            raise BadInput("message_no_order", "A message has no order, or no order number.")
        receipt, state = Receipt(order, self._decimals), values.text(order, "state")
        return OrderEvent(
            terminal=order_number(values.text(root, "terminal")[:_LONGEST_WORD]),
            number=order_number(number[:_LONGEST_WORD]),
            at=_time(values.text(order, "order_time")),
            state=state[:_LONGEST_WORD],
            stage=_stage(state),
            is_sale=not values.is_marked(order, "waste", "overring"),
            shown=receipt.shown,
            sold=receipt.sold,
            building=receipt.building,
            tax=receipt.tax,
            total=receipt.total,
        )


def _stage(state: str) -> Stage:
    """`OrderVoided` ends the order, and `ItemVoided` does not."""
    word = re.sub(r"[\W_]", "", state.lower())
    if _NO_SALE.search(word):
        return Stage.OPEN if _OF_A_PART.search(word) else Stage.CANCELLED
    return _STAGES.get(word.removeprefix("order"), Stage.UNKNOWN)


def _parsed(document: str) -> Element:
    mended = _BARE_AMPERSAND.sub("&amp;", _NOT_IN_XML.sub(" ", document))
    try:
        root: Element = ElementTree.fromstring(mended, forbid_dtd=True)
    except ElementTree.ParseError as error:
        raise BadInput("message_xml", "A message is not XML: {why}.", why=str(error)) from None
    return root


def _time(written: str) -> datetime | None:
    seconds = int(written) if _UNIX_TIME.fullmatch(written) else 0
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
