"""The Sold out page, where staff take dishes, categories and choices off, and put them back."""

from collections.abc import Iterator
from typing import NamedTuple

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.core.wording import short_list
from edge.db.values import json_text
from edge.menu.model import effects
from edge.menu.model.availability import Availability, Obstacle
from edge.menu.model.lookup import category_called, choices_called, items_called
from edge.menu.model.menu import Category, Choice, Item, Menu
from edge.menu.model.rules import CategoryRules, ItemRules, Kind, MenuRules, SoldOut, Until
from edge.web.console import live
from edge.web.console.browser import see
from edge.web.console.formats import word
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_MOST_NAMED = 3
_NO_RULES = ItemRules()
_STATES = {
    Until.NEXT_DAY: "sold out for today",
    Until.FURTHER_NOTICE: "off until you put it back",
    None: "back on sale",
}


class Mark(Struct):
    """Without `until`, it goes back on sale."""

    id: str
    kind: Kind = "item"
    until: Until | None = None


class Switch(NamedTuple):
    kind: Kind
    id: str
    name: str
    state: str
    is_out: bool
    for_today: bool
    also_off: str  # the names of what a tap would take off with it


class Section(NamedTuple):
    id: str
    name: str
    whole: Switch | None
    switches: list[Switch]


@route("GET", "/console/sold-out", Role.STAFF)
def sold_out(context: RequestContext) -> Response:
    page = _Page(context.config.availability(), context.config.rules)
    return live.page(page.html, page.now.menu.version, page.now.digest, json_text(page.rules))


@route("POST", "/console/sold-out", Role.STAFF, pool=offload.service)
def mark(context: RequestContext, form: Mark) -> Response:
    now = context.config.availability()
    name = _name(now.menu, form)
    also = effects.in_words(effects.of_selling_out(now, form.kind, form.id) if form.until else [])
    context.edit(lambda editor: editor.mark(form.kind, form.id, form.until))
    return see("/console/sold-out", " ".join([f"{name} is {_STATES[form.until]}.", *also]))


def _name(menu: Menu, form: Mark) -> str:
    if form.kind == "category":
        return category_called(menu, form.id).name
    if form.kind == "choice":
        return choices_called(menu, form.id)[0].name
    return items_called(menu, form.id)[0].name


class _Page(NamedTuple):
    now: Availability
    rules: MenuRules

    def html(self, version: str) -> str:
        sections = {"categories": list(self.categories()), "groups": list(self.groups())}
        return render_template("console/sold_out.html", version=version, **sections)

    def categories(self) -> Iterator[Section]:
        for category in self.now.menu.categories:
            if items := [item for item in category.items if item.id not in self.now.ended]:
                mark = self.rules.categories.get(category.id, CategoryRules()).sold_out
                whole = self._switch("category", category, mark)
                yield Section(category.id, category.name, whole, list(map(self._of_item, items)))

    def groups(self) -> Iterator[Section]:
        items = (item for item in self.now.menu.items.values() if item.id not in self.now.ended)
        for group in {group.id: group for item in items for group in item.options}.values():
            marks = self.rules.choices
            switches = [self._switch("choice", c, marks.get(c.id)) for c in group.choices]
            yield Section(f"option:{group.id}", f"Choices: {group.name}", None, switches)

    def _of_item(self, item: Item) -> Switch:
        mark = self.rules.items.get(item.id, _NO_RULES).sold_out
        if not mark and item.id in self.now.sold_out:
            cause = "category" if item.id in self.now.sold_out_with_category else "dish"
            return Switch("item", item.id, item.name, f"Sold out with its {cause}", True, False, "")
        return self._switch("item", item, mark, self.now.obstacles.get(item.id))

    def _switch(
        self,
        kind: Kind,
        of: Item | Category | Choice,
        mark: SoldOut | None,
        obstacle: Obstacle | None = None,
    ) -> Switch:
        if mark:
            state = "Sold out today" if mark.for_today else "Off until further notice"
            return Switch(kind, of.id, of.name, state, True, mark.for_today, "")
        others = effects.of_selling_out(self.now, kind, of.id)
        also = short_list([other.name for other in others], _MOST_NAMED)
        state = word(obstacle) if obstacle else "On sale"
        return Switch(kind, of.id, of.name, state, False, False, also)
