"""What tablets call: sequences, finished sessions, and the group's other restaurants."""

from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Raw, Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.decoding import Id, StatedTime, Strict, doc
from edge.reviews.model import NEIGHBOURS, NEIGHBOURS_SHOWN
from edge.reviews.service import Recommended, recommend
from edge.sales.model.uploads import Result, SessionUpload
from edge.sequencing.service import PollAnswer
from edge.web.api.menu import GuestQuery
from edge.web.http import metrics, offload
from edge.web.http.answers import Tagged
from edge.web.http.routes import RequestContext, route

Ids = Annotated[str, Meta(max_length=2_000, examples=["harbour,airport"])]
Record = TypeVar("Record")


class SequenceQuery(GuestQuery, frozen=True):
    session: Annotated[Id, doc("The party's id, which this device has not used for another.")]
    follow: Annotated[bool, doc("Later polls also list what the menu has gained since.")] = False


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
    answer = PollAnswer(sequence, query.availability(context), query.follow)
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


class Taste(Strict, frozen=True):
    liked: Annotated[Ids, doc("Restaurants that the guest likes: ids, with commas between.")] = ""
    city: Annotated[str, doc("Only this city's.", max_length=limits.NAME_LENGTH)] = ""
    top: Annotated[int, doc("The most to return.", ge=1, le=NEIGHBOURS)] = NEIGHBOURS_SHOWN


class Recommendations(Struct):
    """Other restaurants that a guest may like."""

    restaurants: Annotated[list[Recommended], doc("Best first. Empty until insights are loaded.")]


@route("GET", "/v1/restaurants", Role.TABLET, Role.BOARD, pool=offload.pages)
def get_restaurants(context: RequestContext, query: Taste) -> Recommendations:
    """The group's other restaurants that a guest of this one may like, best first."""
    liked, city = _possible_ids(query.liked), query.city.strip()
    return Recommendations(recommend(context.appliance.db, liked, city, query.top))


def _possible_ids(listed: str) -> list[str]:
    """A branch's id is often its address, so a comma may be inside one as well as between two."""
    parts = listed.split(",")
    runs = (parts[start : start + count] for start in range(len(parts)) for count in range(1, 7))
    return list({",".join(run).strip() for run in runs})
