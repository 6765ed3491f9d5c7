"""The owner's rules, and who changed them."""

from typing import Annotated

from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import Id, Strict, doc
from edge.db import changes
from edge.db.changes import Change
from edge.menu.model.availability import Obstacle
from edge.menu.model.menu import items_called
from edge.menu.model.rules import CategoryEdit, ItemEdit, MenuRules, Until
from edge.web.http import offload
from edge.web.http.routes import Older, RequestContext, route

ItemId = Annotated[Id, doc("An item's id or name. That of a dish in sizes means every size.")]
CategoryId = Annotated[Id, doc("A category's id or name.")]

CHANGES_A_PAGE = 50


class Availability(Strict, frozen=True):
    """Marks an item sold out, or puts it back on sale."""

    available: Annotated[bool, doc("False marks it sold out.")]
    until: Annotated[Until | None, doc("For a sold-out mark. Null: further notice.")] = None


class ItemAvailability(Struct, omit_defaults=True):
    """An item as it stands now. One that is put back on sale may still be outside its hours."""

    id: Annotated[str, doc("The item, as the path named it.")]
    available: Annotated[bool, doc("It can be ordered now.")]
    obstacle: Annotated[Obstacle | None, doc("Why not. Left out if available.")] = None


class Switch(Strict, frozen=True):
    """The owner's switch."""

    owners_order: Annotated[bool, doc("True gives every new session the owner's order.")]


class Changes(Struct):
    """A page of the change log."""

    changes: Annotated[list[Change], doc("Up to 50, newest first.")]


@route("PUT", "/v1/items/<path:id>/availability", Role.STAFF, pool=offload.service)
def put_availability(context: RequestContext, id: ItemId, body: Availability) -> ItemAvailability:
    """Mark an item sold out, or back on sale."""
    until = body.until or Until.FURTHER_NOTICE
    if body.available:
        context.edit(lambda editor: editor.put_on_sale(id))
    else:
        context.edit(lambda editor: editor.sell_out(id, until))
    availability = context.config.availability()
    obstacle = availability.obstacles.get(items_called(availability.menu, id)[0].id)
    return ItemAvailability(id, obstacle is None, obstacle)


@route("GET", "/v1/rules", Role.MANAGER)
def get_rules(context: RequestContext) -> MenuRules:
    """The rules in force, by item and category id."""
    return context.config.rules


@route("PATCH", "/v1/rules", Role.MANAGER, pool=offload.management)
def patch_rules(context: RequestContext, body: Switch) -> MenuRules:
    """Give every new session the owner's order, or go back to the experiment."""
    context.edit(lambda editor: editor.use_owners_order(body.owners_order))
    return get_rules(context)


@route("PATCH", "/v1/rules/items/<path:id>", Role.MANAGER, pool=offload.management)
def patch_item_rules(context: RequestContext, id: ItemId, body: ItemEdit) -> MenuRules:
    """Pin an item, keep it out of suggestions, or give it hours."""
    context.edit(lambda editor: editor.edit_item(id, body))
    return get_rules(context)


@route("PATCH", "/v1/rules/categories/<id>", Role.MANAGER, pool=offload.management)
def patch_category_rules(context: RequestContext, id: CategoryId, body: CategoryEdit) -> MenuRules:
    """Keep a category in the owner's order or out of suggestions, or give it hours."""
    context.edit(lambda editor: editor.edit_category(id, body))
    return get_rules(context)


@route("GET", "/v1/changes", Role.MANAGER, pool=offload.management)
def get_changes(context: RequestContext, query: Older) -> Changes:
    """Who changed what, newest first. `before` takes the last serial seen."""
    return Changes(context.appliance.read(changes.newest, query.before, CHANGES_A_PAGE))
