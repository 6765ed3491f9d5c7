"""Dishes that are on the menu, and that a file leaves out."""

from collections.abc import Collection
from enum import StrEnum

from edge.menu.model.menu import Menu

MANY = 10


class Missing(StrEnum):
    KEEP = "keep"
    TAKE_OFF = "take-off"


def is_only_a_part(file: Menu, menu: Menu, missing: Collection[object]) -> bool:
    """Such as tonight's specials, or a few new prices. Next season's menu is not so short."""
    is_short = 2 * len(file.items) < len(missing)
    return is_short and (len(missing) > MANY or menu.items.keys().isdisjoint(file.items))
