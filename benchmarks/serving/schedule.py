"""Latency on a fixed schedule: beside the bare route, with pests, and at ten times the tablets."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.report import print_table
from benchmarks.serving import rig, stock
from firmware_sim.stress import plot
from firmware_sim.stress.devices import FIRST_POLL, POLL
from firmware_sim.stress.floor import Floor
from firmware_sim.stress.log import HEADINGS, Log
from firmware_sim.stress.run import FAULTS, Outcome, Plan, play, stress
from firmware_sim.stress.wire import Target

ROUNDS, SESSIONS = 3, 10_000
DINING_ROOM = Plan(seconds=20)
TEN_TIMES = Plan(tablets=1_600, seconds=60, poll_s=5, visit_s=120)


def poll_ms(
    logs: list[Log], calls: tuple[str, ...] = (POLL, FIRST_POLL), after_s: float = 1
) -> np.ndarray:
    """Median and p99, without the start, when every tablet connects."""
    samples = np.concatenate([log.samples(call) for log in logs for call in calls])
    return np.percentile(samples[samples[:, 0] > after_s, 1], [50, 99])


def sound(outcome: Outcome) -> Log:
    if outcome.findings:
        raise RuntimeError(outcome.findings)
    return outcome.log


def on_bare(server: rig.Server, plan: Plan, floor: Floor | None = None) -> Log:
    tablets, boards = ["0" * 43] * (plan.tablets + 2), ["0" * 43] * plan.lanes
    return play(Target(server.url), plan, stock.MENU.item_ids, tablets, boards, floor=floor)[0].log


def run(scratch: Path) -> None:
    token = stock.manager_of(folder := stock.copy_of(stock.Size(SESSIONS), scratch, "data"))
    pests = {
        "Alone": (),
        "Beside 50 stalled clients": ("stalls",),
        "Beside a runaway": ("runaway",),
    }
    logs, bares = {name: [] for name in pests}, []
    with rig.maitre(folder) as ours, rig.bare() as bare:
        for _ in range(ROUNDS):
            ours.until_idle()
            bares.append(on_bare(bare, DINING_ROOM))
            for name, faults in pests.items():
                plan = replace(DINING_ROOM, faults=faults)
                logs[name].append(sound(stress(Target(ours.url), token, plan)))
    theirs = poll_ms(bares)

    def row(name: str, some: list[Log], *calls: str) -> tuple[object, ...]:
        found, errors = poll_ms(some, *filter(None, [calls])), sum(log.error_count for log in some)
        return name, *(f"{ms:.2f}" for ms in found), f"{found[1] / theirs[1]:.2f}x", errors

    rows = [row("The bare route", bares), *(row(name, some) for name, some in logs.items())]
    rows.insert(2, row("Alone, repeated polls only", logs["Alone"], POLL))
    print_table(("All polls", "Median, ms", "p99, ms", "p99 over the bare route's", "Errors"), rows)
    print(f"\nThe runaway, in one round: {dict(logs['Beside a runaway'][-1].faults)}")


def run_ten_times(scratch: Path) -> None:
    token = stock.manager_of(folder := stock.copy_of(stock.Size(SESSIONS), scratch, "data"))
    with rig.maitre(folder) as ours:
        ours.until_idle()
        for faults in ((), FAULTS):
            outcome = stress(Target(ours.url), token, replace(TEN_TIMES, faults=faults))
            print_table(HEADINGS, sound(outcome).rows())
            print(
                f"\n{outcome.acknowledged:,} uploads, each stored once. {dict(outcome.log.faults)}"
            )
            print(
                "Memory afterwards: {:.0f} MB, or {:.0f} with shared pages twice".format(
                    *ours.memory_mb()
                )
            )
    title = "1,600 simulated tablets polling every 5 s, with every fault"
    plot.draw(outcome.log, title, Path("docs/stress.png"))
