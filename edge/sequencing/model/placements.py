"""A ranking beside the owner's: the limit on how far a dish may move, and a reason for each."""

import heapq
from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np
from msgspec import Struct

from edge.core.decoding import doc
from edge.core.wording import Notice, Phrasebook, notice
from edge.menu.model.availability import PinnedPositions
from edge.menu.model.menu import Mask, Menu, Ranking


def within(ranking: Ranking, max_move: int | None) -> Ranking:
    """The nearest ranking that keeps every dish within `max_move` of the owner's place.

    Each place goes to the dish that can wait no longer, else to the highest ranked that may come
    this early. The limit still holds when sold-out dishes are taken out.
    """
    if max_move is None:
        return ranking
    ranks = np.argsort(ranking).tolist()
    waiting = sorted((rank, dish) for dish, rank in enumerate(ranks[:max_move]))
    placed: dict[int, None] = {}
    for place in range(len(ranks)):
        if (newcomer := place + max_move) < len(ranks):
            heapq.heappush(waiting, (ranks[newcomer], newcomer))
        dish = place - max_move
        while dish < 0 or dish in placed:
            dish = heapq.heappop(waiting)[1]
        placed[dish] = None
    return np.array(list(placed), np.uint16)


class Placement(Struct, frozen=True):
    """Where a dish stands in its category. Positions count from 1 among the dishes on sale."""

    category: Annotated[str, doc("The category's id.")]
    item: Annotated[str, doc("The item's id.")]
    position: Annotated[int | None, doc("In the arm's ranking. Null if it is not on sale.")]
    owner_position: Annotated[int | None, doc("In the owner's. Null if it is not on sale.")]
    reason: Annotated[str, doc("Why it stands there, in English.")]


# Given a category's number and its dishes that can move, as shown: a reason for each.
Explain = Callable[[int, Ranking], Iterator[Notice]]

_FIXED = notice("category_is_fixed", "You keep this category in your order.")
_PINNED = notice("dish_is_pinned", "Pinned.")
_ALONE = notice("only_movable_dish", "The only dish here that can move.")
_NOT_ON_SALE = notice("dish_not_on_sale", "Not on sale just now.")


def laid_out(
    menu: Menu,
    ranking: Ranking,
    on_sale: Mask,
    pins: PinnedPositions,
    explain: Explain,
    phrasebook: Phrasebook,
) -> Iterator[Placement]:
    """Category after category, as guests see them."""
    served, is_pinned = pins.applied(menu, ranking, on_sale), pins.mask(menu)
    for number, span in enumerate(menu.spans):
        shown = served[span][on_sale[served[span]]]
        free = shown[~is_pinned[shown]]
        reasons = explain(number, free) if len(free) > 1 else iter([_ALONE])
        owners_reason = _FIXED if number in pins.fixed else _PINNED
        homes = np.argsort(np.argsort(shown)).tolist()
        for place, (dish, home) in enumerate(zip(shown, homes, strict=True)):
            reason = phrasebook.word(owners_reason if is_pinned[dish] else next(reasons))
            category, item = menu.listings[dish]
            yield Placement(category, item, place + 1, home + 1, reason)
        for dish in span.start + np.flatnonzero(~on_sale[span]):
            category, item = menu.listings[dish]
            yield Placement(category, item, None, None, phrasebook.word(_NOT_ON_SALE))
