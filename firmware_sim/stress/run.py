"""One stress run, from pairing its devices to the audit."""

import asyncio
import gc
import resource
import secrets
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from firmware_sim.link import Json, Link, Refused
from firmware_sim.picking import Picker
from firmware_sim.stress import audit, pests, shift
from firmware_sim.stress.audit import Sales
from firmware_sim.stress.bill_audit import Evidence
from firmware_sim.stress.callers import Caller
from firmware_sim.stress.devices import LaneCaller, TabletCaller
from firmware_sim.stress.floor import Floor
from firmware_sim.stress.log import Log
from firmware_sim.stress.room import Room
from firmware_sim.stress.tables import TableCaller
from firmware_sim.stress.wire import Target, Wire

FAULTS = ("drops", "duplicates", "reconnects", "stalls", "runaway", "printer")
_ATTEMPTS = 5  # closing every bill may meet the rate limit


@dataclass(frozen=True)
class Plan:
    tablets: int = 160
    lanes: int = 2
    seconds: float = 60
    poll_s: float = 1
    visit_s: float = 60
    faults: Collection[str] = ()
    has_staff: bool = False  # without, tablets send no tickets
    has_printer: bool = False  # on loopback


class Outcome(NamedTuple):
    log: Log
    acknowledged: int
    findings: list[str]
    evidence: Evidence | None = None  # of a run with staff


def stress(
    target: Target, manager: str, plan: Plan, on_start: Callable[[Room], None] = lambda room: None
) -> Outcome:
    """`on_start` gets the room, whose `ends_s` it may bring forward."""
    with ExitStack() as stack:
        link = Link(target.url, manager, _ATTEMPTS, timeout_s=target.timeout_s, tls=target.tls)
        menu = stack.enter_context(closing(link)).get("/v1/menu")
        if not (items := list(Picker(menu).items)):
            raise Refused("the appliance has no menu; import one first")
        tablets = _paired(link, "tablet", plan.tablets + 2)
        boards, floor = _paired(link, "board", plan.lanes), None
        if plan.has_staff:
            (floor := Floor(menu, plan.tablets, plan.visit_s, manager)).open(link)
            if plan.has_printer:
                stack.enter_context(floor.printing(link))
        before = link.get("/v1/status")
        room, callers = play(target, plan, items, tablets, boards, on_start, floor)
        link.close()  # it has been idle for too long
        findings, evidence = _audit(link, callers, floor, before)
    return Outcome(room.log, sum(len(c.statuses) for c in callers), findings, evidence)


def _audit(
    link: Link, callers: Sequence[Caller], floor: Floor | None, before: Json
) -> tuple[list[str], Evidence | None]:
    unanswered = ["The uploads could not be checked, as they were not all answered."]
    if not audit.send(callers, lambda caller: caller.waiting):
        return unanswered, None
    tables = [caller for caller in callers if isinstance(caller, TableCaller)]
    evidence = floor.close(link, tables) if floor else None
    after = link.get("/v1/status")
    if not audit.send(callers, lambda caller: list(caller.records)):
        return unanswered, None
    findings = list(audit.findings(callers, before, after, evidence.sales if evidence else Sales()))
    if refused := sum(len(table.refused) for table in tables):
        findings.append(f"{refused:,} tickets were refused, or called conflicts.")
    return [*(evidence.findings() if evidence else ()), *findings], evidence


def play(
    target: Target,
    plan: Plan,
    items: Sequence[str],
    tablets: Sequence[str],
    boards: Sequence[str],
    on_start: Callable[[Room], None] = lambda room: None,
    floor: Floor | None = None,
) -> tuple[Room, list[Caller]]:
    """The schedule alone. The last two of the tablets' tokens are for the pests."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    room = Room(secrets.token_hex(4), items, plan.poll_s, plan.visit_s, plan.faults, plan.seconds)
    if "reconnects" in plan.faults:
        room.reconnect_s = plan.seconds / 2
    tablet = partial(TableCaller, picker=floor.picker) if floor else TabletCaller
    callers: list[Caller] = [
        kind(room, Wire(target, token), number)
        for kind, tokens in ((tablet, tablets[:-2]), (LaneCaller, boards))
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
        work = [caller.run() for caller in callers]
        if floor:
            work.append(shift.work(room, floor.staff, target, floor.token))
            if "printer" in plan.faults:
                others.append(asyncio.create_task(floor.break_printer(room)))
        await asyncio.gather(*work)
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
