"""The owner's rules, and who changed them."""

from typing import Annotated, Literal

from msgspec import UNSET, Struct, UnsetType, structs

from edge.access.model import Role
from edge.core.decoding import Id, Strict, doc
from edge.db import changes
from edge.db.changes import Change
from edge.menu.model.availability import Obstacle
from edge.menu.model.effects import AlsoOff, of_hours, of_selling_out
from edge.menu.model.lookup import items_called
from edge.menu.model.rules import CategoryEdit, ItemEdit, Kind, MenuRules, Until
from edge.menu.service import Editor
from edge.web.http import offload
from edge.web.http.routes import Older, RequestContext, route

ItemId = Annotated[Id, doc("An item's id or name. That of a dish in sizes means every size.")]
CategoryId = Annotated[Id, doc("A category's id or name.")]
ChoiceId = Annotated[Id, doc("A choice's id, or a name for every choice that has it.")]
Others = Annotated[list[AlsoOff], doc("The other items that it takes off.")]

CHANGES_A_PAGE = 50


class Availability(Strict, frozen=True):
    """Marks something sold out, or puts it back on sale."""

    available: Annotated[bool, doc("False marks it sold out.")]
    until: Annotated[Until | None, doc("For a sold-out mark. Null: further notice.")] = None


class ItemAvailability(Struct, omit_defaults=True):
    """An item as it stands now. One that is put back on sale may still be outside its hours."""

    id: Annotated[str, doc("The item, as the path named it.")]
    available: Annotated[bool, doc("It can be ordered now.")]
    obstacle: Annotated[Obstacle | None, doc("Why not. Left out if available.")] = None
    also_off: Others = []


class Marked(Struct, omit_defaults=True):
    """A category or a choice, after its mark was set or lifted."""

    id: Annotated[str, doc("As the path named it.")]
    available: Annotated[bool, doc("It is not marked sold out.")]
    also_off: Others = []


class ChangedRules(MenuRules, frozen=True):
    """All the owner's rules, after a change."""

    also_off: Annotated[
        list[AlsoOff] | UnsetType, doc("The other items that the new hours take off, if any.")
    ] = UNSET


class Proposal(Strict, frozen=True):
    id: Annotated[Id, doc("The id or name of what the rule would be for.")]
    kind: Annotated[Kind, doc("What that is.")] = "item"
    rule: Annotated[Literal["sold_out", "hours"], doc("The rule in question.")] = "sold_out"


class Effects(Struct):
    """What a rule would do besides."""

    also_off: Others


class Switch(Strict, frozen=True):
    """The owner's switch."""

    owners_order: Annotated[bool, doc("True gives every new session the owner's order.")]


class Changes(Struct):
    """A page of the change log."""

    changes: Annotated[list[Change], doc("Up to 50, newest first.")]


@route("PUT", "/v1/items/<path:id>/availability", Role.STAFF, pool=offload.service)
def put_availability(context: RequestContext, id: ItemId, body: Availability) -> ItemAvailability:
    """Mark an item sold out, or back on sale."""
    also = _mark(context, "item", id, body)
    availability = context.config.availability()
    obstacle = availability.obstacles.get(items_called(availability.menu, id)[0].id)
    return ItemAvailability(id, obstacle is None, obstacle, also)


@route("PUT", "/v1/categories/<id>/availability", Role.STAFF, pool=offload.service)
def put_category_availability(
    context: RequestContext, id: CategoryId, body: Availability
) -> Marked:
    """Mark all of a category's dishes sold out, wherever they are listed, or lift that mark."""
    return Marked(id, body.available, _mark(context, "category", id, body))


@route("PUT", "/v1/choices/<path:id>/availability", Role.STAFF, pool=offload.service)
def put_choice_availability(context: RequestContext, id: ChoiceId, body: Availability) -> Marked:
    """Mark a choice of an option group sold out, or back on sale."""
    return Marked(id, body.available, _mark(context, "choice", id, body))


def _mark(context: RequestContext, kind: Kind, id: str, body: Availability) -> list[AlsoOff]:
    until = None if body.available else body.until or Until.FURTHER_NOTICE

    def mark(editor: Editor) -> list[AlsoOff]:
        also = of_selling_out(editor.availability, kind, id) if until else []
        editor.mark(kind, id, until)
        return also

    return context.edit(mark)


@route("GET", "/v1/rules/effects", Role.STAFF)
def get_effects(context: RequestContext, query: Proposal) -> Effects:
    """Which other items a sold-out mark or hours would take off. Nothing is saved."""
    if query.rule == "hours":
        return Effects(of_hours(context.config.menu, query.kind, query.id))
    return Effects(of_selling_out(context.config.availability(), query.kind, query.id))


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
def patch_item_rules(context: RequestContext, id: ItemId, body: ItemEdit) -> ChangedRules:
    """Pin an item, keep it out of suggestions, or give it hours."""
    context.edit(lambda editor: editor.edit_item(id, body))
    return _changed(context, "item", id, body.sets_hours)


@route("PATCH", "/v1/rules/categories/<id>", Role.MANAGER, pool=offload.management)
def patch_category_rules(
    context: RequestContext, id: CategoryId, body: CategoryEdit
) -> ChangedRules:
    """Keep a category in the owner's order or out of suggestions, or give it hours."""
    context.edit(lambda editor: editor.edit_category(id, body))
    return _changed(context, "category", id, body.sets_hours)


def _changed(context: RequestContext, kind: Kind, id: str, has_hours: bool) -> ChangedRules:
    also = of_hours(context.config.menu, kind, id) if has_hours else []
    return ChangedRules(**structs.asdict(context.config.rules), also_off=also or UNSET)


@route("GET", "/v1/changes", Role.MANAGER, pool=offload.management)
def get_changes(context: RequestContext, query: Older) -> Changes:
    """Who changed what, newest first. `before` takes the last serial seen."""
    return Changes(context.appliance.read(changes.newest, query.before, CHANGES_A_PAGE))
