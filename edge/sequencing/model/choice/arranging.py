"""Improving one category's ranking, a swap at a time.

A swap pays if it gives more attention to the dish with the higher appeal x (worth - the worth of
the category's average pick + what the category's pull is worth). It is made only if it is likely
to pay, and by enough to matter.
A dish goes back to the owner's place once that costs next to nothing. The gap between those two
tests keeps the ranking still.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.sequencing.model.choice import stopping
from edge.sequencing.model.choice.worth import Worth
from edge.sequencing.model.running_sums import Values

_SURE_BY_SPREADS = 0.7  # about three chances in four
_SMALLEST_GAIN = 0.01  # as a share of how much picks differ in worth, for a dish of even share
NEXT_TO_NOTHING = 0.3  # as a share of the gain that a swap needs
# Doubt about demand counts less. Every swap shares it, so in full it would hold them all back.
_SHARED_DOUBT = 0.15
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

    stops: Values  # what each dish takes from the log attention of those below it
    displaced: Values  # the worth that a pick of each dish takes from the rest of a budget
    pull_worth: float  # the gain a pick, for each unit of the category's log pull
    pull_worth_variance: float

    def attention_in(self, rankings: Indexes) -> Values:
        """Each place's, under the dishes that stand above it."""
        return np.asarray(self.attention * np.exp(-stopping.above(self.stops[rankings])))

    def average_pick(self, ranking: Indexes, amounts: Values) -> float:
        """`amounts` has one for each dish."""
        pulls = self.appeal[ranking] * self.attention_in(ranking)
        return float(pulls @ amounts[ranking] / pulls.sum())


class Stakes:
    """What the dish in each place adds to the target for each unit of attention."""

    def __init__(self, lineup: Lineup, ranking: Indexes) -> None:
        worth, self.attention = lineup.worth, lineup.attention_in(ranking)
        self.stops, self.depths = lineup.stops[ranking], np.arange(len(ranking))
        self.share = lineup.appeal[ranking] / (lineup.appeal[ranking] @ self.attention)
        net = worth.dishes[ranking] - lineup.displaced[ranking]
        average = (self.share * self.attention) @ (net + worth.a_place * self.depths)
        self.score = self.share * (net - average + lineup.pull_worth)
        self.unsure = self.score**2 * lineup.appeal_variance[ranking]
        self.unsure += self.share**2 * worth.variance[ranking]
        self.pull_unsure = _SHARED_DOUBT * lineup.pull_worth_variance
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
        self._stakes = Stakes(lineup, ranking)
        self._depths = self._stakes.depths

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
        lineup, stakes, attention = self._lineup, self._stakes, self._stakes.attention
        early, late = np.minimum(here, there), np.maximum(here, there)
        # Every place after the early one, down to the late one, comes under another dish.
        freed = np.expm1(stakes.stops[early] - stakes.stops[late])

        def change(amounts: Values, attention: Values) -> Values:
            """In the sum of amounts x attention, where the amounts move with their dishes."""
            sums, apart = np.cumsum(amounts * attention), amounts[late] - amounts[early]
            below = sums[late] - sums[early] - apart * attention[late]
            return np.asarray(apart * (attention[early] - attention[late]) + freed * below)

        factors = lineup.attention_factors
        apart = ((factors[here] - factors[there]) ** 2).sum(axis=-1)
        places_unsure = attention[here] * attention[there] * apart
        dishes_unsure = stakes.unsure[here] + stakes.unsure[there]
        variance = (stakes.score[here] - stakes.score[there]) ** 2 * places_unsure
        variance += ((attention[here] - attention[there]) ** 2 + places_unsure) * dishes_unsure
        variance += change(stakes.share, attention) ** 2 * stakes.pull_unsure
        gains = change(stakes.score, attention)
        if lineup.worth.a_place:
            scrolls = change(stakes.share, attention * self._depths)
            gains += lineup.worth.a_place * scrolls
            variance += scrolls**2 * lineup.worth.a_place_variance
        return gains, stakes.needed(variance)

    def _allowed(self, here: Indexes, there: Indexes) -> NDArray[np.bool]:
        homes, places = self._lineup.homes[self._ranking], self._lineup.places
        moves = np.maximum(abs(homes[here] - places[there]), abs(homes[there] - places[here]))
        return np.asarray(moves <= (np.inf if self._max_move is None else self._max_move))
