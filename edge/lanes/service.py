"""What each lane's car has ordered so far: the till writes, the board polls.

Lanes live in memory. An order lasts a minute or two and the till sends it whole with every
change, so writing each one would wear the SD card for nothing.
"""

import math
import threading
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Annotated

import msgspec

from edge.core import limits
from edge.core.clock import Clock
from edge.core.decoding import doc
from edge.core.errors import BadInput
from edge.core.names import order_number
from edge.lanes.model.lines import Car, TillLine
from edge.lanes.model.matching import Matcher
from edge.lanes.model.overtaking import RecentOrders
from edge.lanes.till_items import TillItems
from edge.sales.model.records import is_stand_in, stand_in_id
from edge.sales.order_intake import Finished
from edge.suggesting.service import Ask, Suggester, Suggestion

FORGOTTEN_AFTER_S = 15 * 60
LINES_FORGOTTEN_AFTER_S = 3 * 60  # sooner, since the next car would take their total for its own
_BOARD_GONE_S = 60


class LaneLine(msgspec.Struct, frozen=True):
    """One line of the order. Its money is the till's, and never the menu's."""

    item: Annotated[str | None, doc("The item's id. Null if the line matches none.")]
    plu: Annotated[str | None, doc("The till's code. Null if it sent none.")]
    name: Annotated[str, doc("The menu's name, or the till's if the line matches no item.")]
    quantity: Annotated[int, doc("How many.")]
    price: Annotated[int | None, doc("For one with its options. Null if the till sent none.")]
    amount: Annotated[int | None, doc("The line's total. Null if the till sent none.")]
    options: Annotated[tuple[str, ...], doc("As the till wrote them.")]


class LaneView(msgspec.Struct, frozen=True):
    """What a lane's board shows."""

    lane: Annotated[str, doc("The lane's id.")]
    order: Annotated[str | None, doc("The order's id. Null while no car is at the lane.")]
    basket: Annotated[tuple[str, ...], doc("An item's id for each portion, in the till's order.")]
    suggestions: Annotated[Suggestion, doc("What to offer next.")]
    lines: Annotated[tuple[LaneLine, ...], doc("The order's lines, in the till's order.")]
    tax: Annotated[int | None, doc("The till's, in minor units. Null if it sent none.")]
    total: Annotated[int | None, doc("The till's, with tax. Null if it sent none: show none.")]


@dataclass
class _Matched:
    """A car's order in the menu's terms."""

    matcher: Matcher
    lines: tuple[LaneLine, ...]
    basket: tuple[str, ...]
    # Kept until the rules or the model change, so that the board does not flicker.
    shown: dict[tuple[bool, bool], tuple[object, Suggestion]] = field(default_factory=dict)

    @classmethod
    def of(cls, car: Car, matcher: Matcher) -> "_Matched":
        lines = tuple(_shown(line, matcher) for line in car.lines)
        portions = (line.item for line in lines if line.item for _ in range(line.quantity))
        basket = matcher.ids(car.basket) if car.basket else islice(portions, limits.BASKET_ITEMS)
        return cls(matcher, lines, tuple(basket))


@dataclass
class _Lane:
    car: Car
    matched: _Matched
    valid_for_s: float
    since: float

    @property
    def number(self) -> str:
        return order_number(self.car.order)

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self.since > min(self.valid_for_s, FORGOTTEN_AFTER_S)

    def shows(self, order: Finished) -> bool:
        """One of an earlier day must have the same lines too, as when the till's clock is wrong."""
        if order.number != self.number or order.is_recent:
            return order.number == self.number
        return self.car.basket is None and order.portions == _portions(self.matched.lines)


class Lanes:
    """Any thread may change a lane, and none of it touches the disk. Only the event loop views."""

    def __init__(self, suggester: Suggester, till_items: TillItems, clock: Clock) -> None:
        self._suggester, self._till_items, self._clock = suggester, till_items, clock
        self._lock, self._recent = threading.Lock(), RecentOrders()
        self._lanes: dict[str, _Lane] = {}
        self._nobody: _Lane | None = None
        self._upgrades_asked_at: dict[str, float] = {}  # by lane

    def fill(self, lane: str, car: Car, valid_for_s: float | None = None) -> None:
        """Lines that come too late are not shown."""
        usual = LINES_FORGOTTEN_AFTER_S if car.basket is None else FORGOTTEN_AFTER_S
        matched = _Matched.of(car, self._till_items.matcher)
        new = _Lane(car, matched, valid_for_s or usual, time.monotonic())
        now = self._clock.now()
        with self._lock:
            lanes = {name: other for name, other in self._lanes.items() if not other.is_stale}
            if (old := lanes.get(lane)) is None and len(lanes) >= limits.LANES:
                raise BadInput(
                    "many_lanes",
                    "at most {n} lanes can be in use at once",
                    field="lane",
                    n=limits.LANES,
                )
            portions, shown = _portions(matched.lines), old.number if old else None
            is_late = not self._recent.admit(new.number, hash(car), portions, shown, now)
            if is_late and car.basket is None:  # a basket has no total that could mislead
                return
            if old and (old.car.order, old.matched.basket) == (car.order, matched.basket):
                matched.shown = old.matched.shown
            self._lanes = lanes | {lane: new}
        self._till_items.note(car.lines)

    def clear(self, lane: str, order: str | None = None) -> None:
        """With an `order`, only if that is still the one at the lane."""
        with self._lock:
            there = self._lanes.get(lane)
            if there and (order is None or order_number(order) == there.number):
                self._lanes = {name: other for name, other in self._lanes.items() if name != lane}

    def finish(self, orders: Iterable[Finished]) -> None:
        with self._lock:
            for order in orders:
                order = order._replace(portions=self._as_shown(order.portions))
                if order.is_recent:
                    self._recent.finish(order.number, order.portions, self._clock.now())
                else:
                    self._recent.forget_unless_finished(order.number)
                self._lanes = {n: lane for n, lane in self._lanes.items() if not lane.shows(order)}

    def view(self, name: str, upgrades: bool = False, is_for_the_till: bool = False) -> LaneView:
        """What a till is answered is not logged as shown, if the lane's board shows other items."""
        if upgrades:
            self._note_upgrades(name)
        asked_at = self._upgrades_asked_at.get(name, -math.inf)
        is_shown = upgrades or not is_for_the_till or time.monotonic() - asked_at > _BOARD_GONE_S
        lane, matcher = self._lanes.get(name), self._till_items.matcher
        if lane is None or lane.is_stale:
            lane = self._empty_lane()
        if lane.matched.matcher is not matcher:
            lane.matched = _Matched.of(lane.car, matcher)
        car, matched = lane.car, lane.matched
        offer = self._suggestion(car, matched, upgrades, is_shown)
        order = car.order or None
        return LaneView(name, order, matched.basket, offer, matched.lines, car.tax, car.total)

    def _as_shown(self, portions: Counter[str]) -> Counter[str]:
        items, found = self._till_items.matcher.menu.items, Counter[str]()
        for id, count in portions.items():
            found[id if id in items or is_stand_in(id) else stand_in_id(id)] += count
        return found

    def _empty_lane(self) -> _Lane:
        if self._nobody is None or self._nobody.is_stale:  # the hour has moved on
            matched = _Matched(self._till_items.matcher, (), ())
            self._nobody = _Lane(Car(""), matched, FORGOTTEN_AFTER_S, time.monotonic())
        return self._nobody

    def _note_upgrades(self, lane: str) -> None:
        if lane not in self._upgrades_asked_at and len(self._upgrades_asked_at) >= limits.LANES:
            self._upgrades_asked_at.clear()
        self._upgrades_asked_at[lane] = time.monotonic()

    def _suggestion(
        self, car: Car, matched: _Matched, upgrades: bool, is_shown: bool
    ) -> Suggestion:
        edition, key = self._suggester.edition(car.excluded), (upgrades, is_shown)
        if (shown := matched.shown.get(key)) is None or shown[0] != edition:
            # Past the basket's limit, each further item still keeps itself from being suggested.
            rest = {line.item: None for line in matched.lines if line.item not in matched.basket}
            basket = (*matched.basket, *filter(None, rest))
            ask = Ask(car.order or None, basket, excluded=car.excluded, upgrades=upgrades)
            offer = self._suggester.suggest(ask._replace(is_shown=is_shown))
            shown = matched.shown[key] = edition, offer
        return shown[1]


def _shown(line: TillLine, matcher: Matcher) -> LaneLine:
    item, (plu, name) = matcher.match(line).item, line.label
    name = matcher.menu.name_of(item) if item else name or plu
    return LaneLine(item, plu or None, name, line.portions, line.price, line.amount, line.texts)


def _portions(lines: Iterable[LaneLine]) -> Counter[str]:
    """By item, or by the id that stands in for one."""
    portions: Counter[str] = Counter()
    for line in lines:
        if (line.amount or line.price or 0) >= 0:
            portions[line.item or stand_in_id(line.name)] += line.quantity
    return portions
