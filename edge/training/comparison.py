"""The TxT paper's comparison, on one split by time, and its chart."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import torch
from matplotlib.figure import Figure
from msgspec import Struct

from edge.core.errors import BadInput
from edge.experiments.model.arms import BoardArm
from edge.suggesting.model import scoring
from edge.suggesting.model.context import FEATURES, Context
from edge.suggesting.model.history import History
from edge.suggesting.model.inference import Model
from edge.suggesting.model.scoring import Hits, Ranker, Replay
from edge.suggesting.model.standings import MOST_TEST_ORDERS, Row
from edge.training import pipeline
from edge.training.baselines import BASELINES
from edge.training.examples import build_encoder
from edge.training.pipeline import Trainer
from edge.training.txt import Shape, TxT

MIN_ORDERS = 100
ALONE, SERVED = "Our TxT alone", "Ours, as served"


class ComparisonResults(Struct, frozen=True):
    """The reference is the last of `models`, and for `ablations` our TxT alone."""

    training_orders: int
    test_orders: int
    questions: int
    memory_weight: float
    models: list[Row]
    ablations: list[Row]


def compare(history: History, seed: int = 0, ablate: bool = False) -> ComparisonResults:
    pipeline.require_orders(history, MIN_ORDERS, "a comparison")
    past = history.first(len(history.baskets) * 9 // 10)
    test = scoring.evenly(history.baskets[len(past.baskets) :], MOST_TEST_ORDERS)
    if not test:
        raise BadInput(
            "no_test_orders",
            "none of the newest tenth of the orders has two items, so nothing can be asked",
        )

    def hits(ranker: Ranker) -> Hits:
        def on_the_menu(basket: Sequence[str], context: Context) -> Iterable[str]:
            return (item for item in ranker(basket, context) if item in history.menu.items)

        return Hits.of(on_the_menu, test)

    found = {}
    for name, learn in BASELINES.items():
        torch.manual_seed(seed)
        found[name] = hits(learn(past))
    trainer = Trainer(seed=seed)
    network = trainer.final(trainer.draft(past))
    found[ALONE] = hits(network.ranking)
    found[SERVED] = hits(Replay(past).served(BoardArm.MODEL, Model(pipeline.pack(network, past))))
    ablated = {name: hits(ranker) for name, ranker in _ablations(past, seed)} if ablate else {}
    return ComparisonResults(
        training_orders=len(past.baskets),
        test_orders=len(test),
        questions=found[SERVED].accuracy.questions,
        memory_weight=network.memory_weight,
        models=[Row.of(*pair, found[SERVED], history) for pair in found.items()],
        ablations=[Row.of(*pair, found[ALONE], history) for pair in ablated.items()],
    )


def _ablations(past: History, seed: int) -> Iterator[tuple[str, Ranker]]:
    """Our TxT, trained again without each feature that these orders have two values of."""
    values = build_encoder(past).context
    for feature in (feature for feature in FEATURES if len(values[feature]) > 1):
        name, others = f"Without {feature}", set(FEATURES) - {feature}
        yield name, Trainer(seed=seed, features=others, label=name).alone(past).ranking
    name, build = "Without the bag of items", partial(TxT, shape=Shape(bag_width=0))
    yield name, Trainer(seed=seed, build=build, label=name).alone(past).ranking


def draw(results: ComparisonResults, path: Path) -> None:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    rows = results.models[::-1]
    colours = ["tab:blue" if row.name in (ALONE, SERVED) else "darkgrey" for row in rows]
    measures = {"Top-1": [row.top1 for row in rows], "Top-3": [row.top3 for row in rows]}
    for axes, (title, ranges) in zip(
        figure.subplots(1, 2, sharey=True), measures.items(), strict=True
    ):
        errors = [[r.estimate - r.low for r in ranges], [r.high - r.estimate for r in ranges]]
        estimates = [found.estimate for found in ranges]
        bars = axes.barh([row.name for row in rows], estimates, xerr=errors, color=colours)
        axes.bar_label(bars, fmt="%.1f", padding=3)
        axes.set(xlabel=f"{title} accuracy (%), with 95% intervals", xmargin=0.15)
    figure.suptitle(f"The next item, in {results.questions:,} questions from the newest orders")
    figure.savefig(path, dpi=100)
