"""Improving one category's order, a swap at a time.

A swap pays if it gives more attention to the dish with the higher appeal x (worth - the worth of
the category's average pick). It is made only if it is likely to pay, and by enough to matter.
So the order stands still unless there is a reason to change it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.sequencing.choice.effects import Worth
from edge.sequencing.tally import Values

_SURE_BY_SPREADS = 0.7  # about three chances in four
_SMALLEST_GAIN = 0.001  # as a share of how much the category's picks differ in worth
_ROUNDING = 1e-9
_MOST_SWAPS = 200  # the next plan carries on from there
_MOST_LEADERS = 48  # in a long category, only swaps with the dishes that matter most are tried

Indexes = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Shelf:
    """One category's dishes on sale, and as many places. An order gives each place's dish."""

    homes: Indexes  # each dish's index in the owner's menu, rising
    appeal: Values
    appeal_variance: Values  # of its log
    worth: Worth
    places: Indexes  # each place's index in the ranking, rising
    attention: Values
    attention_factors: Values  # (places, factors) of the covariance of its log

    def average_pick(self, order: Indexes, scrolling: bool = True) -> float:
        pulls = self.appeal[order] * self.attention
        worths = self.worth.dishes[order] + scrolling * self.worth.a_place * np.arange(len(order))
        return float(pulls @ worths / pulls.sum())


def improved(shelf: Shelf, order: Indexes, max_move: int | None) -> Indexes:
    order = order.copy()
    for _ in range(_MOST_SWAPS):
        leaders, gains = worthwhile_swaps(shelf, order)
        if max_move is not None:
            gains *= np.abs(shelf.homes[order[leaders], None] - shelf.places) <= max_move
            gains *= np.abs(shelf.homes[order] - shelf.places[leaders, None]) <= max_move
        if not gains.any():
            break
        leader, other = divmod(int(np.argmax(gains)), len(order))
        order[[leaders[leader], other]] = order[[other, leaders[leader]]]
    return order


def worthwhile_swaps(shelf: Shelf, order: Indexes) -> tuple[Indexes, Values]:
    """Some places, and for each the gain a pick from swapping it with any other, or else 0."""
    worth, attention, depths = shelf.worth, shelf.attention, np.arange(len(order))
    share = shelf.appeal[order] / (shelf.appeal[order] @ attention)
    score = share * (worth.dishes[order] - shelf.average_pick(order))
    unsure = score**2 * shelf.appeal_variance[order] + share**2 * worth.variance[order]
    stakes = np.abs(score) + share * abs(worth.a_place) * depths
    leaders = np.argsort(-stakes, kind="stable")[:_MOST_LEADERS]

    def ahead(values: Values) -> Values:
        return values[leaders, None] - values

    scores, attentions = ahead(score), ahead(attention)
    scrolling = ahead(share) * ahead(attention * depths)
    gains = -scores * attentions - worth.a_place * scrolling

    places_unsure, dishes_unsure = _unsure_places(shelf, leaders), unsure[leaders, None] + unsure
    variance = scores**2 * places_unsure + (attentions**2 + places_unsure) * dishes_unsure
    variance += scrolling**2 * worth.a_place_variance
    spread = worth.dishes.std() + abs(worth.a_place) * depths.std()
    smallest = max(_SMALLEST_GAIN * spread, _ROUNDING * np.abs(worth.dishes).max())
    return leaders, gains * (gains > np.maximum(_SURE_BY_SPREADS * np.sqrt(variance), smallest))


def _unsure_places(shelf: Shelf, leaders: Indexes) -> Values:
    """The variance of the difference in attention, between each leader's place and every other."""
    factors = shelf.attention_factors
    lengths = (factors**2).sum(axis=1)
    apart = lengths[leaders, None] + lengths - 2 * factors[leaders] @ factors.T
    return np.asarray(shelf.attention[leaders, None] * shelf.attention * apart.clip(0))
