"""A dish's sizes stay side by side in every order served, and the policy still learns."""

import random
from dataclasses import replace
from itertools import groupby, permutations, product

import numpy as np
import pytest

from benchmarks.dining_room import ChoicePolicy, DiningRoom, as_shown, invented_menu, truth_of
from edge.core.money import Currency
from edge.experiments.model.arms import MenuArm
from edge.experiments.model.targets import Target
from edge.impressions.sql import sequences
from edge.menu.model.menu import Menu
from edge.menu.model.pins import PinnedPositions
from edge.sequencing.model.choice.reasons import placements
from edge.sequencing.model.placements import arranged
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.world import World
from tests.sequencing.menus import are_together

DRINKS = ["Cobra (330ml)", "Water", "Coke 1.5 ltr", "Cobra (660ml)", "Wine", "Bottle Coke", "Tea"]


@pytest.mark.parametrize("arm", MenuArm)
@pytest.mark.parametrize("max_move", [None, 2])
def test_on_the_first_night_sizes_of_one_beer_stay_together_and_are_logged_so(
    office, start, arm, max_move
):
    office.import_menu("Category,Name,Price\n" + "".join(f"Drinks,{d},3\n" for d in DRINKS))
    appliance = start()
    manager = appliance.device("manager")
    manager.put("/v1/experiments/menu", arms={arm: 1}, max_move=max_move)
    page = [dish["item"] for dish in manager.get("/v1/placements")["dishes"]]
    served = [manager.poll(number)[1]["drinks"] for number in range(12)]
    assert (len(set(map(tuple, served))) > 1) == (arm is not MenuArm.OWNER)
    for drinks in map(" ".join, [page, *served]):
        assert "cobra-330ml cobra-660ml" in drinks
        assert "coke-1-5-ltr bottle-coke" in drinks
    with office.db.read() as tx:
        logged = sequences.find(tx, office.rows("SELECT device FROM sequences")[0][0], "0")
    assert as_shown(logged.menu, logged.ranking) == served[:1]


def sized_menu():
    def sizes(item, count):
        named = (replace(item, id=f"{item.id}/{n}", name=f"{item.id}/{n}") for n in range(count))
        return (replace(i, size_of=item.id, price=i.price + 150 * n) for n, i in enumerate(named))

    def sized(category):
        pairs = zip(category.items, (1, 3, 1, 2), strict=True)
        return replace(category, items=tuple(size for pair in pairs for size in sizes(*pair)))

    return Menu(1, tuple(map(sized, invented_menu(50, 6, 4).categories)))


@pytest.fixture(scope="module")
def room():
    policy = ChoicePolicy(menu := sized_menu(), Target.TAB_VALUE, 50)
    room = DiningRoom(World(HABITS["scrolling"], 50), menu, policy, random.Random(50))
    room.run_until(400)
    return room


@pytest.mark.slow
def test_the_policy_finds_most_of_the_gain_that_keeps_sizes_together_and_then_rests(room):
    menu, truth = room.menu, truth_of(room.world, room.menu)

    def value(shown):
        return truth.value(shown, "dinner", Target.TAB_VALUE)

    best = list(owners := as_shown(menu, menu.owners_ranking))
    for n, items in enumerate(owners):
        dishes = [list(sizes) for _, sizes in groupby(items, lambda id: menu.items[id].size_of)]
        turns = product(*({tuple(dish), tuple(reversed(dish))} for dish in dishes))
        orders = ([s for dish in order for s in dish] for t in turns for order in permutations(t))
        best = max(([*best[:n], order, *best[n + 1 :]] for order in orders), key=value)
    reached = value(as_shown(menu, room.policy.plans["dinner"].ranking))
    assert reached - value(owners) > 0.8 * (value(best) - value(owners)) > 0
    assert all(are_together(menu, sitting.ranking) for sitting in room.sittings)
    for _ in range(3):
        room.policy.rankings("dinner", 0)
    assert room.policy.moves[-2:] == [0, 0]


@pytest.mark.slow
def test_plans_keep_sizes_together_and_the_limit_whatever_is_pinned_or_sold_out(room):
    menu, dice, moved = room.menu, np.random.default_rng(1), 0
    for max_move in (None, 1, 2, 3) * 8:
        brief = replace(room.policy.plans["dinner"].brief, max_move=max_move)
        on_sale = dice.random(len(menu.listings)) < 0.75
        pins = zip(dice.integers(1, 6, 5).tolist(), dice.choice(42, 5, False).tolist(), strict=True)
        held = PinnedPositions(tuple(sorted(pins)))
        plan = room.policy.choice.plan(menu, brief, on_sale, menu.owners_ranking, held)
        assert (arranged(menu, plan.ranking, max_move) == plan.ranking).all()
        assert are_together(menu, held.applied(menu, plan.ranking, on_sale))
        assert len(list(placements(plan, Currency.named("GBP")))) == len(menu.listings)
        moved += (plan.ranking != menu.owners_ranking).any()
    assert moved >= 16  # a limit of 1 or 2 leaves a dish of three sizes little room
