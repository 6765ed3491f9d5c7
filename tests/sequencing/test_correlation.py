from collections import Counter

import numpy as np
import pytest

from edge.experiments.model.targets import Coefficient, Goal, SessionOutcome, Target
from edge.sequencing.model.correlation import NEAR_TIE, rank, sort_keys
from edge.sequencing.model.window import Window
from tests.sequencing.menus import menu_of

ONE_CATEGORY = menu_of([1] * 5)
PLANTED = 2


def outcome_raising(target, lift):
    return {
        Target.TAB_VALUE: SessionOutcome(round(1000 * lift), 600),
        Target.MARGIN: SessionOutcome(1000, 600, (), round(100 * lift)),
        Target.DURATION: SessionOutcome(1000, 600 * lift),
        Target.REVENUE_RATE: SessionOutcome(1000, 600 / lift),
        Target.FEEDBACK: SessionOutcome(1000, 600, (int(np.clip(round(lift), 1, 5)),)),
    }[target]


def window_where_an_early_place_raises(target, sessions):
    random, window = np.random.default_rng(1), Window(5)
    for number in range(sessions):
        positions = (random.permutation(5) + 1).astype(np.uint16)
        lift = 6.0 - positions[PLANTED] + random.uniform(-0.7, 0.7)
        window.put(number, positions, outcome_raising(target, lift))
    return window


def orders_served(keys, menu=ONE_CATEGORY, sessions=600):
    random = np.random.default_rng(2)
    return Counter(tuple(rank(keys, menu, random).tolist()) for _ in range(sessions))


@pytest.mark.parametrize("target", Target)
@pytest.mark.parametrize("coefficient", Coefficient)
@pytest.mark.parametrize(("goal", "place"), [(Goal.MAXIMISE, 0), (Goal.MINIMISE, -1)])
def test_a_planted_effect_moves_the_dish_the_right_way(target, coefficient, goal, place):
    found = window_where_an_early_place_raises(target, 100).correlations(target, coefficient)
    assert {order[place] for order in orders_served(sort_keys(found, goal))} == {PLANTED}


def test_two_sessions_do_not_fix_an_order():
    window = window_where_an_early_place_raises(Target.TAB_VALUE, 2)
    found = window.correlations(Target.TAB_VALUE, Coefficient.PEARSON)
    assert np.nanmax(np.abs(found.values)) == pytest.approx(1)
    assert len(orders_served(sort_keys(found, Goal.MAXIMISE))) > 100  # of 120


def test_near_ties_are_shuffled_and_clear_differences_are_not():
    keys = np.array([0.5, 0.0, NEAR_TIE / 3, -NEAR_TIE, 0.5 + NEAR_TIE])
    assert set(orders_served(keys)) == {(3, 1, 2, 0, 4), (3, 2, 1, 0, 4)}


def test_dishes_stay_in_their_category():
    keys, menu = np.array([0.9, 0.5, 0.1, -0.5, -0.9]), menu_of([1, 1], [1, 1, 1])
    assert set(orders_served(keys, menu)) == {(1, 0, 4, 3, 2)}


def test_sizes_move_together_by_the_mean_of_their_keys():
    keys = np.array([0.9, -0.7, 0.3, -0.2, 0.0])
    assert set(orders_served(keys, menu_of([2, 1, 1, 1]))) == {(3, 4, 0, 1, 2)}
