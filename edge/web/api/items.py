"""Adding, changing and removing items, and undoing a change."""

from dataclasses import replace
from typing import Annotated

from msgspec import UNSET, Meta, Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.decoding import Id, Strict, doc
from edge.core.errors import BadInput
from edge.menu import editing
from edge.menu.editing import undo
from edge.menu.model import checks
from edge.menu.model.edits import categories, dishes, groups
from edge.menu.model.menu import Item, Menu
from edge.menu.service import Editor
from edge.menu.sql import photos
from edge.web.api.item_shapes import EditedItem, ItemChange, Name, NewItem, PlainEdit
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

ItemId = Annotated[Id, doc("An item's id.")]
ChangeSerial = Annotated[Serial, doc("A change's `serial`.")]


class OneOfMany(PlainEdit, frozen=True, kw_only=True):
    """A change to one item. What is left out stays as it is, and null clears it."""

    id: ItemId


class ManyItems(Strict, frozen=True):
    """Changes that are saved together, or not at all."""

    items: Annotated[tuple[OneOfMany, ...], Meta(max_length=limits.MENU_DISHES), doc("By item.")]


class Copy(Strict, frozen=True):
    """How a copy is to be called."""

    name: Annotated[Name | None, doc("Null: the same name, with “copy” after it.")] = None


class Done(Struct):
    """What a call changed."""

    change: Annotated[int | None, doc("Its `serial` in the log. Null if nothing differed.")]
    what: Annotated[str, doc("What was done, as a sentence.")]


@route("GET", "/v1/items/<path:id>", Role.MANAGER)
def get_item(context: RequestContext, id: ItemId) -> EditedItem:
    """An item as the owner entered it, with its cost."""
    return _answer(context.config.menu, id)


@route("POST", "/v1/items", Role.MANAGER, pool=offload.management)
def post_item(context: RequestContext, body: NewItem) -> EditedItem:
    """Add a dish, a size or a meal."""

    def add(editor: Editor) -> EditedItem:
        new = dishes.sized(Item("", body.name, body.price), body.size_of or None, body.size or None)
        id = body.id or dishes.id_for(editor.menu, editing.known(editor), new.name)
        if id in editor.menu.items or id in editor.menu.choices:
            raise checks.id_taken(id, "id")
        return _save(editor, dishes.add(editor.menu, replace(new, id=id), body.category), id, body)

    return context.edit(add)


@route("PATCH", "/v1/items/<path:id>", Role.MANAGER, pool=offload.management)
def patch_item(context: RequestContext, id: ItemId, body: ItemChange) -> EditedItem:
    """Change the keys that are sent. An allergen that one size gains reaches the others."""
    return context.edit(lambda editor: _save(editor, _renamed(editor.menu, id, body), id, body))


@route("PATCH", "/v1/items", Role.MANAGER, pool=offload.management)
def patch_items(context: RequestContext, body: ManyItems) -> Done:
    """Change the prices, allergens or other details of many items, as one change."""

    def change(editor: Editor) -> editing.Saved:
        menu, items = editor.menu, dict[str, Item]()
        for edit in body.items:
            own = items.get(edit.id) or dishes.item(menu, edit.id)
            items[edit.id] = dishes.changed(menu, own, **edit.plain())
        return editing.save(editor, dishes.change_many(menu, items.values()), to_other_sizes=True)

    return Done(*context.edit(change))


@route("POST", "/v1/items/<path:id>/copy", Role.MANAGER, pool=offload.management)
def copy_item(context: RequestContext, id: ItemId, body: Copy) -> EditedItem:
    """Copy a dish, with all its sizes."""

    def copy(editor: Editor) -> EditedItem:
        menu, new = dishes.copy(editor.menu, editing.known(editor), id, body.name)
        editing.save(editor, menu)
        return _answer(menu, new)

    return context.edit(copy)


@route("DELETE", "/v1/items/<path:id>", Role.MANAGER, pool=offload.management)
def delete_item(context: RequestContext, id: ItemId) -> Done:
    """Take an item off the menu. Its sales stay."""
    return Done(*context.edit(lambda e: editing.save(e, dishes.remove(e.menu, [id]))))


@route("POST", "/v1/changes/<serial>/undo", Role.MANAGER, pool=offload.management)
def undo_change(context: RequestContext, serial: ChangeSerial) -> Done:
    """Undo one change to the menu or its rules. Later changes stay."""
    return Done(*context.edit(lambda editor: undo.undo(editor, serial)))


def _renamed(menu: Menu, id: str, body: ItemChange) -> Menu:
    """Only what differs counts, since a program may send all three keys back with one changed."""
    own = dishes.item(menu, id)
    sent = body.given("name", "size", "size_of")
    new = {key: value for key, value in sent.items() if value != getattr(own, key)}
    if "size" in new:
        menu = dishes.rename_size(menu, id, new["size"])
    if "size_of" in new:
        menu = dishes.set_dish(menu, id, new["size_of"])
    return dishes.set_name(menu, id, new["name"]) if "name" in new else menu


def _save(editor: Editor, menu: Menu, id: str, body: ItemChange) -> EditedItem:
    if body.id not in (None, id):
        raise BadInput("id_is_fixed", "the item's id is {id!r}, and stays so", field="id", id=id)
    fields = body.plain() | body.given("photo")
    if fields.get("photo"):
        photos.jpeg(editor.tx, fields["photo"])  # which must exist
    menu = dishes.change(menu, id, **fields)
    if body.options is not UNSET:
        own = menu.items[id].options
        menu = groups.set_options(menu, id, [each.group(menu, own) for each in body.options or ()])
    editing.save(editor, _placed(menu, id, body), to_other_sizes=True)
    return _answer(editor.menu, id)


def _placed(menu: Menu, id: str, body: ItemChange) -> Menu:
    first, *others = homes = [category.id for category in categories.listing(menu, id)]
    first = first if body.category is UNSET else body.category
    if body.also_in is not UNSET:
        others = list(body.also_in or ())
    elif categories.id_of(menu, first) in others:
        others = homes  # it is listed there already
    if {categories.id_of(menu, name) for name in (first, *others)} != set(homes):
        menu = dishes.list_in(menu, id, [first, *others])
    return dishes.place(menu, id, first, body.position) if body.position else menu


def _answer(menu: Menu, id: str) -> EditedItem:
    return EditedItem.of(menu, dishes.item(menu, id))
