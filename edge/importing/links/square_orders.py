"""Square's orders. Only the fields below are ever read, and none of them is about a customer."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated

from msgspec import Meta, Struct

from edge.importing.links.model import TillLine, TillSale, portions

Time = Annotated[datetime, Meta(tz=True)]

_A_LONG_TAB, _OFFLINE_AT_MOST = timedelta(hours=12), timedelta(hours=12 + 72)
_FAILED = {"REJECTED", "FAILED"}


class Money(Struct, frozen=True):
    amount: int = 0


NOTHING = Money()


class _AppliedTax(Struct):
    tax_uid: str
    applied_money: Money = NOTHING


class _Tax(Struct):
    uid: str | None = None
    type: str | None = None


class _Line(Struct):
    quantity: float
    name: str | None = None
    variation_name: str | None = None
    catalog_object_id: str | None = None
    item_type: str | None = None
    total_money: Money | None = None
    total_tax_money: Money = NOTHING
    total_service_charge_money: Money = NOTHING
    applied_taxes: list[_AppliedTax] | None = None


class _Return(Struct):
    return_line_items: list[_Line] | None = None
    return_taxes: list[_Tax] | None = None


class _Status(Struct):
    status: str | None = None


class _Tender(Struct):
    created_at: Time | None = None
    card_details: _Status | None = None

    @property
    def is_taken(self) -> bool:
        status = self.card_details and self.card_details.status
        return status not in ("AUTHORIZED", "VOIDED", "FAILED")


class Order(Struct):
    id: str
    state: str
    created_at: Time
    updated_at: Time
    closed_at: Time | None = None
    line_items: list[_Line] | None = None
    taxes: list[_Tax] | None = None
    returns: list[_Return] | None = None
    tenders: list[_Tender] | None = None
    refunds: list[_Status] | None = None
    net_amount_due_money: Money | None = None

    @property
    def changed_at(self) -> datetime:
        return self.updated_at


def sales_in(order: Order) -> Iterator[TillSale]:
    """A refund is an order of its own, and an exchange is both."""
    tenders = [tender for tender in order.tenders or () if tender.is_taken]
    # An order from the web stays open until someone marks it as collected, which many never do.
    is_paid = order.state == "OPEN" and tenders and order.net_amount_due_money == NOTHING
    is_cancelled = order.state == "CANCELED" and not order.refunds
    if not (is_paid or order.state in ("COMPLETED", "CANCELED")):
        return
    at = _time(order, tenders)
    if order.line_items:
        lines = () if is_cancelled else _lines(order.line_items, order.taxes)
        yield TillSale(order.id, at, lines, is_number_unique=True)
    if order.returns:
        has_failed = {refund.status for refund in order.refunds or [_Status()]} <= _FAILED
        returned = (_lines(own.return_line_items, own.return_taxes) for own in order.returns)
        lines = () if is_cancelled or has_failed else sum(returned, ())
        yield TillSale(order.id, at, lines, is_refund=True, is_number_unique=True)


def _time(order: Order, tenders: list[_Tender]) -> datetime:
    """When it was paid, as in Square's reports.

    Of an order that was taken offline, only `created_at` is documented to be the time of the sale.
    """
    times = filter(None, (tender.created_at for tender in tenders))
    paid = max(times, default=order.closed_at or order.created_at)
    return order.created_at if _A_LONG_TAB < paid - order.created_at <= _OFFLINE_AT_MOST else paid


def _lines(lines: list[_Line] | None, taxes: list[_Tax] | None) -> tuple[TillLine, ...]:
    included = {tax.uid for tax in taxes or () if tax.type == "INCLUSIVE"}
    sold = (line for line in lines or () if line.item_type != "GIFT_CARD" and line.quantity)
    return tuple(_line(line, included) for line in sold)


def _line(line: _Line, included: set[str | None]) -> TillLine:
    if line.total_money is None:
        raise ValueError
    applied = (tax for tax in line.applied_taxes or () if tax.tax_uid in included)
    added_tax = line.total_tax_money.amount - sum(tax.applied_money.amount for tax in applied)
    amount = line.total_money.amount - added_tax - line.total_service_charge_money.amount
    is_typed_in = line.item_type == "CUSTOM_AMOUNT" or not line.name  # its name may be a note
    dish = "Custom Amount" if is_typed_in else str(line.name)
    size = "" if is_typed_in else line.variation_name or ""
    return TillLine(line.catalog_object_id or "", dish, size, portions(line.quantity), abs(amount))
