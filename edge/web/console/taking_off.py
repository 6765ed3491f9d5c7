"""A rule that takes other dishes off too is saved only once its user has seen which."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from flask import render_template, request
from msgspec import structs

from edge.db.values import json_text
from edge.menu.model.edits import dishes
from edge.menu.model.effects import AlsoOff, Cause
from edge.menu.model.menu import Menu
from edge.web.console import forms

_CONFIRMED = "confirmed"


def meals_without(menu: Menu, items: Collection[str]) -> list[AlsoOff]:
    """The meals that cannot be ordered once just these items are gone."""
    already = {meal.id for meal in dishes.incomplete_meals(menu)}
    meals = (m for m in dishes.incomplete_meals(dishes.remove(menu, items)) if m.id not in already)
    return [AlsoOff(m.id, m.name, menu.homes[m.id].name, Cause.PART) for m in meals]


def unconfirmed(others: Sequence[AlsoOff]) -> Sequence[AlsoOff]:
    """All of them, if the user has not been shown each. Otherwise none."""
    return () if {other.id for other in others} <= set(request.form.getlist(_CONFIRMED)) else others


def holding_back(merge: forms.Merge[forms.Values], *held: str) -> forms.Merge[forms.Values]:
    """For a form that is to be sent again, when all but these fields have been saved."""
    unsaved = {name: getattr(merge.seen, name) for name in held}
    return replace(merge, seen_if_saved=structs.replace(merge.seen_if_saved, **unsaved))


def question(
    others: Sequence[AlsoOff],
    when: str,
    back: str,
    saved: forms.Merge[Any] | None = None,
    extra: Mapping[str, str] | None = None,
) -> str:
    """Its page posts the same form again, with the `extra` fields and a confirmation."""
    fresh = {"opened": json_text(saved.seen_if_saved), **(extra or {})} if saved else {}
    fields = forms.resent(fresh, {_CONFIRMED}) + [(_CONFIRMED, other.id) for other in others]
    shown = {"others": others, "when": when, "back": back, "is_rest_saved": bool(saved)}
    return render_template("console/also_off.html", resent=fields, **shown)
