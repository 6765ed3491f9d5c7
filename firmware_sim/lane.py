"""A drive-thru lane: the till fills it, and the board polls it."""

import random
from collections import Counter
from datetime import datetime
from urllib.parse import quote

from firmware_sim.device import Device
from firmware_sim.drivers import Drivers
from firmware_sim.link import Json, Link, Offline
from firmware_sim.outbox import clock

POLLS_AN_ITEM = 2


class Lane(Device):
    uploads = "orders"

    def __init__(self, link: Link, drivers: Drivers, dice: random.Random, name: str = "1") -> None:
        super().__init__(link, dice)
        self.drivers, self.name = drivers, name
        self.sources: Counter[str] = Counter()
        self.shown: Json = None

    def serve(self, id: str) -> Json:
        on_sale = [item for category in self.on_sale() for item in category["items"]]
        basket: list[str] = []
        hour = datetime.now().hour
        while item := self.drivers.next_item(
            on_sale, basket, self._offer(id, basket), hour, self.dice
        ):
            basket.append(item)
        return {"id": id, "at": clock(), "lane": self.name, "lines": self.lines(basket)}

    def _offer(self, order: str, basket: list[str]) -> list[str]:
        path = f"/v1/lanes/{quote(self.name, safe='')}"
        try:
            self.link.send("PUT", path, {"order": order, "basket": basket})
            for _ in range(POLLS_AN_ITEM):
                self.shown = self.link.get(path)
        except Offline:
            return []
        suggestions = self.shown["suggestions"]
        self.sources[suggestions["source"]] += 1
        return [item["id"] for item in suggestions["items"]]
