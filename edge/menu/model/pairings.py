"""Which items the owner may have suggested with a dish or a category."""

from collections.abc import Collection, Sequence

from edge.core import limits
from edge.core.errors import BadInput, NotFound
from edge.menu.model.lookup import items_called
from edge.menu.model.menu import Item, Menu


def pairable(
    menu: Menu, names: Sequence[str], had: Collection[str], dish: Item | None = None
) -> tuple[str, ...]:
    """Their ids. One that it `had` stays though it has left the menu, since it may come back."""
    ids = tuple(dict.fromkeys(name if name in had else _id(menu, name, dish) for name in names))
    if len(ids) > limits.PAIRINGS:
        raise BadInput(
            "too_many_pairings",
            "a dish or a category has at most {most} pairings",
            field="pairings",
            most=limits.PAIRINGS,
        )
    return ids


def _id(menu: Menu, name: str, dish: Item | None) -> str:
    try:
        item = items_called(menu, name)[0]
    except NotFound as error:
        raise BadInput(
            "unknown_pairing", "{problem}", field="pairings", problem=error.notice
        ) from None
    if dish and (dish.id == item.id or any(item.id in part for part in dish.parts)):
        raise BadInput(
            "paired_with_itself",
            "whoever orders {dish!r} has {name!r} already",
            field="pairings",
            dish=dish.name,
            name=item.name,
        )
    return item.id
