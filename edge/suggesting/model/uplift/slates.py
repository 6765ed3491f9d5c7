"""Fills the three places, mostly with the best items, and knows how likely each choice was.

Places are filled from the first. Each has its own draw: usually it gets the best item left, and
sometimes another that the rules allow. So a place's probability, given those before it, is exact.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from edge.menu.model.availability import Availability
from edge.menu.model.menu import Mask
from edge.menu.model.upgrades import Upgrade
from edge.suggesting.model.ranker import SHOWN
from edge.suggesting.model.uplift.affinities import Affinities
from edge.suggesting.model.uplift.layout import Layout, Values
from edge.suggesting.model.uplift.policy import Uplift, Worths

EXPLORED = 0.04, 0.07, 0.14  # how often, for each place
# An explored place goes to what other arms would show, to what is promising, or to anything.
_SHARES = 0.4, 0.45, 0.15
_CLEARLY = 1.15  # times as much attention, for a later place to get the better item
_BARRED = -np.inf


class Basket(NamedTuple):
    """A basket, and all that the choice for it depends on."""

    items: Sequence[str]
    chances: Values  # of each of the menu's items being the next
    rules: Availability
    variety: bool = False
    upgrades: Sequence[Upgrade] = ()
    passed_over: Mapping[str, int] = {}  # how often this order has been shown each item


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
        situation = layout.situation(held := layout.known(basket.items))
        self.affinities = Affinities.of(basket.chances, policy.wishes.popularity)
        values, self._crowding = policy.values(situation, held, self.affinities)
        # `_spare` is the least that can be left of the sensible items.
        bars, self._sensible, self._spare = _allowed(layout, basket.rules.suggestable)
        values += bars
        for item in held:
            self._bar(values, layout.inside[item])
        self._upgrades = {upgrade.item: upgrade for upgrade in basket.upgrades}
        for id, upgrade in self._upgrades.items():
            values[layout.numbers[id]] = policy.value_of(situation, upgrade)
        for id, times in basket.passed_over.items():
            if id in layout.numbers and (value := values.item(item := layout.numbers[id])) > 0:
                values[item] = value * policy.repeats[times > 1]
        self._values, self._made_way = values, 0
        self._picked: list[int] = []

    def slate(self, dice: Dice | None) -> list[Choice]:
        """The owner's picks come first. With no dice, nothing is explored."""
        rules, ids = self._basket.rules, self._layout.menu.item_ids
        slate = [Choice(id, 1, self._upgrades.get(id), True) for id in self._owners_picks()]
        self._picked = [self._layout.numbers[choice.item] for choice in slate]
        for place in range(len(slate), SHOWN):
            values = self._on_offer()
            if (best := self._best_for(place, values)) is None:
                break
            item, probability = self._drawn(place, best, values, dice) if dice else (best, 1)
            slate.append(Choice(ids[item], probability, self._upgrades.get(ids[item])))
            self._picked.append(item)
        # The arrays only spare asking about every item. The rules have the last word.
        added = [choice.item for choice in slate if not choice.upgrade]
        allowed = rules.to_suggest(added, self._basket.items, (), SHOWN)
        return [choice for choice in slate if choice.upgrade or choice.item in allowed]

    def runners_up(self, count: int) -> list[Choice]:
        """After the slate."""
        best = (-(values := self._on_offer())).argsort(kind="stable")[:count]
        ids = (self._layout.menu.item_ids[item] for item in best[values[best] > _BARRED])
        return [Choice(id, 0, self._upgrades.get(id)) for id in ids]

    def _owners_picks(self) -> list[str]:
        rules, items = self._basket.rules, self._basket.items
        if not (rules.suggested_first or rules.pairings):
            return []
        picks = rules.owners_picks(items, SHOWN)
        if self._upgrades:  # a larger size can be offered only as an upgrade
            keys = rules.menu.product_keys
            taken = {keys[id] for id in picks}
            paired = (id for id in rules.paired_with(items) if id in self._upgrades)
            picks += [id for id in paired if keys[id] not in taken]
        return picks[:SHOWN]

    def _bar(self, values: Worths, items: list[int]) -> None:
        for item in items:  # for so few, quicker than one call of numpy's
            values[item] = _BARRED
        self._spare -= len(items)

    def _make_way(self, values: Worths, item: int) -> None:
        values *= self._crowding[self._layout.fills[item][0]]
        self._bar(values, self._layout.twins[item])

    def _on_offer(self) -> Worths:
        """With `variety`, a category comes twice only once the others have run out."""
        for item in self._picked[self._made_way :]:
            self._make_way(self._values, item)
        self._made_way = len(self._picked)
        if not (self._basket.variety and self._picked):
            return self._values
        values, categories = self._values.copy(), self._layout.categories
        for item in self._picked:
            values[categories == categories[item]] = _BARRED
        self._spare = 0
        return values if values.max() > _BARRED else self._values

    def _best_for(self, place: int, values: Worths) -> int | None:
        """A later place that gets more attention is left the better item."""
        if values.item(best := int(values.argmax())) == _BARRED:
            return None
        attention = self._policy.attention
        for later in attention[place + 1 :]:
            if later > attention[place] * _CLEARLY:
                self._make_way(values := values.copy(), best)
                best = int(values.argmax()) if values.max() > _BARRED else best
        return best

    def _drawn(self, place: int, best: int, values: Worths, dice: Dice) -> tuple[int, float]:
        draw, explored = dice.places[place], EXPLORED[place]
        new = self._layout.known(dice.new) if dice.new and place == SHOWN - 1 else ()
        new = new and [item for item in new if values.item(item) > _BARRED]
        if draw >= explored and self._spare > 1 and not new:  # spares working out the others' odds
            return best, 1 - explored
        odds = self._odds_of_others(best, values, explored)
        total = (running := odds.cumsum()).item(-1)
        item = int(running.searchsorted(draw, "right")) if draw < total else best
        odds[best] = 1 - total
        if new:
            item = new[int(draw * len(new))] if dice.is_trial else item
            odds *= 1 - dice.trials
            odds[new] += dice.trials / len(new)
        return item, odds.item(item)

    def _odds_of_others(self, best: int, values: Worths, explored: float) -> Values:
        """They add up to `explored`, or to 0 if there is nothing else to try."""
        chances, is_open = self._basket.chances, values > _BARRED
        is_open[best] = False
        weights = np.empty((len(_SHARES), len(values)))
        weights[:] = is_open & self._sensible
        # What is not sensible is tried only if it is well above the average chance.
        is_wanted = self._sensible | (chances > 2 / len(chances))
        weights[0] = chances * chances * self._layout.menu.prices * (is_open & is_wanted)
        weights[1] *= np.maximum(values, 0)
        totals = weights.sum(axis=1).tolist()
        in_use = sum([share for share, total in zip(_SHARES, totals, strict=True) if total])
        scales = [t and explored * s / in_use / t for s, t in zip(_SHARES, totals, strict=True)]
        return np.asarray(np.dot(scales, weights))


@lru_cache(maxsize=32)
def _allowed(layout: Layout, suggestable: frozenset[str]) -> tuple[Worths, Mask, int]:
    """What to add to each item's value, those that are worth a try, and how many they are."""
    is_allowed = np.array([id in suggestable for id in layout.menu.items], bool)
    if layout.menu.prices.any():  # then one with no price is most often a till's open item
        is_allowed &= layout.menu.prices > 0
    is_sensible = is_allowed & layout.is_sensible
    return np.where(is_allowed, 0, _BARRED).astype(np.float32), is_sensible, int(is_sensible.sum())
