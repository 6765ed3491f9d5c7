"""What the owner has chosen for the board."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Annotated, NamedTuple

from msgspec import Meta

from edge.boards.model import colours
from edge.boards.model.colours import Palette
from edge.boards.model.rows import lowest_price
from edge.menu.model.menu import Item

MOST_SCREENS = 4
MOST_PROMOTED = 8
MOST_HIDDEN = 100

Screen = Annotated[int, Meta(ge=1, le=MOST_SCREENS)]


class DishOrder(StrEnum):
    """Of the dishes in each category. `learned` is what the tablets' `choice` policy has found."""

    OWNER = "owner"
    LEARNED = "learned"


class Logo(NamedTuple):
    webp: bytes
    colour: str  # its average

    @property
    def id(self) -> str:
        return hashlib.sha256(self.webp).hexdigest()[:16]


class Assignment(NamedTuple):
    """Where the owner has put a category."""

    screens: tuple[int, ...]  # none keeps it off the board
    items: tuple[str, ...]  # as they were then, by which it is known under another name


@dataclass(frozen=True)
class BoardSetup:
    screens: int = 1
    assignments: Mapping[str, Assignment] = field(default_factory=dict)  # by category id
    promoted: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    order: DishOrder = DishOrder.OWNER
    background: str = "#10261f"
    accent: str = "#f3c98b"
    logo: Logo | None = None

    def lists(self, item: Item) -> bool:
        """One with no price is most often a till's key for "anything else", and is not free."""
        return item.id not in self.hidden and (lowest_price(item) > 0 or item.id in self.promoted)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16]

    @property
    def palette(self) -> Palette:
        return colours.palette(self.background, self.accent, self.logo and self.logo.colour)
