"""Fills the three places, mostly with the best items, and knows how likely each choice was.

Places are filled from the first. Each has its own draw: usually it gets the best item left, and
sometimes another that the rules allow. So a place's probability, given those before it, is exact.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from edge.menu.model.availability import Availability
from edge.menu.model.menu import Mask
from edge.menu.model.upgrades import Upgrade
from edge.suggesting.model.ranker import SHOWN
from edge.suggesting.model.uplift.affinities import Affinities
from edge.suggesting.model.uplift.layout import OTHER, Layout, Values
from edge.suggesting.model.uplift.policy import Uplift, Worths

EXPLORED = 0.05, 0.08, 0.15  # how often, for each place
# An explored place goes to what other arms would show, to what is promising, or to anything.
_LIKELY, _PROMISING, _ANYTHING = 0.35, 0.45, 0.2
_TOO_DEAR = 3  # times the usual price in its role, to be tried for no reason
_BARRED = -np.inf


class Basket(NamedTuple):
    """A basket, and all that the choice for it depends on."""

    items: Sequence[str]
    chances: Values  # of each of the menu's items being the next
    rules: Availability
    variety: bool = False
    upgrades: Sequence[Upgrade] = ()
    passed_over: Sequence[str] = ()  # an item for each time that this order has been shown it


class Dice(NamedTuple):
    places: Sequence[float]  # for each, a number from 0 to below 1
    new: Sequence[str] = ()  # the items that are new on the menu
    trials: float = 0  # the share of orders whose last place goes to one of those
    is_trial: bool = False


class Choice(NamedTuple):
    item: str
    probability: float
    upgrade: Upgrade | None = None
    by_owner: bool = False


class Chooser:
    """For one basket, and for one use."""

    def __init__(self, policy: Uplift, basket: Basket) -> None:
        self._policy, self._basket, self._layout = policy, basket, (layout := policy.layout)
        self.situation = layout.situation(layout.known(basket.items))
        self.affinities = Affinities.of(basket.chances, policy.wishes.popularity)
        self._values, self._crowding = policy.values(self.situation, self.affinities)
        bars, self._sensible, self._spare = _allowed(layout, basket.rules.suggestable)
        self._values += bars
        inside, products = layout.menu.product_keys_inside, layout.by_product
        self._bar([n for id in basket.items for key in inside[id] for n in products[key]])
        self._upgrades = {upgrade.item: upgrade for upgrade in basket.upgrades}
        for id, upgrade in self._upgrades.items():
            self._values[layout.numbers[id]] = policy.value_of(self.situation, upgrade)
        for id, times in Counter(basket.passed_over).items() if basket.passed_over else ():
            if (item := layout.numbers.get(id)) is not None and self._values[item] > 0:
                self._values[item] *= policy.repeats[times > 1]
        self._picked: list[int] = []

    def slate(self, dice: Dice | None) -> list[Choice]:
        """The owner's picks come first. With no dice, nothing is explored."""
        rules, ids = self._basket.rules, self._layout.menu.item_ids
        slate = [Choice(id, 1, self._upgrades.get(id), True) for id in self._owners_picks()]
        for choice in slate:
            self._pick(self._layout.numbers[choice.item])
        for place in range(len(slate), SHOWN):
            values = self._on_offer()
            if (best := self._best_for(place, values)) is None:
                break
            item, probability = self._drawn(place, best, values, dice) if dice else (best, 1)
            slate.append(Choice(ids[item], probability, self._upgrades.get(ids[item])))
            self._pick(item)
        # The arrays only spare asking about every item. The rules have the last word.
        added = [choice.item for choice in slate if not choice.upgrade]
        allowed = rules.to_suggest(added, self._basket.items, (), SHOWN)
        return [choice for choice in slate if choice.upgrade or choice.item in allowed]

    def runners_up(self, count: int) -> list[Choice]:
        """After the slate."""
        best = (-self._values).argsort(kind="stable")[:count]
        ids = (self._layout.menu.item_ids[item] for item in best[self._values[best] > _BARRED])
        return [Choice(id, 0, self._upgrades.get(id)) for id in ids]

    def _owners_picks(self) -> list[str]:
        rules, items = self._basket.rules, self._basket.items
        picks = rules.owners_picks(items, SHOWN)
        if self._upgrades and rules.pairings:  # a larger size can be offered only as an upgrade
            keys = rules.menu.product_keys
            taken = {keys[id] for id in picks}
            paired = (id for id in rules.paired_with(items) if id in self._upgrades)
            picks += [id for id in paired if keys[id] not in taken]
        return picks[:SHOWN]

    def _bar(self, items: list[int]) -> None:
        self._values[items] = _BARRED
        self._spare -= len(items)

    def _pick(self, item: int) -> None:
        self._picked.append(item)
        self._make_way(self._values, item)

    def _make_way(self, values: Worths, item: int) -> None:
        layout, role = self._layout, self._layout.fills[item][0]
        values[layout.of_role[role]] *= self._crowding[role]
        for size in layout.by_product[layout.menu.product_keys[layout.menu.item_ids[item]]]:
            values[size] = _BARRED
            self._spare -= 1

    def _on_offer(self) -> Worths:
        """With `variety`, a category comes twice only once the others have run out."""
        if not (self._basket.variety and self._picked):
            return self._values
        values, categories = self._values.copy(), self._layout.categories
        for item in self._picked:
            values[categories == categories[item]] = _BARRED
        self._spare = 0
        return values if values.max() > _BARRED else self._values

    def _best_for(self, place: int, values: Worths) -> int | None:
        """A later place that gets more attention is left the better item."""
        if not len(values) or values[best := int(values.argmax())] == _BARRED:
            return None
        attention = self._policy.attention
        for later in attention[place + 1 :]:
            if later > attention[place]:
                self._make_way(values := values.copy(), best)
                best = int(values.argmax()) if values.max() > _BARRED else best
        return best

    def _drawn(self, place: int, best: int, values: Worths, dice: Dice) -> tuple[int, float]:
        draw, explored = dice.places[place], EXPLORED[place]
        new = self._layout.known(dice.new) if dice.new and place == SHOWN - 1 else []
        new = [item for item in new if values[item] > _BARRED]
        if draw >= explored and self._spare > 1 and not new:  # spares working out the others' odds
            return best, 1 - explored
        others = self._exploring(best, values)
        odds = others * explored
        odds[best] = 1 - odds.sum()
        item = best
        if draw < explored and (total := (running := others.cumsum())[-1]):
            item = int(running.searchsorted(draw / explored * total, "right"))
        if new:
            item = new[int(draw * len(new))] if dice.is_trial else item
            odds *= 1 - dice.trials
            odds[new] += dice.trials / len(new)
        return item, float(odds[item])

    def _exploring(self, best: int, values: Worths) -> Values:
        """Adds up to 1, or to 0 if there is nothing else to try."""
        is_open = values > _BARRED
        is_open[best] = False
        sensible, chances = is_open & self._sensible, self._basket.chances
        # An item that is no likelier than the rest gives no reason to try what is not sensible.
        likely = chances * chances * (sensible | is_open & (chances > 2 / len(chances)))
        promising = np.maximum(values, 0) * sensible
        odds = np.zeros(len(values))
        for share, weights in ((_LIKELY, likely), (_PROMISING, promising), (_ANYTHING, sensible)):
            if total := float(weights.sum()):
                odds += weights * (share / total)
        return np.asarray(odds / (odds.sum() or 1))


@lru_cache(maxsize=32)
def _allowed(layout: Layout, suggestable: frozenset[str]) -> tuple[Worths, Mask, int]:
    """What to add to each item's value, those that are worth a try, and how many they are."""
    is_allowed = np.array([id in suggestable for id in layout.menu.items], bool)
    is_sensible = (layout.dearness > 0) & (layout.dearness <= _TOO_DEAR) & (layout.roles != OTHER)
    is_sensible &= is_allowed
    return np.where(is_allowed, 0, _BARRED).astype(np.float32), is_sensible, int(is_sensible.sum())
