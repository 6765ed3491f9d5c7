"""What showing each item is worth with a basket: its lift, times what taking it really adds."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.menu.model.upgrades import Upgrade
from edge.suggesting.model.counts import Counts
from edge.suggesting.model.uplift.affinities import Affinities
from edge.suggesting.model.uplift.displacement import Displacement
from edge.suggesting.model.uplift.layout import ROLES, Layout, Numbers, Values, lacking
from edge.suggesting.model.uplift.response import Offers, Response
from edge.suggesting.model.uplift.visits import LARGER, MEAL, OFFER, Evidence, kind_of
from edge.suggesting.model.uplift.wishes import Wishes

Worths = NDArray[np.float32]

# In standard deviations, so that what has seldom been shown gets its turn.
_HOPE_OF_LIFT, _HOPE_OF_NO_LOSS = 1.2, 0.3
_PROVEN, _UNPROVEN = 5, 0.001  # what is not sensible counts this little until taken this often
# A missing main, side or drink counts this many times more at first, and that fades as
# suggestions are seen to sell this many items.
_COMPLETING, _FADES_OVER = 4, 30
_UNSOLD = 0.5  # the sales that every item starts with, or a fiftieth of the average if that is more
_MOST_KEPT = 512


class Appraisal(NamedTuple):
    """Of showing each of some items in the first place. Money is in minor units."""

    worth: Values  # of the item, or of an upgrade over what it replaces
    chance: Values  # of being added next if it is not shown
    lift: Values  # what showing adds to that
    displaced: Values  # of its worth: what would have come anyway, and what it pushes out
    gain: Values


class _Table(NamedTuple):
    """For one situation, with every item taken as unlisted."""

    values: Worths
    lifts: Worths  # what a value loses for each minor unit more that is displaced
    anyway: Worths
    crowding: list[Worths]  # by role: what is left of each value beside an item of that role


class _Upgrades(NamedTuple):
    """For one situation, as numbered in `Layout.upgrades`."""

    lifts: Values  # if each added the usual price
    net: Callable[[int, float], float]


@dataclass(frozen=True, eq=False)
class Uplift:
    """Never changes once built, but for what it keeps of its own workings."""

    wishes: Wishes
    response: Response
    displacement: Displacement
    record: dict[str, tuple[int, int]] = field(default_factory=dict)  # times shown, and taken next
    sold: float = 0  # the items that showing is thought to have added

    @classmethod
    def assumed(cls, layout: Layout, counts: Counts, by_margin: bool = False) -> "Uplift":
        wishes = Wishes.assumed(layout, _popularity(layout, counts))
        return cls(wishes, Response.assumed(layout), Displacement.assumed(wishes, by_margin))

    @property
    def layout(self) -> Layout:
        return self.wishes.layout

    def moved(self, layout: Layout, counts: Counts, by_margin: bool) -> "Uplift":
        """What it has learned, for another menu, other sales or another kind of worth."""
        wishes = self.wishes.moved(layout, _popularity(layout, counts))
        displacement = replace(self.displacement, wishes=wishes, by_margin=by_margin)
        return Uplift(wishes, self.response.moved(layout), displacement, self.record, self.sold)

    def refitted(self, evidence: Evidence) -> "Uplift":
        """It starts from this fit only to be quick. The result rests on the evidence alone."""
        wishes = self.wishes.refitted(evidence)
        shown = Offers.of(evidence.offers, wishes)
        response = self.response.refitted(shown)
        lifts = response.lift(shown)
        displacement = replace(self.displacement, wishes=wishes).refitted(evidence, shown, lifts)
        times, taken = (
            np.bincount(shown.items, weights, len(self.layout)).astype(int).tolist()
            for weights in (None, evidence.offers["taken"])
        )
        record = dict(zip(self.layout.menu.item_ids, zip(times, taken, strict=True), strict=True))
        return Uplift(wishes, response, displacement, record, float(lifts.sum()))

    def prepare(self, situations: Iterable[int]) -> None:
        """So that no request has to."""
        for situation in situations:
            self._table(situation)
            if self.layout.upgrades:
                self._upgrades_in(situation)

    @property
    def situations_met(self) -> list[int]:
        return list(self._tables)

    def values(
        self, situation: int, basket: Sequence[int], affinities: Affinities
    ) -> tuple[Worths, list[Worths]]:
        """Each item's gain at its most hopeful, as a new array, and `_Table.crowding`."""
        table, (slope, unlisted, power) = self._table(situation), self._powers
        # In the table's own type, since numpy is slow to mix two.
        items, suits = affinities.items, affinities.values.astype(np.float32) * slope - unlisted
        logs = suits * power - table.anyway.take(items) * np.expm1(suits)
        values = table.values.copy()
        if (swaps := self.displacement.swaps(basket)) is not None:
            values -= table.lifts * swaps
        values.put(items, values.take(items) * np.exp(logs))
        return values, table.crowding

    def value_of(self, situation: int, upgrade: Upgrade) -> float:
        lifts, net = self._upgrades_in(situation)
        number = self.layout.upgrades[upgrade.item, upgrade.is_meal]
        worth = upgrade.extra_margin if self.displacement.by_margin else upgrade.extra
        return lifts.item(number) * self.response.price_factor(upgrade.extra) * net(number, worth)

    def appraised(
        self, basket: Sequence[int], items: Numbers, listed: Affinities, upgrades: Sequence[Upgrade]
    ) -> Appraisal:
        affinities = np.full(len(self.layout), np.nan)
        affinities[listed.items] = listed.values
        offers = self._offers(self.layout.situation(basket), items, affinities[items], upgrades)
        worth, net = self.displacement.worth(offers), self.displacement.net(offers)
        if (swaps := self.displacement.swaps(basket)) is not None:
            net -= swaps[items] * (offers.kinds < ROLES) * np.exp(-self.displacement.anyway(offers))
        lift = self.response.lift(offers)
        return Appraisal(worth, offers.chances, lift, worth - net, lift * net)

    @cached_property
    def attention(self) -> list[float]:
        return self.response.factors("place")

    @cached_property
    def repeats(self) -> list[float]:
        """What is left of an item's value once it was passed over once, or more often."""
        fresh, *others = self.response.factors("repeats")
        return [min(other / fresh, 1) for other in others]

    @cached_property
    def _powers(self) -> list[float]:
        terms = self.wishes.effects["affinity"], self.wishes.effects["unlisted"]
        return [float(term.mean[0]) for term in (*terms, self.response.effects["liking"])]

    @cached_property
    def _trust(self) -> Values:
        taken = np.array([self.record.get(id, (0, 0))[1] for id in self.layout.menu.items])
        return np.where(self.layout.is_sensible | (taken >= _PROVEN), 1, _UNPROVEN)

    @cached_property
    def _favour(self) -> float:
        return 1 + _COMPLETING * math.exp(-self.sold / _FADES_OVER)

    @cached_property
    def _crowding(self) -> Worths:
        """(2, roles, items). The second is for a role that the basket lacks, and favours once."""
        left = min(self.response.factors("rivals")[0], 1) ** 2  # each of two loses to the other
        is_rival = self.layout.roles == np.arange(ROLES)[:, None]
        return np.array([np.where(is_rival, left / f, 1) for f in (1, self._favour)], np.float32)

    @cached_property
    def _tables(self) -> dict[int, _Table]:
        return {}

    @cached_property
    def _upgrades(self) -> dict[int, _Upgrades]:
        return {}

    def _table(self, situation: int) -> _Table:
        if table := self._tables.get(situation):
            return table
        offers = self._offers(situation, np.arange(len(self.layout)), np.nan, ())
        lacks = lacking(situation)
        lifts = self._hoped_lift(offers) * np.where(lacks[self.layout.roles], self._favour, 1)
        values = lifts * self.displacement.net(offers, _HOPE_OF_NO_LOSS)
        anyway = self.displacement.anyway(offers).clip(max=5)
        rows = np.array([values, lifts * np.exp(-anyway), anyway], np.float32)
        crowding = [self._crowding[int(lacks[role])][role] for role in range(ROLES)]
        table = _Table(rows[0], rows[1], rows[2], crowding)
        if len(self._tables) < _MOST_KEPT:
            self._tables[situation] = table
        return table

    def _upgrades_in(self, situation: int) -> _Upgrades:
        if found := self._upgrades.get(situation):
            return found
        layout, rows = self.layout, np.zeros(len(self.layout.upgrades), OFFER)
        rows["situation"], rows["affinity"] = situation, np.nan
        rows["item"] = [layout.numbers[id] for id, _ in layout.upgrades]
        rows["kind"] = [MEAL if is_meal else LARGER for _, is_meal in layout.upgrades]
        rows["replaced_price"] = layout.menu.prices[rows["item"]] - layout.usual_price
        offers = Offers.of(rows, self.wishes)
        net = self.displacement.of_upgrades(offers, _HOPE_OF_NO_LOSS)
        found = _Upgrades(self._hoped_lift(offers), net)
        if len(self._upgrades) < _MOST_KEPT:
            self._upgrades[situation] = found
        return found

    def _hoped_lift(self, offers: Offers) -> Values:
        hope = np.exp(_HOPE_OF_LIFT * self.response.doubt(offers)) * self._trust[offers.items]
        return np.asarray(self.response.lift(offers) * hope)

    def _offers(
        self,
        situation: int,
        items: Numbers,
        affinities: Values | float,
        upgrades: Sequence[Upgrade],
    ) -> Offers:
        layout, rows = self.layout, np.zeros(len(items), OFFER)
        rows["situation"], rows["item"], rows["affinity"] = situation, items, affinities
        rows["kind"] = layout.roles[items]
        for upgrade in upgrades:
            item = layout.numbers[upgrade.item]
            rows["kind"][items == item] = kind_of(layout, item, upgrade.replaces)
            rows["replaced_price"][items == item] = layout.menu.prices[item] - upgrade.extra
            margin = layout.menu.margins[item] - upgrade.extra_margin
            rows["replaced_margin"][items == item] = margin
        return Offers.of(rows, self.wishes)


def _popularity(layout: Layout, counts: Counts) -> Values:
    sold = np.zeros(len(layout))
    if counts.items:
        sold += counts.popularity.of(layout.menu.item_ids)
    sold += max(_UNSOLD, sold.sum() / max(len(sold), 1) / 50)
    return np.asarray(sold / sold.sum())
