"""A category's page, and adding or copying one."""

from collections.abc import Sequence
from typing import Annotated, Self

from flask import Response, render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.names import slug
from edge.menu import editing
from edge.menu.editing import undo
from edge.menu.model import effects
from edge.menu.model.edits import categories, dishes
from edge.menu.model.effects import AlsoOff
from edge.menu.model.fields import translations_from
from edge.menu.model.hours import tidied
from edge.menu.model.lookup import category_called
from edge.menu.model.menu import Category, CategoryRole
from edge.menu.model.rules import CategoryEdit, CategoryRules, MenuRules
from edge.menu.service import Editor
from edge.menu.sql import menus
from edge.web.console import forms, taking_off, translations
from edge.web.console.browser import see
from edge.web.console.menu_fields import Chosen, address, dish_names
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class CategoryValues(Struct, frozen=True):
    """What the page shows. The category's other rules are left as they are."""

    name: str
    role: CategoryRole | None
    translations: dict[str, str]
    hours: tuple[str, ...]
    fixed: bool
    never_suggest: bool
    pairings: tuple[str, ...] = ()

    @classmethod
    def of(cls, category: Category, rules: MenuRules) -> Self:
        own = rules.categories.get(category.id, CategoryRules())
        words = category.name, category.role, translations.of(category)
        return cls(*words, own.hours, own.fixed, own.never_suggest, own.pairings)


class CategoryForm(Chosen):
    name: str | None = None
    role: CategoryRole | None = None
    hours: Annotated[str, Meta(max_length=1000)] = ""
    fixed: bool = False
    never_suggest: bool = False
    pairings: tuple[str, ...] = ()

    def values(self, opened: CategoryValues) -> CategoryValues:
        words = self.name or opened.name, self.role, translations.posted(opened.translations)
        hours = tidied(self.hours.splitlines())
        return CategoryValues(*words, hours, self.fixed, self.never_suggest, self.pairings)


class NewCategory(Struct):
    name: Annotated[str, Meta(max_length=limits.NAME_LENGTH)] = ""
    copy: str | None = None  # the id of the one that it is a copy of


@route("GET", "/console/category", Role.MANAGER)
def category(context: RequestContext, form: Chosen) -> str:
    found = category_called(menu := context.config.menu, form.id)
    return render_template(
        "console/category.html",
        category=found,
        opened=CategoryValues.of(found, context.config.rules),
        roles=CategoryRole,
        also_off=effects.also_off(menu, categories=[found.id]),
        **translations.fields_for(menu),
    )


@route("POST", "/console/category", Role.MANAGER, pool=offload.management)
def save_category(context: RequestContext, form: CategoryForm) -> Response | str:
    def save(editor: Editor) -> tuple[Sequence[AlsoOff], str]:
        found = category_called(menu := editor.menu, form.id)
        current = CategoryValues.of(found, menus.current_rules(editor.tx))
        merge = forms.merge(form.values(forms.opened(current)), current)
        values, changed = merge.settled(pairings=dish_names(menu)), merge.changed
        others = effects.also_off(menu, categories=[found.id]) if changed.get("hours") else []
        if taking_off.unconfirmed(others):
            return others, found.id
        rules = {
            name: changed.pop(name) for name in changed.keys() & CategoryEdit.__struct_fields__
        }
        editor.edit_category(found.id, CategoryEdit(**rules))
        if "translations" in changed:
            changed["translations"] = translations_from(values.translations)
        after = categories.change(menu, found.id, **changed)
        editing.save(editor, after)
        return (), after.categories[menu.categories.index(found)].id

    (others, id), logged = context.edit(undo.tracked(save))
    if others:
        return taking_off.question(others, "Outside these hours", address("category", id))
    return see(address("category", id), "Saved.", logged)


@route("GET", "/console/category/new", Role.MANAGER)
def new_category(context: RequestContext, form: NewCategory) -> str:
    original = category_called(context.config.menu, form.copy) if form.copy else None
    return render_template("console/new_category.html", original=original)


@route("POST", "/console/category/new", Role.MANAGER, pool=offload.management)
def add_category(context: RequestContext, form: NewCategory) -> Response:
    def save(editor: Editor) -> editing.Saved:
        after = categories.add(menu := editor.menu, form.name)
        if form.copy:
            after = dishes.copy_category(menu, editing.known(editor), form.copy, form.name)
        return editing.save(editor, after)

    saved = context.edit(save)
    return see(address("category", slug(form.name)), saved.what, saved.change)
