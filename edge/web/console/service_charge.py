"""The service charge of one bill, and the rate that new bills begin with."""

from flask import Response
from msgspec import Struct

from edge.access.model import Role
from edge.bills.sql import bills
from edge.db import Tx
from edge.menu.service import Editor
from edge.web.console import formats, forms
from edge.web.console.bill import BILL, Which
from edge.web.console.browser import see
from edge.web.console.floor_plan import bill_address
from edge.web.console.percentages import read_percent
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_MOST_PERCENT = 50


class Rate(Struct):
    percent: str = ""


class OfBill(Which):
    percent: str = ""


class UsualRate(Struct):
    service_charge: int

    @classmethod
    def saved(cls, tx: Tx) -> "UsualRate":
        return cls(bills.usual_service_rate(tx))


@route("POST", f"{BILL}/service-charge", Role.STAFF, pool=offload.service)
def set_rate(context: RequestContext, form: OfBill) -> Response:
    rate = _rate(form.percent)
    bill = context.act(lambda staff: staff.set_service_rate(form.number, rate))
    return see(bill_address(bill.id), f"The total is {formats.money(bill.total)}.")


@route("POST", "/console/settings/service-charge", Role.MANAGER, pool=offload.management)
def set_usual_rate(context: RequestContext, form: Rate) -> Response:
    typed = UsualRate(_rate(form.percent))

    def save(editor: Editor) -> None:
        saved = UsualRate.saved(editor.tx)
        rate = forms.merge(typed, saved).settled(service_charge=formats.percent).service_charge
        if rate != saved.service_charge:
            bills.set_usual_service_rate(editor.tx, rate)
            old, new = map(formats.percent, (saved.service_charge, rate))
            editor.log(f"Changed the usual service charge from {old} to {new}.")

    context.edit(save)
    return see("/console/settings", "Saved. Bills that are open keep their own rate.")


def _rate(typed: str) -> int:
    """In hundredths of a percent."""
    return read_percent(typed, _MOST_PERCENT, 2)
