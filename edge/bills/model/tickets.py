"""Tickets: a round of dishes, or something else that a table needs from the staff."""

from collections.abc import Callable
from datetime import datetime
from enum import Enum, StrEnum, auto
from typing import Annotated, NamedTuple

from msgspec import Struct, field, structs

from edge.core import limits
from edge.core.decoding import Id, Strict, doc
from edge.menu.model.allergens import Allergen
from edge.menu.model.options import Picked
from edge.menu.model.rules import Station
from edge.sales.model.uploads import Exclusions, LineUpload

LATE_AFTER_S = 1.5  # at 2, the tablet's page asks the guest to tell the staff


class TicketKind(StrEnum):
    """A round of dishes, a request for the bill, an allergy declared after ordering, or a call
    for a waiter.
    """

    ORDER = "order"
    BILL = "bill"
    ALLERGY = "allergy"
    CALL = "call"


class TicketOrigin(StrEnum):
    """`conflict` is from a tablet, under a used id. `closed` is a round that came after its bill
    was closed. `staff` is a spoken order. `menu` is the appliance's allergy warning.
    """

    TABLET = "tablet"
    CONFLICT = "conflict"
    CLOSED = "closed"
    STAFF = "staff"
    MENU = "menu"


class Progress(StrEnum):
    """How far a station has got."""

    SENT = "sent"
    SEEN = "seen"
    SERVED = "served"


class WaiverKind(StrEnum):
    """A `void` line is cancelled. A `comp` line is served, and free."""

    VOID = "void"
    COMP = "comp"


class Doubt(StrEnum):
    """`off_menu`: the menu lacks the item. `parts`: the meal does not come with what was picked.
    `options`: the dish has a required option group, and nothing was picked.
    """

    OFF_MENU = "off_menu"
    PARTS = "parts"
    OPTIONS = "options"


class AskedLine(LineUpload, frozen=True):
    """One dish on a ticket. The appliance prices it; `price` counts only if the menu lacks it."""

    note: Annotated[str, doc("For the kitchen.", max_length=limits.NOTE_LENGTH)] | None = None


AskedLines = Annotated[tuple[AskedLine, ...], doc("The dishes.", max_length=limits.RECORD_LINES)]


class TicketUpload(Strict, frozen=True):
    """A table's request to the staff."""

    id: Annotated[Id, doc("New for this device, and the same in a resend.")]
    kind: Annotated[TicketKind, doc("What the table asks for.")]
    lines: AskedLines = ()
    exclude: Exclusions | None = None
    waited_s: Annotated[float, doc("Seconds since the first try.", ge=0, le=limits.DURATION_S)] = 0
    session: Annotated[
        Id | None, doc("The party on whose bill it goes. Null: on none, so upload its lines too.")
    ] = None
    earlier: Annotated[
        tuple[Id, ...],
        doc("Tickets sent with no `session`, to put on its bill.", max_length=limits.RECORD_LINES),
    ] = ()


class Risk(Struct, frozen=True):
    """A dish, a part of a meal or a choice that may not be safe for the party."""

    item: Annotated[str, doc("The id of the dish, the part or the choice.")]
    name: Annotated[str, doc("Its name.")]
    allergen: Annotated[Allergen | None, doc("Null if its allergens are unknown.")]


class Waiver(Struct, frozen=True):
    """Why a line is not charged."""

    kind: Annotated[WaiverKind, doc("Whether it is cancelled, or free.")]
    reason: Annotated[str, doc("As the staff gave it.")]
    by: Annotated[str, doc("The login's or device's name.")]
    was_served: Annotated[bool, doc("A station had served it by then.")]


class TicketLine(Struct, frozen=True):
    """One dish on the staff's list."""

    item: Annotated[str, doc("The item's id.")]
    name: Annotated[str, doc("Its name when it was ordered.")]
    quantity: Annotated[int, doc("How many.")]
    amount: Annotated[int, doc("The line's total with its options, in minor units.")]
    choices: Annotated[tuple[tuple[str, str], ...], doc("Each picked part's id and name.")]
    risks: Annotated[tuple[Risk, ...], doc("Why it may not be safe.")] = ()
    options: Annotated[tuple[Picked, ...], doc("Each picked choice's id, name and price.")] = ()
    note: Annotated[str | None, doc("The guest's or the waiter's words.")] = None
    doubts: Annotated[tuple[Doubt, ...], doc("What to check with the table.")] = ()
    stations: Annotated[dict[Station, Progress], doc("Who makes it, and how far.")] = field(
        default_factory=lambda: {Station.KITCHEN: Progress.SENT}
    )
    part_stations: Annotated[tuple[Station, ...], doc("Who makes each of `choices`.")] = ()
    waiver: Annotated[Waiver | None, doc("Null if it is charged.")] = None

    @property
    def price(self) -> int:
        return self.amount // self.quantity

    @property
    def charged(self) -> int:
        return 0 if self.waiver else self.amount

    @property
    def is_void(self) -> bool:
        return self.waiver is not None and self.waiver.kind is WaiverKind.VOID

    @property
    def is_cancelled(self) -> bool:
        """It was void before any of it was served."""
        return self.is_void and not self.was_served

    @property
    def was_served(self) -> bool:
        """A station ticks off a void as it does a dish, which serves nothing."""
        if self.waiver and self.is_void:
            return self.waiver.was_served
        return Progress.SERVED in self.stations.values()

    @property
    def progress(self) -> Progress:
        """Seen once any station has seen it, and served once all have served it."""
        first, *others = set(self.stations.values())
        return Progress.SEEN if others else first

    @property
    def in_words(self) -> str:
        return f"{self.quantity} \N{MULTIPLICATION SIGN} {self.name}"

    def parts_at(self, station: Station) -> list[str]:
        """The names of a meal's parts that this station makes."""
        stations = self.part_stations or [station] * len(self.choices)
        return [name for (_, name), at in zip(self.choices, stations, strict=True) if at is station]

    def of(self, portions: int) -> "TicketLine":
        return structs.replace(self, quantity=portions, amount=portions * self.price)

    def advanced(self, station: Station | None, progress: Progress) -> "TicketLine":
        """With no station, at each of them."""
        changed = {at: progress for at in self.stations if station in (at, None)}
        return structs.replace(self, stations=self.stations | changed)


class Ticket(Struct, frozen=True):
    """A request on the staff's list."""

    serial: Annotated[int, doc("The appliance's number for it.")]
    table: Annotated[str, doc("Its bill's table, or else that of the device that sent it.")]
    kind: Annotated[TicketKind, doc("What the table asks for.")]
    asked_at: Annotated[datetime, doc("When the guest asked.")]
    lines: Annotated[tuple[TicketLine, ...], doc("The dishes concerned.")]
    excluded: Annotated[tuple[Allergen, ...], doc("The allergens that the party avoids.")]
    was_late: Annotated[bool, doc("It waited so long that the guest may have told the staff too.")]
    ordered_since: Annotated[bool, doc("The party has sent another order since.")]
    done: Annotated[bool, doc("The staff have ticked it off.")]
    origin: Annotated[TicketOrigin, doc("What put it on the list.")]
    session: Annotated[str | None, doc("The party's session id. Null if none was sent.")]
    id: Annotated[str, doc("As its sender gave it.")] = ""
    bill: Annotated[int | None, doc("The id of its party's bill. Null if it has none.")] = None
    party: Annotated[int | None, doc("Tells apart the parties of a merged bill.")] = None
    taken_by: Annotated[str | None, doc("Of a spoken order: who entered it.")] = None
    ticked_by: Annotated[str | None, doc("Who last ticked it, or put it back.")] = None

    @property
    def is_round(self) -> bool:
        """It is to be made, and to be paid for."""
        return self.kind is TicketKind.ORDER and self.origin is not TicketOrigin.CLOSED

    @property
    def warns(self) -> bool:
        is_risky = self.kind is TicketKind.ORDER and any(line.risks for line in self.lines)
        return is_risky or self.kind is TicketKind.ALLERGY

    def lines_at(self, station: Station) -> list[TicketLine]:
        return [line for line in self.lines if station in line.stations]

    def progress_at(self, station: Station) -> Progress | None:
        """That of the station's least advanced line. None if it has no line here."""
        reached = {line.stations[station] for line in self.lines_at(station)}
        return next((progress for progress in Progress if progress in reached), None)


class EventKind(Enum):
    ROUND = auto()
    VOID = auto()
    UNVOID = auto()
    ALLERGY = auto()
    MOVE = auto()  # of a round that is not served yet


class Event(NamedTuple):
    """What a kitchen must hear of. `ticket` is as it stands afterwards."""

    kind: EventKind
    ticket: Ticket
    lines: tuple[TicketLine, ...]  # those concerned
    at: datetime
    who: str | None = None  # of the staff
    former_table: str | None = None


Announce = Callable[[Event], None]
