"""Why each item is suggested, in an owner's words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edge.experiments.model.arms import BoardArm
from edge.menu.model.availability import Availability
from edge.menu.model.menu import Item, Menu
from edge.menu.model.roles import role_of
from edge.suggesting.model.question import Question
from edge.suggesting.model.ranker import Picks, Source
from edge.suggesting.model.uplift.explaining import Explanation
from edge.web.console.formats import money, rough_change

_FEW_SHOWINGS = 50
_NOTABLE_SHARE = 0.1  # of an item's worth
_BY_SOURCE = {
    Source.MODEL: "The trained model thinks it one of the likeliest to be ordered next.",
    Source.COUNTS: "It is often ordered with these dishes, or at this hour.",
    Source.POPULAR: "It is a best seller, or comes early in your menu.",
}


class Card(NamedTuple):
    item: Item
    reasons: list[str]
    replaces: Sequence[str] = ()
    extra: int = 0
    gain: str = ""  # for a hundred showings


def of(question: Question, arm: BoardArm) -> tuple[list[Card], list[Card]]:
    """The suggestions, and the next best."""
    rules, basket = question.ranker.rules, question.basket
    if arm is not BoardArm.UPLIFT or not (found := question.explanations()):
        return _of_picks(question.ranker.pick(arm, basket, question.context), rules, basket), []
    cards = [_of_explanation(one, rules, basket) for one in found]
    shown = sum(one.place is not None for one in found)
    return cards[:shown], cards[shown:]


def _of_picks(picks: Picks, rules: Availability, basket: Sequence[str]) -> list[Card]:
    """Of an arm that goes by what is likely."""
    owners = rules.owners_picks(basket, len(picks.items))

    def why(id: str) -> str:
        return _owners_reason(id, rules, basket) if id in owners else _BY_SOURCE[picks.source]

    return [Card(rules.menu.items[id], [why(id)]) for id in picks.items]


def _of_explanation(found: Explanation, rules: Availability, basket: Sequence[str]) -> Card:
    items = rules.menu.items
    item, replaced = items[found.item], [items[id] for id in found.replaces]
    first = _owners_reason(item.id, rules, basket) if found.by_owner else _fit(found, rules.menu)
    extra = item.price - sum(old.price for old in replaced)
    gain = rough_change(100 * found.gain) if found.shown >= _FEW_SHOWINGS else ""
    return Card(item, [first, *_evidence(found)], found.replaces, extra, gain)


def _owners_reason(id: str, rules: Availability, basket: Sequence[str]) -> str:
    if id in rules.suggested_first:
        return "You pinned it, to be suggested first."
    return f"You paired it with {rules.menu.name_of(rules.paired_with(basket)[id])}."


def _fit(found: Explanation, menu: Menu) -> str:
    if found.replaces:
        is_size = found.replaces[0] in menu.sizes_of(found.item)
        return "It is a larger size." if is_size else "It makes the order a meal."
    if found.completes:
        return f"The order has no {role_of(menu, menu.homes[found.item])} yet."
    return "For its price and its chance of a sale, it promises more than the others."


def _evidence(found: Explanation) -> Iterator[str]:
    """Figures that would be little but an assumption are left out."""
    if found.shown < _FEW_SHOWINGS:
        yield f"This is a first guess: it has {'hardly' if found.shown else 'not'} been shown yet."
        return
    yield f"Lately it was shown {found.shown:,} times, and ordered after {found.taken:,} of them."
    lift = f"about {100 * found.lift:.0f}" if found.lift >= 0.015 else "1 or fewer"
    yield f"With such an order, {lift} in 100 guests take it only because they see it."
    if found.displaced > _NOTABLE_SHARE * found.worth:
        kept = money(max(found.worth - found.displaced, 0))
        yield f"Some then leave out something else, so each adds about {kept}."
