"""Improving one category's ranking, a swap at a time.

A swap pays if it gives more attention to the dish with the higher appeal x (worth - the worth of
the category's average pick). It is made only if it is likely to pay, and by enough to matter.
A dish goes back to the owner's place once that costs next to nothing. The gap between those two
tests keeps the ranking still.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.sequencing.model.choice.worth import Worth
from edge.sequencing.model.running_sums import Values

_SURE_BY_SPREADS = 0.7  # about three chances in four
_SMALLEST_GAIN = 0.01  # as a share of how much picks differ in worth, for a dish of even share
NEXT_TO_NOTHING = 0.3  # as a share of the gain that a swap needs
_ROUNDING = 1e-9
MOST_SWAPS = 200  # the next plan carries on from there
MOST_LEADERS = 48  # in a long category, only swaps with the dishes that matter most are tried

Indexes = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Lineup:
    """One category's dishes on sale, and as many places. A ranking gives each place's dish."""

    homes: Indexes  # each dish's index in the menu's listings, in the owner's order
    appeal: Values
    appeal_variance: Values  # of its log
    worth: Worth
    places: Indexes  # each place's index in the ranking, rising
    attention: Values
    attention_factors: Values  # (places, factors) of the covariance of its log
    before_pins: Indexes  # the places that a pin parts from the next
    has_sizes: bool  # some dish of the category does, so `sized` arranges it

    def average_pick(self, ranking: Indexes, scrolling: bool = True) -> float:
        pulls = self.appeal[ranking] * self.attention
        scrolls = scrolling * self.worth.a_place * np.arange(len(ranking))
        worths = self.worth.dishes[ranking] + scrolls
        return float(pulls @ worths / pulls.sum())


class Stakes:
    """What the dish in each place adds to the target for each unit of attention."""

    def __init__(self, lineup: Lineup, ranking: Indexes) -> None:
        worth = lineup.worth
        self.share = lineup.appeal[ranking] / (lineup.appeal[ranking] @ lineup.attention)
        self.score = self.share * (worth.dishes[ranking] - lineup.average_pick(ranking))
        self.unsure = self.score**2 * lineup.appeal_variance[ranking]
        self.unsure += self.share**2 * worth.variance[ranking]
        spread = worth.dishes.std() + abs(worth.a_place) * np.arange(len(ranking)).std()
        rounding = _ROUNDING * np.abs(worth.dishes).max()
        self._smallest = max(_SMALLEST_GAIN * spread / len(ranking), rounding)

    def needed(self, variance: Values) -> Values:
        """The gain that justifies a swap whose gain has this variance."""
        return np.asarray(np.maximum(_SURE_BY_SPREADS * np.sqrt(variance), self._smallest))


def improved(lineup: Lineup, ranking: Indexes, max_move: int | None) -> Indexes:
    ranking = ranking.copy()
    for _ in range(MOST_SWAPS):
        swaps = _Swaps(lineup, ranking, max_move)
        if (pair := swaps.best() or swaps.homeward()) is None:
            break
        ranking[pair] = ranking[pair[::-1]]
    return ranking


class _Swaps:
    """Each method that takes two arrays of places answers for every pair that they form."""

    def __init__(self, lineup: Lineup, ranking: Indexes, max_move: int | None) -> None:
        self._lineup, self._ranking, self._max_move = lineup, ranking, max_move
        self._depths, self._stakes = np.arange(len(ranking)), Stakes(lineup, ranking)

    def best(self) -> list[int] | None:
        score, share = self._stakes.score, self._stakes.share
        stakes = np.abs(score) + share * abs(self._lineup.worth.a_place) * self._depths
        leaders = np.argsort(-stakes, kind="stable")[:MOST_LEADERS, None]
        gains, needed = self._gains(leaders, self._depths)
        gains *= (gains > needed) & self._allowed(leaders, self._depths)
        leader, other = divmod(int(np.argmax(gains)), len(self._ranking))
        return [int(leaders[leader, 0]), other] if gains.any() else None

    def homeward(self) -> list[int] | None:
        away = np.flatnonzero(self._ranking != self._depths)
        gains, needed = self._gains(away, homes := self._ranking[away])
        cheap = (gains >= -NEXT_TO_NOTHING * needed) & self._allowed(away, homes)
        return [int(away[cheap][0]), int(homes[cheap][0])] if cheap.any() else None

    def _gains(self, here: Indexes, there: Indexes) -> tuple[Values, Values]:
        """The expected gain a pick, and the gain that would justify the swap."""
        worth, attention = self._lineup.worth, self._lineup.attention
        scores, attentions, shares, depths = (
            values[here] - values[there]
            for values in (
                self._stakes.score,
                attention,
                self._stakes.share,
                attention * self._depths,
            )
        )
        factors = self._lineup.attention_factors
        apart = ((factors[here] - factors[there]) ** 2).sum(axis=-1)
        places_unsure = attention[here] * attention[there] * apart
        dishes_unsure = self._stakes.unsure[here] + self._stakes.unsure[there]
        variance = scores**2 * places_unsure + (attentions**2 + places_unsure) * dishes_unsure
        variance += (shares * depths) ** 2 * worth.a_place_variance
        return -scores * attentions - worth.a_place * shares * depths, self._stakes.needed(variance)

    def _allowed(self, here: Indexes, there: Indexes) -> NDArray[np.bool]:
        homes, places = self._lineup.homes[self._ranking], self._lineup.places
        moves = np.maximum(abs(homes[here] - places[there]), abs(homes[there] - places[here]))
        return np.asarray(moves <= (np.inf if self._max_move is None else self._max_move))
