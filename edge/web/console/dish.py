"""A dish's page, and ending a special or running it again."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from flask import Response, render_template, request

from edge.access.model import Role
from edge.menu import editing
from edge.menu.editing import undo
from edge.menu.model import calories, effects
from edge.menu.model.edits import dishes, groups
from edge.menu.model.effects import AlsoOff
from edge.menu.model.menu import Menu
from edge.menu.model.rules import ItemEdit, ItemRules
from edge.menu.service import Editor
from edge.menu.sql import photos
from edge.web.console import forms, menu_fields, menu_sizes, taking_off, translations
from edge.web.console.browser import see
from edge.web.console.dish_form import DishForm, DishValues, changed_menu
from edge.web.console.formats import money, word
from edge.web.console.menu import prepared_photo
from edge.web.console.menu_fields import Chosen, address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_MAY_TAKE_OFF = "hours", "last_day"


class Outcome(NamedTuple):
    merge: forms.Merge[DishValues]
    to_confirm: Sequence[AlsoOff]


class Special(Chosen):
    again: bool = False  # otherwise it ends
    from_menu: bool = False


@route("GET", "/console/dish", Role.MANAGER)
def dish(context: RequestContext, form: Chosen) -> str:
    config = context.config
    item = dishes.item(menu := config.menu, form.id)
    return render_template(
        "console/dish.html",
        item=item,
        opened=DishValues.of(menu, item, config.rules.items.get(item.id, ItemRules())),
        obstacle=config.availability().obstacles.get(item.id),
        sizes=dishes.sizes_of(menu, item.id),
        sharing=groups.sharing(menu),
        kcal=calories.of_item(menu, item.id),
        also_off=effects.also_off(menu, items=[item.id]),
        **translations.fields_for(menu),
    )


@route("POST", "/console/dish", Role.MANAGER, takes_files=True, pool=offload.management)
def save_dish(context: RequestContext, form: DishForm) -> Response | str:
    """A question about one field holds up no other, since that may be an allergen."""
    file = request.files.get("photo")
    photo = prepared_photo(file.filename or "", file.read()) if file else None
    form.new_photo = photo.id if photo else form.new_photo

    def save(editor: Editor) -> Outcome:
        if photo:
            photos.put(editor.tx, *photo)
        return _save(editor, form)

    (merge, others), logged = context.edit(undo.tracked(save))
    extra = {"new_photo": form.new_photo or "", **menu_fields.overruled_ticks()}
    merge = taking_off.holding_back(merge, *_MAY_TAKE_OFF) if others else merge
    if merge.clashes:
        raise forms.Unsettled(merge, _wording(context.config.menu), True, extra)
    if others:
        when = f"While {context.config.menu.name_of(form.id)} is off"
        return taking_off.question(others, when, address("dish", form.id), merge, extra)
    return _after_saving(context, form, merge, logged)


@route("POST", "/console/dish/special", Role.MANAGER, pool=offload.management)
def end_or_run_again(context: RequestContext, form: Special) -> Response | str:
    menu, back = (
        context.config.menu,
        "/console/menu" if form.from_menu else address("dish", form.id),
    )
    name = dishes.item(menu, form.id).name
    others = () if form.again else taking_off.meals_without(menu, [form.id])
    if taking_off.unconfirmed(others):
        return taking_off.question(others, f"Once {name} has ended", back)

    def save(editor: Editor) -> editing.Saved:
        item, today = dishes.item(editor.menu, form.id), editor.settings.business_day(editor.now)
        # A second tap, or one on a stale page, changes nothing that already holds.
        last, yesterday = item.last_day or today, today - timedelta(days=1)
        day = item.last_day and max(last, today) if form.again else min(last, yesterday)
        return editing.save(editor, dishes.change(editor.menu, item.id, last_day=day))

    change = context.edit(save).change
    said = f"{name} is back on the menu." if form.again else f"{name} has ended."
    if form.again and (obstacle := context.config.availability().obstacles.get(form.id)):
        said += f" Guests cannot order it yet: {word(obstacle).lower()}."
    return see(back, said, change)


def _save(editor: Editor, form: DishForm) -> Outcome:
    item, today = (
        dishes.item(menu := editor.menu, form.id),
        editor.settings.business_day(editor.now),
    )
    current = DishValues.of(menu, item, editor.rules_of(item.id))
    merge = forms.merge(form.values(forms.opened(current), menu, today), current)
    changed = merge.changed
    if others := taking_off.unconfirmed(_also_off(menu, item.id, changed)):
        changed = {name: new for name, new in changed.items() if name not in _MAY_TAKE_OFF}
    if changed.get("photo"):
        photos.jpeg(editor.tx, changed["photo"])  # which must exist
    rules = {name: changed[name] for name in ItemEdit.__struct_fields__ if name in changed}
    editor.edit_item(item.id, ItemEdit(**rules))
    after = changed_menu(menu, item.id, changed, merge.values, form.options_for_sizes)
    editing.save(editor, after, to_other_sizes=True)
    return Outcome(merge, others)


def _also_off(menu: Menu, id: str, changed: dict[str, Any]) -> list[AlsoOff]:
    if changed.get("hours"):
        return effects.also_off(menu, items=[id])
    return taking_off.meals_without(menu, [id]) if changed.get("last_day") else []


def _wording(menu: Menu) -> forms.Wording:
    names = {category.id: category.name for category in menu.categories}
    return {
        "price": money,
        "cost": money,
        "photo": lambda _: "a photo",
        "category": lambda id: names.get(id) or str(id),
        "pairings": menu_fields.dish_names(menu),
    }


def _after_saving(
    context: RequestContext, form: DishForm, merge: forms.Merge[DishValues], logged: range
) -> Response:
    shown, saved = (dish.allergens or frozenset() for dish in (merge.opened, merge.values))
    text = "Saved."
    if others := saved - set(form.allergens):
        text += f" It also has {', '.join(map(word, sorted(others))).lower()}, added meanwhile."
    corrected = (shown ^ saved) & (shown ^ set(form.allergens))
    if corrected and menu_sizes.to_ask(context.config.menu, form.id):
        return see(address("dish/sizes", form.id, allergens=sorted(corrected)), text, logged)
    return see(address("dish", form.id), text, logged)
