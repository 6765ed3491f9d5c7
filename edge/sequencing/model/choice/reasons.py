"""Why each dish stands where it does, in a line that a manager can read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.core.money import Currency
from edge.core.wording import PLAIN, Notice, Phrasebook, notice
from edge.experiments.model.sentences import money_amount
from edge.experiments.model.targets import Goal, Target
from edge.menu.model.menu import Ranking
from edge.sequencing.model.choice.arranging import Indexes, Lineup, Stakes
from edge.sequencing.model.choice.policy import RankingPlan
from edge.sequencing.model.placements import Placement, laid_out
from edge.sequencing.model.running_sums import Values

_NOTICEABLE = 0.02  # a difference in attention
_SEVERAL_PORTIONS = 1.05
_STILL_LEARNING = 0.25  # the share of sessions shuffled
_AS_FAR = ", as far as your limit on moves allows"

_ABOVE_AND_BELOW = {
    Target.DURATION: ("goes with longer stays", "goes with shorter stays"),
    Target.REVENUE_RATE: ("brings in more a minute", "brings in less a minute"),
    Target.FEEDBACK: ("goes with more stars", "goes with fewer stars"),
}


def placements(
    plan: RankingPlan, currency: Currency, phrasebook: Phrasebook = PLAIN
) -> Iterator[Placement]:
    def explain(category: int, dishes: Ranking) -> Iterator[Notice]:
        ranking = np.argsort(np.argsort(plan.menu.owners_places[dishes]))
        reasons = _Reasons(plan, plan.lineups[category], ranking, currency)
        return map(reasons.at, range(len(dishes)))

    return laid_out(plan.menu, plan.ranking, plan.on_sale, plan.pins, explain, phrasebook)


@dataclass(frozen=True, eq=False)
class _Reasons:
    plan: RankingPlan
    lineup: Lineup
    ranking: Indexes  # each place's dish, numbered as the owner ranks them
    currency: Currency

    def at(self, place: int) -> Notice:
        dish = int(self.ranking[place])
        if self.plan.brief.max_move == 0:
            decision = "Left in your order, by your limit on moves"
        elif self.plan.on_trial[self.lineup.homes[dish]]:
            return notice(
                "dish_on_trial",
                "New, so it is placed like the best until enough guests have seen it{limit}.",
                limit=_AS_FAR if self._is_held_back(place, dish) else "",
            )
        else:
            decision = self._decision(place, dish)
        return notice(
            "dish_placed",
            "{decision}. {it} {comparison}.",
            decision=decision,
            it=("It", "Often picked, it", "Seldom picked, it")[self._popularity(dish)],
            comparison=self._comparison(dish),
        )

    def _decision(self, place: int, dish: int) -> str:
        held = self._is_held_back(place, dish)
        if place == dish and held:
            return "Left in your order, by your limit on moves"
        if place == dish and self.plan.shuffled_share > _STILL_LEARNING:
            return "Left in your order while Maitre learns which places draw orders"
        if place == dish:
            return "Left in your order, since a move is unlikely to help"
        goes_on = (self._unlimited_places[dish] - place) * (place - dish) > 0
        limit = "" if not held else _AS_FAR if goes_on else ", within your limit on moves"
        draw = self._draw(place, dish)
        if abs(draw) >= _NOTICEABLE and (why := self._why(place, dish, draw)) is not None:
            more = f"{abs(draw):.0%} {'more' if draw > 0 else 'fewer'}"
            return f"Moved to a place that draws {more} orders than yours{limit}{why}"
        if self.lineup.worth.a_place * (place - dish) > 0 and self._popularity(dish) > 0:
            return f"Moved so that guests scroll {'less' if place < dish else 'more'}{limit}"
        if held and goes_on and self._draw(self._unlimited_places[dish], dish) >= _NOTICEABLE:
            return f"Moved towards a place that draws more orders{limit}"
        if len(self.plan.menu.sizes_of(self.plan.menu.listings[self.lineup.homes[dish]].item)) > 1:
            return f"Moved with its other sizes{limit}"
        return f"Moved to make way for other dishes{limit}"

    def _why(self, place: int, dish: int, draw: float) -> str | None:
        """Nothing need be said if the dish's own worth explains it. None if nothing does."""
        if draw * self._edges[dish] > 0:
            return ""
        if draw * self._scores[place] <= 0:
            return None
        lineup, displaced = self.lineup, self.lineup.displaced
        saved = lineup.average_pick(self.ranking, displaced) - displaced[dish]
        if draw * saved > max(draw * lineup.pull_worth, 0):
            return ", as guests may keep to a budget"
        if draw * lineup.pull_worth <= 0 or self._popularity(dish) < 0:
            return None
        then = "then" if lineup.pull_worth**2 > 4 * lineup.pull_worth_variance else "may then"
        return f", as guests {then} order {'more' if draw > 0 else 'less'} from this category"

    def _comparison(self, dish: int) -> Notice | str:
        if not (edge := self._edges[dish]):
            return "is not known to differ from this category's average pick"
        target = self.plan.brief.target
        is_below = (edge < 0) == (self.plan.brief.goal is Goal.MAXIMISE)
        if target in _ABOVE_AND_BELOW:
            return f"{_ABOVE_AND_BELOW[target][is_below]} than this category's average pick"
        portions = self.plan.portions[self.lineup.homes[dish]]
        verb, noun = ("earns", " margin") if target is Target.MARGIN else ("brings in", "")
        return notice(
            "pick_is_worth",
            "{verb} {amount} {more} than this category's average pick{several}",
            verb=verb,
            amount=money_amount(round(abs(edge)), self.currency),
            more=("less" if is_below else "more") + noun,
            several=f", at {portions:.1f} portions a pick" if portions >= _SEVERAL_PORTIONS else "",
        )

    def _popularity(self, dish: int) -> int:
        """1 or -1 where it is clearly above or below the typical dish's, else 0."""
        lead = np.log(self.lineup.appeal[dish] / self._typical_appeal)
        doubt = max(np.sqrt(self.lineup.appeal_variance[dish]), np.log(1.3))
        return int(np.sign(lead)) if abs(lead) > doubt else 0

    def _draw(self, place: int, dish: int) -> float:
        """How many more orders a place draws than the owner's place for the dish, as a share."""
        return float(self._attention[0, place] / self._attention[1, dish] - 1)

    def _is_held_back(self, place: int, dish: int) -> bool:
        """The limit can hold a dish that is short of it, since a swap takes two."""
        return self.plan.brief.max_move is not None and self._unlimited_places[dish] != place

    @cached_property
    def _attention(self) -> Values:
        """Each place's, in this ranking and in the owner's."""
        return self.lineup.attention_in(np.array([self.ranking, np.sort(self.ranking)]))

    @cached_property
    def _scores(self) -> Values:
        return Stakes(self.lineup, self.ranking).score

    @cached_property
    def _typical_appeal(self) -> float:
        return float(np.median(self.lineup.appeal))

    @cached_property
    def _unlimited_places(self) -> Indexes:
        return np.argsort(self.plan.unlimited(self.lineup, self.ranking))

    @cached_property
    def _edges(self) -> list[float]:
        """Each dish's worth beyond the average pick's, or 0 where that is slight or unsure."""
        worth = self.lineup.worth
        edges = worth.dishes - self.lineup.average_pick(self.ranking, worth.dishes)
        doubt = np.maximum(np.sqrt(worth.variance) / 2, 0.001 * np.abs(worth.dishes).max())
        return [float(edge) for edge in edges * (np.abs(edges) > doubt)]
