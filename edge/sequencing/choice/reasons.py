"""Why each dish stands where it does, in a line that a manager can read."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from edge.restaurant.money import Currency
from edge.restaurant.targets import Goal, Target
from edge.sequencing.choice import arranging
from edge.sequencing.choice.arranging import Shelf
from edge.sequencing.choice.policy import Plan

_NOTICEABLE = 0.02  # a place's attention, beside the category's average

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
    for number, span in enumerate(plan.menu.spans):
        shelf = plan.shelves.get(number)
        reasons = _reasons(plan, shelf, currency) if shelf else ["The only dish on sale here."]
        shown = [dish for dish in plan.ranking[span].tolist() if plan.on_sale[dish]]
        homes = np.argsort(np.argsort(shown)).tolist()
        for place, dish in enumerate(shown):
            category, item = plan.menu.dishes[dish]
            yield Placement(category, item, place + 1, homes[place] + 1, reasons[place])
        for dish in span.start + np.flatnonzero(~plan.on_sale[span]):
            category, item = plan.menu.dishes[dish]
            yield Placement(category, item, None, None, "Not on sale just now.")


def _reasons(plan: Plan, shelf: Shelf, currency: Currency) -> list[str]:
    order = np.searchsorted(shelf.homes, plan.ranking[shelf.places])
    leaders, gains = arranging.worthwhile_swaps(shelf, order)
    held = np.asarray(gains.any(axis=0))
    held[leaders] |= gains.any(axis=1)
    edges = shelf.worth.dishes[order] - shelf.average_pick(order, scrolling=False)
    reasons = []
    for place, dish in enumerate(order.tolist()):
        draw = shelf.attention[place] / shelf.attention.mean() - 1
        if plan.on_trial[shelf.homes[dish]]:
            reason = _as_a_newcomer(draw)
        else:
            facts = _facts(plan, shelf, dish, edges[place], currency)
            reason = f"{facts}, {_consequence(shelf, place, dish, draw, edges[place])}."
        if held[place] and plan.brief.max_move is not None:
            reason += " The limit on moves keeps it from a better-suited place."
        reasons.append(reason)
    return reasons


def _as_a_newcomer(draw: float) -> str:
    if draw < _NOTICEABLE:
        return "New, and no place open to it is known to draw more orders than this one."
    return "New, so it has a strong place until enough guests have had the chance to order it."


def _facts(plan: Plan, shelf: Shelf, dish: int, edge: float, currency: Currency) -> str:
    times_typical = shelf.appeal[dish] / np.median(shelf.appeal)
    sure = abs(np.log(times_typical)) > max(np.sqrt(shelf.appeal_variance[dish]), np.log(1.3))
    opening = ("Often picked, it" if times_typical > 1 else "Seldom picked, it") if sure else "It"
    target, scale = plan.brief.target, np.abs(shelf.worth.dishes).max()
    if abs(edge) <= max(0.005 * scale, np.sqrt(shelf.worth.variance[dish]) / 2):
        return f"{opening} is not known to differ from the average pick here"
    above = (edge > 0) == (plan.brief.goal is Goal.MAXIMISE)
    phrase = _ABOVE_AND_BELOW[target][not above].format(currency.format(round(abs(edge))))
    return f"{opening} {phrase} than the average pick here"


def _consequence(shelf: Shelf, place: int, dish: int, draw: float, edge: float) -> str:
    if shelf.worth.a_place and abs(draw) < _NOTICEABLE and place != dish:
        return "and stands where guests lose the least by scrolling"
    if abs(draw) < _NOTICEABLE:
        return "and no move is likely to help" if place == dish else "and has an average place"
    strength = f"a place that draws {abs(draw):.0%} {'more' if draw > 0 else 'fewer'} orders"
    if draw * edge > 0:
        return f"so it has {strength}"
    return f"and has {strength}, since no swap open to it is likely to help"
