"""After an allergen is corrected: does that hold for the dish's other sizes?"""

from dataclasses import replace

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.menu import editing
from edge.menu.model.allergens import Allergen
from edge.menu.model.lookup import items_called
from edge.menu.model.menu import Item, Menu
from edge.menu.model.sizes import other_sizes
from edge.menu.service import Editor
from edge.web.console import forms
from edge.web.console.browser import see
from edge.web.console.menu_fields import address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class Question(Struct):
    id: str
    allergens: tuple[Allergen, ...] = tuple(Allergen)
    has: tuple[str, ...] = ()


class Ticks(Struct):
    has: frozenset[str]  # each is an allergen, a space and an item's id

    @classmethod
    def of(cls, sizes: list[Item], asked: tuple[Allergen, ...]) -> "Ticks":
        return cls(frozenset(f"{a} {i.id}" for i in sizes for a in i.allergens or () if a in asked))


def to_ask(menu: Menu, id: str) -> list[Item]:
    """A size with unknown allergens is hidden from whoever avoids any, and stays so."""
    sizes = other_sizes(menu, items_called(menu, id)[0].id)
    return [size for size in sizes if menu.allergens[size.id] is not None]


@route("GET", "/console/dish/sizes", Role.MANAGER)
def ask(context: RequestContext, form: Question) -> str:
    item, sizes = items_called(menu := context.config.menu, form.id)[0], to_ask(menu, form.id)
    opened = Ticks.of(sizes, form.allergens)
    return render_template(
        "console/sizes.html", item=item, sizes=sizes, asked=form.allergens, opened=opened
    )


@route("POST", "/console/dish/sizes", Role.MANAGER, pool=offload.management)
def answer(context: RequestContext, form: Question) -> Response:
    def save(editor: Editor) -> editing.Saved:
        sizes = to_ask(editor.menu, form.id)
        has = forms.merge(Ticks(frozenset(form.has)), Ticks.of(sizes, form.allergens)).settled().has
        ticked = {size.id: _ticked(size, form.allergens, has) for size in sizes}
        return editing.change_items(editor, ticked)

    return see(address("dish", form.id), "Saved.", context.edit(save).change)


def _ticked(size: Item, asked: tuple[Allergen, ...], has: frozenset[str]) -> Item:
    before = set(size.allergens or ())
    ticked = {allergen for allergen in asked if f"{allergen} {size.id}" in has}
    after = (before - set(asked)) | ticked
    return size if after == before else replace(size, allergens=tuple(sorted(after)))
