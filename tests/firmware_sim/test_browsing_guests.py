import random
from itertools import permutations, product

import numpy as np
import pytest

from benchmarks.dining_room import as_shown, truth_of
from benchmarks.menus import menu_of
from firmware_sim.worlds.catalogue import GUESTS, seeds_of
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.menus import MenuShape
from firmware_sim.worlds.tuning import TABLET

BROWSING = [name for name in GUESTS if name not in HABITS]


def room(name, shape=None, seed=0):
    listed = (shape or GUESTS[name].shape).invent(seed)
    menu = menu_of(listed)
    return truth_of(GUESTS[name].guests(listed, seed), menu), as_shown(menu, menu.owners_ranking)


def best_lift(name):
    truth, owners = room(name, MenuShape(6, (9, 9)))
    return truth.lift(truth.best_order(owners, "lunch", "tab_value"), owners, "lunch")


@pytest.mark.parametrize("name", BROWSING)
def test_parties_bear_out_the_truth_of_the_best_order(name):
    (truth, owners), dice = room(name, MenuShape(4, (7, 9))), random.Random(0)
    order = truth.best_order(owners, "dinner", "tab_value")
    parties = [truth.world.party(order, "dinner", dice) for _ in range(1200)]
    tabs = [sum(truth.prices[item] for item in party.items) for party in parties]
    firsts = [sum(party.items.count(items[0]) for items in order) for party in parties]
    for seen, expected in (
        (tabs, truth.value(order, "dinner", "tab_value")),
        ([party.duration_s for party in parties], truth.value(order, "dinner", "duration")),
        (firsts, sum(portions[0] for portions in truth.world.portions(order, "dinner"))),
    ):
        assert np.mean(seen) == pytest.approx(expected, abs=4 * np.std(seen) / len(seen) ** 0.5)


@pytest.mark.parametrize("name", [name for name in BROWSING if GUESTS[name].has_gain])
def test_no_order_beats_the_one_that_the_search_finds(name):
    truth, owners = room(name, MenuShape(1, (5, 5)))
    every = (truth.value([order], "lunch", "tab_value") for order in permutations(owners[0]))
    best = truth.best_order(owners, "lunch", "tab_value")
    assert truth.value(best, "lunch", "tab_value") == pytest.approx(max(every))


def test_rival_categories_are_searched_together():
    truth, owners = room("swapping", MenuShape(3, (3, 3)))
    every = (truth.value(o, "lunch", "tab_value") for o in product(*map(permutations, owners)))
    best = truth.best_order(owners, "lunch", "tab_value")
    assert truth.value(best, "lunch", "tab_value") == pytest.approx(max(every))


@pytest.mark.parametrize("name", [name for name in GUESTS if GUESTS[name].has_gain])
def test_only_guests_who_may_skip_order_more_dishes_under_another_ranking(name):
    truth, owners = room(name, MenuShape(4, (9, 9)))
    liked = [
        sorted(items, key=lambda item: -truth.world.tastes[item].log_appeal) for items in owners
    ]
    before, after = (np.sum(truth.world.portions(order, "lunch")) for order in (owners, liked))
    assert after / before > 1.03 if GUESTS[name].may_skip else after == pytest.approx(before)


@pytest.mark.parametrize("name", [name for name in BROWSING if not GUESTS[name].has_gain])
def test_on_a_budget_dearer_dishes_mean_fewer_and_the_same_tab(name):
    lift = best_lift(name)
    assert lift.mix > 0.02
    assert lift.total == pytest.approx(0, abs=1e-12)


def test_guests_who_swap_are_led_to_dearer_categories():
    assert best_lift("swapping").number > 0.005
    assert best_lift("grid").number == pytest.approx(0, abs=1e-12)


def test_attention_on_the_tablets_grid_is_no_smooth_curve():
    attention = TABLET(14)
    assert attention.argmax() == 1
    assert attention[6] < 0.8 * attention[5]  # the first dish that is out of view
    assert attention[7] > attention[6]


def test_a_planted_lift_is_all_mix_and_of_the_size_asked_for():
    truth, owners = room("counter")
    lift = truth.lift(truth.order_with_mix(owners, "dinner", 0.03), owners, "dinner")
    assert lift == pytest.approx((0.03, 0), abs=0.0003)
    with pytest.raises(ValueError, match="raised by only"):
        truth.order_with_mix(owners, "dinner", 0.5)


@pytest.mark.parametrize(("name", "ratio"), [("takeaway", 37), ("counter", 19)])
@pytest.mark.slow
def test_tabs_vary_far_more_than_their_mix_as_real_ones_do(name, ratio):
    def variance_ratio(seed):
        (truth, owners), dice = room(name, seed=seed), random.Random(0)
        beyond = {}
        for items, portions in zip(owners, truth.world.portions(owners, "dinner"), strict=True):
            usual = np.average([truth.prices[item] for item in items], weights=portions)
            beyond |= {item: truth.prices[item] - usual for item in items}
        parties = [truth.world.party(owners, "dinner", dice).items for _ in range(800)]
        tabs, mixes = ([sum(map(of.get, p)) for p in parties] for of in (truth.prices, beyond))
        return np.var(tabs) / np.var(mixes)

    assert np.mean([variance_ratio(seed) for seed in range(4)]) == pytest.approx(ratio, rel=0.2)


def test_held_out_worlds_have_seeds_of_their_own():
    assert set(seeds_of("phones", 100)).isdisjoint(seeds_of("grid", 100))
