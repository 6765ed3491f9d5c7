"""One session or order: its lines and its earlier states, and a manager's changes to it."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from itertools import zip_longest
from typing import Annotated

from flask import Response, render_template, request
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.bills.model.bills import Seat
from edge.bills.sql import bills
from edge.core import limits
from edge.core.decoding import Id, StatedTime, decode
from edge.core.errors import BadInput, Outdated
from edge.core.names import order_number
from edge.core.wording import Notice
from edge.menu.model.menu import Menu
from edge.menu.model.options import Picked
from edge.menu.service import Editor
from edge.sales.correcting import Correction, Found
from edge.sales.model.records import Line, Order
from edge.sales.sql import finding
from edge.sales.sql.sales import Kind
from edge.web.console import formats, forms, sales
from edge.web.console.browser import see
from edge.web.console.floor_plan import bill_address
from edge.web.console.messages import worded
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

Reason = Annotated[str, Meta(max_length=limits.NAME_LENGTH)]
_Shown = tuple[
    Id,
    Annotated[int, Meta(ge=-(2**40), le=2**40)],
    Annotated[int, Meta(ge=-limits.RECORD_REVENUE, le=limits.RECORD_REVENUE)],
    tuple[Picked, ...],
    tuple[Picked, ...],
]

_TIME = "%Y-%m-%dT%H:%M"


class OfOrder(Struct):
    number: str = ""
    day: date | None = None


class OfSession(Struct):
    device: Serial | None = None
    id: str = ""


class Chosen(Struct):
    kind: Kind
    key: str


class Seen(Chosen):
    seen: Serial
    reason: Reason = ""


class Corrected(Chosen):
    """The numbered quantities and prices are those of the lines `shown`, which are JSON."""

    shown: str
    time: StatedTime | None = None
    reason: Reason = ""


class Settled(Seen, kw_only=True):
    dispute: Serial
    takes_it: bool = False


class Editable(Struct, frozen=True):
    lines: tuple[Line, ...]
    time: str | None  # a session's, in the restaurant's zone and to the minute

    @classmethod
    def of(cls, found: Found) -> "Editable":
        at = found.entry.at if found.entry.kind == "session" else None
        return cls(found.record.lines, formats.local(at, _TIME) if at else None)


@route("GET", "/console/sales/order", Role.MANAGER, pool=offload.management)
def order(context: RequestContext, form: OfOrder) -> str:
    key = f"{form.day or ''}/{order_number(form.number)}"
    return _page(context, "order", key) if form.number else sales.sales(context, sales.Browse())


@route("GET", "/console/sales/session", Role.MANAGER, pool=offload.management)
def session(context: RequestContext, form: OfSession) -> str | Response:
    if bill := sales.open_bills(context).get((form.device or 0, form.id)):
        return see(bill_address(bill), "This bill is still open. It counts once it is closed.")
    key = f"{form.device}/{form.id}"
    return _page(context, "session", key) if form.device else sales.sales(context, sales.Browse())


@route("POST", "/console/sales/void", Role.MANAGER, pool=offload.management)
def void(context: RequestContext, form: Seen) -> Response:
    if not (reason := " ".join(form.reason.split())):
        raise BadInput("no_reason", "Say why it is void.")
    return _change(context, form, lambda record: record.void(form.seen, reason))


@route("POST", "/console/sales/put-back", Role.MANAGER, pool=offload.management)
def put_back(context: RequestContext, form: Seen) -> Response:
    return _change(context, form, lambda record: record.put_back(form.seen))


@route("POST", "/console/sales/settle", Role.MANAGER, pool=offload.management)
def settle(context: RequestContext, form: Settled) -> Response:
    return _change(context, form, lambda it: it.settle(form.seen, form.dispute, form.takes_it))


@route("POST", "/console/sales/correct", Role.MANAGER, pool=offload.management)
def correct(context: RequestContext, form: Corrected) -> Response:
    config = context.config

    def save(record: Correction) -> Notice:
        current = Editable.of(record)
        shown = decode(form.shown.encode(), tuple[_Shown, ...], "shown")
        kept = _kept(Line(*line) for line in shown)
        typed = (*kept, *_added(config.menu, record))
        time = f"{form.time.value:{_TIME}}" if form.time and current.time else current.time
        values = forms.merge(Editable(typed, time), current).settled(lines=record.wording.lines)
        at = None
        if values.time and values.time != current.time:
            at = config.settings.to_utc(datetime.fromisoformat(values.time))
            if at > config.clock.now():
                raise BadInput("future_time", "That time has not come yet.")
        return record.correct(values.lines, at, " ".join(form.reason.split()))

    return _change(context, form, save)


def _page(context: RequestContext, kind: Kind, key: str) -> str:
    with context.appliance.db.read() as tx:
        found = Found(tx, kind, key)
        states, proposal = found.earlier_states, found.proposal()
        records = [found.record, *(state.record for state in states), proposal and proposal.record]
        voided = found.record.voided if isinstance(found.record, Order) else ()
        lines = (line for record in records if record for line in record.lines)
        names = finding.names(tx, (*lines, *voided))
        other_roads = finding.other_roads(tx, found.entry)
    return render_template(
        "console/sale.html",
        entry=found.entry,
        record=found.record,
        receipt=found.receipt,
        editable=Editable.of(found),
        states=states,
        other_roads=other_roads,
        proposal=proposal,
        names=names,
    )


def _change(
    context: RequestContext, form: Chosen, change: Callable[[Correction], Notice]
) -> Response:
    def save(editor: Editor) -> Notice:
        entry = (record := Correction(editor, form.kind, form.key)).entry
        seat = Seat(entry.device or 0, entry.id)
        party = bills.party_of(editor.tx, seat) if entry.kind == "session" else None
        if party and bills.by_id(editor.tx, party.bill).is_open:
            raise Outdated("bill_open", "Its bill is open. Change the bill, under Tables.")
        return change(record)

    return see(sales.address(form.kind, form.key), worded(context.edit(save)))


def _kept(shown: Iterable[Line]) -> Iterator[Line]:
    """A line's total need not divide by its quantity, so an untouched price leaves it as it was."""
    for number, line in enumerate(shown):
        if not line.quantity:
            raise BadInput("form_outdated", "This form is out of date. Reload the page.")
        typed = request.form.get(f"quantity-{number}")
        portions = abs(line.quantity) if typed is None else _quantity(typed)
        quantity = -portions if line.quantity < 0 else portions
        typed = request.form.get(f"price-{number}", "").strip()
        is_untouched = typed in ("", str(formats.amount(line.unit_price)))
        price = line.unit_price if is_untouched else formats.price(typed)
        if price != line.unit_price and quantity:
            yield line._replace(quantity=quantity, amount=quantity * price)
        elif quantity:
            amount = round(line.amount * quantity / line.quantity)
            yield line._replace(quantity=quantity, amount=amount)


def _added(menu: Menu, record: Found) -> Iterator[Line]:
    sign = -1 if record.entry.is_refund else 1
    columns = (request.form.getlist(f"new-{name}") for name in ("item", "quantity", "price"))
    for item, portions, price in zip_longest(*columns, fillvalue=""):
        if item not in menu.items and (item or price.strip()):
            raise BadInput("no_dish_chosen", "Choose a dish from the menu for each added line.")
        if item and (quantity := sign * _quantity(portions or "1")):
            each = formats.price(price) if price.strip() else menu.items[item].price
            yield Line(item, quantity, quantity * each)


def _quantity(typed: str) -> int:
    digits = typed.strip()
    if not (digits.isdecimal() and len(digits) < 10 and int(digits) <= limits.QUANTITY):
        raise BadInput(
            "bad_quantity",
            "{text!r} is not a quantity from 0 to {most:,}.",
            text=typed[:20],
            most=limits.QUANTITY,
        )
    return int(digits)
