"""Removing a dish or a category, after a page that says what else that changes."""

from flask import Response, render_template

from edge.access.model import Role
from edge.core.errors import BadInput
from edge.menu import editing
from edge.menu.model.edits import dishes
from edge.menu.model.lookup import category_called
from edge.menu.model.menu import Menu
from edge.menu.service import Editor
from edge.web.console.browser import see
from edge.web.console.menu_fields import Chosen, address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class Removing(Chosen):
    all_sizes: bool = False
    shown: tuple[str, ...] = ()  # the ids of the items that the page said would go


@route("GET", "/console/dish/remove", Role.MANAGER)
def ask_about_dish(context: RequestContext, form: Removing) -> str:
    item = dishes.item(menu := context.config.menu, form.id)
    sizes, after = dishes.sizes_of(menu, item.id), _without_dish(menu, form)
    name = item.size_of if form.all_sizes and item.size_of else item.name
    return _page(menu, after, "dish", form, name=name, sizes=len(sizes))


@route("POST", "/console/dish/remove", Role.MANAGER, pool=offload.management)
def remove_dish(context: RequestContext, form: Removing) -> Response:
    saved = context.edit(lambda editor: _save(editor, _without_dish(editor.menu, form), form))
    return see("/console/menu", saved.what, saved.change)


@route("GET", "/console/category/remove", Role.MANAGER)
def ask_about_category(context: RequestContext, form: Removing) -> str:
    category = category_called(menu := context.config.menu, form.id)
    after = dishes.remove_category(menu, category.id)
    return _page(menu, after, "category", form, name=category.name, sizes=1)


@route("POST", "/console/category/remove", Role.MANAGER, pool=offload.management)
def remove_category(context: RequestContext, form: Removing) -> Response:
    saved = context.edit(lambda e: _save(e, dishes.remove_category(e.menu, form.id), form))
    return see("/console/menu", saved.what, saved.change)


def _without_dish(menu: Menu, form: Removing) -> Menu:
    item = dishes.item(menu, form.id)
    sizes = dishes.sizes_of(menu, item.id) if form.all_sizes else [item]
    return dishes.remove(menu, [size.id for size in sizes])


def _page(before: Menu, after: Menu, kind: str, form: Removing, **shown: object) -> str:
    already = {meal.id for meal in dishes.incomplete_meals(before)}
    return render_template(
        "console/remove.html",
        kind=kind,
        form=form,
        back=address(kind, form.id),
        gone=[item for id, item in before.items.items() if id not in after.items],
        broken=[meal.name for meal in dishes.incomplete_meals(after) if meal.id not in already],
        narrowed=[i.name for i in after.items.values() if i.parts != before.items[i.id].parts],
        groups=[group.name for id, group in before.groups.items() if id not in after.groups],
        **shown,
    )


def _save(editor: Editor, after: Menu, form: Removing) -> editing.Saved:
    for id in editor.menu.items.keys() - after.items.keys() - set(form.shown):
        raise BadInput(
            "removal_outdated",
            "{name} was added meanwhile, and would go too. Reload the page.",
            name=editor.menu.name_of(id),
        )
    return editing.save(editor, after)
