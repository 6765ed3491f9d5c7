"""The staff during a stress run, and their notes for the audit."""

import asyncio
import json
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from firmware_sim.link import Json
from firmware_sim.staff import CLASH, Call, Staff
from firmware_sim.stress.callers import Client
from firmware_sim.stress.room import Room
from firmware_sim.stress.wire import Reply, Target, Wire

_PHONES, _LONGEST_LOOK_S = 8, 2
_CALLS_A_SECOND = 100  # well within the rate limit of their one token


@dataclass
class Notes:
    rounds: dict[int, Json] = field(default_factory=dict)  # by serial, as first listed
    tables: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))  # by bill
    merges: list[tuple[int, int]] = field(default_factory=list)  # asked for: from, into
    spoken: list[Call] = field(default_factory=list)  # acknowledged
    closed: dict[int, Json] = field(default_factory=dict)  # by bill, the answer


class NotingStaff(Staff):
    notes: Notes

    def calls(self, tickets: list[Json], bills: list[Json]) -> list[Call]:
        calls, notes = super().calls(tickets, bills), self.notes
        for ticket in tickets:
            if ticket["kind"] == "order" and ticket["table"] in self.tables and not ticket["done"]:
                notes.rounds.setdefault(ticket["serial"], ticket)
        for bill in bills:
            if bill["table"] in self.tables:
                notes.tables[bill["id"]].add(bill["table"])
        # Noted before they are sent, since a call whose answer is lost may have worked.
        for call in calls:
            if call.bill and call.name == "merge":
                notes.merges.append((call.bill, call.body["into"]))
            elif call.bill and call.name == "move":
                notes.tables[call.bill].add(call.body["table"])
        return calls

    def hear(self, call: Call, answer: Json) -> None:
        if call.name == "spoken order":
            self.notes.spoken.append(call)
        elif call.name == "close":
            self.notes.closed[answer["id"]] = answer


class _Phone(Client):
    def expects(self, reply: Reply) -> bool:
        return reply.status < 500 and bool(CLASH.search(reply.body.decode()))

    async def look(self, listed: str) -> list[Json] | None:
        self.restart_timer()
        reply = await self.call(f"staff's {listed}", self.wire.request("GET", f"/v1/{listed}"))
        return json.loads(reply.body)[listed] if reply else None

    async def do(self, staff: Staff, calls: Sequence[tuple[float, Call]]) -> None:
        for due_s, call in calls:
            await self.wait_until(due_s)
            self.restart_timer()
            request = self.wire.request(call.method, call.path, call.body)
            if (reply := await self.call(call.name, request)) and reply.status == 200:
                staff.hear(call, json.loads(reply.body))


async def work(room: Room, staff: Staff, target: Target, token: str) -> None:
    """One of them looks at the lists, and all share what is due until the next look."""
    phones = [_Phone(room, Wire(target, token), random.Random(n)) for n in range(_PHONES)]
    look_s, due_s = min(max(staff.pace_s / 4, room.poll_s), _LONGEST_LOOK_S), 0.0
    while due_s < room.ends_s:
        await phones[0].wait_until(due_s)
        tickets, bills = await phones[0].look("tickets"), await phones[0].look("bills")
        calls = [] if tickets is None or bills is None else staff.calls(tickets, bills)
        del calls[math.ceil(_CALLS_A_SECOND * look_s) :]  # the next look finds them due again
        timed = [(due_s + look_s * n / len(calls), call) for n, call in enumerate(calls)]
        shares = (phone.do(staff, timed[n :: len(phones)]) for n, phone in enumerate(phones))
        await asyncio.gather(*shares)
        due_s = max(due_s + look_s, room.now_s)
    for phone in phones:
        phone.wire.drop()
