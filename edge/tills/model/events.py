"""The interface that a till's format implements: bytes in, order events out."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Protocol

from msgspec import Struct

from edge.core.errors import BadInput
from edge.lanes.model.lines import TillLine


class Stage(StrEnum):
    """What the till's state means. An `unknown` one both shows the order and stores it."""

    NEW = "new"
    OPEN = "open"
    UNKNOWN = "unknown"
    FINISHED = "finished"
    CANCELLED = "cancelled"


class OrderEvent(Struct, frozen=True, kw_only=True):
    """A whole order, as it stands after one change. Money is in the restaurant's minor units."""

    terminal: str
    number: str
    at: datetime | None  # by the till's clock
    state: str  # in the till's own word
    stage: Stage
    is_sale: bool = True  # false for waste, say, which is rung up like an order
    shown: tuple[TillLine, ...] = ()  # for the board
    sold: tuple[TillLine, ...] = ()  # they add up to the revenue
    building: tuple[TillLine, ...] = ()  # being rung up, and not in the total yet
    tax: int | None = None
    total: int | None = None


class Decimals(NamedTuple):
    """How many of a whole amount's digits are decimals."""

    till: int
    restaurant: int


Heard = OrderEvent | BadInput


class Reader(Protocol):
    """One for each connection. It gives a bad message's fault in its place, and goes on."""

    def read(self, data: bytes) -> Iterator[Heard]:
        """For the next bytes, which may end anywhere. It must keep only a bounded rest."""

    def end(self) -> Iterator[Heard]:
        """The connection has closed."""
