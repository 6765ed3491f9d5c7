"""One menu policy in one simulated dining room, and the lift that it reaches."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks import dining_room
from benchmarks.dining_room import ChoicePolicy, CorrelationPolicy, DiningRoom, Policy
from benchmarks.menus import menu_of
from benchmarks.runs import in_parallel
from edge.experiments.model.targets import Coefficient, Scope, Target
from edge.menu.model.menu import Menu
from edge.sequencing.model.choice.appeal import Prior
from firmware_sim.worlds.catalogue import GUESTS, seeds_of
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.parties import Guests
from firmware_sim.worlds.guests.world import World

LATEST = 50  # the figure at a mark is for the sessions leading up to it
TILL_ORDERS = 3_000


@dataclass(frozen=True)
class Scenario:
    coefficient: Coefficient | None = None  # None is the `choice` policy
    scope: Scope = Scope.SESSION
    target: Target = Target.TAB_VALUE
    marks: tuple[int, ...] = (300, 1000)  # sessions
    history: bool = False
    best_sellers_first: bool = False
    max_move: int | None = None
    taste_half_life: float | None = None  # only for the worlds of `HABITS`

    @property
    def policy(self) -> str:
        if self.coefficient is None:
            return "`choice`"
        return f"`correlation` by {self.scope}, {self.coefficient}"


def lifts_of(
    scenario: Scenario, worlds: Sequence[str], seeds: int, processes: int | None = None
) -> np.ndarray:
    """(worlds, seeds, marks, 2): the lift reached, and the best possible."""
    jobs = [(scenario, world, seed) for world in worlds for seed in seeds_of(world, seeds)]
    return np.reshape(in_parallel(run, jobs, processes), (len(worlds), seeds, -1, 2))


def run(job: tuple[Scenario, str, int]) -> list[tuple[float, float]]:
    scenario, name, seed = job
    listed = GUESTS[name].shape.invent(seed)
    menu, world = menu_of(listed), GUESTS[name].guests(listed, seed)
    if scenario.taste_half_life:
        world = World(HABITS[name], seed, scenario.taste_half_life)
    if scenario.best_sellers_first:
        menu = dining_room.best_sellers_first(menu, world)
    room, lifts = (
        DiningRoom(world, menu, _policy(scenario, world, menu, seed), random.Random(seed)),
        [],
    )
    for mark in scenario.marks:
        room.run_until(mark)
        lifts.append(room.gain(scenario.target, LATEST))
    return lifts


def _policy(scenario: Scenario, world: Guests, menu: Menu, seed: int) -> Policy:
    if scenario.coefficient:
        return CorrelationPolicy(menu, scenario.target, seed, scenario.coefficient, scenario.scope)
    prior = None
    if scenario.history:
        baskets = dining_room.till_history(world, menu, TILL_ORDERS, random.Random(f"{seed} till"))
        sales = [menu.listings_of[item][0] for basket in baskets for item in dict.fromkeys(basket)]
        prior = Prior.from_till(menu.category_numbers, np.array(sales))
    return ChoicePolicy(menu, scenario.target, seed, prior, scenario.max_move)


def shares(lifts: np.ndarray) -> np.ndarray:
    """In percent of the best possible gain."""
    return 100 * lifts[..., 0] / lifts[..., 1]
