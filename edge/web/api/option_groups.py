"""Option groups, and which items share them."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from edge.access.model import Role
from edge.core.decoding import Id, Strict, doc
from edge.menu import editing
from edge.menu.model.edits import groups
from edge.menu.model.menu import Menu
from edge.menu.service import Editor
from edge.web.api.item_shapes import EditedGroup, GroupEdit, Ids, Name
from edge.web.api.items import Done
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

GroupId = Annotated[Id, doc("An option group's id.")]
Sharers = Annotated[Ids, Meta(min_length=1)]


class GroupChange(GroupEdit, frozen=True, kw_only=True):
    """A change to an option group, for all its items. What is left out stays as it is."""

    items: Annotated[Sharers | UnsetType, doc("The ids of all items that are to have it.")] = UNSET


class NewGroup(GroupEdit, frozen=True, kw_only=True):
    """A new option group. It gets an id of its own."""

    items: Annotated[Sharers, doc("The ids of the items that are to have it.")]


class GroupCopy(Strict, frozen=True):
    """A copy of an option group."""

    items: Annotated[Sharers, doc("The ids of the items that get it in place of the group.")]
    name: Annotated[Name | None, doc("Null: the same name.")] = None


class SharedGroup(EditedGroup):
    """An option group, and the items that have it."""

    items: Annotated[list[str], doc("Their ids.")]


class SharedGroups(Struct):
    """All option groups. A group exists as long as an item has it."""

    groups: Annotated[list[SharedGroup], doc("In the order of their first items.")]


@route("GET", "/v1/option-groups", Role.MANAGER, pool=offload.management)
def get_option_groups(context: RequestContext) -> SharedGroups:
    """Every option group, with the items that share it."""
    menu = context.config.menu
    sharing = groups.sharing(menu).items()
    return SharedGroups([SharedGroup.of(menu.groups[id], items=items) for id, items in sharing])


@route("POST", "/v1/option-groups", Role.MANAGER, pool=offload.management)
def post_option_group(context: RequestContext, body: NewGroup) -> SharedGroup:
    """Give some items a new option group."""
    new = structs.replace(body, id=None)
    return context.edit(lambda e: _save(e, *groups.create(e.menu, new.group(e.menu), body.items)))


@route("PATCH", "/v1/option-groups/<path:id>", Role.MANAGER, pool=offload.management)
def patch_option_group(context: RequestContext, id: GroupId, body: GroupChange) -> SharedGroup:
    """Change an option group wherever it is used, or which items have it."""

    def change(editor: Editor) -> SharedGroup:
        edit = structs.replace(body, id=groups.group(editor.menu, id).id)
        menu = groups.change(editor.menu, edit.group(editor.menu))
        if body.items is not UNSET:
            menu = groups.give_only_to(menu, id, body.items)
        return _save(editor, menu, id)

    return context.edit(change)


@route("POST", "/v1/option-groups/<path:id>/copy", Role.MANAGER, pool=offload.management)
def copy_option_group(context: RequestContext, id: GroupId, body: GroupCopy) -> SharedGroup:
    """Give some items a copy in place of the group, so that it can change for them alone."""
    return context.edit(lambda e: _save(e, *groups.copy(e.menu, id, body.items, body.name)))


@route("DELETE", "/v1/option-groups/<path:id>", Role.MANAGER, pool=offload.management)
def delete_option_group(context: RequestContext, id: GroupId) -> Done:
    """Take an option group off every item."""
    return Done(*context.edit(lambda e: editing.save(e, groups.remove(e.menu, id))))


def _save(editor: Editor, menu: Menu, id: str) -> SharedGroup:
    editing.save(editor, menu)
    return SharedGroup.of(menu.groups[id], items=groups.sharing(menu)[id])
