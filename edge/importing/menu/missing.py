"""Dishes that are on the menu, and that a file leaves out."""

from collections.abc import Collection
from enum import StrEnum

from edge.menu.model.menu import Menu

_MANY = 10


class Missing(StrEnum):
    KEEP = "keep"
    TAKE_OFF = "take-off"


def are_too_many(missing: Collection[object], menu: Menu, file: Menu) -> bool:
    """To be taken off unasked. The file may well hold only tonight's specials."""
    is_aside = menu.items.keys().isdisjoint(file.items) and 2 * len(file.items) < len(missing)
    return is_aside or len(missing) > _MANY
