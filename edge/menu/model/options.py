"""What a guest may pick for one line, and what was picked."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.menu.model.menu import Menu, OptionGroup


class Picked(NamedTuple):
    """A choice, or a part of a meal, as it was sold. `price` is what it added to one portion."""

    id: str
    name: str
    price: int = 0


def choice_id(group: str, name: str) -> str:
    """No slug has a dot, so this is never the id that a dish gets from its name."""
    id = f"{group}.{slug(name)}"
    return id if len(id) <= limits.ID_LENGTH else slug(id)


def groups_for(menu: Menu, item: str, parts: Iterable[str] = ()) -> list[OptionGroup]:
    """A meal also has the groups of the parts that were picked. A shared one is asked once."""
    listed = (menu.items[id] for id in (item, *parts) if id in menu.items)
    return list({group.id: group for item in listed for group in item.options}.values())


def require_fit(groups: Sequence[OptionGroup], picked: Sequence[str], field: str) -> None:
    offered = {choice.id for group in groups for choice in group.choices}
    for number, id in enumerate(picked):
        if id not in offered:
            raise BadInput(
                "foreign_choice", "{id!r} is not a choice of this dish", field=field, id=id
            )
        if id in picked[:number]:
            raise BadInput("repeated_choice", "{id!r} is given twice", field=field, id=id)
    for group in groups:
        if not group.min <= sum(choice.id in picked for choice in group.choices) <= group.max:
            raise BadInput(
                "choice_count",
                "{group.name!r} takes from {group.min} to {group.max} choices",
                field=field,
                group=group,
            )
