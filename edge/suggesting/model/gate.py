"""Whether a candidate model may take the active one's place.

It is compared with counts, the memory and the active model, on orders that none of them has
learned from. It is worse if the whole interval of its lead in top-3 accuracy lies below zero.
"""

from collections.abc import Iterable
from itertools import groupby

from edge.core.wording import Notice, notice
from edge.experiments.model.arms import BoardArm
from edge.menu.model.menu import Menu
from edge.suggesting.model import scoring
from edge.suggesting.model.bundle import COUNTS, MEMORY, Comparison, Manifest
from edge.suggesting.model.context import Encoder
from edge.suggesting.model.history import History
from edge.suggesting.model.inference import Model
from edge.suggesting.model.ranker import Network
from edge.suggesting.model.scoring import Hits, Replay

FEWEST_ORDERS = 20  # with fewer, resampling gives no honest interval
_MOST_ORDERS = 2_000
_MIN_MENU_SHARE = 0.5


def misfit(encoder: Encoder, menu: Menu) -> Notice | None:
    """Why a model cannot serve this menu, as a sentence that lacks its subject."""
    known, items = len(menu.items.keys() & encoder.items), len(menu.items)
    if not items:
        return notice("model_without_menu", "has no menu to suggest from")
    if known < _MIN_MENU_SHARE * items:
        return notice(
            "model_misfit",
            "knows only {known} of this menu's {items} items, and must know {share:.0%}",
            known=known,
            items=items,
            share=_MIN_MENU_SHARE,
        )
    return None


def compare(
    candidate: Network, seen: int, active: Model | None, history: History
) -> tuple[Comparison, ...]:
    """The candidate has learned from the first `seen` baskets."""
    seen = max(seen, len(history.baskets) * 9 // 10)  # so that counts have something to go by
    rivals: list[tuple[str, Model | None, int]] = [(COUNTS, None, seen), (MEMORY, None, seen)]
    if active:
        rivals.append((active.id, active, max(seen, seen_by(active.manifest, history))))
    found = []
    for start, alike in groupby(rivals, key=lambda rival: rival[2]):
        if len(unseen := scoring.evenly(history.baskets[start:], _MOST_ORDERS)) >= FEWEST_ORDERS:
            replay = Replay(history.first(start))
            ours = Hits.of(replay.served(BoardArm.MODEL, candidate), unseen)
            for name, rival, _ in alike:
                arm = BoardArm.COUNTS if name == COUNTS else BoardArm.MODEL
                theirs = Hits.of(replay.served(arm, rival), unseen)
                lead = ours.lead_over(theirs)
                found.append(Comparison(name, ours.accuracy, theirs.accuracy, lead))
    return tuple(found)


def seen_by(manifest: Manifest, history: History) -> int:
    return history.seen_by(manifest.trained_until, manifest.orders)


def defeats(comparisons: Iterable[Comparison]) -> list[Comparison]:
    return [comparison for comparison in comparisons if comparison.lead.high < 0]
