"""A small shop, and drivers whose response is planted, for the `uplift` arm's tests."""

import random
from datetime import date

from edge.experiments.model.arms import BoardArm
from edge.impressions.model import Exposure, Impression
from edge.menu.model.availability import Availability
from edge.menu.model.menu import Category, Item, Menu
from edge.menu.model.upgrades import upgrades_for
from edge.suggesting.model.context import Context
from edge.suggesting.model.counts import Counts
from edge.suggesting.model.memory import Memory
from edge.suggesting.model.question import Order, Question
from edge.suggesting.model.ranker import FallbackRanker
from edge.suggesting.model.uplift.layout import Layout
from edge.suggesting.model.uplift.policy import Uplift
from edge.suggesting.model.uplift.visits import Evidence, visit_of

PRICES = {
    "Mains": {"burger": 800, "wrap": 700, "pizza": 900, "party-tray": 9000},
    "Sides": {"fries": 300, "slaw": 250, "rings": 400},
    "Drinks": {"cola": 200, "tea": 180, "juice": 260},
    "Desserts": {"pie": 300, "sundae": 350},
    "Extras": {"dip": 50, "napkin": 0},
    "Gifts": {"voucher": 2000},
}
SHOP = Menu(
    1,
    tuple(
        Category(name.lower(), name, tuple(Item(id, id, price) for id, price in items.items()))
        for name, items in PRICES.items()
    ),
)
CAR = Exposure("1", date(2026, 3, 2), 1, "uplift", None)


def unlearned(menu=SHOP):
    return Uplift.assumed(Layout(menu), Counts.empty(()))


def question(policy, basket, order=None, rules=None, variety=False, **more):
    menu = policy.layout.menu
    rules = rules or Availability(menu)
    ranker = FallbackRanker(None, Memory(()), Counts.empty(()), rules, variety=variety)
    drawn = None if order is None else Order(b"secret", (str(order),))
    upgrades = upgrades_for(rules, basket)
    return Question(ranker, policy, Context(), tuple(basket), upgrades, order=drawn, **more)


def slate(policy, *basket, **more):
    return question(policy, basket, **more).answer(BoardArm.UPLIFT).items


def learned(driver, menu=SHOP, cars=1_500, rounds=6):
    """`driver(shown, dice)` gives what a car with a burger buys. One car in five sees nothing."""
    policy, dice, visits = unlearned(menu), random.Random(0), []
    for car in range(cars):
        arm = BoardArm.UPLIFT if car % 5 else BoardArm.NONE
        answer = (asked := question(policy, ["burger"], car)).answer(arm)
        replaces = tuple(upgrade.replaces if upgrade else () for upgrade in answer.upgrades)
        shown = Impression(CAR, ("burger",), answer.items, arm, (), replaces, asked.affinities())
        visits.append(visit_of(policy.layout, [shown], driver(answer.items, dice)))
        if (car + 1) % (cars // rounds) == 0:
            policy = policy.refitted(Evidence.of(visits))
    return policy


def figures(policy, *basket):
    return {one.item: one for one in question(policy, basket).explanations()}
