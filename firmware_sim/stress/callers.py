"""A device that calls at fixed times, whether or not the last answer has come.

A call that had to wait for the one before it is timed from when it was due. Otherwise a stall of
the appliance's would count as one slow call, when it held up many.
"""

import asyncio
import json
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import ClassVar

from firmware_sim.link import Json
from firmware_sim.outbox import BATCH
from firmware_sim.stress.room import Room
from firmware_sim.stress.wire import FAILURES, Reply, Wire

_DROPPED, _DOUBLED = 0.03, 0.3  # shares of the calls, and of the uploads


class Client:
    def __init__(self, room: Room, wire: Wire, dice: random.Random) -> None:
        self.room, self.wire, self._dice = room, wire, dice
        self._due_s = self._since_s = 0.0

    def expects(self, reply: Reply) -> bool:
        """Whether this refusal is no error."""
        return False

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
            if reply.status in (200, 304) or self.expects(reply):
                log.answered(name, self._due_s, self.room.now_s - self._since_s)
                return reply
            log.failed(name, self._due_s, f"HTTP {reply.status}")
        return None

    async def wait_until(self, due_s: float) -> None:
        self._due_s = self._since_s = due_s
        if (early_s := due_s - self.room.now_s) > 0:
            await asyncio.sleep(early_s)
            self._since_s = self.room.now_s
            self.room.log.lateness.append(self._since_s - due_s)

    def restart_timer(self) -> None:
        """For a call that a page makes only once the one before it is answered."""
        self._since_s = self.room.now_s

    async def _lose_signal(self, wire: Wire, request: bytes) -> None:
        """In the middle of the request, or after it, so that only the answer is lost."""
        self.room.log.faults["connections dropped"] += 1
        with suppress(*FAILURES):
            await wire.send(
                request[: self._dice.choice([len(request), self._dice.randrange(len(request))])]
            )
            await asyncio.sleep(0.001)
        wire.drop()


class Caller(Client, ABC):
    uploads: ClassVar[str]

    def __init__(self, room: Room, wire: Wire, number: int) -> None:
        super().__init__(room, wire, random.Random(f"{self.uploads} {number}"))
        self.number = number
        self.records: dict[str, Json] = {}
        self.statuses: dict[str, list[str]] = {}  # of the acknowledged records
        self.waiting: list[str] = []
        self._etag: str | None = None
        self._ids = (f"stress-{room.name}-{number}-{n}" for n in count(1))

    async def run(self) -> None:
        room, half_s = self.room, self.room.poll_s / 2
        due_s = self._dice.uniform(0, room.poll_s)
        for turn in count():
            is_poll = turn % 2 == 0
            if due_s >= room.ends_s:
                return
            if due_s - half_s < room.reconnect_s <= due_s:
                await self.wait_until(room.reconnect_s)
                self.wire.drop()
                room.log.faults["reconnected at once"] += 1
                await self.poll()
            await self.wait_until(due_s)
            await (self.poll() if is_poll else self._between_polls())
            due_s += half_s

    @abstractmethod
    async def poll(self) -> None: ...

    @abstractmethod
    async def go_on(self) -> None:
        """What the guests do between two polls."""

    @property
    def counted(self) -> list[Json]:
        """The records that say what was sold."""
        return list(self.records.values())

    async def catch_up(self) -> None:
        """After the run, it sends whatever must come before its uploads."""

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

    async def upload(self, name: str, request: bytes) -> list[Reply]:
        """Its answers, of which there are two if it was sent twice."""
        wires = [self.wire]
        if "duplicates" in self.room.faults and self._dice.random() < _DOUBLED:
            wires.append(Wire(self.wire.target, self.wire.token))
            self.room.log.faults["uploads sent twice at once"] += 1
        replies = await asyncio.gather(*(self.call(name, request, wire) for wire in wires))
        for extra in wires[1:]:
            extra.drop()
        return list(filter(None, replies))

    async def _between_polls(self) -> None:
        await self.go_on()
        if self.waiting:
            name, request = self.uploads.removesuffix("s"), self.upload_of(self.waiting[:BATCH])
            for reply in await self.upload(f"{name} upload", request):
                self.take_results(reply)
