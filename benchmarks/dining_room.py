"""A simulated restaurant in one process: a guest world, a policy, and the truth about both."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Protocol

import numpy as np

from benchmarks.menus import menu_of
from edge.core.settings import Daypart
from edge.experiments.model.arms import Step
from edge.experiments.model.targets import Coefficient, Scope, SessionOutcome, Target, natural_goal
from edge.impressions.model import Positions, Sequence
from edge.menu.model.menu import Category, Menu, Ranking
from edge.sales.model.records import Line
from edge.sequencing.model import correlation
from edge.sequencing.model.by_category import CategoryWindow, picks_of
from edge.sequencing.model.choice.appeal import Prior
from edge.sequencing.model.choice.observations import Observation
from edge.sequencing.model.choice.policy import Brief, ChoiceModel, RankingPlan
from firmware_sim.worlds.guests.menus import MenuShape
from firmware_sim.worlds.guests.parties import Guests, Party
from firmware_sim.worlds.guests.truth import Truth
from firmware_sim.worlds.tastes import Meal

SEATED_AT_ONCE = 10  # parties are served before any of their outcomes is known
DAY: list[Meal] = ["lunch"] * 4 + ["dinner"] * 6  # sittings: 100 sessions a day


def invented_menu(seed: int, categories: int = 34, dishes: int = 9) -> Menu:
    return menu_of(MenuShape(categories, (dishes, dishes)).invent(seed))


def best_sellers_first(menu: Menu, world: Guests) -> Menu:
    def by_appeal(category: Category) -> Category:
        items = sorted(category.items, key=lambda item: -world.tastes[item.id].log_appeal)
        return replace(category, items=tuple(items))

    return Menu(menu.version, tuple(map(by_appeal, menu.categories)))


def as_shown(menu: Menu, ranking: Ranking) -> list[list[str]]:
    items = [menu.listings[index].item for index in ranking.tolist()]
    return [items[span] for span in menu.spans]


def truth_of(world: Guests, menu: Menu) -> Truth:
    items = menu.items.values()
    return Truth(world, {i.id: i.price for i in items}, {i.id: i.cost or 0 for i in items})


def outcome_of(party: Party, menu: Menu) -> SessionOutcome:
    items = [menu.items[item] for item in party.items]
    tab, cost = sum(item.price for item in items), sum(item.cost or 0 for item in items)
    return SessionOutcome(tab, party.duration_s, tuple((party.feedback or {}).values()), tab - cost)


@dataclass(frozen=True)
class Sitting:
    meal: Meal
    ranking: Ranking
    party: Party


class Policy(Protocol):
    def rankings(self, meal: Meal, count: int) -> list[Ranking]: ...

    def observe(self, sitting: Sitting, positions: Positions, outcome: SessionOutcome) -> None: ...


class ChoicePolicy:
    def __init__(
        self,
        menu: Menu,
        target: Target,
        seed: int,
        prior: Prior | None = None,
        max_move: int | None = None,
    ) -> None:
        self.menu, self.target, self.max_move = menu, target, max_move
        self.choice = ChoiceModel(menu.category_numbers, prior or Prior.unknown(len(menu.listings)))
        self.on_sale = np.ones(len(menu.listings), bool)
        self.plans: dict[Meal, RankingPlan] = {}
        self.moves: list[int] = []  # dishes that changed place, at each plan
        self._random = np.random.default_rng(seed)

    def rankings(self, meal: Meal, count: int) -> list[Ranking]:
        self.choice.learn()
        brief = Brief(self.target, natural_goal(self.target), Daypart(meal), self.max_move)
        current = self.plans[meal].ranking if meal in self.plans else self.menu.owners_ranking
        plan = self.plans[meal] = self.choice.plan(self.menu, brief, self.on_sale, current)
        self.moves.append(int((plan.ranking != current).sum()))
        return [plan.draw(self._random)[0] for _ in range(count)]

    def observe(self, sitting: Sitting, positions: Positions, outcome: SessionOutcome) -> None:
        ordered = Counter(sitting.party.items)
        portions = np.array([ordered.get(dish.item, 0) for dish in self.menu.listings], float)
        about = Daypart(sitting.meal), sitting.party.covers, outcome
        self.choice.observations.put(
            object(), Observation.of(self.menu.category_numbers, positions, portions, *about)
        )


class CorrelationPolicy:
    def __init__(
        self,
        menu: Menu,
        target: Target,
        seed: int,
        coefficient: Coefficient,
        scope: Scope = Scope.SESSION,
    ) -> None:
        self._menu, self._step, self._scope = menu, Step(target, None, coefficient), scope
        self._window, self._random = CategoryWindow(menu), np.random.default_rng(seed)

    def rankings(self, meal: Meal, count: int) -> list[Ranking]:
        keys = self._window.sort_keys(self._step, self._scope)
        return [correlation.rank(keys, self._menu, self._random) for _ in range(count)]

    def observe(self, sitting: Sitting, positions: Positions, outcome: SessionOutcome) -> None:
        ordered = Counter(sitting.party.items).items()
        lines = (Line(item, n, n * self._menu.items[item].price) for item, n in ordered)
        self._window.put(object(), positions, outcome, picks_of(lines, self._menu, self._menu))


@dataclass
class DiningRoom:
    world: Guests
    menu: Menu
    policy: Policy
    dice: random.Random
    withheld: frozenset[str] = frozenset()
    sittings: list[Sitting] = field(default_factory=list)

    def run_until(self, sessions: int) -> None:
        while len(self.sittings) < sessions:
            meal = DAY[len(self.sittings) // SEATED_AT_ONCE % len(DAY)]
            for ranking in self.policy.rankings(meal, SEATED_AT_ONCE):
                self._seat(meal, ranking)

    def gain(self, target: Target, latest: int) -> tuple[float, float]:
        """The true lift of the latest orders served, and of the best, over the owner's."""
        truth, owners = truth_of(self.world, self.menu), self._shown(self.menu.owners_ranking)
        served = Counter((s.meal, s.ranking.tobytes()) for s in self.sittings[-latest:])
        meals = Counter(sitting.meal for sitting in self.sittings[-latest:])
        base = sum(n * truth.value(owners, meal, target) for meal, n in meals.items())
        best = sum(
            n * truth.value(truth.best_order(owners, meal, target), meal, target)
            for meal, n in meals.items()
        )
        got = sum(
            n * truth.value(self._shown(np.frombuffer(ranking, np.uint16)), meal, target)
            for (meal, ranking), n in served.items()
        )
        return got / base - 1, best / base - 1

    def _shown(self, ranking: Ranking) -> list[list[str]]:
        order = as_shown(self.menu, ranking)
        return [[item for item in items if item not in self.withheld] for items in order]

    def _seat(self, meal: Meal, ranking: Ranking) -> None:
        sitting = Sitting(meal, ranking, self.world.party(self._shown(ranking), meal, self.dice))
        sequence = Sequence("", 0, "", datetime.now(UTC), 0, "", self.menu, ranking, self.withheld)
        self.policy.observe(
            sitting, sequence.first_positions(), outcome_of(sitting.party, self.menu)
        )
        self.sittings.append(sitting)


def till_history(
    world: Guests, menu: Menu, orders: int, dice: random.Random
) -> Iterator[list[str]]:
    """Baskets from guests who read the menu in the owner's order."""
    owners = as_shown(menu, menu.owners_ranking)
    return (world.party(owners, DAY[n % len(DAY)], dice).items for n in range(orders))
