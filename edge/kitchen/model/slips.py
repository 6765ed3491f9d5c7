"""What a station's printer says of a round, a void, an allergy or a move."""

from collections.abc import Iterator

from edge.bills.model.tickets import Event, EventKind, Progress
from edge.core.settings import Settings
from edge.kitchen.model import cards
from edge.kitchen.model.cards import Card, CardLine
from edge.kitchen.model.paper import RULE, Row, Slip, Style, time_on

_HEADINGS = {
    EventKind.VOID: "VOID: DO NOT MAKE",
    EventKind.UNVOID: "VOID UNDONE: MAKE THIS",
    EventKind.ALLERGY: "ALLERGY WARNING",
    EventKind.MOVE: "TABLE MOVED: NOT A NEW ORDER",
}


def slip_for(event: Event, card: Card, settings: Settings) -> Slip:
    """Empty if the station has nothing to do with it."""
    station = card.station
    own = [line for line in event.lines if station in line.stations]
    if event.kind is not EventKind.ALLERGY:
        own = [line for line in own if line.stations[station] is not Progress.SERVED]
    if event.kind is not EventKind.VOID:
        own = [line for line in own if not line.is_cancelled]
    if not own and event.kind is not EventKind.ALLERGY:
        return ()
    rows = [Row(heading, Style.WARNING)] if (heading := _HEADINGS.get(event.kind)) else []
    rows.append(Row(card.table, Style.TITLE))
    if event.former_table:
        rows.append(Row(f"Was at {event.former_table}", Style.BOLD))
    when = time_on(card.asked_at if event.kind is EventKind.ROUND else event.at, settings)
    rows.append(
        Row(", ".join(filter(None, [f"{station.upper()} #{card.ticket}", when, event.who])))
    )
    if card.avoids:
        rows.append(Row(f"ALLERGY: {cards.in_words(card.avoids).upper()}", Style.WARNING))
    if event.kind in (EventKind.ROUND, EventKind.ALLERGY):
        rows += [Row(caution, Style.BOLD) for caution in card.cautions]
    return *rows, RULE, *(row for line in own for row in _rows(cards.line_at(line, station)))


def _rows(line: CardLine) -> Iterator[Row]:
    yield Row(f"{'VOID ' if line.void else ''}{line.quantity} x {line.name}", Style.TALL)
    notes = [f"Note: {line.note}"] if line.note else []
    reasons = [f"Reason: {line.void}"] if line.void else []
    for text in (*line.details, *(f"> {name}" for name in line.options), *notes, *reasons):
        yield Row(text, Style.DETAIL)
    yield from (Row(f"!! {risk}", Style.WARNING) for risk in line.risks)
    yield from (Row(f"?? {doubt}", Style.DETAIL) for doubt in line.doubts)
