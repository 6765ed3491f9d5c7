"""The page on which an option group is made or changed."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import Response, render_template

from edge.access.model import Role
from edge.core.wording import counted, short_list
from edge.db.values import json_text
from edge.menu import editing
from edge.menu.editing import undo
from edge.menu.model import effects
from edge.menu.model.edits import dishes, groups
from edge.menu.model.effects import AlsoOff
from edge.menu.model.menu import Menu
from edge.menu.model.rules import Until
from edge.menu.service import Editor
from edge.web.console import forms, menu_fields, options, reordering, taking_off, translations
from edge.web.console.browser import see
from edge.web.console.formats import money
from edge.web.console.menu_fields import address
from edge.web.console.option_form import USUAL, ChoiceValues, GroupForm, GroupValues
from edge.web.console.options import Group, page_of
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_WORDING: forms.Wording = {"price": money, "how_many": lambda rule: f"guests {rule}"}


class Outcome(NamedTuple):
    merge: forms.Merge[GroupValues]
    to_confirm: Sequence[AlsoOff]


@route("GET", "/console/options/group", Role.MANAGER)
def group(context: RequestContext, form: Group) -> str:
    """Without a `group`, it is a new one."""
    menu, rules = context.config.menu, context.config.rules
    found = groups.group(menu, form.group) if form.group else None
    dish = menu.items.get(form.dish or "")
    sizes = dishes.sizes_of(menu, dish.id) if dish else []
    return render_template(
        "console/option_group.html",
        group=found,
        dish=dish,
        opened=GroupValues.of(found, rules.choices) if found else GroupValues(),
        items=groups.items_with(menu, found.id) if found else sizes,
        sizes=sizes,
        marks=rules.choices,
        usual=USUAL,
        blank=ChoiceValues(""),
        **translations.fields_for(menu),
    )


@route("POST", "/console/options/group", Role.MANAGER, pool=offload.management)
def save_group(context: RequestContext, form: GroupForm) -> Response | str:
    """A question about one field holds up no other, since that may be an allergen."""
    keys = reordering.posted()
    if not form.group:
        return _create(context, form, keys)
    (merge, others), logged = context.edit(undo.tracked(lambda editor: _save(editor, form, keys)))
    extra = {reordering.SHOWN: json_text(keys), **menu_fields.overruled_ticks()}
    merge = taking_off.holding_back(merge, "sold_out") if others else merge
    page = page_of(form.group, form.dish)
    if merge.clashes:
        raise forms.Unsettled(merge, _WORDING, True, extra)
    if others:
        return taking_off.question(others, "With too few choices left", page, merge, extra)
    return see(page, _saved_for(context.config.menu, form.group), logged)


def _create(context: RequestContext, form: GroupForm, keys: list[str]) -> Response:
    typed = form.values(GroupValues(), keys)

    def save(editor: Editor) -> tuple[str, editing.Saved]:
        items = options.ticked_items(editor.menu, frozenset())
        options.require_some(items)
        new = typed.group("", list(typed.choices))
        options.require_new(editor.menu, new.name, items)
        menu, id = groups.create(editor.menu, new, items)
        return id, editing.save(editor, menu)

    id, saved = context.edit(save)
    said = _saved_for(menu := context.config.menu, id)
    if not form.dish:
        return see(page_of(id), said, saved.change)  # which has a warning of its own
    if unknown := [c.name for c in groups.group(menu, id).choices if c.allergens is None]:
        said += f" Allergens are unknown for {short_list(unknown, 3)}."
        said += " Guests who avoid any allergen do not see those, or a dish that needs one."
    return see(address("dish", form.dish), said, saved.change)


def _save(editor: Editor, form: GroupForm, keys: list[str]) -> Outcome:
    old = groups.group(editor.menu, form.group)
    current = GroupValues.of(old, editor.availability.sold_out_choices)
    merge = forms.merge(form.values(forms.opened(current), keys), current)
    values = merge.values
    kept = [key for key in current.choices | values.choices if key in values.choices]
    new = values.group(old.id, reordering.merged(kept, keys))
    editing.save(editor, groups.change(editor.menu, new))
    for id in (current.sold_out - values.sold_out) & editor.menu.choices.keys():
        editor.mark("choice", id, None)
    marked = sorted((values.sold_out - current.sold_out) & editor.menu.choices.keys())
    others = effects.also_off(editor.menu, choices=marked, now=editor.availability)
    if not (others := list(taking_off.unconfirmed(others))):
        for id in marked:
            editor.mark("choice", id, Until.NEXT_DAY)
    return Outcome(merge, others)


def _saved_for(menu: Menu, id: str) -> str:
    return f"Saved for {counted(len(groups.items_with(menu, id)), 'dish', 'dishes')}."
