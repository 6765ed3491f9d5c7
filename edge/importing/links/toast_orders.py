"""Toast's orders. Only the fields below are ever read, and none of them is about a customer."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from msgspec import Meta, Struct

from edge.core.money import Currency
from edge.importing.links.model import TillLine, TillSale, portions

Time = Annotated[datetime, Meta(tz=True)]

_NO_SALES = ("SPECIAL_REQUEST", "HOUSE_ACCOUNT_PAY_BALANCE", "TOAST_CARD_SELL", "TOAST_CARD_RELOAD")


class Shape(Struct, rename="camel"):
    """Toast writes null for whatever it has no value for."""


class _Reference(Shape):
    guid: str | None = None


class _Refund(Shape):
    refund_amount: Decimal | None = None
    tax_refund_amount: Decimal | None = None
    refund_date: Time | None = None
    refund_transaction: _Reference | None = None

    @property
    def transaction(self) -> str | None:
        return self.refund_transaction.guid if self.refund_transaction else None


class _Selection(Shape):
    quantity: float
    price: Decimal
    display_name: str | None = None
    item: _Reference | None = None
    selection_type: str | None = None
    tax: Decimal | None = None
    tax_inclusion: str | None = None
    voided: bool | None = None
    deferred: bool | None = None
    refund_details: _Refund | None = None

    def as_listed(self, net: Decimal | None, tax: Decimal | None) -> Decimal:
        """Toast's amounts leave tax out, even where the menu's prices include it."""
        return (net or Decimal()) + ((tax or 0) if self.tax_inclusion == "INCLUDED" else 0)


class _Charge(Shape):
    refund_details: _Refund | None = None


class _Payment(Shape):
    refund: _Refund | None = None


class _Check(Shape):
    selections: list[_Selection] | None = None
    payments: list[_Payment] | None = None
    applied_service_charges: list[_Charge] | None = None
    payment_status: str | None = None
    amount: Decimal | None = None
    total_amount: Decimal | None = None
    voided: bool | None = None
    deleted: bool | None = None


class Order(Shape):
    guid: str
    opened_date: Time
    modified_date: Time
    checks: list[_Check]
    display_number: str | int | None = None
    closed_date: Time | None = None
    voided: bool | None = None
    deleted: bool | None = None
    created_in_test_mode: bool | None = None
    excess_food: bool | None = None

    @property
    def id(self) -> str:
        return self.guid

    @property
    def changed_at(self) -> datetime:
        return self.modified_date


def minor_units(amount: Decimal, currency: Currency) -> int:
    return int(amount.scaleb(currency.decimals).to_integral_value(ROUND_HALF_UP))


class Reader:
    def __init__(self, currency: Currency) -> None:
        self._currency = currency

    def sales_in(self, order: Order) -> Iterator[TillSale]:
        """Under the number that Toast's exports give it. A refund is a change to its order."""
        checks = [check for check in order.checks if not (check.deleted or order.deleted)]
        live = [check for check in checks if not (check.voided or order.voided)]
        is_paid = all(check.payment_status in ("PAID", "CLOSED") for check in live)
        if order.created_in_test_mode or order.excess_food or not (is_paid or order.closed_date):
            return
        number = str(order.display_number or order.guid)
        lines = (
            self._line(sold, sold.as_listed(sold.price, sold.tax), sold.quantity)._replace(
                is_void=bool(sold.voided or check.voided or order.voided)
            )
            for check in checks
            for sold in _sold(check)
        )
        yield TillSale(number, order.opened_date, tuple(lines))
        refunds = defaultdict[datetime, list[TillLine]](list)
        for check in order.checks:
            for at, line, is_void in self._refunded(check):
                # What is void has left the sale already, so its refund must not come off again.
                counts = check in live and not is_void
                refunds[at or order.opened_date] += [line] * counts
        for at, returned in refunds.items():
            yield TillSale(number, at, tuple(returned), is_refund=True)

    def _refunded(self, check: _Check) -> Iterator[tuple[datetime | None, TillLine, bool]]:
        paid_back = [payment.refund for payment in check.payments or () if payment.refund]
        times = {refund.transaction: refund.refund_date for refund in paid_back}
        for sold in _sold(check):
            if (own := sold.refund_details) and own.refund_amount:
                share = own.refund_amount / sold.price if sold.price else 1
                amount = sold.as_listed(own.refund_amount, own.tax_refund_amount)
                at = times.get(own.transaction) or next(iter(times.values()), None)
                yield at, self._line(sold, amount, sold.quantity * float(share)), bool(sold.voided)
        parts = [*(check.selections or ()), *(check.applied_service_charges or ())]
        if not any(part.refund_details for part in parts):
            yield from ((own.refund_date, self._typed_in(own, check), False) for own in paid_back)

    def _typed_in(self, refund: _Refund, check: _Check) -> TillLine:
        """A sum that names no item. Its tax is taken to be the check's, in proportion."""
        share = (check.amount or 0) / check.total_amount if check.total_amount else 1
        amount = minor_units((refund.refund_amount or Decimal()) * share, self._currency)
        return TillLine("", "Custom Amount", "", int(bool(amount)), abs(amount))

    def _line(self, sold: _Selection, amount: Decimal, quantity: float) -> TillLine:
        key, name = (sold.item.guid if sold.item else None) or "", sold.display_name or "Open item"
        return TillLine(key, name, "", portions(quantity), minor_units(amount, self._currency))


def _sold(check: _Check) -> Iterator[_Selection]:
    for sold in check.selections or ():
        if sold.quantity and not sold.deferred and sold.selection_type not in _NO_SALES:
            yield sold
