"""What a tablet and a lane do at each of their turns."""

import json
from itertools import count

from firmware_sim.link import Json
from firmware_sim.outbox import clock
from firmware_sim.stress.callers import Caller
from firmware_sim.stress.room import Room
from firmware_sim.stress.wire import Wire
from firmware_sim.visit import Visit

FIRST_POLL, POLL, LANE_POLL = "first poll", "repeated poll", "lane poll"
_ITEMS_A_CAR, _POLLS_AN_ITEM = 3, 3


class TabletCaller(Caller):
    """It keeps its own tab, and sends no tickets."""

    uploads = "sessions"
    guests: Visit
    _sequence: str | None
    _has_polled: bool

    def __init__(self, room: Room, wire: Wire, number: int) -> None:
        super().__init__(room, wire, number)
        self._next_s = self._dice.uniform(0, room.visit_s)
        self.seat(Visit(next(self._ids)))

    async def poll(self) -> None:
        request = self.wire.request("GET", f"/v1/sequence?{self.guests.query}", etag=self._etag)
        reply = await self.call(POLL if self._has_polled else FIRST_POLL, request)
        if reply and reply.status == 200:
            self._etag, self._sequence = reply.etag, json.loads(reply.body)["sequence_id"]
            self._has_polled = True

    async def go_on(self) -> None:
        if self._due_s >= self._next_s:
            items = self._dice.choices(self.room.items, k=self._dice.randint(3, 12))
            self.finish(self.session(self.lines(items)))
            self.seat(Visit(next(self._ids)))
            self._next_s = self._due_s + self.room.visit_s

    def session(self, lines: list[Json]) -> Json:
        about = {"duration_s": self._dice.randint(1200, 4800), "covers": self._dice.randint(1, 6)}
        return {"id": self.guests.id, "sequence_id": self._sequence, "lines": lines} | about

    def seat(self, guests: Visit) -> None:
        self.guests, self._has_polled = guests, False
        self._etag = self._sequence = None


class LaneCaller(Caller):
    uploads = "orders"

    def __init__(self, room: Room, wire: Wire, number: int) -> None:
        super().__init__(room, wire, number)
        self._path, self._turns = f"/v1/lanes/stress-{number}", count()
        self._order, self._basket = next(self._ids), list[str]()

    async def poll(self) -> None:
        if reply := await self.call(
            LANE_POLL, self.wire.request("GET", self._path, etag=self._etag)
        ):
            self._etag = reply.etag

    async def go_on(self) -> None:
        if next(self._turns) % _POLLS_AN_ITEM:
            return
        if len(self._basket) == _ITEMS_A_CAR:
            self.finish({"id": self._order, "at": clock(), "lines": self.lines(self._basket)})
            self._order, self._basket = next(self._ids), []
            return
        self._basket.append(self._dice.choice(self.room.items))
        car = {"order": self._order, "basket": self._basket}
        await self.call("new basket", self.wire.request("PUT", self._path, car))
