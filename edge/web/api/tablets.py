"""What tablets call."""

from typing import Annotated, Generic, TypeVar

from msgspec import Raw, Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.decoding import Id, StatedTime, Strict, doc
from edge.sales.model.uploads import Result, SessionUpload
from edge.sequencing.service import PollAnswer
from edge.web.api.menu import GuestQuery
from edge.web.http import metrics, offload
from edge.web.http.answers import Tagged
from edge.web.http.routes import RequestContext, route

Record = TypeVar("Record")


class SequenceQuery(GuestQuery, frozen=True):
    session: Annotated[Id, doc("The party's id, which this device has not used for another.")]


class ShownCategory(Struct):
    """One category of a sequence."""

    id: Annotated[str, doc("The category's id.")]
    items: Annotated[list[str], doc("The ids of its available items, in the order to show.")]


class ShownSequence(Struct):
    """The order in which to show dishes to one party."""

    sequence_id: Annotated[str | None, doc("To upload. Null with no menu, or a wholly new one.")]
    categories: Annotated[list[ShownCategory], doc("In the order to show.")]


class SessionBatch(Strict, Generic[Record], frozen=True):
    """Finished sessions. A bad one is rejected alone."""

    sessions: Annotated[list[Record], doc("The sessions.", max_length=limits.BATCH_RECORDS)]
    sent_at: Annotated[StatedTime | None, doc("The device's clock at this attempt.")] = None


class Results(Struct):
    """What became of a batch. It is all on disk."""

    results: Annotated[list[Result], doc("One for each record, in the order sent.")]


@route("GET", "/v1/sequence", Role.TABLET)
def get_sequence(context: RequestContext, query: SequenceQuery) -> Tagged[ShownSequence]:
    """The order in which to show dishes. The first poll fixes it for the session."""
    sequences, key = context.appliance.sequences, (context.device.id, query.session)
    if (sequence := sequences.recall(*key)) is None:
        clocks = context.appliance.clocks(context.device, query.sent_at)
        waiting = offload.first_polls.run, offload.written
        sequence = sequences.first_poll(key, query.availability(context), clocks, *waiting)
    # Asked again, since a dish may have sold out during the wait.
    answer = PollAnswer(sequence, query.availability(context))
    return Tagged(
        answer.tag,
        lambda: ShownSequence(answer.sequence_id, [ShownCategory(*c) for c in answer.categories()]),
    )


@route("POST", "/v1/sessions", Role.TABLET, documented_body=SessionBatch[SessionUpload])
def post_sessions(context: RequestContext, body: SessionBatch[Raw]) -> Results:
    """Store finished sessions, exactly once."""
    take = context.appliance.take_sessions
    results = take(context.device, body.sessions, body.sent_at, offload.written)
    return Results(metrics.note_results("session", results))
