"""Adding a dish, a special, a meal, a size or a copy, and choosing a meal's parts."""

import re
from typing import Annotated, Literal
from urllib.parse import urlencode

from flask import Response, render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.menu import editing
from edge.menu.model.edits import categories, dishes
from edge.menu.model.menu import Category, Item
from edge.menu.service import Editor
from edge.web.console import formats, forms, menu_fields
from edge.web.console.browser import see
from edge.web.console.menu_fields import Chosen, Parts, Placed, address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

# "House specials" and the like are lasting dishes, among which tonight's would be lost.
_SPECIALS = re.compile(r"((today|tonight)-?s-|daily-)?specials?")

Kind = Literal["dish", "special", "meal"]
Name = Annotated[str, Meta(max_length=limits.NAME_LENGTH)]


class Adding(Struct):
    kind: Kind = "dish"
    category: str | None = None


class NewDish(Placed, kw_only=True):
    kind: Kind = "dish"
    name: Name = ""
    price: str = ""
    description: Annotated[str, Meta(max_length=limits.DESCRIPTION_LENGTH)] = ""
    another: bool = False


class NewSize(Chosen):
    size: Name = ""
    price: str = ""
    own_size: Name = ""  # for a dish that had no sizes


class Copy(Chosen):
    name: Name = ""


class MealValues(Struct):
    parts: Parts


@route("GET", "/console/dish/new", Role.MANAGER)
def new_dish(context: RequestContext, form: Adding) -> str:
    """A special goes where the latest one went."""
    menu, category = context.config.menu, form.category
    if not category and form.kind == "special":
        dated = [(i.last_day, menu.homes[id].id) for id, i in menu.items.items() if i.last_day]
        named = (c.id for c in menu.categories if _SPECIALS.fullmatch(c.id))
        category = max(dated)[1] if dated else next(named, menu_fields.NEW_CATEGORY)
    return render_template("console/new_dish.html", kind=form.kind, category=category)


@route("POST", "/console/dish/new", Role.MANAGER, pool=offload.management)
def add_dish(context: RequestContext, form: NewDish) -> Response:
    def save(editor: Editor) -> tuple[str, editing.Saved]:
        before, item = editor.menu, _new_item(editor, form)
        after = dishes.add(before, item, form.category_in(before))
        _require_no_ended_namesake(editor, item, after.homes[item.id])
        if item.last_day and len(after.categories) > len(before.categories):
            after = categories.place(after, after.categories[-1].id, 1)
        return item.id, editing.save(editor, after)

    id, saved = context.edit(save)
    home = context.config.menu.homes[id].id
    next_page = address("dish", id)
    if form.another:
        next_page = "/console/dish/new?" + urlencode({"kind": form.kind, "category": home})
    return see(next_page, saved.what, saved.change)


@route("GET", "/console/dish/size", Role.MANAGER)
def new_size(context: RequestContext, form: Chosen) -> str:
    item = dishes.item(menu := context.config.menu, form.id)
    return render_template("console/new_size.html", item=item, sizes=dishes.sizes_of(menu, item.id))


@route("POST", "/console/dish/size", Role.MANAGER, pool=offload.management)
def add_size(context: RequestContext, form: NewSize) -> Response:
    def save(editor: Editor) -> tuple[str, editing.Saved]:
        item, price = dishes.item(menu := editor.menu, form.id), formats.price(form.price)
        if form.own_size and not item.size:
            menu = dishes.rename_size(menu, item.id, form.own_size)
        menu, id = dishes.add_size(menu, editing.known(editor), item.id, form.size, price)
        return id, editing.save(editor, menu)

    return _show_new(context, *context.edit(save))


@route("GET", "/console/dish/copy", Role.MANAGER)
def new_copy(context: RequestContext, form: Chosen) -> str:
    item = dishes.item(menu := context.config.menu, form.id)
    return render_template(
        "console/copy_dish.html", item=item, sizes=dishes.sizes_of(menu, item.id)
    )


@route("POST", "/console/dish/copy", Role.MANAGER, pool=offload.management)
def add_copy(context: RequestContext, form: Copy) -> Response:
    def save(editor: Editor) -> tuple[str, editing.Saved]:
        item = dishes.item(editor.menu, form.id)
        menu, id = dishes.copy(editor.menu, editing.known(editor), item.id, form.name)
        return id, editing.save(editor, menu)

    return _show_new(context, *context.edit(save))


@route("GET", "/console/dish/parts", Role.MANAGER)
def parts(context: RequestContext, form: Chosen) -> str:
    item = dishes.item(context.config.menu, form.id)
    return render_template("console/meal.html", item=item, opened=MealValues(item.parts))


@route("POST", "/console/dish/parts", Role.MANAGER, pool=offload.management)
def save_parts(context: RequestContext, form: Chosen) -> Response:
    def save(editor: Editor) -> editing.Saved:
        item = dishes.item(menu := editor.menu, form.id)
        wording = editing.MenuWording(editor.settings.currency, menu)
        merge = forms.merge(MealValues(menu_fields.parts(menu)), MealValues(item.parts))
        parts = merge.settled(parts=lambda parts: wording.value("parts", parts or None)).parts
        return editing.save(editor, dishes.change(menu, item.id, parts=parts))

    return see(address("dish/parts", form.id), "Saved.", context.edit(save).change)


def _new_item(editor: Editor, form: NewDish) -> Item:
    parts, allergens = menu_fields.parts(editor.menu), menu_fields.allergens()
    if form.kind == "meal" and not parts:
        raise BadInput("meal_without_parts", "Choose the dishes that the meal is made of.")
    return Item(
        dishes.id_for(editor.menu, editing.known(editor), form.name),
        form.name,
        formats.price(form.price),
        parts=parts,
        description=menu_fields.one_line(form.description),
        allergens=None if allergens is None else tuple(allergens),
        last_day=form.ending(editor.settings.business_day(editor.now)),
    )


def _require_no_ended_namesake(editor: Editor, new: Item, category: Category) -> None:
    """Its owner thinks of an ended special as gone, so "on the menu already" would puzzle."""
    for item in category.items:
        if item.id in editor.availability.ended and slug(item.name) == slug(new.name):
            raise BadInput(
                "special_has_ended",
                "{name} was a special before. Open it from the Menu, and tap “Run again tonight”.",
                name=item.name,
            )


def _show_new(context: RequestContext, id: str, saved: editing.Saved) -> Response:
    return see(address("dish", id), f"Added {context.config.menu.name_of(id)}.", saved.change)
