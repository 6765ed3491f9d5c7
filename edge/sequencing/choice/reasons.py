"""Why each dish stands where it does, in a line that a manager can read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from msgspec import Struct

from edge.restaurant.money import Currency
from edge.restaurant.targets import Goal, Target
from edge.sequencing.choice import arranging
from edge.sequencing.choice.arranging import Indexes, Shelf
from edge.sequencing.choice.policy import Plan

_NOTICEABLE = 0.02  # a difference in attention
_SEVERAL_PORTIONS = 1.05
_STILL_LEARNING = 0.25  # the share of sessions shuffled

_ABOVE_AND_BELOW = {
    Target.TAB_VALUE: ("brings in {} more", "brings in {} less"),
    Target.MARGIN: ("earns {} more margin", "earns {} less margin"),
    Target.DURATION: ("goes with longer stays", "goes with shorter stays"),
    Target.REVENUE_RATE: ("brings in more a minute", "brings in less a minute"),
    Target.FEEDBACK: ("goes with more stars", "goes with fewer stars"),
}


class Placement(Struct, frozen=True):
    """Positions count from 1 among the dishes on sale, and are null for any other."""

    category: str
    item: str
    position: int | None
    owner_position: int | None
    reason: str


def placements(plan: Plan, currency: Currency) -> Iterator[Placement]:
    """Category after category, in the standing order."""
    served, held = (
        plan.holds.applied(plan.menu, plan.ranking, plan.on_sale),
        plan.holds.mask(plan.menu),
    )
    for number, span in enumerate(plan.menu.spans):
        shown = served[span][plan.on_sale[served[span]]]
        order, shelf = np.argsort(np.argsort(shown[~held[shown]])), plan.shelves.get(number)
        reasons = map(_Reasons(plan, shelf, order, currency).at, count()) if shelf else iter(())
        yours = "You keep this category in your order." if number in plan.holds.fixed else "Pinned."
        for place, (dish, home) in enumerate(
            zip(shown, np.argsort(np.argsort(shown)), strict=True)
        ):
            reason = yours if held[dish] else next(reasons, "The only dish here that can move.")
            category, item = plan.menu.dishes[dish]
            yield Placement(category, item, place + 1, int(home) + 1, reason)
        for dish in span.start + np.flatnonzero(~plan.on_sale[span]):
            category, item = plan.menu.dishes[dish]
            yield Placement(category, item, None, None, "Not on sale just now.")


@dataclass(frozen=True, eq=False)
class _Reasons:
    plan: Plan
    shelf: Shelf
    order: Indexes  # each place's dish, numbered in the owner's order
    currency: Currency

    def at(self, place: int) -> str:
        dish = int(self.order[place])
        if self.plan.on_trial[self.shelf.homes[dish]]:
            return "New, so it is placed like the best until enough guests have seen it."
        return f"{self._decision(place, dish)}. {self._facts(dish)}."

    def _decision(self, place: int, dish: int) -> str:
        held = abs(place - dish) == self.plan.brief.max_move and self._would_go_further(place, dish)
        if place == dish and self.plan.shuffled_share > _STILL_LEARNING:
            return "Left in your order while Maitre learns which places draw orders"
        if place == dish:
            why = "by your limit on moves" if held else "since a move is unlikely to help"
            return f"Left in your order, {why}"
        limit = ", as far as your limit on moves allows" if held else ""
        draw = self.shelf.attention[place] / self.shelf.attention[dish] - 1
        if abs(draw) >= _NOTICEABLE and draw * self._edges[dish] > 0:
            more = f"{abs(draw):.0%} {'more' if draw > 0 else 'fewer'}"
            return f"Moved to a place that draws {more} orders than yours{limit}"
        if self.shelf.worth.a_place * (place - dish) > 0 and self._popularity(dish) > 0:
            return f"Moved so that guests scroll {'less' if place < dish else 'more'}{limit}"
        return "Moved to make way for other dishes"

    def _facts(self, dish: int) -> str:
        opening = ("It", "Often picked, it", "Seldom picked, it")[self._popularity(dish)]
        if not (edge := self._edges[dish]):
            return f"{opening} is not known to differ from this category's average pick"
        target, below = (
            self.plan.brief.target,
            (edge < 0) == (self.plan.brief.goal is Goal.MAXIMISE),
        )
        phrase = _ABOVE_AND_BELOW[target][int(below)].format(self.currency.format(round(abs(edge))))
        portions = self.plan.portions[self.shelf.homes[dish]]
        in_money = target in (Target.TAB_VALUE, Target.MARGIN) and portions >= _SEVERAL_PORTIONS
        several = f", at {portions:.1f} portions a pick" if in_money else ""
        return f"{opening} {phrase} than this category's average pick{several}"

    def _popularity(self, dish: int) -> int:
        """1 or -1 where it is clearly above or below the typical dish's, else 0."""
        lead = np.log(self.shelf.appeal[dish] / self._typical_appeal)
        doubt = max(np.sqrt(self.shelf.appeal_variance[dish]), np.log(1.3))
        return int(np.sign(lead)) if abs(lead) > doubt else 0

    def _would_go_further(self, place: int, dish: int) -> bool:
        return abs(int(self._unlimited_places[dish]) - dish) > abs(place - dish)

    @cached_property
    def _typical_appeal(self) -> float:
        return float(np.median(self.shelf.appeal))

    @cached_property
    def _unlimited_places(self) -> Indexes:
        return np.argsort(arranging.improved(self.shelf, self.order, None))

    @cached_property
    def _edges(self) -> list[float]:
        """Each dish's worth beyond the average pick's, or 0 where that is slight or unsure."""
        worth = self.shelf.worth
        edges = worth.dishes - self.shelf.average_pick(self.order, scrolling=False)
        doubt = np.maximum(np.sqrt(worth.variance) / 2, 0.001 * np.abs(worth.dishes).max())
        return [float(edge) for edge in edges * (np.abs(edges) > doubt)]
