"""One order as far as it has been heard, and what follows for the board and the disk."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from typing import NamedTuple

from edge.core.clock import Clocks
from edge.lanes.model.lines import Car, Label, TillLine
from edge.sales.model.roads import TWIN_MARK, without_twin_mark
from edge.tills.model.events import OrderEvent, Stage

_MOST_SEEN = 200


class Terminal(NamedTuple):
    address: str
    name: str


class Show(NamedTuple):
    lane: str
    car: Car


class Clear(NamedTuple):
    lane: str
    order: str


class Sale(NamedTuple):
    """To be stored, in place of any earlier state of the same order."""

    id: str
    at: datetime  # by the till's clock
    clocks: Clocks  # when it began
    lane: str | None
    lines: tuple[TillLine, ...]
    abandoned: bool


Change = Show | Clear | Sale


@dataclass(eq=False)
class FedOrder:
    id: str
    at: datetime  # in its first message
    last_at: datetime
    clocks: Clocks
    lane: str | None = None
    terminals: set[Terminal] = field(default_factory=set)  # none for one from before a restart
    seen: set[int] = field(default_factory=set)
    sold: tuple[TillLine, ...] = ()
    building: tuple[TillLine, ...] = ()
    is_sale: bool = True
    ending: Stage | None = None
    is_stored: bool = False
    is_confirmed: bool = False  # the till has gone past ringing it up
    may_have_gap: bool = False  # a message may have been lost since its last
    heard_at: timedelta = timedelta()  # by the uptime

    def note(self, event: OrderEvent, terminal: Terminal, at: datetime) -> bool:
        """Whether the message is a repeat."""
        is_repeat = (key := hash(event)) in self.seen
        if len(self.seen) < _MOST_SEEN or event.stage is not Stage.OPEN:
            self.seen.add(key)
        self.terminals.add(terminal)
        self.last_at = max(self.last_at, at)
        return is_repeat

    def take_lines(self, event: OrderEvent) -> None:
        self.sold, self.building, self.is_sale = event.sold, event.building, event.is_sale

    def distance(self, at: datetime) -> timedelta:
        return max(self.at - at, at - self.last_at, timedelta())

    def has_all_of(self, event: OrderEvent) -> bool:
        return _portions(event.sold + event.building) <= _portions(self.sold + self.building)

    def is_like(self, event: OrderEvent) -> bool:
        return self.has_all_of(event) or bool(_portions(event.sold) & _portions(self.sold))

    def sale(self, lines: tuple[TillLine, ...], abandoned: bool) -> Iterator[Sale]:
        """An order that never had a line is not worth keeping."""
        if lines or self.is_stored:
            self.is_stored, abandoned = True, abandoned or not (lines and self.is_sale)
            yield Sale(self.id, self.at, self.clocks, self.lane, lines, abandoned)


def ids_from(id: str) -> Iterator[str]:
    """`17`, `17~2`, `17~3`: for the orders that share a number on one day."""
    number = without_twin_mark(id)
    place = 1 if id == number else int(id.rpartition(TWIN_MARK)[2])
    yield id
    yield from (f"{number}{TWIN_MARK}{n}" for n in count(place + 1))


def _portions(lines: Iterable[TillLine]) -> Counter[Label]:
    portions: Counter[Label] = Counter()
    for line in lines:
        portions[line.label] += 0 if line.is_discount else line.portions
    return +portions
