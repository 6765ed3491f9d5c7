import random

import numpy as np
import pytest
from scipy import stats

from edge.experiments.model.arms import Rotation, Step
from edge.experiments.model.targets import Coefficient, Goal, Scope, SessionOutcome, Target
from edge.impressions.model import Sequence, positions_in
from edge.menu.model.menu import Category, Item, Menu
from edge.sales.model.records import Line
from edge.sequencing.model.by_category import CategoryWindow, Pick, picks_of
from edge.sequencing.model.correlation import NEAR_TIE, rank
from edge.sequencing.model.running_sums import RunningSums
from tests.sequencing.menus import menu_of
from tests.support import eventually, line, session

PRICES = {"a": 500, "b": 700, "c": 900, "d": 1100}
MENU = Menu(
    1,
    tuple(
        Category(name, name, tuple(Item(name + id, id, p, p // 4) for id, p in PRICES.items()))
        for name in "wxyz"
    ),
)
DEAR = np.tile([False, False, True, True], 4)


def dined(attention, parties=300):
    """Shuffled menus, with one pick in each category and a tab that says nothing."""
    window, dice = CategoryWindow(MENU), np.random.default_rng(3)
    for party in range(parties):
        ranking = rank(np.zeros(16), MENU, dice)
        positions = Sequence("", 0, "", None, 0, "", MENU, ranking, frozenset()).first_positions()
        places = dice.choice(4, 4, p=np.divide(attention, sum(attention)))
        dishes = [MENU.items[MENU.listings[ranking[4 * n + p]].item] for n, p in enumerate(places)]
        lines = [Line(dish.id, 1, dish.price) for dish in dishes]
        outcome = SessionOutcome(int(dice.integers(10**5)), 1800, (), 0)
        window.put(party, positions, outcome, picks_of(lines, MENU, MENU))
    return window


@pytest.mark.parametrize("coefficient", Coefficient)
def test_dear_dishes_go_where_guests_look(coefficient):
    for attention, sign in (([4, 3, 2, 1], 1), ([1, 2, 3, 4], -1)):
        window = dined(attention)
        for target in (Target.TAB_VALUE, Target.MARGIN, Target.REVENUE_RATE):
            keys = sign * window.sort_keys(Step(target, Goal.MAXIMISE, coefficient), Scope.CATEGORY)
            assert keys[DEAR].max() < keys[~DEAR].min()
            assert keys[0] - keys[3] > NEAR_TIE
            assert (
                window.sort_keys(Step(target, Goal.MINIMISE, coefficient), Scope.CATEGORY)
                == -sign * keys
            ).all()


def test_guests_who_ignore_position_keep_getting_a_shuffle():
    keys = dined([1, 1, 1, 1]).sort_keys(
        Step(Target.TAB_VALUE, Goal.MAXIMISE, Coefficient.SPEARMAN), Scope.CATEGORY
    )
    assert keys.std() < NEAR_TIE


def shuffled_visits(menu, parties, picked):
    window, dice, on_sale = CategoryWindow(menu), np.random.default_rng(0), len(menu.listings)
    for party in range(parties):
        ranking = rank(np.zeros(on_sale), menu, dice)
        positions = positions_in(menu, ranking, np.ones(on_sale, bool))
        outcome = SessionOutcome(1000, int(dice.integers(600, 4000)), (4,) * (party % 2), 0)
        window.put(party, positions, outcome, picked(ranking, dice))
    return window


def test_sizes_that_differ_more_than_dishes_do_not_hide_the_dearer_dishes():
    def picked(ranking, dice):
        place = dice.choice(4, p=[0.7, 0.2, 0.1, 0])
        dish, size = divmod(item := int(ranking[3 * place + dice.integers(3)]), 3)
        return [Pick(item, 1, 600 + 100 * dish + 300 * size, 0)]

    window = shuffled_visits(menu_of([3] * 4), 600, picked)
    step = Step(Target.TAB_VALUE, Goal.MAXIMISE, Coefficient.SPEARMAN)
    keys = window.sort_keys(step, Scope.CATEGORY).reshape(4, 3)
    assert (keys == keys[:, :1]).all()
    assert keys[0, 0] - keys[3, 0] > 2 * NEAR_TIE


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("categories", [([], [1], [2], [1, 3, 1], [1, 1], []), ([1],)])
def test_odd_categories_and_free_dishes_get_keys_at_every_step(categories):
    def picked(ranking, dice):
        items = dice.integers(min(len(ranking), 8), size=dice.integers(3)).tolist()
        return [Pick(item, 1, 100 * (item % 3), 0) for item in items]

    window = shuffled_visits(menu_of(*categories), 60, picked)
    for step in Rotation().steps:
        keys = window.sort_keys(step, Scope.CATEGORY)
        assert np.isfinite(keys).sum() == len(window.menu.listings)


def test_a_mistyped_price_does_not_swamp_pearsons():
    window = dined([4, 3, 2, 1])
    positions = np.tile(np.arange(1, 5, dtype=np.uint16), 4)
    for key in range(-7, 0):  # enough changes for a refresh
        lines = [Line("wa", 1, 10**8 if key == -1 else 500)]
        window.put(key, positions, SessionOutcome(0, 60), picks_of(lines, MENU, MENU))
    keys = window.sort_keys(
        Step(Target.TAB_VALUE, Goal.MAXIMISE, Coefficient.PEARSON), Scope.CATEGORY
    )
    assert keys[DEAR].max() < keys[~DEAR].min()


@pytest.mark.parametrize("target", Target)
def test_too_little_evidence_moves_nothing(target):
    for parties in (0, 1, 19):
        keys = dined([9, 1, 1, 1], parties).sort_keys(
            Step(target, Goal.MAXIMISE, Coefficient.GAMMA), Scope.CATEGORY
        )
        assert keys.tolist() == [0] * 16


@pytest.mark.parametrize("coefficient", Coefficient)
def test_standard_errors_match_the_spread_of_chance_coefficients(coefficient):
    dice = np.random.default_rng(0)
    positions = dice.choice([1, 2, 3], (150, 400), p=[0.7, 0.2, 0.1]).astype(np.uint16)
    sums = RunningSums.of(positions, dice.choice([5.0, 9.0], 150, p=[0.7, 0.3]), 4)
    errors = sums.coefficient(coefficient) / sums.standard_error(coefficient)
    assert errors.std() == pytest.approx(1, abs=0.1)


def test_a_new_restaurant_correlates_by_category_and_a_call_that_is_silent_does_not(manager):
    assert manager.get("/v1/experiments/menu")["scope"] == "category"
    assert manager.get("/v1/correlations")["scope"] == "session"
    assert manager.put("/v1/experiments/menu", arms={"correlation": 1})["scope"] == "session"


def test_figures_match_scipy_and_move_the_dish_despite_a_noisy_tab(tablet, manager, owner, start):
    manager.put("/v1/experiments/menu", arms={"correlation": 1}, scope="category")
    dice, pairs, records = random.Random(0), [], []
    for number in range(120):
        id, shown = tablet.poll(str(number))
        lines = [line("cola", quantity=dice.randrange(1, 200))]
        if number % 4:
            mains = [line(shown["mains"][0], quantity=2, price=900), line("soup", price=300)]
            mains[0]["price"] += 1500 * (shown["mains"][0] == "steak")
            pairs.append((shown["mains"].index("steak"), (2 * mains[0]["price"] + 300) / 3))
            lines += mains
        records.append(session(str(number), id, lines))
    tablet.upload("sessions", *records)

    def steak(client, coefficient):
        found = client.get(f"/v1/correlations?scope=category&coefficient={coefficient}")
        assert found["sessions"] == 120
        return next((d["value"], d["sessions"]) for d in found["dishes"] if d["item"] == "steak")

    tests = {"spearman": stats.spearmanr, "pearson": stats.pearsonr, "kendall": stats.kendalltau}
    for name, test in tests.items():
        expected = test(*zip(*pairs, strict=True)).statistic
        assert steak(manager, name) == (pytest.approx(expected), 90)
    eventually(lambda: all(tablet.poll(dice.random())[1]["mains"][0] == "steak" for _ in range(9)))
    eventually(lambda: "showing it earlier seems to help" in owner.text("/console/order"))
    tablet.upload("sessions", records[1] | {"revision": 1, "lines": [line("cola")]})
    assert steak(manager, "gamma")[1] == 89
    assert steak(start().device("manager"), "gamma") == steak(manager, "gamma")
