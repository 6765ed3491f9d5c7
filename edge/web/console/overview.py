"""What the Tables page shows. It is the same on every phone, so they share the work."""

import threading
import time
from collections import Counter
from collections.abc import Iterable

from flask import current_app, get_template_attribute
from markupsafe import Markup
from msgspec import Struct

from edge.app.appliance import Appliance
from edge.bills.model.tickets import Progress, Ticket, TicketKind
from edge.bills.sql import bills, tickets
from edge.web.console import fragments
from edge.web.console.floor_plan import FloorPlan, Table

_PARTS = "console/tables_parts.html"
_MOST_CARDS = 600
_USUAL_OF_A_TABLE = 20
_DONE_SEARCHED = 30  # for a login's last tick, among the kitchen's
_CLOSED_SHOWN = 5
_SHARED_S = 1.0

_building = threading.Lock()


class Tile(Struct):
    """A table in the grid."""

    name: str
    state: str
    minutes: int | None  # that it has waited, or else sat
    total: int | None
    merged_with: str | None
    has_allergy: bool
    is_out_of_touch: bool


class Overview:
    def __init__(self, appliance: Appliance, state: object) -> None:
        self.state, self.built_at = state, time.monotonic()
        self.plan = plan = FloorPlan(appliance)
        self.waiting, on_sale = plan.view.waiting, appliance.config.current.availability().available
        cards: dict[bool, list[Markup]] = {False: [], True: []}
        for ticket in _in_order(self.waiting)[:_MOST_CARDS]:
            cards[_is_in_hand(ticket)].append(_card(plan, ticket, on_sale))
        tiles = (fragments.rendered(_PARTS, "tile", _tile(plan, t)) for t in plan.tables.values())
        self.cards, self.in_hand, self.tiles = map(_joined, (cards[False], cards[True], tiles))
        self.chimes = Markup(get_template_attribute(_PARTS, "chimes")(self.waiting))
        self.unlisted = max(len(self.waiting) - _MOST_CARDS, 0)
        self.piles = _piles(self.waiting)
        with appliance.db.read() as tx:
            done = tickets.done_lately(tx, _DONE_SEARCHED)
            self.closed = bills.closed_lately(tx, _CLOSED_SHOWN)
        self.done = [ticket for ticket in done if not _ended_with_its_bill(ticket)]


def state_of(appliance: Appliance) -> object:
    """It is cheap to get, and changes with all that cannot wait for the page's next redraw."""
    floor, availability = appliance.floor, appliance.config.current.availability()
    return floor.watch.version, availability.digest, frozenset(floor.polls.browsing().items())


def recent() -> Overview | None:
    """It may lag a little, which will do for a poll, but not for the answer to a tap."""
    last: Overview | None = current_app.extensions.get(__name__)
    return last if last and time.monotonic() - last.built_at < _SHARED_S else None


def build(appliance: Appliance, state: object) -> Overview:
    """One at a time, so that an older one never replaces a newer."""
    with _building:
        current_app.extensions[__name__] = built = Overview(appliance, state)
    return built


def _joined(parts: Iterable[Markup]) -> Markup:
    return Markup("".join(parts))


def _card(plan: FloorPlan, ticket: Ticket, on_sale: frozenset[str]) -> Markup:
    bill = plan.view.bills.get(ticket.bill or 0)
    wanted = ((line.item, *dict(line.choices)) for line in ticket.lines)
    return fragments.rendered(
        _PARTS,
        "card",
        ticket,
        plan.minutes_since(ticket.asked_at),
        sorted({*ticket.excluded, *(bill.avoided if bill else ())}),
        [ticket.kind is TicketKind.ORDER and not on_sale.issuperset(ids) for ids in wanted],
        bool(bill),
        bill.total if bill and ticket.kind is TicketKind.BILL else None,
    )


def _tile(plan: FloorPlan, table: Table) -> Tile:
    bill, ticket = table.bill or next(iter(table.left_open), None), table.most_urgent
    since = ticket.asked_at if ticket else table.bill.opened_at if table.bill else None
    idle = (
        "seated" if table.bill else "unclosed" if bill else "looking" if table.looking else "free"
    )
    return Tile(
        name=table.name,
        state=ticket.kind if ticket else idle,
        minutes=plan.minutes_since(since) if since else None,
        total=bill.total if bill else None,
        merged_with=bill.table if bill and bill.table != table.name else None,
        has_allergy=bool(table.bill and table.bill.avoided),
        is_out_of_touch=table.is_out_of_touch,
    )


def _ended_with_its_bill(ticket: Ticket) -> bool:
    return ticket.kind is TicketKind.BILL and ticket.bill is not None


def _is_in_hand(ticket: Ticket) -> bool:
    """Every station has seen it, and there is nothing to ask the table."""
    is_plain = ticket.is_round and not (ticket.warns or ticket.was_late)
    stations = (progress for line in ticket.lines for progress in line.stations.values())
    return is_plain and bool(ticket.lines) and Progress.SENT not in stations


def _in_order(waiting: list[Ticket]) -> list[Ticket]:
    """Allergies, then what needs a word with the table, then rounds; each with the oldest first.

    One table's pile comes last, so that it hides no other.
    """
    seen: Counter[tuple[str, bool]] = Counter()
    ranks = {}
    for ticket in waiting:
        seen[kind := (ticket.table, ticket.warns)] += 1
        is_routine = ticket.is_round and not ticket.was_late
        ranks[ticket.serial] = seen[kind] > _USUAL_OF_A_TABLE, not kind[1], is_routine
    return sorted(waiting, key=lambda ticket: ranks[ticket.serial])


def _piles(waiting: list[Ticket]) -> list[list[Ticket]]:
    """The orders and bills of each table that has more than a party would send."""
    tables: dict[str, list[Ticket]] = {}
    for ticket in waiting:
        if ticket.kind is not TicketKind.ALLERGY:
            tables.setdefault(ticket.table, []).append(ticket)
    return [pile for pile in tables.values() if len(pile) > _USUAL_OF_A_TABLE]
