"""Invented orders, and a till that is wired to an appliance in the test's process."""

import time
from contextlib import closing

from edge.tills.model.events import Decimals
from edge.tills.model.xenial.reader import PosOutputReader
from firmware_sim.till import Rung, Till, TillOrder
from tests.support import eventually

BURGER = Rung("Burger", 1250, plu="101", qualifiers=["No onion", "Bacon"], tax=100)
FRIES, COLA = Rung("Fries", 600, 2, "102", tax=48), Rung("Cola", 400, plu="103", tax=32)
ON = {"enabled": True, "addresses": ["127.0.0.1"], "port": 0}


def car(number, *lines, began=None, terminal="0"):
    return TillOrder(number, began or time.time(), lines, terminal)


def whole(order, ending="Finished"):
    return [*order.ringing_up(), order.message(ending)]


def read(*pieces, decimals=(2, 2)):
    reader = PosOutputReader(Decimals(*decimals))
    return [*(heard for piece in pieces for heard in reader.read(piece)), *reader.end()]


class Wired(closing):
    def __init__(self, appliance, **setup):
        self.appliance, self.manager = appliance, appliance.device("manager")
        self.port = self.manager.put("/v1/till-feed", **ON | setup)["port"]
        self.till = Till("127.0.0.1", self.port)
        super().__init__(self.till)

    def __enter__(self):
        return self

    @property
    def status(self):
        return self.manager.get("/v1/till-feed")

    def send(self, *messages, junk=b""):
        """Returns once each of the messages has been read."""
        feed = self.appliance.feed
        wanted = feed.status.messages + len(messages)
        self.till.send(junk + b"".join(messages))
        deadline = time.monotonic() + 60
        while feed.status.messages < wanted:
            assert time.monotonic() < deadline, feed.status
            time.sleep(0.0002)

    def lane(self, name="1"):
        return self.manager.get(f"/v1/lanes/{name}")

    def totals(self):
        eventually(lambda: self.appliance.feed.store() or not self.appliance.feed.status.waiting)
        return self.manager.totals("orders")
