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
_MOST_PAIRS = 25_000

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
        surplus = self.stops[rankings] - self.stops.sum() / len(self.stops)
        return np.asarray(self.attention * np.exp(-stopping.above(surplus)))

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
        self._appeal_variance = lineup.appeal_variance[ranking]
        self._worth_variance = self.share**2 * worth.variance[ranking]
        self.pull_unsure = _SHARED_DOUBT * lineup.pull_worth_variance
        spread = worth.dishes.std() + abs(worth.a_place) * np.arange(len(ranking)).std()
        rounding = _ROUNDING * np.abs(worth.dishes).max()
        self._smallest = max(_SMALLEST_GAIN * spread / len(ranking), rounding)

    def unsure(self, places: Indexes, gained: Values, covered: Values | float) -> Values:
        """The variance of a gain, from doubt about the dishes in these places.

        Each has `gained` attention, and has come to stand above `covered` more score x attention.
        """
        by_appeal = self.score[places] * gained - self.stops[places] * covered
        variance = by_appeal**2 * self._appeal_variance[places]
        return np.asarray(variance + gained**2 * self._worth_variance[places])

    def needed(self, variance: Values) -> Values:
        """The gain that justifies a swap whose gain has this variance."""
        return np.asarray(np.maximum(_SURE_BY_SPREADS * np.sqrt(variance), self._smallest))


def improved(lineup: Lineup, ranking: Indexes, max_move: int | None) -> Indexes:
    ranking = ranking.copy()
    for _ in range(MOST_SWAPS):
        if (pair := _Swaps(lineup, ranking, max_move).next()) is None:
            break
        ranking[pair] = ranking[pair[::-1]]
    return ranking


class _Swaps:
    """Each method that takes two arrays of places answers for each pair of their entries."""

    def __init__(self, lineup: Lineup, ranking: Indexes, max_move: int | None) -> None:
        self._lineup, self._ranking, self._max_move = lineup, ranking, max_move
        self._stakes = Stakes(lineup, ranking)
        self._depths = self._stakes.depths

    def next(self) -> list[int] | None:
        """The best swap that is justified, or else one that takes a dish home for little."""
        stakes, ranking = self._stakes, self._ranking
        at_stake = abs(stakes.score) + stakes.share * abs(self._lineup.worth.a_place) * self._depths
        leaders = np.argsort(-at_stake, kind="stable")[
            : min(MOST_LEADERS, _MOST_PAIRS // len(ranking))
        ]
        rows, others = np.divmod(np.arange(len(leaders) * len(ranking)), len(ranking))
        away = np.flatnonzero(ranking != self._depths)
        here, there = np.append(away, leaders[rows]), np.append(ranking[away], others)
        (gains, needed), allowed = self._gains(here, there), self._allowed(here, there)
        if (is_justified := allowed & (gains > needed)).any():
            pair = np.argmax(gains * is_justified)
        elif (is_cheap := allowed & (gains >= -NEXT_TO_NOTHING * needed))[: len(away)].any():
            pair = np.argmax(is_cheap)
        else:
            return None
        return [int(here[pair]), int(there[pair])]

    def _gains(self, here: Indexes, there: Indexes) -> tuple[Values, Values]:
        """The expected gain a pick, and the gain that would justify the swap."""
        lineup, stakes, attention = self._lineup, self._stakes, self._stakes.attention
        early, late = np.minimum(here, there), np.maximum(here, there)
        first, second = attention[early], attention[late]
        # Every place after the early one, down to the late one, comes under another dish.
        freed = np.exp(stakes.stops[early] - stakes.stops[late])

        def change(amounts: Values, attention: Values) -> tuple[Values, Values]:
            """In the sum of amounts x attention, and that sum over the places between the two."""
            sums = np.cumsum(amounts * attention)
            between = sums[late - 1] - sums[early]
            rising = amounts[late] * (attention[early] - attention[late])
            falling = amounts[early] * (attention[late] * freed - attention[early])
            return (rising + falling + (freed - 1) * between) * (early != late), between

        gains, between = change(stakes.score, attention)
        scores = stakes.score[early], stakes.score[late]
        variance = stakes.unsure(late, first - second, freed * (between + scores[0] * second))
        variance += stakes.unsure(early, second * freed - first, -between - scores[1] * second)
        variance += change(stakes.share, attention)[0] ** 2 * stakes.pull_unsure
        apart = lineup.attention_factors[here] - lineup.attention_factors[there]
        places_unsure = first * second * np.einsum("pf,pf->p", apart, apart)
        unsure = stakes.unsure(self._depths, np.ones(len(attention)), 0)
        variance += places_unsure * ((scores[0] - scores[1]) ** 2 + unsure[early] + unsure[late])
        if lineup.worth.a_place:
            scrolls = change(stakes.share, attention * self._depths)[0]
            gains += lineup.worth.a_place * scrolls
            variance += scrolls**2 * lineup.worth.a_place_variance
        return gains, stakes.needed(variance)

    def _allowed(self, here: Indexes, there: Indexes) -> NDArray[np.bool]:
        homes, places = self._lineup.homes[self._ranking], self._lineup.places
        moves = np.maximum(abs(homes[here] - places[there]), abs(homes[there] - places[here]))
        return np.asarray(moves <= (np.inf if self._max_move is None else self._max_move))
