"""A drive-thru lane: the till fills it, and the board polls it."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import quote

from firmware_sim.device import Device
from firmware_sim.link import Json, Link, Offline
from firmware_sim.outbox import clock
from firmware_sim.worlds.drivers.arrivals import Arrivals
from firmware_sim.worlds.drivers.stock import Offer

POLLS_AN_ITEM = 2


class Lane(Device):
    uploads = "orders"

    def __init__(self, link: Link, drivers: Arrivals, dice: random.Random, name: str = "1") -> None:
        super().__init__(link, dice)
        self.drivers, self.name = drivers, name
        self.path = f"/v1/lanes/{quote(name, safe='')}?upgrades=true"
        self.sources: Counter[str] = Counter()
        self.shown: Json = None

    def serve(self, id: str, at: datetime | None = None) -> Json:
        *_, basket = self._baskets(id, at)
        return self._order(id, basket, at)

    def drive_through(self) -> Iterator[None]:
        """One car, a step for each item, so that a board can be watched."""
        id, basket = next(self._ids), []
        for basket in self._baskets(id, None):  # noqa: B007 - the last one is the order
            yield
        self.outbox.waiting.append(self._order(id, basket, None))
        self.outbox.flush()

    def _order(self, id: str, basket: list[str], at: datetime | None) -> Json:
        when = at.isoformat() if at else clock()
        return {"id": id, "at": when, "lane": self.name, "lines": self.picker.plain_lines(basket)}

    def _baskets(self, id: str, at: datetime | None) -> Iterator[list[str]]:
        """Each as the board has just answered it, from the empty one on."""
        menu = [
            category | {"items": [item for item in category["items"] if item["available"]]}
            for category in self.menu["categories"]
        ]
        hour = (at.astimezone() if at else datetime.now()).hour
        self._offer(id, [], at)
        yield []
        yield from self.drivers.baskets(
            menu, lambda basket: self._offer(id, basket, at), hour, self.dice
        )

    def _offer(self, order: str, basket: list[str], at: datetime | None) -> list[Offer]:
        car = {"order": order, "basket": basket}
        try:
            if at:  # a lane knows only the present
                answer = self.link.send(
                    "POST", "/v1/suggestions", car | {"at": at.isoformat(), "upgrades": True}
                )
                self.shown = car | {"suggestions": answer}
            else:
                self._show(order, basket)
        except Offline:
            return []
        suggestions = self.shown["suggestions"]
        self.sources[suggestions["source"]] += 1
        return [Offer(item["id"], tuple(item.get("replaces", ()))) for item in suggestions["items"]]

    def _show(self, order: str, basket: list[str]) -> None:
        self.link.send("PUT", self.path, {"order": order, "basket": basket})
        for _ in range(POLLS_AN_ITEM):
            self.shown = self.link.get(self.path)
