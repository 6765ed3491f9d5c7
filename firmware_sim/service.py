"""A whole restaurant at work: past days at once, then the present at a pace fit for watching."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from firmware_sim.drivers import Drivers
from firmware_sim.habits import HABITS
from firmware_sim.lane import Lane
from firmware_sim.link import Json, Link
from firmware_sim.tablet import Tablet
from firmware_sim.world import World

_PARTIES_A_DAY, _CARS_A_DAY = (45, 75), (15, 30)
_SPREAD = timedelta(minutes=90)  # of one day's visits, up to this time of day
_SECONDS_AN_ITEM, _SECONDS_A_PARTY = 3, 20
_TICKETS_LEFT_WAITING = 3


class Service:
    def __init__(
        self, url: str, tables: list[str], till: str, staff: str, drivers: Drivers
    ) -> None:
        """`tables`, `till` and `staff` are tokens."""
        self._dice, world = random.Random(), World(HABITS["scrolling"])
        self.tablets = [Tablet(Link(url, token), world, self._dice) for token in tables]
        self.lane = Lane(Link(url, till), drivers, self._dice)
        self.parties = 0
        self._staff, self._cars = Link(url, staff), self._slow_cars()
        self._own_tickets: set[int] = set()

    def play_day(self, days_ago: int) -> None:
        end = datetime.now(UTC) - timedelta(days=days_ago)
        parties = self._dice.randint(*_PARTIES_A_DAY)
        for number in range(parties):
            tablet = self.tablets[number % len(self.tablets)]
            tablet.visit(at=end - _SPREAD * self._dice.random(), uploads=False)
        for _ in range(self._dice.randint(*_CARS_A_DAY)):
            self.lane.visit(at=end - _SPREAD * self._dice.random(), uploads=False)
        for device in (*self.tablets, self.lane):
            device.outbox.flush()
        self.parties += parties

    def play_second(self, second: int) -> None:
        if second % _SECONDS_AN_ITEM == 0:
            next(self._cars)
        if second < _TICKETS_LEFT_WAITING or second % _SECONDS_A_PARTY == 0:
            tablet = self.tablets[self.parties % len(self.tablets)]
            self._ask_staff(tablet, tablet.visit())
            self.parties += 1

    def _slow_cars(self) -> Iterator[None]:
        while True:
            yield from self.lane.drive_through()
            yield

    def _ask_staff(self, tablet: Tablet, session: Json) -> None:
        """The staff see to the oldest simulated requests, and leave a real person's alone."""
        if not session["lines"]:
            return
        kind = "bill" if self.parties % 3 == 0 else "order"
        tablet.link.send(
            "POST", "/v1/tickets", {"id": session["id"], "kind": kind, "lines": session["lines"]}
        )
        waiting = [t["serial"] for t in self._staff.get("/v1/tickets")["tickets"] if not t["done"]]
        self._own_tickets.update(waiting[-1:])
        for serial in [one for one in waiting if one in self._own_tickets][:-_TICKETS_LEFT_WAITING]:
            self._staff.send("PUT", f"/v1/tickets/{serial}", {"done": True})
            self._own_tickets.discard(serial)
