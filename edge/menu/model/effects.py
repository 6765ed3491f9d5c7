"""What else leaves the menu when something is taken off it."""

from collections.abc import Collection
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

from msgspec import Struct

from edge.core.decoding import doc
from edge.core.wording import short_list
from edge.menu.model.availability import Availability, Obstacle
from edge.menu.model.lookup import category_called, choices_called, items_called
from edge.menu.model.menu import Menu
from edge.menu.model.rules import Kind

_MOST_NAMED = 12


class Cause(StrEnum):
    """`size`: it is another size. `part`: a meal loses a part. `option`: it loses a required
    choice. `listed`: it is in a sold-out category, and leaves another category too.
    """

    SIZE = "size"
    PART = "part"
    OPTION = "option"
    LISTED = "listed"


class AlsoOff(Struct, frozen=True):
    """An item that a rule takes off, though the rule does not name it."""

    id: Annotated[str, doc("The item's id.")]
    name: Annotated[str, doc("Its name.")]
    category: Annotated[str, doc("The name of a category that it leaves.")]
    cause: Annotated[Cause, doc("Why it goes too.")]

    def __str__(self) -> str:
        return f"{self.name} ({_WHY[self.cause].format(self.category)})"


_WHY = {
    Cause.SIZE: "another size",
    Cause.PART: "a meal that needs it",
    Cause.OPTION: "it needs that choice",
    Cause.LISTED: "also under {}",
}
_CAUSES = {Obstacle.PART: Cause.PART, Obstacle.OPTION: Cause.OPTION}


def also_off(
    menu: Menu,
    *,
    items: Collection[str] = (),
    categories: Collection[str] = (),
    choices: Collection[str] = (),
    now: Availability | None = None,
) -> list[AlsoOff]:
    """The other items that are off while these are, in the menu's order. All go by id.

    Without `now`, they are outside their hours. With it they are sold out, and what has sold out
    already counts and is not listed. Only items that depend on them are looked at.
    """
    named = [c for c in menu.categories if c.id in categories] if categories else []
    inside = {item.id for category in named for item in category.items}
    gone = set[str]().union(*map(menu.with_sizes, {*items, *inside} if now else items))
    touched = gone.union(inside, *(menu.items_offering[id] for id in choices))
    touched.update(*[menu.meals_with.get(id, ()) for id in touched])
    if not (touched := touched.difference(items)):
        return []
    before = now.at_any_hour if now else Availability(menu)
    after = replace(
        before,
        sold_out=before.sold_out | gone,
        closed_categories=frozenset(categories),
        sold_out_choices=before.sold_out_choices.union(choices),
    )
    found = []
    for id in sorted(touched, key=menu.listings_of.__getitem__):
        listed = (menu.categories[menu.category_numbers[dish]] for dish in menu.listings_of[id])
        home = next((category for category in listed if category.id not in categories), None)
        if home and (obstacle := after.obstacle_of(id)) and not before.obstacle_of(id):
            cause = _CAUSES.get(obstacle, Cause.LISTED if id in inside else Cause.SIZE)
            found.append(AlsoOff(id, menu.name_of(id), home.name, cause))
    return found


def of_selling_out(now: Availability, kind: Kind, name: str) -> list[AlsoOff]:
    return _of_named(now.menu, kind, name, now)


def of_hours(menu: Menu, kind: Kind, name: str) -> list[AlsoOff]:
    return _of_named(menu, kind, name, None)


def _of_named(menu: Menu, kind: Kind, name: str, now: Availability | None) -> list[AlsoOff]:
    if kind == "item":
        return also_off(menu, items=[item.id for item in items_called(menu, name)], now=now)
    if kind == "choice":
        return also_off(menu, choices=[found.id for found in choices_called(menu, name)], now=now)
    return also_off(menu, categories=[category_called(menu, name).id], now=now)


def in_words(also: Collection[AlsoOff]) -> list[str]:
    """One sentence, or none."""
    return [f"It also takes off {short_list(list(map(str, also)), _MOST_NAMED)}."] if also else []
