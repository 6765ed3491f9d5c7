"""Confirming every category's role in one screen."""

from dataclasses import replace

from flask import Response, render_template, request
from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import convert
from edge.core.wording import short_list
from edge.menu import editing
from edge.menu.model import roles
from edge.menu.model.menu import Category, CategoryRole, Menu
from edge.menu.service import Editor
from edge.reports.sql import baskets
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

PAGE = "/console/menu/roles"


class _Sent(Struct):
    role: CategoryRole | None


@route("GET", PAGE, Role.MANAGER)
def show(context: RequestContext) -> str:
    menu = context.config.menu
    is_open = not all(category.role for category in menu.categories)
    proposals = roles.propose(menu, context.appliance.read(baskets.recent)) if is_open else {}
    return render_template("console/roles.html", menu=menu, proposals=proposals, roles=CategoryRole)


@route("POST", PAGE, Role.MANAGER, pool=offload.management)
def confirm(context: RequestContext) -> Response:
    """A role that someone else has confirmed since the page was opened stays."""

    def save(editor: Editor) -> tuple[Menu, editing.Saved]:
        after = Menu(0, tuple(map(_confirmed, editor.menu.categories)))
        return after, editing.save(editor, after)

    menu, saved = context.edit(save)
    kept = [
        c.name for c in menu.categories if _sent("role", c) not in (c.role, _sent("was", c), None)
    ]
    rest = f", apart from {short_list(kept)}, which someone else has just set" if kept else ""
    return see(PAGE, f"Saved{rest}.", undo=saved.change)


def _confirmed(category: Category) -> Category:
    is_as_shown = category.role == _sent("was", category)
    role = _sent("role", category) if is_as_shown else None
    return replace(category, role=role or category.role)


def _sent(field: str, category: Category) -> CategoryRole | None:
    text = request.form.get(f"{field}.{category.id}")
    return convert({"role": text or None}, _Sent).role
