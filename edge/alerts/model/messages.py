"""What a receiver is sent. It is plain text, and its title is one line."""

from datetime import datetime, tzinfo
from typing import Literal, NamedTuple

from msgspec import Struct

from edge.alerts.model.incidents import Incident, News, Told
from edge.core.wording import printable

MOST_APART = 5  # more news than this shares a message
_MOST_LINES = 20

Kind = Literal["failure", "success", "info"]


class Sender(NamedTuple):
    name: str
    zone: tzinfo | None = None  # None for the machine's own

    def time(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%-d %B at %H:%M %Z}"


class Event(Struct, frozen=True):
    """For a program. `id` and `state` together tell a repeat."""

    id: str
    state: Literal["began", "ended"]
    code: str
    store: str | None
    text: str
    began_at: datetime
    ended_at: datetime | None


class Message(Struct, frozen=True):
    title: str
    body: str
    kind: Kind
    events: tuple[Event, ...] = ()


def next_batch(news: list[News]) -> list[News]:
    return news if len(news) > MOST_APART else news[:1]


def of_news(news: list[News], sender: Sender) -> Message:
    ends = sum(part is Told.END for _, part in news)
    if len(news) == 1:
        title, body = _title(news[0], sender), _body(news[0], sender)
    else:
        title = f"{sender.name}: {len(news) - ends:,} began, {ends:,} ended"
        lines = [f"{_title(each, sender)}. {_body(each, sender)}" for each in news[:_MOST_LINES]]
        if more := len(news) - len(lines):
            lines.append(f"And {more:,} more. The console's Alerts page lists them.")
        body = "\n\n".join(lines)
    kind: Kind = "success" if ends == len(news) else "failure"
    return Message(printable(title), body, kind, tuple(event_of(*each) for each in news))


def for_a_test(sender: Sender) -> Message:
    body = "Alerts will arrive here: one when a problem begins, and one when it ends."
    return Message(printable(f"{sender.name}: This is a test"), body, "info")


def _title(news: News, sender: Sender) -> str:
    problem, mark = news.incident.problem, "Ended: " if news.part is Told.END else ""
    return printable(f"{mark}{problem.store or sender.name}: {problem.title}")


def _body(news: News, sender: Sender) -> str:
    incident, began = news.incident, sender.time(news.incident.began_at)
    if news.part is Told.END and incident.ended_at:
        return f"This was noticed on {began}, and ended on {sender.time(incident.ended_at)}."
    return f"{printable(incident.problem.text)} Noticed on {began}."


def event_of(incident: Incident, part: Told = Told.BEGINNING) -> Event:
    problem, is_end = incident.problem, part is Told.END
    return Event(
        id=incident.id,
        state="ended" if is_end else "began",
        code=problem.code,
        store=problem.store,
        text=problem.text,
        began_at=incident.began_at,
        ended_at=incident.ended_at if is_end else None,
    )
