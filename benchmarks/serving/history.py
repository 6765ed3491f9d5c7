"""What ten times the history costs: polls, taking in sessions, memory and starting up."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.report import print_table
from benchmarks.serving import rig, schedule, stock
from firmware_sim.stress.run import Plan, stress
from firmware_sim.stress.wire import Target

SIZES, ROUNDS, STARTS = (10_000, 100_000), 2, 7
# Enough sessions for the verdict, which is looked at with each 1% more, to be in the cost.
BUSY = Plan(seconds=30, visit_s=4)


def first_poll_s(folder: Path, token: str) -> float:
    with rig.maitre(folder) as server, server.link(token) as link:
        if not link.get(f"/v1/sequence?session={random.random()}")["sequence_id"]:
            raise RuntimeError("the first poll got no sequence")
        return time.perf_counter() - server.began


@contextmanager
def peak_memory(server: rig.Server) -> Iterator[list[tuple[float, float]]]:
    samples, ended = [server.memory_mb()], threading.Event()

    def sample() -> None:
        while not ended.wait(0.25):
            with suppress(psutil.NoSuchProcess):
                samples.append(server.memory_mb())

    (thread := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        ended.set()
        thread.join()


def under_load(server: rig.Server, token: str) -> tuple[float, ...]:
    server.until_idle()
    calm = schedule.sound(stress(Target(server.url), token, Plan(seconds=15)))
    spent = server.processor_s()
    with peak_memory(server) as memory:
        busy = schedule.sound(stress(Target(server.url), token, BUSY))
        server.until_idle()
    uploads = busy.samples("session upload")[:, 1]
    cost_ms = 1000 * (server.processor_s() - spent) / len(uploads)
    return (
        *schedule.poll_ms([calm]),
        median(uploads),
        cost_ms,
        median(one[0] for one in memory),
        *map(max, zip(*memory, strict=True)),
    )


def run(scratch: Path) -> None:
    folders = {
        size: stock.copy_of(stock.Size(size), scratch, f"data-{size}") for size in (0, *SIZES)
    }
    tokens = {size: stock.manager_of(folder) for size, folder in folders.items()}
    rounds = {size: [] for size in SIZES}
    with rig.maitre(folders[SIZES[0]]) as small, rig.maitre(folders[SIZES[1]]) as large:
        large.until_idle()
        for _ in range(ROUNDS):
            for size, server in zip(SIZES, (small, large), strict=True):
                rounds[size].append(under_load(server, tokens[size]))
    names = (
        *("Poll, median ms", "Poll, p99 ms", "Upload, median ms", "Processor time a session, ms"),
        *("Median memory, MB", "Peak memory, MB", "Peak with shared pages counted twice, MB"),
    )
    columns = [
        [
            (max if "Peak" in name else median)(some)
            for name, *some in zip(names, *rounds[size], strict=True)
        ]
        for size in SIZES
    ]
    rows = [
        (n, f"{a:.3g}", f"{b:.3g}", f"{b / a:.2f}x")
        for n, a, b in zip(names, *columns, strict=True)
    ]
    print_table(("", *(f"{size:,} sessions" for size in SIZES), "Ratio"), rows)

    starts = [
        [first_poll_s(folders[size], tokens[size]) for size in folders] for _ in range(STARTS)
    ]
    took = list(map(median, zip(*starts, strict=True)))
    print_table(
        ("Sessions", "To the first poll's answer, s", "Ratio", "Database, MB"),
        (
            (
                f"{size:,}",
                f"{s:.2f}",
                f"{s / took[0]:.2f}x",
                f"{(folder / 'maitre.db').stat().st_size / 1e6:.1f}",
            )
            for (size, folder), s in zip(folders.items(), took, strict=True)
        ),
    )
