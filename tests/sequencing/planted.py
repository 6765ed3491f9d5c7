"""A small menu, and guests in whom a test plants one effect."""

from dataclasses import dataclass

import numpy as np

from edge.core.settings import Daypart
from edge.experiments.model.targets import SessionOutcome, Target, natural_goal
from edge.impressions.model import positions_in
from edge.menu.model.menu import Category, Item, Menu
from edge.sequencing.model.choice.appeal import Prior
from edge.sequencing.model.choice.observations import Observation
from edge.sequencing.model.choice.policy import Brief, ChoiceModel


def priced(*categories):
    """Each category is a list of prices, or of (price, cost)."""

    def category(name, prices):
        items = (Item(f"{name}{n}", "", *np.atleast_1d(p).tolist()) for n, p in enumerate(prices))
        return Category(name, name, tuple(items))

    return Menu(1, tuple(category(chr(97 + n), prices) for n, prices in enumerate(categories)))


@dataclass
class Room:
    """`rates` gives a party's mean picks at each place, from its dish and its position."""

    menu: Menu
    rates: object
    target: Target = Target.TAB_VALUE
    max_move: int | None = None
    covers: int | None = 3

    def __post_init__(self):
        self.model = ChoiceModel(self.menu.category_numbers, Prior.unknown(len(self.menu.listings)))
        self.on_sale = np.ones(len(self.menu.listings), bool)
        self.dice, self.ranking = np.random.default_rng(7), self.menu.owners_ranking

    def plan(self):
        self.model.learn()
        brief = Brief(self.target, natural_goal(self.target), Daypart.LUNCH, self.max_move)
        plan = self.model.plan(self.menu, brief, self.on_sale, self.ranking)
        self.ranking = plan.ranking
        return plan

    def serve(self, sessions):
        for _ in range(sessions // 50):
            plan = self.plan()
            for _ in range(50):
                self.seat(plan.draw(self.dice)[0])
        return self.plan()

    def shuffle(self, sessions):
        for _ in range(sessions):
            self.seat(np.lexsort((self.dice.random(len(self.ranking)), self.menu.category_numbers)))
        return self.plan()

    def seat(self, ranking):
        positions = positions_in(self.menu, ranking, self.on_sale)
        portions = np.zeros(len(ranking))
        rates = self.rates(ranking, positions[ranking].astype(int)) * self.on_sale[ranking]
        portions[ranking] = self.dice.poisson(rates)
        about = Daypart.LUNCH, self.covers, SessionOutcome(1000, 1800)
        seen = Observation.of(self.menu.category_numbers, positions, portions, *about)
        self.model.observations.put(object(), seen)
