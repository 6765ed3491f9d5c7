"""A till's messages can be repeated, or overtake one another. This tells which ones come too late.

- A finished order comes back only with something that it never had, as when a cashier reopens it.
- An earlier car takes the lane from a later one only with a change.
"""

from collections import Counter, OrderedDict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

FINISHED_FOR = timedelta(minutes=15)  # after that, its number may be another order's
REPLACED_FOR = timedelta(seconds=15)  # after that, the cashier has gone back to it
_MOST_ORDERS, _MOST_STATES = 1_000, 200


@dataclass
class _Order:
    turn: int
    heard_at: datetime
    is_finished: bool = False
    states: set[int] = field(default_factory=set)
    most: Counter[str] = field(default_factory=Counter)  # of each product, at any time


class RecentOrders:
    def __init__(self) -> None:
        self._orders: OrderedDict[str, _Order] = OrderedDict()
        self._turns = count()

    def admit(
        self, number: str, state: int, portions: Counter[str], shown: str | None, now: datetime
    ) -> bool:
        """Whether this state of an order may replace the order that is `shown`."""
        order, other = self._find(number, now), self._orders.get(shown or "")
        if order.is_finished and (state in order.states or portions <= order.most):
            order.heard_at = now  # a till may repeat its last order until the next car comes
            return False
        is_earlier = other is not None and other.turn > order.turn
        if is_earlier and state in order.states and abs(now - order.heard_at) < REPLACED_FOR:
            return False
        if len(order.states) < _MOST_STATES:
            order.states.add(state)
            order.most |= portions
        order.heard_at, order.is_finished = now, False
        return True

    def finish(self, number: str, portions: Counter[str], now: datetime) -> None:
        order = self._find(number, now)
        order.heard_at, order.is_finished, order.most = now, True, order.most | portions

    def forget_unless_finished(self, number: str) -> None:
        if number in self._orders and not self._orders[number].is_finished:
            del self._orders[number]

    def _find(self, number: str, now: datetime) -> _Order:
        order = self._orders.pop(number, None)
        if order is None or abs(now - order.heard_at) > FINISHED_FOR:
            order = _Order(next(self._turns), now)
        self._orders[number] = order
        if len(self._orders) > _MOST_ORDERS:
            self._orders.popitem(last=False)
        return order
