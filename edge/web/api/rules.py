"""The owner's rules, and who changed them."""

from typing import Annotated

from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core.decoding import Id, Strict
from edge.db import changes
from edge.db.changes import Change
from edge.menu.model.availability import Obstacle
from edge.menu.model.menu import items_called
from edge.menu.model.rules import CategoryEdit, ItemEdit, MenuRules, Until
from edge.web.http import offload
from edge.web.http.endpoints import Call, Endpoints

CHANGES_A_PAGE = 50

endpoints = Endpoints()


class Availability(Strict, frozen=True):
    """Without `until`, an item stays sold out until further notice."""

    available: bool
    until: Until | None = None


class ItemAvailability(Struct, omit_defaults=True):
    """As it stands now. An item put back on sale may still be outside its hours."""

    id: str
    available: bool
    obstacle: Obstacle | None = None


class Switch(Strict, frozen=True):
    owners_order: bool


class ChangesQuery(Strict, frozen=True):
    before: Annotated[int, Meta(ge=1, le=2**53)] | None = None


class Changes(Struct):
    changes: list[Change]


@endpoints.add("PUT", "/v1/items/<path:id>/availability", Role.STAFF)
def put_availability(call: Call, id: Id, body: Availability) -> ItemAvailability:
    """Mark an item sold out, or back on sale."""
    edit, until = call.appliance.edit, body.until or Until.FURTHER_NOTICE
    if body.available:
        offload.service.run(edit, call.device.name, lambda editor: editor.put_on_sale(id))
    else:
        offload.service.run(edit, call.device.name, lambda editor: editor.sell_out(id, until))
    rules = call.appliance.config.current.availability()
    obstacle = rules.obstacles.get(items_called(rules.menu, id)[0].id)
    return ItemAvailability(id, obstacle is None, obstacle)


@endpoints.add("GET", "/v1/rules", Role.MANAGER)
def get_rules(call: Call) -> MenuRules:
    """The rules in force, by item and category id."""
    return call.appliance.config.current.rules


@endpoints.add("PATCH", "/v1/rules", Role.MANAGER)
def patch_rules(call: Call, body: Switch) -> MenuRules:
    """Give every new session the owner's order, or go back to the experiment."""
    on = body.owners_order
    offload.management.run(call.appliance.edit, call.device.name, lambda e: e.use_owners_order(on))
    return get_rules(call)


@endpoints.add("PATCH", "/v1/rules/items/<path:id>", Role.MANAGER)
def patch_item_rules(call: Call, id: Id, body: ItemEdit) -> MenuRules:
    """Pin an item, keep it out of suggestions, or give it hours."""
    offload.management.run(call.appliance.edit, call.device.name, lambda e: e.edit_item(id, body))
    return get_rules(call)


@endpoints.add("PATCH", "/v1/rules/categories/<id>", Role.MANAGER)
def patch_category_rules(call: Call, id: Id, body: CategoryEdit) -> MenuRules:
    """Keep a category in the owner's order or out of suggestions, or give it hours."""
    offload.management.run(
        call.appliance.edit, call.device.name, lambda e: e.edit_category(id, body)
    )
    return get_rules(call)


@endpoints.add("GET", "/v1/changes", Role.MANAGER)
def get_changes(call: Call, query: ChangesQuery) -> Changes:
    """Who changed what, newest first. `before` takes the last serial seen."""
    return Changes(
        offload.management.run(call.appliance.read, changes.newest, query.before, CHANGES_A_PAGE)
    )
