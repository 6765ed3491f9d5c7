"""One stress run, from pairing its devices to the audit."""

import asyncio
import gc
import resource
import secrets
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from firmware_sim.link import Link, Refused
from firmware_sim.stress import audit, pests
from firmware_sim.stress.callers import Caller
from firmware_sim.stress.devices import LaneCaller, TabletCaller
from firmware_sim.stress.log import Log
from firmware_sim.stress.room import Room
from firmware_sim.stress.wire import Target, Wire

FAULTS = ("drops", "duplicates", "reconnects", "stalls", "runaway")


@dataclass(frozen=True)
class Plan:
    tablets: int = 160
    lanes: int = 2
    seconds: float = 60
    poll_s: float = 1
    visit_s: float = 60
    faults: Collection[str] = ()


class Outcome(NamedTuple):
    log: Log
    acknowledged: int
    findings: list[str]


def stress(
    target: Target, manager: str, plan: Plan, on_start: Callable[[Room], None] = lambda room: None
) -> Outcome:
    """`on_start` gets the room, whose `ends_s` it may bring forward."""
    with closing(Link(target.url, manager, timeout_s=target.timeout_s, tls=target.tls)) as link:
        categories = link.get("/v1/menu")["categories"]
        if not (items := [item["id"] for category in categories for item in category["items"]]):
            raise Refused("the appliance has no menu; import one first")
        tablets, boards = (
            _paired(link, "tablet", plan.tablets + 2),
            _paired(link, "board", plan.lanes),
        )
        before = link.get("/v1/status")
        room, callers = play(target, plan, items, tablets, boards, on_start)
        link.close()  # it has been idle for too long
        after = audit.send(callers, lambda caller: caller.waiting) and link.get("/v1/status")
    findings = ["The uploads could not be checked, as they were not all answered."]
    if after and audit.send(callers, lambda caller: list(caller.records)):
        findings = list(audit.findings(callers, before, after))
    return Outcome(room.log, sum(len(caller.statuses) for caller in callers), findings)


def play(
    target: Target,
    plan: Plan,
    items: Sequence[str],
    tablets: Sequence[str],
    boards: Sequence[str],
    on_start: Callable[[Room], None] = lambda room: None,
) -> tuple[Room, list[Caller]]:
    """The schedule alone. The last two of the tablets' tokens are for the pests."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    room = Room(secrets.token_hex(4), items, plan.poll_s, plan.visit_s, plan.faults, plan.seconds)
    if "reconnects" in plan.faults:
        room.reconnect_s = plan.seconds / 2
    callers: list[Caller] = [
        kind(room, Wire(target, token), number)
        for kind, tokens in ((TabletCaller, tablets[:-2]), (LaneCaller, boards))
        for number, token in enumerate(tokens, 1)
    ]

    async def everyone() -> None:
        stalls = range(pests.STALLED * ("stalls" in plan.faults))
        floods = range(pests.RUNAWAY_CONNECTIONS * ("runaway" in plan.faults))
        others = [
            *(asyncio.create_task(pests.stall(room, Wire(target, tablets[-2]), n)) for n in stalls),
            *(
                asyncio.create_task(pests.run_away(room, Wire(target, tablets[-1]), n))
                for n in floods
            ),
        ]
        room.began = time.perf_counter()
        on_start(room)
        await asyncio.gather(*(caller.run() for caller in callers))
        for caller in callers:
            caller.wire.drop()
        for task in others:
            task.cancel()

    gc.freeze()  # a long collection here would pass for the appliance's delay
    asyncio.run(everyone())
    gc.unfreeze()
    return room, callers


def _paired(link: Link, role: str, count: int) -> list[str]:
    """Under the same names each time, so that runs do not add up in the list of devices."""
    names = [f"Stress {role} {number}" for number in range(1, count + 1)]
    return list(link.send("POST", "/v1/devices", {"role": role, "names": names})["tokens"])
