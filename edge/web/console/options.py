"""The list of option groups, and which dishes have each."""

from collections.abc import Collection
from urllib.parse import urlencode

from flask import Response, render_template, request
from msgspec import Struct

from edge.access.model import Role
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.wording import counted
from edge.menu import editing
from edge.menu.model.edits import dishes, groups
from edge.menu.model.menu import Menu
from edge.menu.service import Editor
from edge.web.console import forms
from edge.web.console.browser import see
from edge.web.console.option_form import HowMany
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class Group(Struct):
    group: str = ""
    dish: str | None = None  # whose page the user came from


class Sharing(Struct):
    items: frozenset[str]

    @classmethod
    def of(cls, menu: Menu, group: str) -> "Sharing":
        return cls(frozenset(i.id for i in groups.items_with(menu, groups.group(menu, group).id)))


@route("GET", "/console/options", Role.MANAGER)
def all_groups(context: RequestContext) -> str:
    menu = context.config.menu
    names = {id: list(map(menu.name_of, items)) for id, items in groups.sharing(menu).items()}
    rows = [(group, HowMany.of(group), names[id]) for id, group in menu.groups.items()]
    return render_template("console/options.html", rows=rows)


@route("GET", "/console/options/dishes", Role.MANAGER)
def its_dishes(context: RequestContext, form: Group) -> Response | str:
    if not form.group:
        return see("/console/options")
    group = groups.group(menu := context.config.menu, form.group)
    opened = Sharing.of(menu, group.id)
    return render_template("console/option_dishes.html", group=group, opened=opened)


@route("POST", "/console/options/dishes", Role.MANAGER, pool=offload.management)
def save_its_dishes(context: RequestContext, form: Group) -> Response:
    def save(editor: Editor) -> tuple[int, editing.Saved]:
        current = Sharing.of(menu := editor.menu, form.group)
        typed = Sharing(ticked_items(menu, forms.opened(current).items))
        require_some(items := forms.merge(typed, current).settled().items & menu.items.keys())
        return len(items), editing.save(editor, groups.give_only_to(menu, form.group, items))

    count, saved = context.edit(save)
    return see(page_of(form.group), f"It is on {counted(count, 'dish', 'dishes')}.", saved.change)


@route("POST", "/console/options/copy", Role.MANAGER, pool=offload.management)
def copy_for_one_dish(context: RequestContext, form: Group) -> Response:
    def save(editor: Editor) -> tuple[str, editing.Saved]:
        sizes = dishes.sizes_of(menu := editor.menu, dishes.item(menu, form.dish or "").id)
        items = Sharing.of(menu, form.group).items.intersection(size.id for size in sizes)
        if not items:
            raise BadInput("group_not_on_dish", "The dish does not have this option group.")
        menu, id = groups.copy(menu, form.group, items)
        return id, editing.save(editor, menu)

    id, saved = context.edit(save)
    return see(page_of(id, form.dish), "This copy is for this dish alone.", saved.change)


@route("POST", "/console/options/remove", Role.MANAGER, pool=offload.management)
def remove(context: RequestContext, form: Group) -> Response:
    saved = context.edit(
        lambda editor: editing.save(editor, groups.remove(editor.menu, form.group))
    )
    return see("/console/options", saved.what, saved.change)


def page_of(group: str, dish: str | None = None) -> str:
    query = {"group": group} | ({"dish": dish} if dish else {})
    return f"/console/options/group?{urlencode(query)}"


def ticked_items(menu: Menu, shown: frozenset[str]) -> frozenset[str]:
    """A category's own tick, if it was changed and its dishes' were not, counts for them all."""
    posted, wholes = set(request.form.getlist("items")), request.form.getlist("whole")
    were_whole = request.form.getlist("was_whole")
    added, removed = set[str](), set[str]()
    for category in menu.categories:
        members = {item.id for item in category.items}
        if category.id in wholes and category.id not in were_whole:
            added |= members
        elif category.id in were_whole and category.id not in wholes and members & shown <= posted:
            removed |= members
    return frozenset(((posted - removed) | added) & (menu.items.keys() | shown))


def require_some(items: Collection[str]) -> None:
    if not items:
        raise BadInput("group_without_dishes", "Choose at least one dish for this option group.")


def require_new(menu: Menu, name: str, items: Collection[str]) -> None:
    """So that a form which is sent twice does not ask guests twice."""
    for item in (item for id, item in menu.items.items() if id in items):
        if any(slug(group.name) == slug(name) for group in item.options):
            raise BadInput(
                "group_name_taken",
                "{dish} has an option group called {name!r} already.",
                dish=item.name,
                name=name,
            )
