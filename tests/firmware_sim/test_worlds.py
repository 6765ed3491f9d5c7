import random
from collections import Counter
from itertools import permutations
from statistics import fmean

import numpy as np
import pytest

from benchmarks.dining_room import as_shown, invented_menu, outcome_of, truth_of
from edge.experiments.model.targets import Target
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.world import World

ITEMS = list("abcdefghi")


def alike_dishes(habit):
    world = World(HABITS[habit])
    for item in ITEMS:
        world.tastes[item].log_appeal = world.tastes[item].dinner_lean = 0
    return world


@pytest.mark.parametrize(
    ("habit", "first_to_last", "first_to_middle"),
    [("indifferent", 1, 1), ("first-slot", 1.4, 1.4**0.5), ("edges", 1, 2), ("scrolling", 11, 3.3)],
)
@pytest.mark.slow
def test_position_pulls_by_the_stated_amount(habit, first_to_last, first_to_middle):
    world, dice = alike_dishes(habit), random.Random(0)
    sold = Counter(i for _ in range(3000) for i in world.party([ITEMS], "lunch", dice).items)
    assert sold["a"] / sold["i"] == pytest.approx(first_to_last, rel=0.08)
    assert sold["a"] / sold["e"] == pytest.approx(first_to_middle, rel=0.08)


def test_regulars_dilute_the_effect_of_position():
    def gain(habit):
        world, worth = alike_dishes(habit), dict.fromkeys(ITEMS, 0) | {"a": 1}
        first, last = (world.mean_pick([o], "lunch", worth) for o in (ITEMS, ITEMS[::-1]))
        return first - last

    assert gain("regulars") == pytest.approx(0.6 * gain("first-slot"))


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.slow
def test_parties_bear_out_what_the_world_says_of_an_order(habit):
    menu, world, dice = invented_menu(0, 3, 5), World(HABITS[habit]), random.Random(0)
    order, truth = as_shown(menu, menu.owners_ranking), truth_of(world, menu)
    parties = [world.party(order, "dinner", dice) for _ in range(2500)]
    assert fmean(party.covers for party in parties) == pytest.approx(2.3, abs=0.06)
    assert fmean(bool(party.feedback) for party in parties) == pytest.approx(0.25, abs=0.03)
    for target in (Target.TAB_VALUE, Target.MARGIN, Target.DURATION, Target.FEEDBACK):
        seen = np.array([outcome_of(party, menu).value(target) for party in parties], float)
        error = np.nanstd(seen) / np.sqrt(np.isfinite(seen).sum())
        assert np.nanmean(seen) == pytest.approx(
            truth.value(order, "dinner", target), abs=4 * error
        )


@pytest.mark.parametrize("target", Target)
@pytest.mark.parametrize("habit", HABITS)
def test_no_order_beats_a_worlds_best(habit, target):
    sign = -1 if target is Target.DURATION else 1
    for seed in range(3):
        menu = invented_menu(seed, 1, 5)
        truth = truth_of(World(HABITS[habit], seed), menu)
        every = (sign * truth.value([o], "lunch", target) for o in permutations(menu.items))
        best = truth.best_order([list(menu.items)], "lunch", target)
        assert sign * truth.value(best, "lunch", target) == pytest.approx(max(every), rel=1e-12)


def test_tastes_differ_by_meal_and_drift_at_the_stated_rate():
    world, items = World(HABITS["edges"], taste_half_life=500), list(map(str, range(600)))
    before = [world.tastes[item].log_appeal for item in items]
    assert not np.allclose(
        world.tastes.appeals(items, "lunch"), world.tastes.appeals(items, "dinner")
    )
    for _ in range(500):
        world.party([items[:2]], "lunch", random.Random(0))
    after = [world.tastes[item].log_appeal for item in items]
    assert np.corrcoef(before, after)[0, 1] == pytest.approx(0.5, abs=0.1)
