"""Dishes whose places the owner has decided: pins, and categories kept in the owner's order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.restaurant.menu import Mask, Menu, Ranking


@dataclass(frozen=True)
class Holds:
    pins: tuple[tuple[int, int], ...] = ()  # a position from 1 and an index in `dishes`, rising
    fixed: frozenset[int] = frozenset()  # category numbers

    def mask(self, menu: Menu) -> Mask:
        held = np.isin(menu.category_numbers, list(self.fixed))
        held[[dish for _, dish in self.pins]] = True
        return held

    def free_places(self, span: slice, on_sale: Mask) -> NDArray[np.intp]:
        """Of the places that a category's dishes on sale fill, those that no pin takes."""
        places = np.arange(on_sale[span].sum())
        return np.delete(places, list(self._pinned_places(span, on_sale)))

    def applied(self, menu: Menu, ranking: Ranking, on_sale: Mask) -> Ranking:
        """Positions count the dishes on sale. A sold-out pin keeps its place, to come back to."""
        if not self.pins and not self.fixed:
            return ranking
        ranking, counted = ranking.copy(), on_sale.copy()
        counted[[dish for _, dish in self.pins]] = True
        for number, span in enumerate(menu.spans):
            if number in self.fixed:
                ranking[span] = menu.owners_ranking[span]
            if pinned := self._pinned_places(span, counted):
                ranking[span] = _with_pins(ranking[span].tolist(), pinned, counted)
        return ranking

    def _pinned_places(self, span: slice, on_sale: Mask) -> dict[int, int]:
        """Each pin's place from 0, and its dish. Pins that want one place stand side by side."""
        pins = [pin for pin in self.pins if span.start <= pin[1] < span.stop and on_sale[pin[1]]]
        room, places, place = int(on_sale[span].sum()) - len(pins), {}, -1
        for earlier, (position, dish) in enumerate(pins):
            place = min(max(position - 1, place + 1), room + earlier)
            places[place] = dish
        return places


def _with_pins(dishes: list[int], pinned: dict[int, int], counted: Mask) -> list[int]:
    taken, order, place = set(pinned.values()), list[int](), 0
    free = (dish for dish in dishes if dish not in taken)
    while len(order) < len(dishes):
        order.append(pinned[place] if place in pinned else next(free))
        place += bool(counted[order[-1]])
    return order
