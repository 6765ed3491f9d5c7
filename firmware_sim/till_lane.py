"""A drive-thru lane whose till speaks the feed. Only its board uses the API."""

import random
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from firmware_sim.lane import Lane
from firmware_sim.link import Json, Link, Offline
from firmware_sim.till import Rung, Till, TillOrder
from firmware_sim.worlds.drivers.arrivals import Arrivals

_POLL_EVERY_S, _MOST_POLLS = 0.02, 250


class FedLane(Lane):
    """Its terminal has its lane's name. Cars of the past are uploaded, as a feed has none."""

    def __init__(
        self, link: Link, drivers: Arrivals, dice: random.Random, till: Till, name: str = "1"
    ) -> None:
        super().__init__(link, drivers, dice, name)
        self.till, self.fed = till, 0
        self._rung = TillOrder(0, 0)
        self._lines: list[tuple[str, Rung]] = []  # each with its item

    def visit(self, at: datetime | None = None, uploads: bool = True) -> Json:
        if at:
            return super().visit(at, uploads)
        for _ in self.drive_through():
            pass
        return None

    def drive_through(self) -> Iterator[None]:
        self.refresh_menu()
        self._rung = TillOrder(self.fed + 1, time.time(), terminal=self.name)
        for _ in self._baskets(str(self._rung.number), None):
            yield
        self.till.send(self._rung.message("Finished"))
        self.fed += 1

    def _show(self, order: str, basket: list[str]) -> None:
        self._follow(basket)
        self._rung = rung = self._rung._replace(lines=[line for _, line in self._lines])
        plus = [line.plu for line in rung.lines]
        self.till.send(rung.message("InProgress" if basket else "New"))
        for _ in range(_MOST_POLLS):
            self.shown = shown = self.link.get(self.path)
            number = (shown["order"] or "").partition("~")[0]
            if (number, [line["plu"] for line in shown["lines"]]) == (order, plus):
                return
            time.sleep(_POLL_EVERY_S)
        raise Offline(f"lane {self.name} does not show terminal {self.name}'s order")

    def _follow(self, basket: list[str]) -> None:
        """The last item is new. It may have replaced others, and the rest keep their options."""
        kept, left = [], Counter(basket[:-1])
        for item, line in self._lines:
            left[item] -= 1
            if left[item] >= 0:
                kept.append((item, line))
        added = self.picker.lines(basket[-1:], self.dice)
        self._lines = kept + [(line["item"], self._ring(line)) for line in added]

    def _ring(self, line: Json) -> Rung:
        items = self.picker.items
        item, parts = items[line["item"]], [items[id] for id in line.get("choices", ())]
        groups = (group for dish in (item, *parts) for group in dish.get("options", ()))
        names = {choice["id"]: choice["name"] for group in groups for choice in group["choices"]}
        return Rung(
            item["name"],
            line["price"],
            plu=str(10**7 + zlib.crc32(item["id"].encode()) % 10**7),
            qualifiers=[names[id] for id in line.get("options", ())],
            parts=[part["name"] for part in parts],
        )
