"""A ranking beside the owner's: sizes together, the limit on moves, and a reason for each."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterator
from itertools import accumulate, repeat
from typing import Annotated

import numpy as np
from msgspec import Struct

from edge.core.decoding import doc
from edge.core.wording import Notice, Phrasebook, notice
from edge.menu.model.menu import Mask, Menu, Ranking
from edge.menu.model.pins import PinnedPositions
from edge.sequencing.model.running_sums import Values


def arranged(menu: Menu, ranking: Ranking, max_move: int | None) -> Ranking:
    """The nearest ranking that may be served.

    A dish's sizes stand side by side where the first of them was ranked, in the owner's order or
    its reverse. None is more than `max_move` from the owner's place, even when some sell out.
    """
    order = _with_sizes_as_listed(menu, ranking, max_move)
    ranks, places = np.argsort(ranking).tolist(), np.argsort(order)
    for run in (run for run in menu.owners_runs if ranks[run[-1]] < ranks[run[0]]):
        turned = places[run][::-1]
        if max_move is None or np.abs(turned - menu.owners_places[run]).max() <= max_move:
            order[turned] = run
    return order


def _with_sizes_as_listed(menu: Menu, ranking: Ranking, max_move: int | None) -> Ranking:
    ranks = np.full(len(ranking), len(ranking))
    np.minimum.at(ranks, menu.first_sizes[ranking], np.arange(len(ranking)))
    ranks = ranks[menu.first_sizes]
    if max_move is None:
        return np.argsort(ranks, kind="stable").astype(np.uint16)
    runs = menu.owners_runs
    order = _within(ranks[[run[0] for run in runs]].tolist(), list(map(len, runs)), max_move)
    return np.array([size for dish in order for size in runs[dish]], np.uint16)


def sorted_by(menu: Menu, keys: Values, max_move: int | None) -> Ranking:
    """In each category the dish with the lowest key comes first, as far as `max_move` allows."""
    ranking = np.lexsort((keys, menu.category_numbers)).astype(np.uint16)
    return _with_sizes_as_listed(menu, ranking, max_move)


def _within(ranks: list[int], widths: list[int], max_move: int) -> list[int]:
    """Dishes are numbered in the owner's order. Each place goes to the highest ranked that may come
    this early, and that leaves room for the dish that has waited longest.
    """
    homes = list(accumulate(widths, initial=0))
    waiting: list[tuple[int, int]] = []
    placed: dict[int, None] = {}
    place = oldest = newcomer = 0
    while oldest < len(ranks):
        while newcomer < len(ranks) and homes[newcomer] <= place + max_move:
            insort(waiting, (ranks[newcomer], newcomer))
            newcomer += 1
        room = homes[oldest] + max_move - place
        fits = (n for n, (_, dish) in enumerate(waiting) if dish == oldest or widths[dish] <= room)
        dish = waiting.pop(next(fits) if room else bisect_left(waiting, (ranks[oldest], oldest)))[1]
        placed[dish], place = None, place + widths[dish]
        while oldest in placed:
            oldest += 1
    return list(placed)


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
        reasons = explain(number, free) if len(menu.runs(free)) > 1 else repeat(_ALONE)
        owners_reason = _FIXED if number in pins.fixed else _PINNED
        homes = np.argsort(np.argsort(menu.owners_places[shown])).tolist()
        for place, (dish, home) in enumerate(zip(shown, homes, strict=True)):
            reason = phrasebook.word(owners_reason if is_pinned[dish] else next(reasons))
            category, item = menu.listings[dish]
            yield Placement(category, item, place + 1, home + 1, reason)
        for dish in span.start + np.flatnonzero(~on_sale[span]):
            category, item = menu.listings[dish]
            yield Placement(category, item, None, None, phrasebook.word(_NOT_ON_SALE))
