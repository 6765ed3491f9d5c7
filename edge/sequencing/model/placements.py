"""An order of dishes beside the owner's, with a reason for each dish."""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec import Struct

from edge.menu.model.availability import PinnedPositions
from edge.menu.model.menu import Mask, Menu, Ranking


class Placement(Struct, frozen=True):
    """Positions count from 1 among the dishes on sale, and are null for any other."""

    category: str
    item: str
    position: int | None
    owner_position: int | None
    reason: str


# Given a category's number and its dishes that can move, as shown: a reason for each.
Explain = Callable[[int, Ranking], Iterator[str]]


def laid_out(
    menu: Menu, ranking: Ranking, on_sale: Mask, holds: PinnedPositions, explain: Explain
) -> Iterator[Placement]:
    """Category after category, in the order that guests get."""
    served, held = holds.applied(menu, ranking, on_sale), holds.mask(menu)
    for number, span in enumerate(menu.spans):
        shown = served[span][on_sale[served[span]]]
        free = shown[~held[shown]]
        reasons = explain(number, free) if len(free) > 1 else iter(())
        yours = "You keep this category in your order." if number in holds.fixed else "Pinned."
        homes = np.argsort(np.argsort(shown)).tolist()
        for place, (dish, home) in enumerate(zip(shown, homes, strict=True)):
            reason = yours if held[dish] else next(reasons, "The only dish here that can move.")
            category, item = menu.listings[dish]
            yield Placement(category, item, place + 1, home + 1, reason)
        for dish in span.start + np.flatnonzero(~on_sale[span]):
            category, item = menu.listings[dish]
            yield Placement(category, item, None, None, "Not on sale just now.")
