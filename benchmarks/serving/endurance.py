"""Killed over and over, left under load, and left alone."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue

import numpy as np

from benchmarks.machine import free_port
from benchmarks.report import print_table
from benchmarks.serving import rig, schedule, stock
from edge.db import integrity
from edge.db.database import DATABASE_NAME
from firmware_sim.stress.run import FAULTS, Plan, stress
from firmware_sim.stress.wire import Target

KILLS, SOAK_S, IDLE_S = 200, 20 * 60, 3600
_SOAK_PARTS = 5
_WRITTEN = "For", "Bytes written", "As the kernel counts them"


def run_kills(scratch: Path) -> None:
    """A quarter of the kills come while it starts, and the rest while uploads pour in."""
    token = stock.manager_of(folder := stock.copy_of(stock.Size(1_000), scratch, "data"))
    port, dice, rooms = free_port(), random.Random(0), SimpleQueue()
    plan = Plan(tablets=40, seconds=3600, poll_s=0.1, visit_s=0.5, faults=("duplicates",))
    with ThreadPoolExecutor(1) as thread, ExitStack() as running:
        server = running.enter_context(rig.maitre(folder, port))
        outcome = thread.submit(stress, Target(server.url, timeout_s=3), token, plan, rooms.put)
        room, menus = rooms.get(timeout=60), 0
        try:
            for kill in range(1, KILLS + 1):
                time.sleep(dice.uniform(0, 0.6))
                running.close()
                is_asked = kill % 4 != 1 or kill == KILLS
                server = running.enter_context(rig.maitre(folder, port, wait=is_asked))
                if is_asked:
                    with server.link(token) as link:
                        shown = link.get(f"/v1/sequence?session=after-{kill}")["categories"]
                    menus += sum(len(category["items"]) for category in shown) == 290
        finally:
            room.ends_s = 0
        found = outcome.result()
    integrity.require_sound(folder / DATABASE_NAME)
    cut_off = sum(found.log.errors[call].total() for call in ("session upload", "order upload"))
    print_table(
        (
            "Kills",
            "Whole menus",
            "Acknowledged uploads",
            "Uploads that got no answer",
            "Findings",
            "Set aside",
        ),
        [
            (
                KILLS,
                f"{menus} of {KILLS * 3 // 4}",
                f"{found.acknowledged:,}",
                f"{cut_off:,}",
                found.findings or "none",
                len(list(folder.glob("set-aside-*"))),
            )
        ],
    )


def run_soak(scratch: Path) -> None:
    token = stock.manager_of(folder := stock.copy_of(stock.Size(100_000), scratch, "data"))
    plan, samples, ended = Plan(seconds=SOAK_S, visit_s=20, faults=FAULTS), [], threading.Event()
    with rig.maitre(folder) as server:
        server.until_idle()

        def sample() -> None:
            while not ended.wait(2):
                samples.append((*server.memory_mb(), server.open_files()))

        threading.Thread(target=sample, daemon=True).start()
        outcome = stress(Target(server.url), token, plan)
        ended.set()
    log, minutes = schedule.sound(outcome), SOAK_S // 60 // _SOAK_PARTS
    parts = np.array_split(np.array(samples[: SOAK_S // 2 - 5]), _SOAK_PARTS)
    print_table(
        (
            "Minutes",
            "Memory, median MB",
            "Highest",
            "With shared pages twice",
            "Open files, median",
        ),
        (
            (
                f"{n * minutes} to {(n + 1) * minutes}",
                *(
                    f"{x:.0f}"
                    for x in (np.median(p[:, 0]), p[:, 0].max(), *np.median(p[:, 1:], axis=0))
                ),
            )
            for n, p in enumerate(parts)
        ),
    )
    print(f"\n{outcome.acknowledged:,} uploads, each stored once; {log.error_count} errors.")
    print(dict(log.faults))


def run_writes(scratch: Path) -> None:
    """One session at a time, as in a restaurant, so that no two share a commit."""
    token = stock.manager_of(folder := stock.copy_of(stock.Size(100_000), scratch, "data"))
    with rig.maitre(folder) as server:
        server.until_idle()
        before = server.written_bytes()
        plan = Plan(tablets=8, lanes=0, seconds=30, poll_s=0.1, visit_s=0.2)
        sessions = stress(Target(server.url), token, plan).acknowledged
        each = (server.written_bytes() - before) / sessions
    print_table(
        _WRITTEN, [(f"A session, of {sessions:,}", *(f"{size / 1e3:,.0f} kB" for size in each))]
    )


def run_idle(scratch: Path) -> None:
    """Two appliances side by side: one that nobody calls, and one whose 160 tablets only poll."""
    folders = [stock.copy_of(stock.Size(1_000), scratch, name) for name in ("alone", "polled")]
    token = stock.manager_of(folders[1])
    with rig.maitre(folders[0]) as alone, rig.maitre(folders[1]) as polled, ExitStack() as links:
        with polled.link(token) as link:
            names = [str(number) for number in range(160)]
            tokens = link.send("POST", "/v1/devices", {"role": "tablet", "names": names})["tokens"]
        tablets = [links.enter_context(polled.link(one)) for one in tokens]

        def poll_for(seconds: float) -> np.ndarray:
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                for tablet in tablets:
                    tablet.get("/v1/sequence?session=seated")
                time.sleep(30)
            return np.array([server.written_bytes() for server in (alone, polled)])

        before, after = poll_for(90), poll_for(IDLE_S)
    names = "An hour with no calls", "An hour of repeated polls"
    print_table(
        _WRITTEN, [(name, *sizes) for name, sizes in zip(names, after - before, strict=True)]
    )
