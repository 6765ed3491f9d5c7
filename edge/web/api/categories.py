"""Adding, changing and removing categories."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from edge.access.model import Role
from edge.core.decoding import Id, doc
from edge.menu import editing
from edge.menu.model.edits import categories, dishes
from edge.menu.model.lookup import category_called
from edge.menu.model.menu import CategoryRole, Menu
from edge.menu.service import Editor
from edge.web.api.item_shapes import Edit, Ids, Name, Position, Translations, translations_of
from edge.web.api.items import Copy, Done
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

CategoryId = Annotated[Id, doc("A category's id or name.")]


class CategoryChange(Edit, frozen=True, kw_only=True):
    """A change to a category. What is left out stays as it is, and null clears it."""

    id: Annotated[Id | None, doc("Ignored, so that a response can be sent back.")] = None
    name: Annotated[Name | UnsetType, doc("Its name. The id follows it.")] = UNSET
    role: Annotated[CategoryRole | UnsetType | None, doc("Its part in a meal.")] = UNSET
    translations: Annotated[Translations | UnsetType | None, doc("By language code.")] = UNSET
    position: Annotated[Position | None, doc("Its place in the menu. 1 is first.")] = None
    items: Annotated[Ids, doc("Ids of its items that are to come first, in this order.")] = ()


class NewCategory(CategoryChange, frozen=True, kw_only=True):
    """A new, empty category."""

    name: Annotated[Name, doc("Its name.")]


class EditedCategory(Struct):
    """A category as the owner entered it."""

    id: Annotated[str, doc("Its id, which follows its name.")]
    name: Annotated[str, doc("Its name.")]
    role: Annotated[CategoryRole | None, doc("Null until the owner has confirmed one.")]
    translations: Annotated[Translations, doc("By language code.")]
    position: Annotated[int, doc("Its place in the menu. 1 is first.")]
    items: Annotated[list[str], doc("Its items' ids, in the owner's order.")]


@route("POST", "/v1/categories", Role.MANAGER, pool=offload.management)
def post_category(context: RequestContext, body: NewCategory) -> EditedCategory:
    """Add an empty category."""
    return context.edit(lambda e: _save(e, categories.add(e.menu, body.name), body.name, body))


@route("PATCH", "/v1/categories/<id>", Role.MANAGER, pool=offload.management)
def patch_category(context: RequestContext, id: CategoryId, body: CategoryChange) -> EditedCategory:
    """Rename, translate or move a category, set its role, or reorder its items."""
    return context.edit(lambda editor: _save(editor, editor.menu, id, body))


@route("POST", "/v1/categories/<id>/copy", Role.MANAGER, pool=offload.management)
def copy_category(context: RequestContext, id: CategoryId, body: Copy) -> EditedCategory:
    """Copy a category, with a copy of each of its dishes."""

    def copy(editor: Editor) -> EditedCategory:
        place = _place_of(editor.menu, id)
        menu = dishes.copy_category(editor.menu, editing.known(editor), id, body.name)
        editing.save(editor, menu)
        return _answer(menu, place + 1)

    return context.edit(copy)


@route("DELETE", "/v1/categories/<id>", Role.MANAGER, pool=offload.management)
def delete_category(context: RequestContext, id: CategoryId) -> Done:
    """Remove a category, with the items that no other category lists."""
    return Done(*context.edit(lambda e: editing.save(e, dishes.remove_category(e.menu, id))))


def _save(editor: Editor, menu: Menu, id: str, body: CategoryChange) -> EditedCategory:
    if body.items:
        menu = dishes.reorder(menu, id, body.items)
    if body.position:
        menu = categories.place(menu, id, body.position)
    place = _place_of(menu, id)
    menu = categories.change(menu, id, **body.given("name", "role", "translations"))
    editing.save(editor, menu)
    return _answer(menu, place)


def _place_of(menu: Menu, id: str) -> int:
    return menu.categories.index(category_called(menu, id))


def _answer(menu: Menu, place: int) -> EditedCategory:
    own = menu.categories[place]
    translations, items = translations_of(own.translations), [item.id for item in own.items]
    return EditedCategory(own.id, own.name, own.role, translations, place + 1, items)
