"""What each lane's car has ordered so far: the till writes, the board polls.

Lanes live in memory. A basket lasts a minute or two and the till sends it whole with every
change, so writing each one would wear the SD card for nothing.
"""

import threading
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

import msgspec

from edge.core import limits
from edge.core.decoding import doc
from edge.core.errors import BadInput
from edge.core.names import order_number
from edge.menu.model.allergens import Allergens
from edge.suggesting.service import Ask, Suggester, Suggestion

FORGOTTEN_AFTER_S = 15 * 60


class LaneView(msgspec.Struct, frozen=True):
    """What a lane's board shows."""

    lane: Annotated[str, doc("The lane's id.")]
    order: Annotated[str | None, doc("The order's id. Null while no car is at the lane.")]
    basket: Annotated[tuple[str, ...], doc("The ids of its items, in the order of adding.")]
    suggestions: Annotated[Suggestion, doc("What to offer next.")]


@dataclass
class _Car:
    order: str | None
    basket: tuple[str, ...]
    since: float
    excluded: Allergens = frozenset()
    # Kept until the rules or the model change, so that the board does not flicker.
    shown: tuple[object, Suggestion] | None = None

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self.since > FORGOTTEN_AFTER_S


class Lanes:
    def __init__(self, suggester: Suggester) -> None:
        self._suggester = suggester
        self._lock = threading.Lock()
        self._cars: dict[str, _Car] = {}
        self._nobody = _Car(None, (), time.monotonic())

    def fill(self, lane: str, order: str, basket: tuple[str, ...], excluded: Allergens) -> LaneView:
        with self._lock:
            cars = {name: car for name, car in self._cars.items() if not car.is_stale}
            if (car := cars.get(lane)) is None and len(cars) >= limits.LANES:
                raise BadInput(
                    "many_lanes",
                    "at most {n} lanes can be in use at once",
                    field="lane",
                    n=limits.LANES,
                )
            same = car and (car.order, car.basket) == (order, basket)
            shown = car.shown if car and same else None
            cars[lane] = _Car(order, basket, time.monotonic(), excluded, shown)
            self._cars = cars
        return self.view(lane)

    def finish(self, numbers: Collection[str]) -> None:
        with self._lock:
            self._cars = {
                name: car
                for name, car in self._cars.items()
                if order_number(car.order or "") not in numbers
            }

    def view(self, lane: str) -> LaneView:
        car = self._cars.get(lane)
        if car is None or car.is_stale:
            if self._nobody.is_stale:  # the hour has moved on
                self._nobody = _Car(None, (), time.monotonic())
            car = self._nobody
        edition = self._suggester.edition(car.excluded)
        if car.shown is None or car.shown[0] != edition:
            ask = Ask(car.order, car.basket, excluded=car.excluded)
            car.shown = edition, self._suggester.suggest(ask)
        return LaneView(lane, car.order, car.basket, car.shown[1])
