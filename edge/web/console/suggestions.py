"""What would be suggested for any basket, and why. Looking logs nothing, and enters no verdict."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Literal, NamedTuple
from urllib.parse import urlencode

from flask import Response, render_template
from msgspec import Meta

from edge.access.model import Role
from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.experiments.model.arms import BoardArm, best_running
from edge.menu.editing import undo
from edge.menu.model.lookup import category_called, items_called
from edge.menu.model.menu import Item, Menu
from edge.menu.model.rules import CategoryEdit, CategoryRules, ItemEdit, MenuRules
from edge.menu.service import Editor
from edge.menu.sql import menus
from edge.suggesting.service import Ask
from edge.web.console import suggestion_cards
from edge.web.console.browser import see
from edge.web.console.menu_fields import WHOLE_CATEGORY
from edge.web.console.menu_preview import FIRST_DAY, LAST_DAY, Moment
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_FOUND, _FIRST_FEW = 30, 6


class Trying(Moment):
    """The basket lives in the page's address."""

    basket: tuple[str, ...] = ()
    search: Annotated[str, Meta(max_length=limits.NAME_LENGTH)] = ""
    screen: Literal["board", "tablet"] = "board"

    @property
    def circumstances(self) -> dict[str, object]:
        given = {"day": self.day, "time": self.time, "screen": self.screen}
        return {name: value for name, value in given.items() if value}

    def address(self, basket: object) -> str:
        return f"/console/suggestions?{urlencode({'basket': basket} | self.circumstances, True)}"


class Pairing(Trying):
    subject: str = ""  # an item's id, or a category's after "all of "
    offered: str = ""
    remove: bool = False


class Subject(NamedTuple):
    value: str
    name: str
    pairings: tuple[str, ...]


@route("GET", "/console/suggestions", Role.MANAGER, pool=offload.management)
def suggestions(context: RequestContext, form: Trying) -> str:
    config, moment = context.config, form.local(context)
    asked = dict.fromkeys(form.basket[: limits.BASKET_ITEMS])
    basket = [id for id in asked if id in config.menu.items]
    arm = BoardArm(best_running(context.periods.board))
    # Any device stands for a tablet, since nothing is logged.
    ask = Ask(None, basket, moment, tablet=0 if form.screen == "tablet" else None, upgrades=True)
    shown, runners_up = suggestion_cards.of(context.appliance.suggester.question(ask), arm)
    found = (item for item in _found(config.menu, form.search) if item.id not in basket)
    return render_template(
        "console/suggestions.html",
        form=form,
        basket=basket,
        moment=moment,
        days=(FIRST_DAY, LAST_DAY),
        arm=arm,
        shown=shown,
        runners_up=runners_up,
        found=list(islice(found, _FOUND if form.search else 0 if basket else _FIRST_FEW)),
        subjects=list(_subjects(config.menu, config.rules, basket)),
    )


@route("POST", "/console/suggestions/pairing", Role.MANAGER, pool=offload.management)
def save_pairing(context: RequestContext, form: Pairing) -> Response:
    """It adds or removes one, and leaves the others as they are by then."""
    if not (form.subject and form.offered):
        raise BadInput("pairing_missing", "Choose what to suggest, and with what.")

    def changed(had: tuple[str, ...]) -> tuple[str, ...]:
        others = tuple(id for id in had if id != form.offered)
        return others if form.remove else (form.offered, *others)

    def save(editor: Editor) -> list[str]:
        if form.subject in editor.menu.items or not form.subject.startswith(WHOLE_CATEGORY):
            id = items_called(editor.menu, form.subject)[0].id
            return editor.edit_item(id, ItemEdit(pairings=changed(editor.rules_of(id).pairings)))
        id = category_called(editor.menu, form.subject.removeprefix(WHOLE_CATEGORY)).id
        own = menus.current_rules(editor.tx).categories.get(id, CategoryRules())
        return editor.edit_category(id, CategoryEdit(pairings=changed(own.pairings)))

    said, logged = context.edit(undo.tracked(save))
    return see(form.address(form.basket), " ".join(said), logged)


def _found(menu: Menu, search: str) -> Iterator[Item]:
    """Each word must be in a dish's name or its category's. With none, each category's first."""
    if not search.strip():
        return (category.items[0] for category in menu.categories if category.items)
    words = slug(search).split("-")
    names = (
        (item, f"{slug(item.name)} {slug(menu.homes[id].name)}") for id, item in menu.items.items()
    )
    return (item for item, name in names if all(word in name for word in words))


def _subjects(menu: Menu, rules: MenuRules, basket: list[str]) -> Iterator[Subject]:
    """What this basket's pairings can be for: each dish, its plain size, and its categories."""
    sizes = (size for id in basket for size in menu.sizes_of(id) if id in menu.with_sizes(size))
    for id in dict.fromkeys(sizes):
        yield Subject(id, menu.name_of(id), rules.items[id].pairings if id in rules.items else ())
    for category in menu.categories:
        if any(item.id in basket for item in category.items):
            pairings = rules.categories.get(category.id, CategoryRules()).pairings
            yield Subject(WHOLE_CATEGORY + category.id, f"any dish in {category.name}", pairings)
