"""A tablet's own table, and which tablet stands on which."""

from typing import Annotated

from msgspec import Struct

from edge.access.model import Role, device_name
from edge.bills import seating
from edge.bills.table_state import PartyState, TableState
from edge.core.decoding import Id, Strict, doc
from edge.menu.model.allergens import Allergen
from edge.web.api.bills import GuestsBill, TableName, for_guests
from edge.web.api.tickets import PartyQuery
from edge.web.http import offload
from edge.web.http.answers import Tagged
from edge.web.http.routes import RequestContext, route

TabletName = Annotated[Id, doc("The name that the tablet was paired under.")]


class OtherParty(Struct):
    """An open bill at this table that the tablet can carry on with."""

    session: Annotated[str, doc("To carry on, use this session id in every call.")]
    exclude: Annotated[list[Allergen], doc("The allergens that the party avoids.")]
    total: Annotated[int, doc("Its total so far, in minor units.")]


class Table(Struct):
    """A tablet's table, and its party's bill."""

    table: Annotated[str, doc("The table's name.")]
    state: Annotated[PartyState, doc("What has become of this party.")]
    bill: Annotated[GuestsBill | None, doc("Null before the first round, and after a move.")]
    prices: Annotated[dict[str, int], doc("By item or choice id, this party's if not the menu's.")]
    is_calling: Annotated[bool, doc("A call for a waiter is waiting.")]
    other: Annotated[OtherParty | None, doc("Null if there is none.")]
    exclude: Annotated[
        list[Allergen], doc("Told to a waiter or another tablet. Add to the filter.")
    ]


class Placing(Strict, frozen=True, omit_defaults=False):
    """Where a tablet stands."""

    table: Annotated[TableName | None, doc("Null: at the table of its own name.")]


@route("GET", "/v1/table", Role.TABLET)
def get_table(context: RequestContext, query: PartyQuery) -> Tagged[Table]:
    """The party's bill as it stands. Poll it with no `session` while nobody sits there."""
    polls, asking = context.appliance.floor.polls, (context.device.id, query.session)
    tag = polls.note(*asking)
    return Tagged(tag, lambda: _table(polls.answer(*asking, offload.first_polls.run)))


@route("PUT", "/v1/tablets/<path:name>", Role.STAFF, pool=offload.service)
def put_tablet(context: RequestContext, name: TabletName, body: Placing) -> Placing:
    """Let a spare tablet take over a table, with its bill and allergies, or hand it back."""
    table = body.table and device_name(body.table, "table")
    context.act(lambda staff: seating.stand_in(staff, name, table))
    return Placing(table)


def _table(found: TableState) -> Table:
    other = None
    if found.other:
        session, bill = found.other
        other = OtherParty(session, sorted(bill.avoided), bill.total)
    own = for_guests(found.bill) if found.bill else None
    told = sorted(found.told)
    return Table(found.table, found.state, own, found.prices, found.is_calling, other, told)
