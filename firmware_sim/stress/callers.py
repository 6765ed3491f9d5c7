"""Tablets and lanes that call at fixed times, whether or not the last answer has come.

A call that had to wait for the one before it is timed from when it was due. Otherwise a stall of
the appliance's would count as one slow call, when it held up many.
"""

import asyncio
import json
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import ClassVar

from firmware_sim.link import Json
from firmware_sim.outbox import BATCH, clock
from firmware_sim.stress.log import Log
from firmware_sim.stress.wire import FAILURES, Reply, Wire

FIRST_POLL, POLL, LANE_POLL = "first poll", "repeated poll", "lane poll"
_DROPPED, _DOUBLED = 0.03, 0.3  # shares of the calls, and of the uploads
_ITEMS_A_CAR, _POLLS_AN_ITEM = 3, 3


@dataclass
class Room:
    """What the devices of one run share."""

    name: str  # sets its records' ids apart from another run's
    items: Sequence[str]
    poll_s: float
    visit_s: float
    faults: Collection[str]
    ends_s: float
    reconnect_s: float = float("inf")
    log: Log = field(default_factory=Log)
    began: float = field(default_factory=time.perf_counter)

    @property
    def now_s(self) -> float:
        return time.perf_counter() - self.began


class Caller(ABC):
    uploads: ClassVar[str]

    def __init__(self, room: Room, wire: Wire, number: int) -> None:
        self.room, self.wire, self.number = room, wire, number
        self.records: dict[str, Json] = {}
        self.statuses: dict[str, list[str]] = {}  # of the acknowledged records
        self.waiting: list[str] = []
        self.is_audited = False
        self._dice = random.Random(f"{self.uploads} {number}")
        self._etag: str | None = None
        self._ids = (f"stress-{room.name}-{number}-{n}" for n in count(1))
        self._due_s = self._since_s = 0.0

    async def run(self) -> None:
        room, half_s = self.room, self.room.poll_s / 2
        due_s = self._dice.uniform(0, room.poll_s)
        for turn in count():
            is_poll = turn % 2 == 0
            if due_s >= room.ends_s:
                return
            if due_s - half_s < room.reconnect_s <= due_s:
                await self._wait_until(room.reconnect_s)
                self.wire.drop()
                room.log.faults["reconnected at once"] += 1
                await self.poll()
            await self._wait_until(due_s)
            await (self.poll() if is_poll else self._between_polls())
            due_s += half_s

    @abstractmethod
    async def poll(self) -> None: ...

    @abstractmethod
    async def go_on(self) -> None:
        """What the guests do between two polls."""

    def finish(self, record: Json) -> None:
        self.records[record["id"]] = record
        self.waiting.append(record["id"])

    def lines(self, items: Sequence[str]) -> list[Json]:
        """At odd prices, so that the revenue shows a record that is missing or doubled."""
        return [{"item": i, "quantity": 1, "price": self._dice.randint(200, 3000)} for i in items]

    def upload_of(self, ids: Sequence[str]) -> bytes:
        body = {self.uploads: [self.records[id] for id in ids]}
        return self.wire.request("POST", f"/v1/{self.uploads}", body)

    def take_results(self, reply: Reply) -> None:
        for result in json.loads(reply.body)["results"]:
            self.statuses.setdefault(result["id"], []).append(result["status"])
        self.waiting = [id for id in self.waiting if id not in self.statuses]

    async def call(self, name: str, request: bytes, wire: Wire | None = None) -> Reply | None:
        log, wire = self.room.log, wire or self.wire
        if self.room.now_s - self._since_s > wire.target.timeout_s:
            log.failed(name, self._due_s, "not sent in time")
        elif "drops" in self.room.faults and self._dice.random() < _DROPPED:
            await self._lose_signal(wire, request)
        else:
            try:
                reply = await wire.exchange(request)
            except FAILURES as error:
                log.failed(
                    name, self._due_s, "timed out" if isinstance(error, TimeoutError) else "cut off"
                )
                return None
            if reply.status in (200, 304):
                log.answered(name, self._due_s, self.room.now_s - self._since_s)
                return reply
            log.failed(name, self._due_s, f"HTTP {reply.status}")
        return None

    async def _wait_until(self, due_s: float) -> None:
        self._due_s = self._since_s = due_s
        if (early_s := due_s - self.room.now_s) > 0:
            await asyncio.sleep(early_s)
            self._since_s = self.room.now_s
            self.room.log.lateness.append(self._since_s - due_s)

    async def _between_polls(self) -> None:
        await self.go_on()
        if not self.waiting:
            return
        request, wires = self.upload_of(self.waiting[:BATCH]), [self.wire]
        if "duplicates" in self.room.faults and self._dice.random() < _DOUBLED:
            wires.append(Wire(self.wire.target, self.wire.token))
            self.room.log.faults["uploads sent twice at once"] += 1
        name = f"{self.uploads.removesuffix('s')} upload"
        for reply in filter(
            None, await asyncio.gather(*(self.call(name, request, w) for w in wires))
        ):
            self.take_results(reply)
        for extra in wires[1:]:
            extra.drop()

    async def _lose_signal(self, wire: Wire, request: bytes) -> None:
        """In the middle of the request, or after it, so that only the answer is lost."""
        self.room.log.faults["connections dropped"] += 1
        with suppress(*FAILURES):
            await wire.send(
                request[: self._dice.choice([len(request), self._dice.randrange(len(request))])]
            )
            await asyncio.sleep(0.001)
        wire.drop()


class Tablet(Caller):
    uploads = "sessions"
    _sequence: str | None
    _has_polled: bool

    def __init__(self, room: Room, wire: Wire, number: int) -> None:
        super().__init__(room, wire, number)
        self._seat(self._dice.uniform(0, room.visit_s))

    async def poll(self) -> None:
        request = self.wire.request("GET", f"/v1/sequence?session={self._session}", etag=self._etag)
        reply = await self.call(POLL if self._has_polled else FIRST_POLL, request)
        if reply and reply.status == 200:
            self._etag, self._sequence = reply.etag, json.loads(reply.body)["sequence_id"]
            self._has_polled = True

    async def go_on(self) -> None:
        if self._due_s >= self._leaves_s:
            items = self._dice.choices(self.room.items, k=self._dice.randint(3, 12))
            about = {
                "duration_s": self._dice.randint(1200, 4800),
                "covers": self._dice.randint(1, 6),
            }
            self.finish(
                {"id": self._session, "sequence_id": self._sequence, "lines": self.lines(items)}
                | about
            )
            self._seat(self._due_s + self.room.visit_s)

    def _seat(self, leaves_s: float) -> None:
        self._session, self._leaves_s = next(self._ids), leaves_s
        self._etag = self._sequence = None
        self._has_polled = False


class Lane(Caller):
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
