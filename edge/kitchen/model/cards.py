"""A ticket as one station sees it. Screens and printers both start from this."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

from msgspec import Struct

from edge.bills.model.tickets import (
    Doubt,
    Progress,
    Risk,
    Ticket,
    TicketKind,
    TicketLine,
    TicketOrigin,
)
from edge.core.decoding import doc
from edge.menu.model.allergens import Allergen
from edge.menu.model.rules import Station

_DOUBTS = {
    Doubt.OFF_MENU: "Not on the menu. Ask the table.",
    Doubt.PARTS: "The meal does not come with these. Ask the table.",
    Doubt.OPTIONS: "A required option is missing. Ask the table.",
}
_LATE = "It came late. The table may have ordered it from a waiter too. Check first."
_CONFLICT = "The tablet sent two different orders under one number. Check first."
_FROM_THE_MENU = "The menu shows that these may not be safe. They may be served already."
_TOLD_LATER = "Told after ordering. These have it, or may, and may be served already."
_IN_NO_DISH = "Told after ordering. Check all that you make for this table."


class CardLine(Struct, frozen=True):
    """One dish, or the parts of a meal that this station makes."""

    quantity: Annotated[int, doc("How many.")]
    name: Annotated[str, doc("What to make.")]
    details: Annotated[tuple[str, ...], doc("Its parts, or the meal that it is part of.")]
    options: Annotated[tuple[str, ...], doc("The names of the picked choices.")]
    note: Annotated[str | None, doc("The guest's or the waiter's words.")]
    risks: Annotated[tuple[str, ...], doc("Why it may not be safe, in English.")]
    doubts: Annotated[tuple[str, ...], doc("What to check with the table, in English.")]
    void: Annotated[str | None, doc("Why it is not to be made. Null if it is to be.")]


class Card(Struct, frozen=True):
    """A round, or a warning of an allergy, at one station."""

    ticket: Annotated[int, doc("The ticket's `serial`.")]
    station: Annotated[Station, doc("Whose card it is.")]
    kind: Annotated[TicketKind, doc("`order` or `allergy`.")]
    table: Annotated[str, doc("Where the party sits.")]
    asked_at: Annotated[datetime, doc("When the guest asked.")]
    state: Annotated[Progress, doc("How far this station has got. A read warning is `served`.")]
    avoids: Annotated[tuple[Allergen, ...], doc("Every allergy that the table has told.")]
    cautions: Annotated[tuple[str, ...], doc("What to know before making it, in English.")]
    lines: Annotated[tuple[CardLine, ...], doc("This station's dishes.")]
    taken_by: Annotated[str | None, doc("Of a spoken order: who entered it.")]

    @property
    def is_warning(self) -> bool:
        return self.kind is TicketKind.ALLERGY

    @property
    def is_void(self) -> bool:
        return not self.is_warning and all(line.void for line in self.lines)


def card_of(
    ticket: Ticket,
    station: Station,
    state: Progress = Progress.SENT,
    also_avoids: Iterable[Allergen] = (),
) -> Card:
    own = ticket.lines_at(station)
    if ticket.is_round and state is not Progress.SERVED:  # an undone void brings back only itself
        own = [line for line in own if line.stations[station] is not Progress.SERVED]
    lines = tuple(line_at(line, station) for line in own)
    return Card(
        ticket.serial,
        station,
        ticket.kind,
        ticket.table,
        ticket.asked_at,
        state,
        tuple(sorted({*ticket.excluded, *also_avoids})),
        _cautions(ticket, bool(lines)),
        lines,
        ticket.taken_by,
    )


def line_at(line: TicketLine, station: Station) -> CardLine:
    """A meal belongs to the first of its stations. Any other makes only some of its parts."""
    name, details = line.name, line.parts_at(station)
    if details and station is not next(iter(line.stations)):
        name, details = ", ".join(details), [f"Part of {line.name}"]
    return CardLine(
        line.quantity,
        name,
        tuple(details),
        tuple(option.name for option in line.options),
        line.note,
        tuple(_risk_in_words(risk, line) for risk in line.risks),
        tuple(_DOUBTS[doubt] for doubt in line.doubts),
        line.waiver.reason if line.waiver and line.is_void else None,
    )


def stations_to_warn(warning: Ticket, rounds: Iterable[Ticket]) -> list[Station]:
    """A guest's allergy concerns whoever cooks for the party, whatever the menu says."""
    lines = list(warning.lines)
    if warning.origin is not TicketOrigin.MENU:
        lines += [line for ticket in rounds for line in ticket.lines if not line.is_cancelled]
    return [at for at in Station if any(at in line.stations for line in lines)] or list(Station)


def concerns(warning: Ticket, order: Ticket) -> bool:
    """Where no bill tells whose they are, it is for the table's earlier rounds."""
    if warning.party and order.party:
        return warning.party == order.party
    is_later = warning.asked_at >= order.asked_at
    return is_later and (warning.table, warning.session) == (order.table, order.session)


def in_words(allergens: Iterable[Allergen]) -> str:
    return ", ".join(allergens).replace("_", " ")


def _risk_in_words(risk: Risk, line: TicketLine) -> str:
    what = f"has {in_words([risk.allergen])}" if risk.allergen else "allergens unknown"
    return what.capitalize() if risk.item == line.item else f"{risk.name}: {what}"


def _cautions(ticket: Ticket, has_lines: bool) -> tuple[str, ...]:
    if ticket.origin is TicketOrigin.MENU:
        return (_FROM_THE_MENU,)
    if ticket.kind is TicketKind.ALLERGY:
        return (_TOLD_LATER if has_lines else _IN_NO_DISH,)
    return (_LATE,) * ticket.was_late + (_CONFLICT,) * (ticket.origin is TicketOrigin.CONFLICT)
