"""A table of how often some rankers guess the next item, and that table for finished bundles."""

from collections.abc import Sequence

from msgspec import Struct

from edge.core.errors import BadInput
from edge.experiments.model.arms import BoardArm
from edge.experiments.model.intervals import Range
from edge.suggesting.model import gate, scoring
from edge.suggesting.model.history import History
from edge.suggesting.model.inference import Model
from edge.suggesting.model.scoring import Hits, Replay

MOST_TEST_ORDERS = 5_000
_WANTED_TEST_ORDERS = 500
_WITHOUT_A_MODEL = {
    "Best sellers": BoardArm.POPULAR,
    "Counts": BoardArm.COUNTS,
    "Memory": BoardArm.MODEL,
}


class Row(Struct, frozen=True):
    """In percent. `behind` is how many points of top-3 accuracy its table's reference leads by."""

    name: str
    top1: Range
    top3: Range
    behind: Range
    last_top1: float
    last_top3: float
    coverage: float

    @classmethod
    def of(cls, name: str, hits: Hits, reference: Hits, history: History) -> "Row":
        return cls(
            name=name,
            top1=hits.percent(hits.top1),
            top3=hits.percent(hits.top3),
            behind=reference.lead_over(hits),
            last_top1=100 * float(hits.last_top1.mean()),
            last_top3=100 * float(hits.last_top3.mean()),
            coverage=100 * len(hits.offered) / len(history.menu.items),
        )


class Standings(Struct, frozen=True):
    """The reference is the last of `models`. Counts and the memory have the `earlier_orders`."""

    earlier_orders: int
    test_orders: int
    questions: int
    models: list[Row]


def of_bundles(models: Sequence[Model], history: History) -> Standings:
    """As served, beside the sources that need no training, on orders that none was trained on."""
    orders = len(history.baskets)
    # The newest tenth, or more of a short history. The rest is for counts and the memory.
    start = max(orders // 2, min(orders * 9 // 10, orders - _WANTED_TEST_ORDERS))
    start = max(start, *(gate.seen_by(model.manifest, history) for model in models))
    test = scoring.evenly(history.baskets[start:], MOST_TEST_ORDERS)
    if len(test) < gate.FEWEST_ORDERS:
        raise _too_few(len(test), max(models, key=lambda m: gate.seen_by(m.manifest, history)))
    replay = Replay(history.first(start))
    rankers = {name: replay.served(arm) for name, arm in _WITHOUT_A_MODEL.items()}
    rankers |= {f"Model {model.id}": replay.served(BoardArm.MODEL, model) for model in models}
    found = {name: Hits.of(ranker, test) for name, ranker in rankers.items()}
    last = found[f"Model {models[-1].id}"]
    rows = [Row.of(name, hits, last, history) for name, hits in found.items()]
    return Standings(start, len(test), last.accuracy.questions, rows)


def _too_few(orders: int, model: Model) -> BadInput:
    manifest = model.manifest
    until = manifest.trained_until
    return BadInput(
        "too_few_unseen_orders",
        "model {id} may have been trained on {seen}; that leaves {orders} to test it on, "
        "and a score needs {fewest} with two items or more",
        id=model.id,
        seen=f"orders up to {until:%Y-%m-%d}" if until else f"the first {manifest.orders:,} orders",
        orders=orders or "none",
        fewest=gate.FEWEST_ORDERS,
    )
