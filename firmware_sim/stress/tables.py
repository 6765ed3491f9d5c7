"""A tablet that sends rounds, with the polls that the tablet's page makes."""

import asyncio
import json
import time
from collections import deque
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from firmware_sim.link import Json
from firmware_sim.picking import Picker
from firmware_sim.stress.devices import TabletCaller
from firmware_sim.stress.room import Room
from firmware_sim.stress.wire import FAILURES, Reply, Wire
from firmware_sim.visit import OWN_TAB_EVERY, ROUNDS, Visit, allergies

TABLE_POLL, MENU_POLL, WARNINGS_POLL = "table poll", "menu poll", "warnings poll"
STEPS = ROUNDS + 2  # of a visit: its rounds, asking for the bill, and paying
_TABLE_EVERY, _MENU_EVERY = 2, 8  # polls
_RETRY_S = 0.5


class Sent(NamedTuple):
    ticket: Json
    guests: Visit
    at: float  # its first try, by `time.monotonic`


def table_name(number: int) -> str:
    return f"Stress tablet {number}"


def keeps_tab(number: int) -> bool:
    return number % OWN_TAB_EVERY == 0


class TableCaller(TabletCaller):
    def __init__(self, room: Room, wire: Wire, number: int, picker: Picker) -> None:
        super().__init__(room, wire, number)
        self.acknowledged: list[Sent] = []
        self.refused: list[Sent] = []
        self._picker, self._queue = picker, deque[Sent]()
        self._etags: dict[str, str | None] = {}
        self._polls = count(number)
        self._next_s /= STEPS
        self._seat_new()
        # So that the tables are not all at one stage.
        for _ in range(self._dice.randrange(max(len(self.guests.to_send) - 1, 1))):
            del self.guests.to_send[1]

    @property
    def counted(self) -> list[Json]:
        return super().counted if keeps_tab(self.number) else []

    async def poll(self) -> None:
        await super().poll()
        turn, guests = next(self._polls), self.guests
        if turn % _MENU_EVERY == 0:
            await self._get(MENU_POLL, "/v1/menu")
            if guests.avoided and guests.sent:
                await self._get(WARNINGS_POLL, f"/v1/warnings?session={guests.id}")
        if turn % _TABLE_EVERY == 0 and not guests.keeps_tab:
            reply = await self._get(TABLE_POLL, f"/v1/table?session={guests.id}")
            if reply and reply.status == 200:
                self._follow(json.loads(reply.body))

    async def go_on(self) -> None:
        guests = self.guests
        if self._due_s >= self._next_s:
            self._next_s = self._due_s + self.room.visit_s / STEPS
            if guests.to_send:
                self._queue.append(Sent(guests.next_ticket(), guests, time.monotonic()))
            elif not (guests.has_a_bill or self._queue):
                self._leave()
        while self._queue and self._take(await self.upload("ticket", self._first_ticket())):
            self.restart_timer()

    async def catch_up(self) -> None:
        while self._queue:
            with suppress(*FAILURES):
                reply = await self.wire.exchange(self._first_ticket())
                if self._take([reply] if reply.status in (200, 422) else []):
                    continue
            await asyncio.sleep(_RETRY_S)

    def _first_ticket(self) -> bytes:
        waited = {"waited_s": round(time.monotonic() - self._queue[0].at, 1)}
        return self.wire.request("POST", "/v1/tickets", self._queue[0].ticket | waited)

    def _take(self, replies: list[Reply]) -> bool:
        if replies:
            statuses = {json.loads(reply.body).get("status") for reply in replies}
            is_taken = statuses <= {"stored", "duplicate"}
            (self.acknowledged if is_taken else self.refused).append(self._queue.popleft())
        return bool(replies)

    async def _get(self, name: str, path: str) -> Reply | None:
        self.restart_timer()
        reply = await self.call(name, self.wire.request("GET", path, etag=self._etags.get(name)))
        if reply and reply.status == 200:
            self._etags[name] = reply.etag
        return reply

    def _follow(self, table: Json) -> None:
        if table["state"] == "closed":
            self._leave()
        elif table["state"] == "moved":
            self._seat_new()
        elif table["other"] and not self.guests.has_a_bill:
            self._seat_and_plan(Visit.carrying_on(table["other"]))

    def _leave(self) -> None:
        if self.guests.sent or self.guests.carries_on:
            stars = {"feedback": {"food": self._dice.randint(1, 5)}}
            self.finish(self.session(self.guests.lines) | stars)
        self._seat_new()

    def _seat_new(self) -> None:
        avoided = allergies(self._picker, self._dice)
        self._seat_and_plan(Visit(next(self._ids), keeps_tab(self.number), avoided))

    def _seat_and_plan(self, guests: Visit) -> None:
        offered = self._picker.on_sale(guests.avoided)
        items = offered and self._dice.choices(offered, k=self._dice.randint(3, 12))
        guests.plan(items, self._picker, self._dice)
        self.seat(guests)
        self._etags.pop(TABLE_POLL, None)
