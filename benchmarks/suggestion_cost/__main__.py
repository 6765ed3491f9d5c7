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
from edge.core.settings import now
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import History, PastBasket
from edge.training.examples import BASKET_LENGTH, build_encoder
from edge.training.network import TorchNetwork
from edge.training.pipeline import pack
from edge.training.txt import OURS, TxT

SIZES, ROUNDS = (200, 2_000), 15
ROOT = Path(__file__).parents[2]


def untrained_bundle(size: int) -> bytes:
    """Weights do not change the time taken."""
    menu = restaurant.menu_of(size)
    baskets = restaurant.baskets(menu, restaurant.ORDERS, 0)
    history = History([PastBasket(basket, Context(now()), True) for basket in baskets], menu)
    encoder = build_encoder(history, BASKET_LENGTH)
    return pack(TorchNetwork(TxT(encoder, OURS).eval(), encoder, 0.5), history).data


def measure(size: int, sides: list[tuple[Path, str]], bundle: Path) -> np.ndarray:
    """(rounds, sides). They take turns, so that the machine's drift falls on all alike."""

    def started(code: Path, arm: str) -> subprocess.Popen[str]:
        command = [sys.executable, "-P", restaurant.__file__, str(size), arm, str(bundle)]
        settings, pipe = os.environ | {"PYTHONPATH": str(code)}, subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=code, env=settings, text=True)

    def a_round(side: subprocess.Popen[str]) -> float:
        print(file=side.stdin, flush=True)
        return float(next(side.stdout or iter(())))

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
            times = measure(size, [(earlier, "model"), (ROOT, "model"), (ROOT, "uplift")], bundle)
            cells = [f"{microseconds:.0f}" for microseconds in np.median(times, axis=0)]
            rows.append([f"{size:,}", *cells, f"{np.median(times[:, 2] / times[:, 0]):.2f}x"])
    print_table(["Items", f"`model` at {commit}, µs", "`model`", "`uplift`", "Ratio"], rows)


if __name__ == "__main__":
    main()
