"""The sales tax that the cashier's page shows."""

from typing import Literal

from flask import Response
from msgspec import Struct

from edge.access.model import Role
from edge.lanes import managing, sql
from edge.lanes.model.tax import MOST_PERCENT, Tax
from edge.menu.service import Editor
from edge.web.console import forms
from edge.web.console.browser import see
from edge.web.console.percentages import read_percent
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class TypedTax(Struct):
    tax_percent: str = ""
    tax_is: Literal["added", "included"] = "added"


@route("POST", "/console/settings/tax", Role.MANAGER, pool=offload.management)
def set_tax(context: RequestContext, form: TypedTax) -> Response:
    typed = Tax(read_percent(form.tax_percent, MOST_PERCENT, 3), form.tax_is == "included")

    def save(editor: Editor) -> None:
        merged = forms.merge(typed, sql.tax(editor.tx))
        managing.set_tax(editor, merged.settled(rate=lambda rate: f"{Tax(rate).percent}%"))

    context.edit(save)
    return see("/console/settings", "Saved.")
