"""Putting the categories, a category's dishes or a dish's option groups in the owner's order."""

from collections.abc import Sequence

from flask import Response, render_template

from edge.access.model import Role
from edge.menu import editing
from edge.menu.model.edits import categories, dishes
from edge.menu.model.lookup import category_called
from edge.menu.model.menu import Category, Item, Menu, OptionGroup
from edge.menu.service import Editor
from edge.web.console import reordering
from edge.web.console.browser import see
from edge.web.console.menu_fields import Chosen, address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_SAVED = "The order is saved."


@route("GET", "/console/menu/order", Role.MANAGER)
def order_of_categories(context: RequestContext) -> str:
    rows = {category.id: category.name for category in context.config.menu.categories}
    return _page("the categories", rows, "Menu", "/console/menu")


@route("POST", "/console/menu/order", Role.MANAGER, pool=offload.management)
def reorder_categories(context: RequestContext) -> Response:
    def save(editor: Editor) -> editing.Saved:
        return editing.save(editor, categories.reorder(editor.menu, _order(editor.menu.categories)))

    return see("/console/menu", _SAVED, context.edit(save).change)


@route("GET", "/console/category/order", Role.MANAGER)
def order_of_dishes(context: RequestContext, form: Chosen) -> str:
    """A dish's sizes are one row, since they stay side by side."""
    category = category_called(context.config.menu, form.id)
    rows = {
        first.id: f"{first.size_of} ({len(others) + 1} sizes)" if others else first.name
        for first, *others in dishes.in_dishes(category.items)
    }
    own = context.config.rules.categories.get(category.id)
    back, is_learned = address("category", category.id), not (own and own.fixed)
    return _page(category.name, rows, category.name, back, category.id, is_learned)


@route("POST", "/console/category/order", Role.MANAGER, pool=offload.management)
def reorder_dishes(context: RequestContext, form: Chosen) -> Response:
    def save(editor: Editor) -> editing.Saved:
        category = category_called(menu := editor.menu, form.id)
        firsts = [sizes[0] for sizes in dishes.in_dishes(category.items)]
        return editing.save(editor, dishes.reorder(menu, category.id, _order(firsts)))

    return see(address("category/order", form.id), _SAVED, context.edit(save).change)


@route("GET", "/console/dish/size-order", Role.MANAGER)
def order_of_sizes(context: RequestContext, form: Chosen) -> str:
    item = dishes.item(menu := context.config.menu, form.id)
    rows = {size.id: size.name for size in _sizes_beside(menu, item)}
    return _page("the sizes", rows, item.name, address("dish", item.id), item.id)


@route("POST", "/console/dish/size-order", Role.MANAGER, pool=offload.management)
def reorder_sizes(context: RequestContext, form: Chosen) -> Response:
    def save(editor: Editor) -> editing.Saved:
        item = dishes.item(menu := editor.menu, form.id)
        order = _order(_sizes_beside(menu, item))
        for category in categories.listing(menu, item.id):
            ids = [each.id for each in category.items]
            sizes = (id for id in order if id in ids)
            menu = dishes.reorder(
                menu, category.id, [next(sizes) if i in order else i for i in ids]
            )
        return editing.save(editor, menu)

    return see(address("dish", form.id), _SAVED, context.edit(save).change)


@route("GET", "/console/dish/option-order", Role.MANAGER)
def order_of_options(context: RequestContext, form: Chosen) -> str:
    item = dishes.item(context.config.menu, form.id)
    rows = {group.id: group.name for group in item.options}
    return _page("the options", rows, item.name, address("dish", item.id), item.id)


@route("POST", "/console/dish/option-order", Role.MANAGER, pool=offload.management)
def reorder_options(context: RequestContext, form: Chosen) -> Response:
    def save(editor: Editor) -> editing.Saved:
        item = dishes.item(menu := editor.menu, form.id)
        options = tuple(menu.groups[id] for id in _order(item.options))
        return editing.save(editor, dishes.change(menu, item.id, options=options))

    return see(address("dish", form.id), _SAVED, context.edit(save).change)


def _sizes_beside(menu: Menu, item: Item) -> list[Item]:
    return next(sizes for sizes in dishes.in_dishes(menu.homes[item.id].items) if item in sizes)


def _order(current: Sequence[Category | Item | OptionGroup]) -> list[str]:
    return reordering.merged([each.id for each in current], reordering.posted())


def _page(
    what: str, rows: dict[str, str], parent: str, back: str, id: str = "", is_learned: bool = False
) -> str:
    shown = {"what": what, "rows": rows, "parent": parent, "back": back, "is_learned": is_learned}
    return render_template("console/reorder.html", id=id, **shown)
