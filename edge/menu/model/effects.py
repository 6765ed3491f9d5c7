"""What else leaves the menu when something is taken off it."""

from collections.abc import Collection
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

from msgspec import Struct

from edge.core.decoding import doc
from edge.menu.model.availability import Availability, Obstacle
from edge.menu.model.menu import Menu


class Cause(StrEnum):
    """`size`: it is another size. `part`: a meal loses a part. `option`: it loses a required
    choice.
    """

    SIZE = "size"
    PART = "part"
    OPTION = "option"


class AlsoOff(Struct, frozen=True):
    """An item that a rule takes off, though the rule does not name it."""

    id: Annotated[str, doc("The item's id.")]
    name: Annotated[str, doc("Its name.")]
    category: Annotated[str, doc("The name of the first category that lists it.")]
    cause: Annotated[Cause, doc("Why it goes too.")]

    def __str__(self) -> str:
        return f"{self.name} ({_WHY[self.cause]})"


_WHY = {
    Cause.SIZE: "another size",
    Cause.PART: "a meal that needs it",
    Cause.OPTION: "it needs that choice",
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

    For a sold-out mark, give `now`: what has sold out already then counts, and is not listed.
    Hours outlast such marks, so they need no `now`.
    """
    before = replace(now or Availability(menu), out_of_hours=frozenset())
    before = replace(before, closed_categories=frozenset())
    after = replace(
        before,
        sold_out=before.sold_out.union(*map(menu.with_sizes, items)),
        closed_categories=frozenset(categories),
        sold_out_choices=before.sold_out_choices.union(choices),
    )
    named = {*items, *(dish.item for dish in menu.listings if dish.category in categories)}
    return [
        AlsoOff(id, menu.name_of(id), menu.homes[id].name, _CAUSES.get(obstacle, Cause.SIZE))
        for id, obstacle in after.obstacles.items()
        if id not in named and id not in before.obstacles
    ]
