"""What a table asks the staff for. Revenue comes from sessions, and never from these."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from edge.restaurant import limits
from edge.restaurant.allergens import Allergen
from edge.restaurant.menu import Menu
from edge.restaurant.uploads import Exclusions, Id, LineUpload, Strict


class TicketKind(StrEnum):
    ORDER = "order"
    BILL = "bill"
    ALLERGY = "allergy"  # declared after these lines were ordered


class AskedLine(LineUpload, frozen=True):
    """`choices` are the items picked for a meal's parts."""

    choices: Annotated[tuple[Id, ...], Meta(max_length=100)] = ()


class TicketUpload(Strict, frozen=True):
    """`id` belongs to the device. `waited_s` is how long the tablet has been trying to send it."""

    id: Id
    kind: TicketKind
    lines: Annotated[tuple[AskedLine, ...], Meta(max_length=limits.RECORD_LINES)]
    exclude: Exclusions | None = None
    waited_s: Annotated[float, Meta(ge=0, le=limits.DURATION_S)] = 0


class TicketLine(Struct, frozen=True):
    """`choices` has each picked item's id and name."""

    item: str
    name: str
    quantity: int
    amount: int
    choices: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, asked: AskedLine, menu: Menu) -> "TicketLine":
        def name(id: str) -> str:
            return menu.items[id].name if id in menu.items else id

        listed = menu.items[asked.item].price if asked.item in menu.items else 0
        amount = asked.quantity * (listed if asked.price is None else asked.price)
        choices = tuple((id, name(id)) for id in asked.choices)
        return cls(asked.item, name(asked.item), asked.quantity, amount, choices)


class Ticket(Struct, frozen=True):
    serial: int
    table: str
    kind: TicketKind
    asked_at: datetime
    lines: tuple[TicketLine, ...]
    excluded: tuple[Allergen, ...]
    was_late: bool
    ordered_since: bool
    done: bool
