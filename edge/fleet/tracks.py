"""Models and menus go down side by side. Each has its own topic, signature and latest release."""

from enum import StrEnum

from edge.fleet.envelopes import Purpose
from edge.fleet.topics import Leaf

MENU_FORMAT = 1


class Track(StrEnum):
    MODEL = "model"
    MENU = "menu"

    @property
    def leaf(self) -> Leaf:
        return Leaf.RELEASE if self is Track.MODEL else Leaf.MENU

    @property
    def purpose(self) -> Purpose:
        return Purpose.RELEASE if self is Track.MODEL else Purpose.MENU
