"""The allergens of every item and choice, in one grid.

Each row sends what it showed beside its ticks, and only the difference is saved.
"""

from dataclasses import replace
from typing import NamedTuple

from flask import Response, render_template, request
from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import convert
from edge.core.wording import counted
from edge.menu import editing
from edge.menu.model.allergens import Allergen, Allergens
from edge.menu.model.menu import Menu
from edge.menu.service import Editor
from edge.web.console.browser import see
from edge.web.console.menu_rows import Filter, Row, rows_of, with_entries
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

PAGE = "/console/menu/allergens"
_NONE = "none"  # the tick for a row that has none. With no tick at all, they are unknown.
_MOST_TO_CHECK = 100  # their keys must fit into an address


class Shown(Filter):
    unknown: bool = False
    check: tuple[str, ...] = ()  # rows that did not end up as they were ticked


class _Sent(Struct):
    allergens: frozenset[Allergen]


class Ticked(NamedTuple):
    was: Allergens | None
    now: Allergens | None
    is_contradictory: bool  # "None" was ticked, but the allergens were left

    def applied_to(self, saved: Allergens | None) -> Allergens | None:
        """Where someone else has changed the row too, the more careful answer wins."""
        if self.now == self.was:
            return saved
        if saved == self.was:
            return self.now
        was = self.was or frozenset()
        if saved is None or self.now is None:
            return saved if saved and saved - was else None
        return (saved - (was - self.now)) | (self.now - was)


@route("GET", PAGE, Role.MANAGER)
def show(context: RequestContext, form: Shown) -> str:
    menu, shown = context.config.menu, Shown(form.category, form.page, form.unknown)
    page = shown.shown(menu, lambda row: _is_unknown(row) or not form.unknown)
    rows = rows_of(menu)
    return render_template(
        "console/allergens.html",
        shown=shown,
        page=page,
        to_check=[rows[key] for key in form.check if key in rows],
        unknown=sum(map(_is_unknown, rows.values())),
        allergens=list(Allergen),
    )


@route("POST", PAGE, Role.MANAGER, pool=offload.management)
def save(context: RequestContext, form: Shown) -> Response:
    keys = (name.removeprefix("was.") for name in request.form if name.startswith("was."))
    sent = {key: _ticked(key) for key in keys}
    changed = {key: t for key, t in sent.items() if t.now != t.was or t.is_contradictory}

    def save(editor: Editor) -> tuple[Menu, editing.Saved, Menu]:
        merged = _merged(editor.menu, changed)
        return merged, editing.save(editor, merged, to_other_sizes=True), editor.menu

    merged, saved, after = context.edit(save)
    rows = rows_of(after)
    sizes_too = [key for key, row in rows_of(merged).items() if row != rows[key]]
    differing = [k for k, t in changed.items() if k in rows and _allergens(rows[k]) != t.now]
    unclear = [key for key, ticked in changed.items() if ticked.is_contradictory]
    check = list(dict.fromkeys([*differing, *unclear, *sizes_too]))[:_MOST_TO_CHECK]
    text = "Saved." if saved.change else "Nothing was changed."
    if gone := len(changed.keys() - rows.keys()):
        text += f" {counted(gone, 'row')} had left the menu meanwhile."
    return see(PAGE + form.query(check=tuple(check)), text, undo=saved.change)


def _merged(menu: Menu, changed: dict[str, Ticked]) -> Menu:
    entries = []
    for row in (row for row in rows_of(menu).values() if row.key in changed):
        new = changed[row.key].applied_to(_allergens(row))
        entries.append(replace(row.entry, allergens=None if new is None else tuple(sorted(new))))
    return with_entries(menu, entries)


def _ticked(key: str) -> Ticked:
    """An allergen overrules a tick for none."""
    shown, ticks = request.form[f"was.{key}"].split(), request.form.getlist(key)
    was, now = _parsed(shown), _parsed(ticks)
    return Ticked(was, now, bool(now) and _NONE in ticks and _NONE not in shown)


def _parsed(ticks: list[str]) -> Allergens | None:
    codes = [tick for tick in ticks if tick != _NONE]
    return convert({"allergens": codes}, _Sent).allergens if ticks else None


def _allergens(row: Row) -> Allergens | None:
    return None if row.entry.allergens is None else frozenset(row.entry.allergens)


def _is_unknown(row: Row) -> bool:
    """A meal needs none of its own, since it has those of its parts."""
    return row.entry.allergens is None and not (row.item and row.item.parts)
