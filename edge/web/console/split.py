"""Splitting a bill, evenly or by line."""

from typing import Annotated

from flask import Response, make_response, render_template, request
from msgspec import Meta

from edge.access.model import Role
from edge.bills.model import splitting
from edge.bills.model.bills import MOST_PAYERS, BillLine, Split
from edge.bills.sql import bills
from edge.bills.staff import Staff
from edge.core.errors import BadInput, Outdated
from edge.web.console.bill import BILL, Which, WhichIfAny, closed_bills
from edge.web.console.browser import see
from edge.web.console.floor_plan import address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class Payers(Which):
    """With `by_line`, the field `had.LINE.PAYER` says how much of a line each had."""

    payers: Annotated[int, Meta(ge=1, le=MOST_PAYERS)]
    by_line: bool = False
    evenly: bool = False


@route("GET", f"{BILL}/split", Role.STAFF)
def split_page(context: RequestContext, form: WhichIfAny) -> Response:
    if form.number is None:
        return closed_bills(context)
    if (bill := context.appliance.read(bills.by_id, form.number)).merged_into:
        return see(address("bill/split", number=bill.merged_into))
    shares = splitting.shares(bill)
    return make_response(
        render_template("console/split.html", bill=bill, shares=shares, most=MOST_PAYERS)
    )


@route("POST", f"{BILL}/split", Role.STAFF, pool=offload.service)
def save_split(context: RequestContext, form: Payers) -> Response:
    typed, everyone = request.form.to_dict(), range(1, form.payers + 1)

    def save(staff: Staff) -> None:
        bill = staff.current(form.number)
        if form.by_line and form.payers != bill.split.payers:
            raise Outdated("payers_changed", "Someone changed how many pay. Reload the page.")
        if form.by_line:
            lines = {billed.id: _sharers(billed, everyone, typed) for billed in bill.lines}
        else:
            kept = {} if form.evenly or form.payers == 1 else bill.split.lines
            lines = {id: payers for id, payers in kept.items() if {*payers} <= {*everyone}}
        staff.set_split(bill.id, Split(form.payers, {id: p for id, p in lines.items() if p}))

    context.act(save)
    return see(address("bill/split", number=form.number), "Saved.")


def _sharers(billed: BillLine, everyone: range, typed: dict[str, str]) -> tuple[int, ...]:
    """Each is named once for each portion. Portions that are left over would go unnoticed."""
    had = {payer: typed.get(f"had.{billed.id}.{payer}", "").strip() or "0" for payer in everyone}
    line, least = billed.line, min(billed.line.quantity, MOST_PAYERS)
    if all(count.isdecimal() and len(count) < 3 for count in had.values()):
        sharers = tuple(payer for payer, count in had.items() for _ in range(int(count)))
        if not sharers or least <= len(sharers) <= MOST_PAYERS:
            return sharers
    raise BadInput(
        "portions_left_over",
        "Say who had all {n} of {dish}, or leave that line empty for everyone to share.",
        n=least,
        dish=line.name,
    )
