"""Each call at saturation, beside version 0.1.0 serving a copy of the same data folder."""

import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.report import print_table
from benchmarks.serving import rig, wrk
from benchmarks.serving.throughput import DEVICES, SECONDS, SESSIONS, Requests

COMMIT, ROUNDS = "b8bf002", 5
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
    with (
        rig.maitre(copy) as new,
        rig.maitre(code / "data", code=code) as old,
        new.link(token) as new_link,
        old.link(token) as old_link,
    ):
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


def _rate(server: rig.Server, requests: list[bytes], both: tuple[rig.Server, ...]) -> float:
    for sharing_the_core in both:
        sharing_the_core.until_idle()
    found = wrk.load(server.url, SECONDS, requests)
    if found.failed or DEVICES < len(requests) < found.requests:
        raise RuntimeError(f"calls failed, or were not all new: {found}")
    return found.per_second
