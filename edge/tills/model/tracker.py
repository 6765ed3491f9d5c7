"""What each message means for the board and for the sales. Messages may be lost, late or repeated.

- An ending stores the order and clears its lane. A later, different ending is a revision.
- A state that is not known stores the order too, and leaves it on the board.
- An order that has ended or been left comes back only with a line that it did not have.
- An order that is left without an ending is kept. It counts if its ending may have been lost, or if
  none of its terminal's orders was ever finished. Otherwise it is abandoned.
"""

from collections.abc import Iterator
from datetime import timedelta

from edge.core import limits
from edge.core.clock import Clocks
from edge.lanes.model.lines import Car
from edge.tills.model.events import OrderEvent, Stage
from edge.tills.model.orders import Change, Clear, FedOrder, Sale, Show, Terminal
from edge.tills.model.recognising import KnownOrders

LEFT_AFTER = timedelta(minutes=15)


class Tracker:
    def __init__(self, known: KnownOrders) -> None:
        self.known = known
        self._open: dict[Terminal, FedOrder] = {}
        self._finishing: set[Terminal] = set()  # those whose sold orders get an ending

    def hear(self, event: OrderEvent, address: str, lane: str | None, now: Clocks) -> list[Change]:
        terminal, at = Terminal(address, event.terminal), event.at or now.arrived_at
        at, current = at.replace(microsecond=0), self._open.get(terminal)
        order = self.known.find(event, terminal, at, current) or self.known.begin(event, at, now)
        is_repeat, order.lane = order.note(event, terminal, at), order.lane or lane
        is_open = order in self._open.values()
        if _is_ending(event):
            is_stale = order.ending is Stage.CANCELLED or (is_repeat and order.ending)
            return [] if is_stale and not is_open else [*self._end(order, event)]
        if event.stage is Stage.NEW and order.sold and not event.sold:
            return []
        if not is_open and (order.ending or order.is_stored):
            if order.ending is Stage.FINISHED and event.stage is Stage.UNKNOWN:
                return [] if is_repeat else [*self._end(order, event)]
            if is_repeat or order.has_all_of(event) or (order.ending and current):
                return []
        order.heard_at, order.may_have_gap = now.uptime, False
        return [*self._turn_to(order, terminal), *self._go_on(order, event, lane)]

    def note_gap(self, address: str) -> None:
        """A message from there was spoilt, or the till had to connect again."""
        for terminal, order in self._open.items():
            order.may_have_gap |= terminal.address == address

    def expire(self, uptime: timedelta) -> list[Change]:
        quiet = [t for t, order in self._open.items() if uptime - order.heard_at > LEFT_AFTER]
        return [change for terminal in quiet for change in self._leave(terminal)]

    def stop(self) -> list[Change]:
        """The open orders' endings may come while nothing listens."""
        for order in self._open.values():
            order.may_have_gap = True
        return self.expire(timedelta.max)

    def _turn_to(self, order: FedOrder, terminal: Terminal) -> Iterator[Change]:
        if self._open.get(terminal, order) is not order:
            yield from self._leave(terminal)
        self._open[terminal] = order
        if len(self._open) > limits.LANES:
            yield from self._leave(next(iter(self._open)))

    def _go_on(self, order: FedOrder, event: OrderEvent, lane: str | None) -> Iterator[Change]:
        order.take_lines(event)
        if lane and event.is_sale:
            yield Show(lane, Car(order.id, event.shown, event.tax, event.total))
        if event.stage is Stage.UNKNOWN:
            order.is_confirmed = True
            yield from order.sale(order.sold, abandoned=False)

    def _end(self, order: FedOrder, event: OrderEvent) -> Iterator[Change]:
        is_cancelled, had_ended = event.stage is Stage.CANCELLED, bool(order.ending)
        order.ending = Stage.CANCELLED if is_cancelled else Stage.FINISHED
        if not is_cancelled and len(self._finishing) < limits.LANES:
            self._finishing |= order.terminals
        self._open = {terminal: o for terminal, o in self._open.items() if o is not order}
        if order.lane:
            yield Clear(order.lane, order.id)
        if event.shown:
            order.take_lines(event)
        else:
            order.sold, order.is_sale = order.sold + order.building, order.is_sale and event.is_sale
        order.building = ()
        if event.shown or is_cancelled or not had_ended:
            yield from order.sale(order.sold, is_cancelled)

    def _leave(self, terminal: Terminal) -> Iterator[Clear | Sale]:
        order = self._open.pop(terminal)
        if order.lane:
            yield Clear(order.lane, order.id)
        if not (order.ending or order in self._open.values()):
            is_silent_till = bool(order.sold) and terminal not in self._finishing
            counts = order.may_have_gap or order.is_confirmed or is_silent_till
            yield from order.sale(order.sold + order.building, abandoned=not counts)


def _is_ending(event: OrderEvent) -> bool:
    """An unknown state with no lines is the till clearing its display."""
    is_blank = event.stage is Stage.UNKNOWN and not event.shown
    return is_blank or event.stage in (Stage.FINISHED, Stage.CANCELLED)
