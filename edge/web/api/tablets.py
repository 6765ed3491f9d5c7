"""What tablets call."""

from contextlib import suppress
from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Raw, Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.decoding import Id, StatedTime, Strict
from edge.core.errors import MaitreError
from edge.menu.model.availability import Availability
from edge.sales.model.uploads import Result, SessionUpload
from edge.web.api.menu import GuestQuery
from edge.web.http import metrics, offload
from edge.web.http.answers import Tagged
from edge.web.http.routes import RequestContext, route

Record = TypeVar("Record")

_FIRST_POLL_WAIT_S = 2.0  # for the disk; a tablet gives up at 4


class SequenceQuery(GuestQuery, frozen=True):
    session: Id


class ShownCategory(Struct):
    id: str
    items: list[str]


class ShownSequence(Struct):
    """`sequence_id` is null only if there is no menu, or this session's was replaced whole."""

    sequence_id: str | None
    categories: list[ShownCategory]


class SessionBatch(Strict, Generic[Record], frozen=True):
    sessions: Annotated[list[Record], Meta(max_length=limits.BATCH_RECORDS)]
    sent_at: StatedTime | None = None


class Results(Struct):
    """One result for each record, in the order sent."""

    results: list[Result]


@route("GET", "/v1/sequence", Role.TABLET)
def get_sequence(context: RequestContext, query: SequenceQuery) -> Tagged[ShownSequence]:
    """The order in which to show dishes. The first poll fixes it for the session."""
    sequences, key = context.appliance.sequences, (context.device.id, query.session)
    rules = query.rules(context)
    if (sequence := sequences.recall(*key)) is None:
        clocks = context.appliance.clocks(context.device, query.sent_at)
        sequence = offload.first_polls.run(sequences.fix, *key, rules, clocks.now)
        if sequence:
            context.appliance.redating.note_first_poll(sequence, clocks)
        if not sequences.db_is_failing:
            with suppress(MaitreError, TimeoutError):  # the guest gets the menu all the same
                offload.written(sequences.save_soon(context.device.id), _FIRST_POLL_WAIT_S)
        rules = query.rules(context)  # something may have sold out while that waited for the disk
    if sequence is None or rules.menu.items.keys().isdisjoint(sequence.menu.items):
        return Tagged(f"{rules.menu.digest}-{rules.digest}", lambda: _in_owners_order(rules))
    return Tagged(
        f"{sequence.id}-{rules.digest}",
        lambda: ShownSequence(sequence.id, [ShownCategory(*c) for c in sequence.shown(rules)]),
    )


@route("POST", "/v1/sessions", Role.TABLET, documented_body=SessionBatch[SessionUpload])
def post_sessions(context: RequestContext, body: SessionBatch[Raw]) -> Results:
    """Store finished sessions, exactly once."""
    take = context.appliance.take_sessions
    results = take(context.device, body.sessions, body.sent_at, offload.written)
    return Results(metrics.note_results("session", results))


def _in_owners_order(rules: Availability) -> ShownSequence:
    listed = ((c.id, (item.id for item in c.items)) for c in rules.menu.categories)
    return ShownSequence(
        None, [ShownCategory(id, rules.to_show(id, items)) for id, items in listed]
    )
