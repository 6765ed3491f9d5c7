"""Clients that misbehave from start to end. Each runs until it is cancelled."""

import asyncio
from contextlib import suppress
from itertools import count

from firmware_sim.stress.room import Room
from firmware_sim.stress.wire import FAILURES, Wire

STALLED, RUNAWAY_CONNECTIONS = 50, 32
_AFTER_A_FAILURE_S = 0.5


async def stall(room: Room, wire: Wire, number: int) -> None:
    """Stops in the head, in the body, or before hanging up. Cut off, it starts again."""
    whole = wire.request("POST", "/v1/sessions", {"sessions": []})
    last = wire.request("GET", "/v1/menu").replace(b"\r\n", b"\r\nConnection: close\r\n", 1)
    part = (whole[:40], whole[:-5], last)[number % 3]
    try:
        while True:
            with suppress(*FAILURES):
                reader = await wire.send(part)
                room.log.faults["clients stalled"] += 1
                await (asyncio.Event().wait() if part is last else reader.read())
            wire.drop()
            await asyncio.sleep(_AFTER_A_FAILURE_S)
    finally:
        wire.drop()


async def run_away(room: Room, wire: Wire, number: int) -> None:
    """Opens a new session with every call, as fast as it is answered, and heeds no 429."""
    try:
        for session in count():
            path = f"/v1/sequence?session=runaway-{room.name}-{number}-{session}"
            try:
                status = (await wire.exchange(wire.request("GET", path))).status
                room.log.faults[f"runaway's calls answered {status}"] += 1
            except FAILURES:
                await asyncio.sleep(_AFTER_A_FAILURE_S)
    finally:
        wire.drop()
