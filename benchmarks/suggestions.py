"""Default training on a file's first 90% of orders, scored on the rest through the serving path."""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.report import print_table
from edge.appliance.importing import import_orders
from edge.experiments.arms import BoardArm
from edge.importers.order_file import Options
from edge.restaurant.rules import Rules
from edge.restaurant.settings import Settings
from edge.store import creation, menus
from edge.store.database import Store
from edge.suggesting.chain import Chain
from edge.suggesting.counts import Basket, Counts
from edge.suggesting.model import Model
from edge.training.examples import PastBasket
from edge.training.fitting import Recipe
from edge.training.pipeline import History, train
from edge.training.scoring import accuracy

RESAMPLES = 2_000


def imported(file: Path, settings: Settings) -> tuple[History, Rules]:
    with tempfile.TemporaryDirectory() as folder:
        creation.create(Path(folder), settings)
        with Store(Path(folder)) as store:
            import_orders(store, file, Options())
            with store.read() as db:
                return History.load(store), Rules(menus.current(db), frozenset())


def hits(chain: Chain, arm: BoardArm, baskets: Sequence[PastBasket]) -> np.ndarray:
    """For each order: questions, top-1 hits and top-3 hits."""
    scores = (accuracy(lambda *asked: chain.pick(arm, *asked).items, [one]) for one in baskets)
    return np.array([s.questions * np.array([1, s.top1, s.top3]) for s in scores if s])


def top3_with_interval(questions: np.ndarray, right: np.ndarray) -> str:
    """In percent, with a 95% interval from resampling whole orders."""
    drawn = np.random.default_rng(0).integers(len(right), size=(RESAMPLES, len(right)))
    low, high = np.percentile(100 * right[drawn].sum(1) / questions[drawn].sum(1), [2.5, 97.5])
    return f"{100 * right.sum() / questions.sum():.1f} ({low:.1f} to {high:.1f})"


def main(file: Path, settings: Settings) -> None:
    history, rules = imported(file, settings)
    cut = len(history.baskets) * 9 // 10
    seen, test = history.baskets[:cut], history.baskets[cut:]
    start = time.perf_counter()
    bundle = train(History(seen, history.on_menu), Recipe())
    took = time.perf_counter() - start
    counts = Counts.empty(rules.menu.items).changed(Basket(b.items, b.context.hour) for b in seen)
    chain = Chain(Model(bundle), counts, rules)
    arms = (BoardArm.POPULAR, BoardArm.COUNTS, BoardArm.MODEL)
    found = {arm: hits(chain, arm, test).T for arm in arms}
    questions, _, popular = found[BoardArm.POPULAR]
    print_table(
        ["Source", "Top-1 %", "Top-3 %", "Top-3 points above `popular`"],
        (
            [
                f"`{arm}`",
                f"{100 * top1.sum() / questions.sum():.1f}",
                top3_with_interval(questions, top3),
                "" if arm is BoardArm.POPULAR else top3_with_interval(questions, top3 - popular),
            ]
            for arm, (_, top1, top3) in found.items()
        ),
    )
    print(f"\n{len(seen):,} orders to train on, {questions.sum():,.0f} test questions.")
    print(f"Training and export took {took:.0f} s. The bundle is {len(bundle.data) / 1e6:.2f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orders", type=Path)
    parser.add_argument("--currency", default="GBP")
    parser.add_argument("--timezone", default="Europe/London")
    given = parser.parse_args()
    main(given.orders, Settings.new(given.currency, given.timezone))
