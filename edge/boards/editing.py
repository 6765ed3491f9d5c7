"""Changing the board's settings. The API and the console both come through here."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from edge.boards import sql
from edge.boards.model import screens
from edge.boards.model.colours import Colour
from edge.boards.model.setup import (
    MOST_HIDDEN,
    MOST_PROMOTED,
    MOST_SCREENS,
    Assignment,
    BoardSetup,
    DishOrder,
    Logo,
    Screen,
)
from edge.core.decoding import Id, Strict, doc
from edge.core.errors import BadInput
from edge.core.wording import short_list
from edge.db.changes import Detail
from edge.menu.model.lookup import category_called, items_called
from edge.menu.model.menu import Menu
from edge.menu.service import Editor, told_apart

Screens = Annotated[tuple[Screen, ...], Meta(max_length=MOST_SCREENS)]
Items = Annotated[tuple[Id, ...], Meta(max_length=2 * MOST_HIDDEN)]  # quickly refuses a flood

_SUBJECT = "Menu board"


class BoardEdit(Strict, frozen=True):
    """What is left out stays as it is."""

    screens: Annotated[Screen | UnsetType, doc("How many screens share the menu.")] = UNSET
    categories: Annotated[
        dict[Id, Screens | None] | UnsetType,
        doc("By category, its screens. An empty list hides it, and null lets Maitre place it."),
    ] = UNSET
    promoted: Annotated[Items | UnsetType, doc("The ids of up to 8 items.")] = UNSET
    hidden: Annotated[Items | UnsetType, doc("The ids of up to 100 items to leave off.")] = UNSET
    order: Annotated[DishOrder | UnsetType, doc("Of the dishes in each category.")] = UNSET
    background: Annotated[Colour | UnsetType, doc("Behind the menu.")] = UNSET
    accent: Annotated[Colour | UnsetType, doc("For headings.")] = UNSET


def edited(
    setup: BoardSetup, menu: Menu, edit: BoardEdit, logo: Logo | UnsetType | None = UNSET
) -> BoardSetup:
    new = replace(
        setup,
        screens=edit.screens or setup.screens,
        promoted=setup.promoted if edit.promoted is UNSET else _promoted(menu, edit.promoted),
        hidden=setup.hidden if edit.hidden is UNSET else _hidden(menu, edit.hidden),
        order=edit.order or setup.order,
        background=(edit.background or setup.background).lower(),
        accent=(edit.accent or setup.accent).lower(),
        logo=setup.logo if logo is UNSET else logo,
    )
    return replace(new, assignments=_assignments(new, menu, edit.categories or {}))


def save(editor: Editor, edit: BoardEdit, logo: Logo | UnsetType | None = UNSET) -> None:
    before, menu = sql.setup(editor.tx), editor.menu
    after = edited(before, menu, edit, logo)
    old, new = _in_words(before, menu), _in_words(after, menu)
    if details := [Detail(_SUBJECT, k, old[k], new[k]) for k in new if old[k] != new[k]]:
        sql.put_setup(editor.tx, after)
        editor.log(f"{_SUBJECT}: changed {short_list([d.field for d in details])}.", details)


def screens_in_words(own: tuple[int, ...] | None) -> str:
    if not own:
        return "automatic" if own is None else "not shown"
    return f"screen{'s' * (len(own) > 1)} {', '.join(map(str, own))}"


def _ids(menu: Menu, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items_called(menu, name)[0].id for name in names))


def _hidden(menu: Menu, names: tuple[str, ...]) -> tuple[str, ...]:
    if len(ids := _ids(menu, names)) > MOST_HIDDEN:
        raise BadInput(
            "many_hidden",
            "hide at most {n} items, or hide whole categories",
            field="hidden",
            n=MOST_HIDDEN,
        )
    return ids


def _promoted(menu: Menu, names: tuple[str, ...]) -> tuple[str, ...]:
    if len(ids := _ids(menu, names)) > MOST_PROMOTED:
        raise BadInput(
            "many_promoted", "promote at most {n} items", field="promoted", n=MOST_PROMOTED
        )
    return ids


def _assignments(
    setup: BoardSetup, menu: Menu, changed: Mapping[str, tuple[int, ...] | None]
) -> dict[str, Assignment]:
    """Under today's ids, and with today's dishes."""
    highest = max((screen for own in changed.values() for screen in own or ()), default=1)
    if highest > setup.screens:
        raise BadInput(
            "no_such_screen",
            "a category is on screen {screen}, but the number of screens is {screens}",
            field="categories",
            screen=highest,
            screens=setup.screens,
        )
    named = {category_called(menu, name).id: own for name, own in changed.items()}
    wanted = {**screens.chosen(setup, menu), **named}
    return {
        category.id: Assignment(tuple(sorted(set(own))), tuple(item.id for item in category.items))
        for category in menu.categories
        if (own := wanted.get(category.id)) is not None
    }


def _in_words(setup: BoardSetup, menu: Menu) -> dict[str, str]:
    def named(ids: tuple[str, ...]) -> str:
        names = (told_apart(menu, menu.items[id]) if id in menu.items else id for id in ids)
        return ", ".join(sorted(names)) or "none"

    chosen = screens.chosen(setup, menu)
    return {
        "number of screens": str(setup.screens),
        "promoted items": named(setup.promoted),
        "hidden items": named(setup.hidden),
        "order of dishes": setup.order.value,
        "background colour": setup.background,
        "heading colour": setup.accent,
        "logo": f"picture {setup.logo.id}" if setup.logo else "none",
        **{f"category {c.name}": screens_in_words(chosen.get(c.id)) for c in menu.categories},
    }
