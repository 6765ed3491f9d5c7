"""Many prices and costs at once: typed in a list, or worked out, and checked before saving.

What is saved is each new figure beside the old one, and never "10% more". So a form that is sent
twice changes nothing the second time, and another person's change is noticed.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from flask import Response, make_response, render_template, request

from edge.access.model import Role
from edge.core.errors import BadInput
from edge.core.money import Currency
from edge.core.wording import counted
from edge.menu import editing
from edge.menu.model import repricing
from edge.menu.model.menu import Menu
from edge.menu.model.repricing import Rounding
from edge.menu.service import Editor
from edge.web.console import formats
from edge.web.console.browser import see
from edge.web.console.menu_rows import Filter, Page, Row, rows_of, with_entries
from edge.web.console.messages import sentence
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

PAGE = "/console/menu/prices"
_MOST_PERCENT = 1000
_PERCENTAGE = re.compile(r"\d{0,4}\.?\d{1,4}")

Field = Literal["price", "cost"]


class Change(NamedTuple):
    row: Row
    field: Field
    shown: int | None  # the figure that its user saw
    new: int | None

    @property
    def saved(self) -> int | None:
        return _figure(self.row, self.field)

    @property
    def is_clash(self) -> bool:
        return self.shown != self.saved


class Adjustment(Filter, kw_only=True):
    field: Field = "price"
    sign: Literal["up", "down"] = "up"
    by: str
    unit: Literal["percent", "money"] = "percent"
    rounding: str = ""
    choices: bool = False
    seen: str = ""  # the digest of the figures on the page

    def changes(self, menu: Menu, currency: Currency) -> Iterator[Change]:
        """What is free stays free."""
        sign, rounding = 1 if self.sign == "up" else -1, self._rounding(menu, currency)
        by = self._percentage() if self.unit == "percent" else Decimal(formats.price(self.by))
        for row in rows_of(menu, self.category).values():
            if (old := _figure(row, self.field)) and (row.item or self.choices):
                if self.unit == "percent":
                    new = repricing.by_percentage(old, sign * by, rounding)
                elif (new := old + sign * int(by)) <= 0:
                    raise BadInput("made_free", "{name} would cost nothing.", name=row.entry.name)
                yield Change(row, self.field, old, new)

    def _percentage(self) -> Decimal:
        most = _MOST_PERCENT if self.sign == "up" else 99
        if not _PERCENTAGE.fullmatch(self.by) or Decimal(self.by) > most:
            raise BadInput("bad_percentage", "Give a percentage from 0 to {n}.", n=most)
        return Decimal(self.by)

    def _rounding(self, menu: Menu, currency: Currency) -> Rounding:
        offered = repricing.roundings(currency, menu.prices.tolist())
        chosen = next((r for r in offered if str(r) == self.rounding), offered[0])
        return chosen if self.field == "price" else repricing.finest(currency)


@route("GET", PAGE, Role.MANAGER)
def show(context: RequestContext, form: Filter) -> str:
    return _list(context, form, form.shown(context.config.menu))


@route("POST", f"{PAGE}/adjust", Role.MANAGER)
def adjust(context: RequestContext, form: Adjustment) -> Response:
    menu = context.config.menu
    changes = [c for c in form.changes(menu, context.config.settings.currency) if c.new != c.saved]
    return _review(Filter(form.category), changes, is_stale=form.seen != _digest(menu))


@route("POST", PAGE, Role.MANAGER)
def check(context: RequestContext, form: Filter) -> Response:
    try:
        return _review(form, _typed(context.config.menu))
    except BadInput as error:
        return _refused(context, form, error)


@route("POST", f"{PAGE}/save", Role.MANAGER, pool=offload.management)
def save(context: RequestContext, form: Filter) -> Response:
    """All or nothing, so that one undo takes it all back."""

    def save(editor: Editor) -> tuple[list[Change], int | None]:
        changes = _typed(editor.menu)
        if any(change.is_clash for change in changes):
            return changes, None
        return changes, editing.save(editor, _changed(editor.menu, changes)).change

    try:
        changes, saved = context.edit(save)
    except BadInput as error:
        return _refused(context, form, error)
    if saved is None:
        return _review(form, changes)
    return see(PAGE + form.query(), f"Saved {counted(len(changes), 'change')}.", undo=saved)


def _changed(menu: Menu, changes: list[Change]) -> Menu:
    entries = {change.row.key: change.row.entry for change in changes}
    for change in changes:
        figure: dict[str, Any] = {change.field: change.new}
        entries[change.row.key] = replace(entries[change.row.key], **figure)
    return with_entries(menu, entries.values())


def _list(context: RequestContext, shown: Filter, page: Page, problem: str = "") -> str:
    menu = context.config.menu
    return render_template(
        "console/prices.html",
        shown=shown,
        page=page,
        problem=problem,
        roundings=repricing.roundings(context.config.settings.currency, menu.prices.tolist()),
        seen=_digest(menu),
    )


def _refused(context: RequestContext, shown: Filter, error: BadInput) -> Response:
    """The rows that were sent, as they were typed."""
    sent = {name.rpartition(".")[2] for name in request.form}
    page = Page([row for key, row in rows_of(context.config.menu).items() if key in sent])
    return make_response(_list(context, shown, page, sentence(error)), 422)


def _review(shown: Filter, changes: list[Change], is_stale: bool = False) -> Response:
    if not changes:
        return see(PAGE + shown.query(), "There was nothing to change.")
    page = render_template(
        "console/new_prices.html", shown=shown, changes=changes, is_stale=is_stale
    )
    return make_response(page)


def _typed(menu: Menu) -> list[Change]:
    """The figures that the user changed, and that are not saved already."""
    fields: tuple[Field, ...] = "price", "cost"
    changes = []
    for row in rows_of(menu).values():
        for field in fields if row.item else fields[:1]:
            if (name := f"{field}.{row.key}") in request.form:
                shown, new = (_parsed(row, field, n) for n in (f"was.{name}", name))
                changes.append(Change(row, field, shown, new))
    return [change for change in changes if change.new not in (change.shown, change.saved)]


def _parsed(row: Row, field: Field, name: str) -> int | None:
    """Only a cost may be left empty."""
    typed = request.form.get(name, "").strip()
    try:
        return formats.price(typed) if typed or field == "price" else None
    except BadInput as error:
        raise BadInput(
            "bad_figure", "{name}: {why}", name=row.entry.name, why=error.notice
        ) from None


def _figure(row: Row, field: Field) -> int | None:
    return row.entry.price if field == "price" else row.item.cost if row.item else None


def _digest(menu: Menu) -> str:
    figures = [(item.id, item.price, item.cost) for item in menu.items.values()]
    return hashlib.sha256(repr(figures).encode()).hexdigest()[:16]
