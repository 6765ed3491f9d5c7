"""Places that the owner has decided. A pin on one size holds the whole dish."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.menu.model.menu import Mask, Menu, Ranking


@dataclass(frozen=True)
class PinnedPositions:
    """Dishes whose places the owner has decided: pins, and categories kept in the owner's order."""

    pins: tuple[tuple[int, int], ...] = ()  # a position from 1 and an index in `listings`, rising
    fixed: frozenset[int] = frozenset()  # category numbers

    def mask(self, menu: Menu) -> Mask:
        held = np.isin(menu.category_numbers, list(self.fixed))
        return held | np.isin(menu.first_sizes, menu.first_sizes[self._dishes])

    def held(self, menu: Menu) -> tuple[int, ...]:
        """The indexes that `mask` marks."""
        return tuple(np.flatnonzero(self.mask(menu)).tolist()) if self.pins or self.fixed else ()

    def free_places(self, menu: Menu, span: slice, on_sale: Mask) -> NDArray[np.intp]:
        """Of the places that a category's dishes on sale fill, those that no pin takes."""
        is_free = np.ones(on_sale[span].sum(), bool)
        for place, sizes in self._pinned_places(menu, span, on_sale):
            is_free[place : place + on_sale[sizes].sum()] = False
        return np.flatnonzero(is_free)

    def applied(self, menu: Menu, ranking: Ranking, on_sale: Mask) -> Ranking:
        """Positions count the dishes on sale. A sold-out pin keeps its place, to come back to."""
        if not self.pins and not self.fixed:
            return ranking
        ranking, counted = ranking.copy(), on_sale.copy()
        counted[self._dishes] = True
        for number, span in enumerate(menu.spans):
            if number in self.fixed:
                ranking[span] = menu.owners_ranking[span]
            if pinned := self._pinned_places(menu, span, counted):
                ranking[span] = _with_pins(menu.runs(ranking[span]), pinned, counted.tolist())
        return ranking

    @property
    def _dishes(self) -> list[int]:
        return [dish for _, dish in self.pins]

    def _pinned_places(self, menu: Menu, span: slice, on_sale: Mask) -> list[tuple[int, list[int]]]:
        """Each pin's place from 0, and its sizes. Pins that want one place stand side by side."""
        wanted: dict[int, tuple[int, list[int]]] = {}
        for position, dish in (pin for pin in self.pins if span.start <= pin[1] < span.stop):
            sizes = np.flatnonzero(menu.first_sizes == menu.first_sizes[dish]).tolist()
            if on_sale[sizes].any():
                wanted.setdefault(sizes[0], (position, [dish, *(s for s in sizes if s != dish)]))
        widths = [int(on_sale[sizes].sum()) for _, sizes in wanted.values()]
        latest, earliest, places = int(on_sale[span].sum()) - sum(widths), 0, []
        for (position, sizes), width in zip(wanted.values(), widths, strict=True):
            places.append((place := min(max(position - 1, earliest), latest), sizes))
            earliest, latest = place + width, latest + width
        return places


NO_PINS = PinnedPositions()


def _with_pins(
    runs: list[list[int]], pinned: list[tuple[int, list[int]]], counted: list[bool]
) -> list[int]:
    """A dish whose sizes do not fit before a pin goes after it, and the next that fits comes up."""
    taken = {size for _, sizes in pinned for size in sizes}
    free, order, filled = [run for run in runs if run[0] not in taken], list[int](), 0
    for place, sizes in pinned:
        later = []
        for run in free:
            width = sum(counted[size] for size in run)
            if filled < place and filled + width <= place:
                order += run
                filled += width
            else:
                later.append(run)
        order += sizes
        free, filled = later, filled + sum(counted[size] for size in sizes)
    return order + [size for run in free for size in run]
