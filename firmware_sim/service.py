"""A whole restaurant at work: past days at once, then the present at a pace fit for watching."""

import random
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from firmware_sim.link import Link, Offline, Refused
from firmware_sim.table import Table, staff_for
from firmware_sim.till import Till
from firmware_sim.till_lane import FedLane
from firmware_sim.worlds.drivers.casual import Drivers
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.world import World

_PARTIES_A_DAY, _CARS_A_DAY = (45, 75), (15, 30)
_SPREAD = timedelta(minutes=90)  # of one day's visits, up to this time of day
_PAST_TABLES = 4  # since each table's uploads of each past day are a call to wait for
_SECONDS_AN_ITEM, _SECONDS_A_STEP, _KITCHEN_PACE_S = 3, 96, 90
_STAGES, _LEFT_FREE = 4, 2
_LOOPBACK = "127.0.0.1"
_FEED = {"enabled": True, "addresses": [_LOOPBACK], "port": 0}


class Service:
    def __init__(
        self, url: str, tables: list[str], till: str, staff: str, drivers: Drivers
    ) -> None:
        """`tables`, `till` and `staff` are tokens. The last is a manager's, on this machine."""
        self._dice, world = random.Random(), World(HABITS["scrolling"])
        self.tablets = [Table(Link(url, t), world, self._dice, keeps_tab=False) for t in tables]
        self._phone = Link(url, staff)
        port = self._phone.send("PUT", "/v1/till-feed", _FEED)["port"]
        self.lane = FedLane(Link(url, till), drivers, self._dice, Till(_LOOPBACK, port))
        self.parties = 0
        self._staff = staff_for(self.tablets, self._dice, _KITCHEN_PACE_S)
        self._cars = self._slow_cars()

    def play_day(self, days_ago: int) -> None:
        end = datetime.now(UTC) - timedelta(days=days_ago)
        parties = self._dice.randint(*_PARTIES_A_DAY)
        for number in range(parties):
            tablet = self.tablets[number % _PAST_TABLES]
            tablet.visit(at=end - _SPREAD * self._dice.random(), uploads=False)
        for _ in range(self._dice.randint(*_CARS_A_DAY)):
            self.lane.visit(at=end - _SPREAD * self._dice.random(), uploads=False)
        for device in (*self.tablets, self.lane):
            device.outbox.flush()
        self.parties += parties

    def start(self) -> None:
        """Fills most tables, each at another stage. One party has an allergy, and one calls."""
        seated = self.tablets[:-_LEFT_FREE]
        for stage in reversed(range(_STAGES)):
            self._catch_up(_KITCHEN_PACE_S * 1.5)
            for number, table in enumerate(seated):
                if number % _STAGES == stage and not table.guests:
                    table.seat()
                if table.guests:
                    table.go_on()
        self._catch_up(_KITCHEN_PACE_S * 0.25)
        newest = next((t for t in reversed(self.tablets) if not t.guests), self.tablets[-1])
        newest.seat(has_allergy=True).to_send.insert(1, {"kind": "call"})
        newest.go_on()
        newest.go_on()

    def play_second(self, second: int) -> None:
        """What a visitor does to the menu or to a bill may get a call refused."""
        if second % _SECONDS_AN_ITEM == 0:
            next(self._cars)
        for number, table in enumerate(self.tablets, 1):
            with suppress(Refused):
                table.poll()
                if second % _SECONDS_A_STEP == number * _SECONDS_A_STEP // len(self.tablets) - 1:
                    table.go_on()
        with suppress(Refused):
            self._staff.work(self._phone)

    def _catch_up(self, seconds: float) -> None:
        self._staff.work(self._phone)
        self._staff.skip(seconds)
        self._staff.work(self._phone)
        for table in self.tablets:
            table.poll()

    def _slow_cars(self) -> Iterator[None]:
        while True:
            with suppress(Offline):  # a visitor may switch the feed off
                yield from self.lane.drive_through()
            yield
