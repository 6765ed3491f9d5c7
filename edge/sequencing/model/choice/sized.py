"""Improving the ranking of a category in which some dishes have several sizes.

A dish moves with all its sizes. So a swap also shifts what lies between the two dishes, and its
gain is summed over every item that changes place. The tests are those of `arranging`.
A dish may also be turned round, so that its last size comes first. Any other order of sizes would
look like a mistake to a guest.
"""

import numpy as np
from numpy.typing import NDArray

from edge.menu.model.menu import Mask, Menu
from edge.sequencing.model.choice.arranging import (
    MOST_LEADERS,
    MOST_SWAPS,
    NEXT_TO_NOTHING,
    Indexes,
    Lineup,
    Stakes,
)
from edge.sequencing.model.running_sums import Values

# In a long category, only the swaps that look best at a glance are worked out.
_CELLS_A_STEP, _FEWEST_TRIED = 20_000, 24


def improved(menu: Menu, lineup: Lineup, order: Indexes, max_move: int | None) -> Indexes:
    """`order` has indexes in `listings`. Those that are not in the lineup take no attention."""
    numbers = np.full(len(menu.listings), -1)
    numbers[lineup.homes] = np.arange(len(lineup.homes))
    for _ in range(MOST_SWAPS):
        swaps = _Swaps(menu, lineup, numbers, order, max_move)
        if (better := swaps.best()) is None and (better := swaps.homeward()) is None:
            break
        order = better
    return order


class _Swaps:
    """A run is one dish's sizes. Arrays with two axes have a row for each swap."""

    def __init__(
        self, menu: Menu, lineup: Lineup, numbers: Indexes, order: Indexes, max_move: int | None
    ) -> None:
        self._lineup, self._order, self._max_move = lineup, order, max_move
        self._dishes, self._is_shown = menu.first_sizes[order], numbers[order] >= 0
        self._places = np.cumsum(self._is_shown) - 1  # among those shown
        self._homes = np.argsort(np.argsort(menu.owners_places[order]))
        self._ranking = numbers[order[self._is_shown]]
        self._stakes = Stakes(lineup, self._ranking)
        bounds = np.flatnonzero(np.diff(self._dishes, prepend=-1, append=-1))
        can_move = np.logical_or.reduceat(self._is_shown, bounds[:-1])
        self._starts, self._ends = bounds[:-1][can_move], bounds[1:][can_move]
        self._firsts = np.append(0, self._places[self._ends[:-1] - 1] + 1)  # among those shown

    def best(self) -> Indexes | None:
        sources = np.vstack([self._swapped(*self._promising()), self._turned(self._uneven())])
        gains, needed = self._gains(sources)
        gains *= (gains > needed) & self._allowed(sources)
        return self._order[sources[np.argmax(gains)]] if gains.any() else None

    def homeward(self) -> Indexes | None:
        homes = np.argsort(np.argsort(self._homes[self._starts]))
        away = np.flatnonzero(homes != np.arange(len(homes)))[: self._most_tried]
        turned = np.flatnonzero(self._homes[self._starts] > self._homes[self._ends - 1])
        sources = np.vstack([self._swapped(away, homes[away]), self._turned(turned)])
        gains, needed = self._gains(sources)
        cheap = (gains >= -NEXT_TO_NOTHING * needed) & self._allowed(sources)
        return self._order[sources[np.argmax(cheap)]] if cheap.any() else None

    @property
    def _most_tried(self) -> int:
        return max(_CELLS_A_STEP // len(self._order), _FEWEST_TRIED)

    def _promising(self) -> tuple[Indexes, Indexes]:
        """Pairs of runs, by the gain if each took over the other's mean attention."""
        firsts = self._firsts
        counts = np.diff(firsts, append=len(self._lineup.homes))
        scores, shares, attention = (
            np.add.reduceat(values, firsts)
            for values in (self._stakes.score, self._stakes.share, self._stakes.attention)
        )
        attention, a_place = attention / counts, self._lineup.worth.a_place
        stakes = np.abs(scores) + shares * abs(a_place) * firsts
        here = np.argsort(-stakes, kind="stable")[:MOST_LEADERS, None]
        depths = attention * firsts
        gains = (scores[here] - scores) * (attention - attention[here])
        gains += a_place * (shares[here] - shares) * (depths - depths[here])
        if self._max_move is not None:
            moves = np.abs(self._homes[self._starts[here]] - self._starts)
            gains[moves > self._max_move + np.max(self._ends - self._starts)] = -np.inf
        gains[here == np.arange(len(firsts))] = -np.inf
        rows, there = np.divmod(np.argsort(-gains, axis=None)[: self._most_tried], len(firsts))
        return here[rows, 0], there

    def _swapped(self, here: Indexes, there: Indexes) -> Indexes:
        """For each index of the order after a swap, the index that its item comes from."""
        early, late = np.minimum(here, there)[:, None], np.maximum(here, there)[:, None]
        start, end, index = self._starts[early], self._ends[late], np.arange(len(self._order))
        first, second = self._ends[early] - start, end - self._starts[late]
        shifts = np.select(
            [(index < start) | (index >= end), index < start + second, index < end - first],
            [0, end - second - start, first - second],
            start + first - end,
        )
        return np.asarray(index + shifts)

    def _uneven(self) -> Indexes:
        """Runs of several sizes, by the gain if the first and last on sale changed places."""
        firsts, lasts = self._firsts, self._places[self._ends - 1]
        score, attention = self._stakes.score, self._stakes.attention
        gains = (score[lasts] - score[firsts]) * (attention[firsts] - attention[lasts])
        runs = np.argsort(-gains, kind="stable")
        return runs[(lasts > firsts)[runs]]

    def _turned(self, runs: Indexes) -> Indexes:
        """As `_swapped`, for turning each of these runs round."""
        tried, index = runs[: self._most_tried, None], np.arange(len(self._order))
        start, end = self._starts[tried], self._ends[tried]
        return np.where((start <= index) & (index < end), start + end - 1 - index, index)

    def _shown(self, sources: Indexes) -> Indexes:
        return sources[self._is_shown[sources]].reshape(len(sources), len(self._lineup.homes))

    def _gains(self, sources: Indexes) -> tuple[Values, Values]:
        """The expected gain a pick, and the gain that would justify the swap."""
        stakes, lineup = self._stakes, self._lineup
        came_from = self._places[self._shown(sources)]
        attention = lineup.attention_in(self._ranking[came_from])
        scores, shares = (
            amounts[came_from] * attention - amounts * stakes.attention
            for amounts in (stakes.score, stakes.share)
        )
        gained, scrolls = attention - stakes.attention[came_from], shares @ stakes.depths
        before = stakes.score * stakes.attention
        covered = _below(before + scores) - _below(before)[came_from]
        variance = ((scores @ lineup.attention_factors) ** 2).sum(axis=1)
        variance += stakes.unsure(came_from, gained, covered).sum(axis=1)
        variance += shares.sum(axis=1) ** 2 * stakes.pull_unsure
        variance += scrolls**2 * lineup.worth.a_place_variance
        return scores.sum(axis=1) + lineup.worth.a_place * scrolls, stakes.needed(variance)

    def _allowed(self, sources: Indexes) -> Mask:
        """Within the limit on moves, and with no more dishes that a pin would stand inside."""
        allowed = self._parted(sources) <= self._parted(np.arange(len(self._order))[None])
        if self._max_move is not None:
            moves = np.abs(self._homes[sources] - np.arange(len(self._order)))
            allowed &= moves.max(axis=1) <= self._max_move
        return allowed

    def _parted(self, sources: Indexes) -> NDArray[np.intp]:
        dishes, gaps = self._dishes[self._shown(sources)], self._lineup.before_pins
        return np.asarray((dishes[:, gaps] == dishes[:, gaps + 1]).sum(axis=1))


def _below(amounts: Values) -> Values:
    return np.asarray(amounts.sum(axis=-1, keepdims=True) - amounts.cumsum(axis=-1))
