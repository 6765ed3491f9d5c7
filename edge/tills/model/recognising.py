"""Which order a message is about. A number alone does not say: counters wrap, and terminals share.

An order is its number and its time at one terminal. Another terminal may recall it, with its lines.
A till may also put each message's own time there, which shows when an open order's time moves.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta

from edge.core.clock import Clocks
from edge.sales.model.roads import without_twin_mark
from edge.tills.model.events import OrderEvent, Stage
from edge.tills.model.orders import FedOrder, Terminal, ids_from
from edge.tills.model.till_clock import TillClock

REMEMBERED = 2_000
_AT_ONCE, _ONE_VISIT = timedelta(minutes=1), timedelta(minutes=30)


class KnownOrders:
    def __init__(self, business_day: Callable[[datetime], date]) -> None:
        self.clock, self._business_day = TillClock(), business_day
        self._all: deque[FedOrder] = deque()
        self._by_number: dict[str, list[FedOrder]] = {}
        self._time_moves = False

    def remember(self, id: str, at: datetime, clocks: Clocks) -> None:
        """One that was stored before a restart. Call it for the oldest first."""
        self._add(FedOrder(id, at, at, clocks, ending=Stage.FINISHED, is_stored=True))
        self.clock.note(at, clocks.arrived_at)

    def find(
        self, event: OrderEvent, terminal: Terminal, at: datetime, current: FedOrder | None
    ) -> FedOrder | None:
        """`current` is the order that is open at the terminal."""
        numbered = sorted(self._by_number.get(event.number, ()), key=lambda o: o.distance(at))
        own = [order for order in numbered if terminal in order.terminals]
        own += [order for order in numbered if not order.terminals]
        if exact := [order for order in own if not order.distance(at)]:
            return exact[0]
        is_new, slack = event.stage is Stage.NEW, _ONE_VISIT * self._time_moves
        if current in own and current.distance(at) <= _ONE_VISIT and not (is_new and current.sold):
            self._time_moves = True
            return current
        for order in own:
            if order.distance(at) <= max(slack, _AT_ONCE) and not (is_new and at > order.last_at):
                return order
        recalled = (o for o in numbered if o.distance(at) <= slack and o.is_like(event))
        return None if is_new else next(recalled, None)

    def begin(self, event: OrderEvent, at: datetime, now: Clocks) -> FedOrder:
        if event.stage in (Stage.NEW, Stage.OPEN):
            self.clock.note(at, now.arrived_at)
        lag = self.clock.lag if event.at else None
        clocks = now if lag is None else replace(now, sent_at=now.arrived_at - lag)
        day, numbered = self._business_day(at), self._by_number.get(event.number, ())
        taken = {order.id for order in numbered if self._business_day(order.at) == day}
        id = next(id for id in ids_from(event.number) if id not in taken)
        return self._add(FedOrder(id, at, at, clocks))

    def _add(self, order: FedOrder) -> FedOrder:
        self._all.append(order)
        self._by_number.setdefault(without_twin_mark(order.id), []).append(order)
        if len(self._all) > REMEMBERED:
            number = without_twin_mark(self._all.popleft().id)
            del self._by_number[number][0]
            if not self._by_number[number]:
                del self._by_number[number]
        return order
