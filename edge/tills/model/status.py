"""What the feed has heard since the start, for an owner who is getting it to work."""

from collections.abc import Hashable
from datetime import datetime
from typing import Annotated, TypeVar

from msgspec import Struct

from edge.core.decoding import doc
from edge.tills.model.events import OrderEvent, Stage
from edge.tills.model.setup import FeedSetup

_KEPT = 16
K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class FeedMessage(Struct, frozen=True):
    """A message that was read."""

    at: Annotated[datetime, doc("When it arrived.")]
    address: Annotated[str, doc("Where it came from.")]
    terminal: Annotated[str, doc("The terminal that it names.")]
    lane: Annotated[str | None, doc("That terminal's lane. Null if it has none.")]
    order: Annotated[str, doc("The order's number.")]
    state: Annotated[str, doc("The order's state, in the till's word.")]
    lines: Annotated[int, doc("How many lines it has.")]
    total: Annotated[int | None, doc("The till's, in minor units. Null if it sent none.")]


class Repeated(Struct, frozen=True):
    """Something that has happened once or more."""

    what: Annotated[str, doc("A fault as a sentence, an address, or a state.")]
    times: Annotated[int, doc("How often.")]
    at: Annotated[datetime, doc("The last time.")]


class FeedStatus(Struct, frozen=True):
    """The feed's set-up, and what it has heard since the appliance started."""

    setup: Annotated[FeedSetup, doc("As saved.")]
    port: Annotated[int | None, doc("The port that it listens on. Null if it is not listening.")]
    problem: Annotated[str | None, doc("Why it cannot listen, or cannot store. Null if it can.")]
    connections: Annotated[int, doc("How many are open.")]
    messages: Annotated[int, doc("How many were read.")]
    waiting: Annotated[int, doc("Orders that are not on the disk yet.")]
    clock_behind_s: Annotated[int, doc("How far the till's clock is behind. Negative: ahead.")]
    terminals: Annotated[list[FeedMessage], doc("Each terminal's last message, the newest first.")]
    unknown_states: Annotated[list[Repeated], doc("States whose meaning is not known.")]
    faults: Annotated[list[Repeated], doc("The latest faults.")]
    refused: Annotated[list[Repeated], doc("The latest addresses that were not a till's.")]


class Tally:
    """The latest few of something. Any thread may read it."""

    def __init__(self) -> None:
        self._latest: dict[str, Repeated] = {}

    def note(self, what: str, at: datetime) -> None:
        times = self._latest[what].times if what in self._latest else 0
        self._latest = _with_first(self._latest, what, Repeated(what, times + 1, at))

    @property
    def latest(self) -> list[Repeated]:
        return list(self._latest.values())


class Hearing:
    def __init__(self) -> None:
        self.messages, self.terminals = 0, dict[tuple[str, str], FeedMessage]()
        self.unknown_states, self.faults, self.refused = Tally(), Tally(), Tally()

    def note(self, event: OrderEvent, address: str, lane: str | None, at: datetime) -> None:
        said = event.number, event.state, len(event.shown), event.total
        message = FeedMessage(at, address, event.terminal, lane, *said)
        self.terminals = _with_first(self.terminals, (address, event.terminal), message)
        if event.stage is Stage.UNKNOWN:
            self.unknown_states.note(event.state, at)
        self.messages += 1


def _with_first(latest: dict[K, V], key: K, value: V) -> dict[K, V]:
    others = [pair for pair in latest.items() if pair[0] != key]
    return dict([(key, value), *others[: _KEPT - 1]])
