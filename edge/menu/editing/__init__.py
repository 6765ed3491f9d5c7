"""Changing the menu. Each change makes a new version, and logs every old value beside the new."""

from edge.menu.editing.saving import (
    Saved,
    add_dish,
    change_items,
    correct_dish,
    known,
    save,
    set_photos,
)
from edge.menu.wording import MenuWording, details_of

__all__ = [
    "MenuWording",
    "Saved",
    "add_dish",
    "change_items",
    "correct_dish",
    "details_of",
    "known",
    "save",
    "set_photos",
]
