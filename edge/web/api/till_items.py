"""Which dish each of a till's products is, and the tax that the cashier's page shows."""

from typing import Annotated

from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import Id, Strict, doc
from edge.lanes import managing
from edge.lanes.managing import TillItem
from edge.lanes.model.lines import Plu, Text, TillLine
from edge.lanes.model.tax import Tax
from edge.web.http import offload
from edge.web.http.answers import Tagged
from edge.web.http.routes import RequestContext, route

_WITH_PROPOSALS = 50


class TillItemList(Struct):
    """The till's products, the best sellers among the unmatched first."""

    items: Annotated[list[TillItem], doc("The first 50 that are waiting have proposals.")]


class TillMapping(Strict, frozen=True):
    """What one of the till's products is. It needs a `plu`, a `name` or both."""

    item: Annotated[Id | None, doc("The menu item's id. Null: it is not a menu item.")]
    plu: Annotated[Plu | None, doc("The till's code. Null: whichever it has.")] = None
    name: Annotated[Text | None, doc("The till's name. Null: whichever it has.")] = None
    corrects: Annotated[bool, doc("Whether its sales move from the dish that has them.")] = False


@route("GET", "/v1/till-items", Role.MANAGER, pool=offload.management)
def get_till_items(context: RequestContext) -> TillItemList:
    """What the till calls by another name than the menu does, and what each counts as."""
    return TillItemList(context.appliance.till_items.listed(_WITH_PROPOSALS))


@route("PUT", "/v1/till-items", Role.MANAGER, pool=offload.management)
def put_till_item(context: RequestContext, body: TillMapping) -> TillItemList:
    """Say which item one of the till's products is. It holds at once, on the boards too."""
    label = TillLine(plu=body.plu, name=body.name).label
    context.edit(lambda editor: managing.map_to(editor, label, body.item, body.corrects))
    return get_till_items(context)


@route("DELETE", "/v1/till-items/<id>", Role.MANAGER, pool=offload.management)
def delete_till_item(
    context: RequestContext, id: Annotated[Id, doc("Its id in the list.")]
) -> TillItemList:
    """Forget what was said of it."""
    context.edit(lambda editor: managing.forget(editor, id))
    return get_till_items(context)


@route("GET", "/v1/tax", Role.BOARD)
def get_tax(context: RequestContext) -> Tagged[Tax]:
    """The sales tax that the cashier's page shows."""
    tax = context.appliance.tax.current
    return Tagged(f"{tax.rate}-{tax.is_included:d}", lambda: tax)


@route("PUT", "/v1/tax", Role.MANAGER, pool=offload.management)
def put_tax(context: RequestContext, body: Tax) -> Tax:
    """Set it. A rate of 0 shows none."""
    context.edit(lambda editor: managing.set_tax(editor, body))
    return body
