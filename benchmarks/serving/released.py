"""Beside version 0.1.0, on copies of one data folder: commands, one session, and each call."""

import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray

from benchmarks.machine import cost_of
from benchmarks.report import print_table
from benchmarks.serving import rig, stock, wrk
from benchmarks.serving.throughput import DEVICES, SECONDS, SESSIONS, Requests
from edge.db import Db
from firmware_sim.link import Link

COMMIT, ROUNDS = "b8bf002", 5
_PARTIES, _LEARNING_S = 110, 0.6  # enough for each refit that waits for a share of new sessions
# Run by that version, since it cannot open a folder in today's format.
_STOCK = f"""
import sys, pathlib
from benchmarks.serving import stock
print(stock.manager_of(stock.copy_of({SESSIONS}, pathlib.Path(sys.argv[1]), "data")))
"""


def run(scratch: Path) -> None:
    (code := scratch.absolute() / COMMIT).mkdir(exist_ok=True)
    tree = subprocess.check_output(["git", "archive", COMMIT], cwd=rig.ROOT)
    subprocess.run(["tar", "-x"], input=tree, cwd=code, check=True)
    command = [sys.executable, "-c", _STOCK, code]
    token = subprocess.check_output(command, text=True, **rig.running(code)).split()[-1]
    shutil.rmtree(copy := code / "upgraded", ignore_errors=True)
    shutil.copytree(code / "data", copy)
    Db(copy).close()
    _compare_commands({rig.ROOT: copy, code: code / "data"}, code / "export")
    with (
        rig.maitre(copy) as new,
        rig.maitre(code / "data", code=code) as old,
        new.link(token) as new_link,
        old.link(token) as old_link,
    ):
        _compare_sessions([(new, new_link), (old, old_link)])
        sides = [
            (new, Requests(new.url, new_link).kinds()),
            (old, Requests(old.url, old_link).kinds()),
        ]
        rows = []
        for name in sides[0][1]:
            rounds = []
            for _ in range(ROUNDS):  # in turns, so that the machine's drift falls on both alike
                ours, theirs = (_rate(server, kinds[name](), (new, old)) for server, kinds in sides)
                rounds.append((ours, theirs, ours / theirs))
            ours, theirs, ratio = map(median, zip(*rounds, strict=True))
            rows.append((name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ratio:.2f}x"))
        for link in (new_link, old_link):
            source = link.send("POST", "/v1/suggestions", {"order": "last", "basket": []})["source"]
            if source != "model":
                raise RuntimeError(f"suggestions came from {source}")
    print_table(("Call", "A second", "Version 0.1.0", "Ratio"), rows)


def _compare_commands(folders: dict[Path, Path], out: Path) -> None:
    def spent(code: Path, *arguments: object) -> float:
        shutil.rmtree(out, ignore_errors=True)
        settings = rig.running(code)
        settings["env"] |= {"MAITRE_DATA": str(folders[code]), "PYTHONDONTWRITEBYTECODE": ""}
        return cost_of([sys.executable, "-m", "edge", *arguments], **settings).processor_s

    rows = []
    for arguments in (["--help"], ["export", "--out", out]):
        rounds = [[spent(code, *arguments) for code in folders] for _ in range(3)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        rows.append((arguments[0], f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x"))
    print_table(("Command", "Processor time, s", "Version 0.1.0", "Faster by"), rows)


def _compare_sessions(sides: list[tuple[rig.Server, Link]]) -> None:
    """One at a time, each with time to be learned from, less what the server spends when idle."""

    def spent(work: Callable[[Link, int], None], count: int) -> NDArray[np.float64]:
        for server, _ in sides:
            server.until_idle()
        clocks = [rig.processor_clock(server.family[-1].pid) for server, _ in sides]
        before = np.array([*map(time.clock_gettime, clocks)])
        for number in range(count):
            for _, link in sides:
                work(link, number)
            time.sleep(_LEARNING_S)
        return 1000 * ([*map(time.clock_gettime, clocks)] - before) / count

    def dine(link: Link, number: int) -> None:
        shown = link.get(f"/v1/sequence?session=one-{number}")["sequence_id"]
        lines = [{"item": item, "quantity": 1} for item in stock.picks(random.Random(number), 14)]
        record = {"id": f"one-{number}", "sequence_id": shown, "duration_s": 1800, "lines": lines}
        link.send("POST", "/v1/sessions", {"sessions": [record]})

    for _, link in sides:
        link.get_within("/readyz", 60)
    time.sleep(10)  # for what waits until the appliance is warm
    ours, theirs = spent(dine, _PARTIES) - spent(lambda *_: None, 10)
    print_table(
        ("One session with its learning, ms", "Version 0.1.0", "Cheaper by"),
        [(f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}x")],
    )


def _rate(server: rig.Server, requests: list[bytes], both: tuple[rig.Server, ...]) -> float:
    for sharing_the_core in both:
        sharing_the_core.until_idle()
    found = wrk.load(server.url, SECONDS, requests)
    if found.failed or DEVICES < len(requests) < found.requests:
        raise RuntimeError(f"calls failed, or were not all new: {found}")
    return found.per_second
