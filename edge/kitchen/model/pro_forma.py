"""A bill on paper, for the guests to check. Maitre takes no payment, so it is no receipt."""

from collections.abc import Callable, Iterator
from datetime import datetime

from edge.bills.model import splitting
from edge.bills.model.bills import Bill
from edge.bills.model.tickets import TicketLine
from edge.core.settings import Settings
from edge.kitchen.model.paper import RULE, Row, Slip, Style, time_on

Money = Callable[[int], str]


def slip_for(bill: Bill, settings: Settings, now: datetime) -> Slip:
    def money(amount: int) -> str:
        return f"{settings.currency.amount(amount):,f}"

    lines = (billed.line for billed in bill.lines if not billed.line.is_void)
    return (
        *([Row(settings.name, Style.TITLE)] if settings.name else []),
        Row(bill.table, Style.TALL),
        Row(f"Pro-forma bill {bill.id}, {time_on(now, settings)}"),
        RULE,
        *(row for line in lines for row in _line(line, money)),
        RULE,
        *_service_charge(bill, money),
        Row("Total", Style.TALL, settings.currency.format(bill.total)),
        *_shares(bill, money),
        RULE,
        Row("This is not a receipt.", Style.BOLD),
    )


def _line(line: TicketLine, money: Money) -> Iterator[Row]:
    yield Row(f"{line.quantity} x {line.name}", amount=money(line.amount))
    yield from (Row(name, Style.DETAIL) for _, name in line.choices)
    for _, name, price in line.options:
        yield Row(f"{name} (+{money(price)})" if price else name, Style.DETAIL)
    if line.waiver:  # its reason is for the owner, and not for the guest
        yield Row("On the house", Style.DETAIL, money(-line.amount))


def _service_charge(bill: Bill, money: Money) -> Iterator[Row]:
    if bill.service_rate:
        yield Row("Subtotal", amount=money(bill.subtotal))
        yield Row(f"Service charge {bill.service_rate / 100:g}%", amount=money(bill.service_charge))


def _shares(bill: Bill, money: Money) -> Iterator[Row]:
    if bill.split.payers == 1:
        return
    yield RULE
    names = {billed.id: f"{billed.line.quantity} x {billed.line.name}" for billed in bill.lines}
    for share in splitting.shares(bill):
        yield Row(f"Guest {share.payer} of {bill.split.payers}", Style.BOLD, money(share.total))
        if bill.split.lines:
            for id, part in share.lines.items():
                yield Row(names[id] if part == 1 else f"{part} of {names[id]}", Style.DETAIL)
