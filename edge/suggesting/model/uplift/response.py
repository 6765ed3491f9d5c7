"""How much showing an item adds to its chance of being taken next.

The lift is a product of factors. Three of them are powers: of how much the item is wanted, of how
much its role is, and of its price. With the first two at 1, guests respond in proportion to what
they wanted anyway, and at 0 they respond to anything alike.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.suggesting.model.ranker import SHOWN
from edge.suggesting.model.uplift import rates
from edge.suggesting.model.uplift.layout import (
    LEVELS,
    MAIN,
    MISSING,
    ROLES,
    Layout,
    Numbers,
    Values,
    levels_in,
)
from edge.suggesting.model.uplift.rates import CATEGORY, ITEM, Design, Effect, Effects
from edge.suggesting.model.uplift.visits import KINDS
from edge.suggesting.model.uplift.wishes import Wishes

TURNS, REPEATS = 5, 3  # the last of each stands for any more
_DEAR = 2  # times the usual price in its role, beyond which few take anything on impulse
_CHEAPEST = 0.1  # of the usual price
# What is assumed before any evidence, as multiples. Columns: a basket with none of the role, some
# or enough.
_BY_KIND = [
    [1.0, 0.15, 0.1],  # main
    [1.0, 0.6, 0.25],  # side
    [1.0, 0.6, 0.2],  # drink
    [0.7, 0.5, 0.2],  # dessert
    [0.4, 0.3, 0.2],  # extra
    [0.05, 0.05, 0.05],  # other
    [3.0, 3.0, 3.0],  # a meal in place of its parts
    [2.0, 2.0, 2.0],  # a larger size
]


def _prior(layout: Layout) -> Effects:
    return {
        "any": Effect.about(np.log(0.03), 1.2),
        "kind": Effect.about(np.zeros(KINDS), 0.7),
        "level": Effect.about(np.zeros(LEVELS), 0.6),
        "kind by level": Effect.about(np.log(_BY_KIND), 0.5),
        "kind by main": Effect.about(np.zeros((KINDS, 2)), 0.3),
        "place": Effect.about(np.log(0.8) * np.arange(SHOWN), 0.45),
        "turn": Effect.about(np.zeros(TURNS), 0.4),
        "repeats": Effect.about(np.log(0.75) * np.arange(REPEATS), 0.4),
        "rivals": Effect.about(np.log(0.8), 0.2),
        "liking": Effect.about(0.5, 0.3),
        "appetite": Effect.about(0.2, 0.3),
        "price": Effect.about(-0.4, 0.3),
        "dear": Effect.about(-1.5, 0.5),
        CATEGORY: Effect.about(np.zeros(len(layout.category_ids)), 0.6),
        ITEM: Effect.about(np.zeros(len(layout)), 0.45),
    }


class Offers(NamedTuple):
    """Rows of `visits.OFFER`, with what is known of each without showing it."""

    rows: NDArray[np.void]
    situations: Numbers
    items: Numbers
    kinds: Numbers
    chances: Values
    design: Design

    @classmethod
    def of(cls, rows: NDArray[np.void], wishes: Wishes) -> "Offers":
        layout, affinities = wishes.layout, rows["affinity"].astype(float)
        situations, items, kinds, places, turns, repeats = (
            rows[name].astype(np.intp)
            for name in ("situation", "item", "kind", "place", "turn", "repeats")
        )
        levels, roles, is_added = levels_in(situations), layout.roles[items], kinds < ROLES
        level = levels[np.arange(len(rows)), roles] * is_added
        price = (layout.menu.prices[items] - rows["replaced_price"]) / layout.usual_price
        design = {
            "any": np.ones(len(rows)),
            "kind": kinds,
            "level": level,
            "kind by level": kinds * LEVELS + level,
            "kind by main": kinds * 2 + (levels[:, MAIN] != MISSING),
            "place": places,
            "turn": turns.clip(max=TURNS - 1),
            "repeats": repeats.clip(max=REPEATS - 1),
            "rivals": rows["rivals"].astype(float),
            "liking": wishes.liking(items, affinities) * is_added,
            "appetite": wishes.appetite(situations, roles) * is_added,
            "price": np.log(price.clip(_CHEAPEST)),
            "dear": np.log((layout.dearness[items] / _DEAR).clip(1)),
            CATEGORY: layout.categories[items],
            ITEM: items,
        }
        chances = wishes.chance(situations, items, affinities)
        return cls(rows, situations, items, kinds, chances, design)

    def part(self, which: slice) -> "Offers":
        *columns, _ = self
        design = {name: column[which] for name, column in self.design.items()}
        return Offers._make((*(np.asarray(column)[which] for column in columns), design))


@dataclass(frozen=True, eq=False)
class Response:
    layout: Layout
    effects: Effects

    @classmethod
    def assumed(cls, layout: Layout) -> "Response":
        return cls(layout, _prior(layout))

    def moved(self, layout: Layout) -> "Response":
        return Response(layout, rates.carried(self.effects, self.layout, _prior(layout), layout))

    def refitted(self, shown: Offers) -> "Response":
        taken, prior = shown.rows["taken"].astype(float), _prior(self.layout)
        effects = rates.fitted(prior, self.effects, shown.design, taken, beside=shown.chances)
        return Response(self.layout, effects)

    def lift(self, offers: Offers) -> Values:
        return np.exp(rates.predicted(self.effects, offers.design))

    def price_factor(self, price: float) -> float:
        """What the lift at the usual price is multiplied by at this one."""
        power = self.effects["price"].mean.item()
        return math.pow(max(price / self.layout.usual_price, _CHEAPEST), power)

    def doubt(self, offers: Offers) -> Values:
        """The standard deviation of the lift's logarithm, as far as it differs between items."""
        terms = "kind by level", CATEGORY, ITEM
        variances = (self.effects[t].variance[np.asarray(offers.design[t], np.intp)] for t in terms)
        return np.asarray(np.sqrt(sum(variances)))

    def factors(self, term: str) -> list[float]:
        """What each level of a term multiplies the lift by. Of a power, what each unit does."""
        return [float(factor) for factor in np.exp(self.effects[term].mean)]
