"""A drive-thru lane whose till speaks the feed. Only its board uses the API."""

import random
import time
import zlib
from collections.abc import Iterator
from datetime import datetime

from firmware_sim.lane import Lane
from firmware_sim.link import Json, Link, Offline
from firmware_sim.till import Rung, Till, TillOrder
from firmware_sim.worlds.drivers.casual import Drivers

_POLL_EVERY_S, _MOST_POLLS = 0.02, 250


class FedLane(Lane):
    """Its terminal has its lane's name. Cars of the past are uploaded, as a feed has none."""

    def __init__(
        self, link: Link, drivers: Drivers, dice: random.Random, till: Till, name: str = "1"
    ) -> None:
        super().__init__(link, drivers, dice, name)
        self.till, self.fed = till, 0
        self._rung = TillOrder(0, 0)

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
        added = map(self._ring, self.picker.lines(basket[-1:], self.dice))
        self._rung = rung = self._rung._replace(lines=(*self._rung.lines, *added))
        self.till.send(rung.message("InProgress" if basket else "New"))
        for _ in range(_MOST_POLLS):
            self.shown = shown = self.link.get(self.path)
            number = (shown["order"] or "").partition("~")[0]
            if (number, len(shown["lines"])) == (order, len(rung.lines)):
                return
            time.sleep(_POLL_EVERY_S)
        raise Offline(f"lane {self.name} does not show terminal {self.name}'s order")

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
