import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click
import numpy as np

from benchmarks.report import print_table
from benchmarks.suggestion_cost import restaurant
from benchmarks.suggestion_cost.restaurant import Side
from edge.core.settings import now
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import History, PastBasket
from edge.training.examples import BASKET_LENGTH, build_encoder
from edge.training.network import TorchNetwork
from edge.training.pipeline import pack
from edge.training.txt import OURS, TxT

SIZES, ROUNDS = (200, 2_000), 15
ROOT = Path(__file__).parents[2]
EARLIER = Side({"model": 1}), Side({"none": 20, "model": 80})
# Each with its place in `EARLIER`, that it is compared with.
CASES = {
    "`uplift`": (Side({"uplift": 1}), 0),
    "`uplift`, with upgrades": (Side({"uplift": 1}, True), 0),
    "Default shares": (Side({"none": 20, "uplift": 80}), 1),
    "Default shares, with upgrades": (Side({"none": 20, "uplift": 80}, True), 1),
}


def untrained_bundle(size: int) -> bytes:
    """Weights do not change the time taken."""
    menu = restaurant.menu_of(size)
    baskets = restaurant.baskets(menu, restaurant.ORDERS, 0)
    history = History([PastBasket(basket, Context(now()), True) for basket in baskets], menu)
    encoder = build_encoder(history, BASKET_LENGTH)
    return pack(TorchNetwork(TxT(encoder, OURS).eval(), encoder, 0.5), history).data


def measure(size: int, sides: list[tuple[Path, Side]], bundle: Path) -> np.ndarray:
    """(rounds, sides, 2). They take turns, so that the machine's drift falls on all alike."""

    def started(code: Path, side: Side) -> subprocess.Popen[str]:
        arguments = str(size), json.dumps(side), str(bundle)
        command = [sys.executable, "-P", restaurant.__file__, *arguments]
        settings, pipe = os.environ | {"PYTHONPATH": str(code)}, subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=code, env=settings, text=True)

    def a_round(side: subprocess.Popen[str]) -> list[float]:
        print(file=side.stdin, flush=True)
        return list(map(float, next(side.stdout or iter(())).split()))

    with ExitStack() as stack:
        running = [stack.enter_context(started(*side)) for side in sides]
        return np.array([list(map(a_round, running)) for _ in range(ROUNDS)])


@click.command()
@click.option("--commit", default="80e6012", help="By default, the last one before `uplift`.")
def main(commit: str) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        tree = subprocess.check_output(["git", "archive", commit, "edge"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=tree, cwd=(earlier := Path(name)), check=True)
        for size in SIZES:
            (bundle := earlier / "model.bundle").write_bytes(untrained_bundle(size))
            sides = [(earlier, side) for side in EARLIER] + [(ROOT, s) for s, _ in CASES.values()]
            times = measure(size, sides, bundle).swapaxes(0, 1)
            for (case, (_, base)), own in zip(CASES.items(), times[len(EARLIER) :], strict=True):
                spent = (f"{np.median(side[:, 0]):.0f}" for side in (times[base], own))
                ratios = (f"{ratio:.2f}x" for ratio in np.median(own / times[base], axis=0))
                rows.append([f"{size:,}", case, *spent, *ratios])
    headings = "Items", "Cars", f"At {commit}, µs", "Today, µs", "Ratio", "With background work"
    print_table(list(headings), rows)


if __name__ == "__main__":
    main()
