"""Dishes that are on the menu, and that a file leaves out."""

from collections.abc import Sized
from enum import StrEnum

from edge.menu.model.menu import Menu

_MANY = 10


class Missing(StrEnum):
    KEEP = "keep"
    TAKE_OFF = "take-off"


def is_only_a_part(file: Menu, missing: Sized) -> bool:
    """Such as tonight's specials, or a few new prices. Next season's menu is not so short."""
    return not file.items or len(missing) > max(_MANY, 2 * len(file.items))


def are_many(taken_off: Sized, left: Menu) -> bool:
    """Too many to go behind the usual button."""
    return len(taken_off) > min(_MANY, len(left.items))
