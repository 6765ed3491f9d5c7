"""How `choice` meets a change of taste and a new dish, and how still it stands otherwise."""

import math
import random
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import click
import numpy as np

from benchmarks.dining_room import DAY, SEATED_AT_ONCE, ChoicePolicy, DiningRoom, invented_menu
from benchmarks.report import print_table
from benchmarks.runs import in_parallel
from edge.experiments.model.targets import Target
from edge.menu.model.menu import Menu
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.world import World

SETTLED_AT = 1000
PATIENCE = 4000
A_DAY = len(DAY) * SEATED_AT_ONCE
RECOVERED = 0.85
STRONG_TIMES_TYPICAL = 4

Job = tuple[str, int]


def settled(
    menu: Menu, world: World, seed: int, later: str = ""
) -> tuple[DiningRoom, ChoicePolicy]:
    """`later` is a dish that is not on the menu yet."""
    policy = ChoicePolicy(menu, Target.TAB_VALUE, seed)
    policy.on_sale = np.array([dish.item != later for dish in menu.listings])
    room = DiningRoom(world, menu, policy, random.Random(seed), frozenset([later]))
    room.run_until(SETTLED_AT)
    policy.on_sale[:], room.withheld = True, frozenset()
    return room, policy


def sessions_until(room: DiningRoom, step: int, done: Callable[[], bool]) -> float:
    start = len(room.sittings)
    for passed in range(step, PATIENCE + 1, step):
        room.run_until(start + passed)
        if done():
            return passed
    return math.inf


def standing_still(job: Job) -> tuple[float, float]:
    """Dishes moved a day, and the percentage of sessions shuffled, over the next ten days."""
    habit, seed = job
    room, policy = settled(invented_menu(seed), World(HABITS[habit], seed), seed)
    policy.moves.clear()
    room.run_until(SETTLED_AT + 10 * A_DAY)
    return sum(policy.moves) / 10, 100 * policy.plans["dinner"].shuffled_share


def taste_change(job: Job) -> tuple[float, float]:
    """Every dish gets a new appeal, unrelated to its old one."""
    habit, seed = job
    room, _ = settled(invented_menu(seed), World(HABITS[habit], seed), seed)
    room.world.tastes.drift(kept=0)

    def share() -> float:
        reached, best = room.gain(Target.TAB_VALUE, A_DAY)
        return reached / best

    return 100 * share(), sessions_until(room, A_DAY, lambda: share() >= RECOVERED)


def new_dish(job: Job) -> float:
    """It is its category's dearest, joins it in the middle, and is four times as liked as most.

    It is found once it is off trial, and holds one of the two places that are truly best.
    """
    habit, seed = job
    menu, world = invented_menu(seed), World(HABITS[habit], seed)
    first, *others = menu.categories
    items = list(first.items)
    items[4] = dish = replace(items[4], price=max(item.price for item in items) + 50)
    menu = Menu(menu.version, (replace(first, items=tuple(items)), *others))
    world.tastes[dish.id].log_appeal = math.log(STRONG_TIMES_TYPICAL)
    room, policy = settled(menu, world, seed, later=dish.id)
    alike, depths = np.ones(len(items)), np.linspace(0, 1, len(items))
    best_places = np.argsort(-world.habit.pull(alike, depths, alike.cumsum() - 1))[:2]

    def is_found() -> bool:
        plans = policy.plans.values()
        return all(4 in plan.ranking[best_places] and not plan.on_trial[4] for plan in plans)

    return sessions_until(room, SEATED_AT_ONCE, is_found)


def _spread(sessions: np.ndarray) -> str:
    figures = np.quantile(sessions, [0.5, 0, 1], method="higher")
    shown = (f"{n:,.0f}" if n < math.inf else f"over {PATIENCE:,}" for n in figures)
    return "{} ({} to {})".format(*shown)


@click.command()
@click.option("--seeds", type=click.IntRange(1), default=10)
def main(seeds: int) -> None:
    def row(habit: str) -> list[str]:
        jobs = list(product([habit], range(seeds)))
        moves, shuffled = np.mean(in_parallel(standing_still, jobs), axis=0)
        cells = [f"`{habit}`", f"{moves:.0f}", f"{shuffled:.0f}%"]
        if habit == "indifferent":
            return [*cells, "", "", ""]
        left, recovery = np.transpose(in_parallel(taste_change, jobs))
        found = np.array(in_parallel(new_dish, jobs))
        return [*cells, f"{left.mean():.0f}%", _spread(recovery), _spread(found)]

    headings = ["Guests", "Dishes moved a day", "Sessions shuffled", "Gain left after the change"]
    headings += [f"Sessions back to {RECOVERED:.0%}", "Sessions to find the new dish"]
    print_table(headings, map(row, HABITS))


if __name__ == "__main__":
    main()
