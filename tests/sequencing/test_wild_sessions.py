"""One session, however wild, moves a dish no more than an ordinary one does."""

import copy

import numpy as np
import pytest

from edge.core.settings import Daypart
from edge.experiments.model.targets import Coefficient, Goal, SessionOutcome, Target
from edge.sequencing.model.choice.observations import Observation
from edge.sequencing.model.correlation import rank, sort_keys
from edge.sequencing.model.window import Window
from firmware_sim.worlds.guests.habits import HABITS
from tests.sequencing.test_choice import MENU, learned

POSITIONS = (np.arange(len(MENU.listings)) % 7 + 1).astype(np.uint16)


@pytest.fixture(scope="module")
def policy():
    return learned(HABITS["scrolling"], 900)[1]


def order_after(policy, portions, outcome=SessionOutcome(4000, 1800), covers=4):  # noqa: B008
    policy = copy.deepcopy(policy)
    observation = Observation.of(
        MENU.category_numbers, POSITIONS, portions, Daypart.DINNER, covers, outcome
    )
    policy.choice.observations.put("wild", observation)
    policy.rankings("dinner", 1)
    return np.argsort(policy.plans["dinner"].ranking)


@pytest.mark.parametrize(("quantity", "like"), [(12, 3), (100, 1), (10_000, 1)])
def test_a_huge_quantity_leaves_the_last_dishes_where_they_are(policy, quantity, like):
    last = [policy.plans["dinner"].ranking[span][-1] for span in MENU.spans]
    portions = np.bincount(last, minlength=len(MENU.listings))
    after, ordinary = (order_after(policy, n * portions) for n in (quantity, like))
    assert after.tolist() == ordinary.tolist()
    assert min(after[last] % 7) >= 4


def test_a_party_that_orders_the_whole_menu_weighs_no_more_than_a_large_one():
    everything = np.full(len(MENU.listings), 3.0)
    observation = Observation.of(
        MENU.category_numbers, POSITIONS, everything, Daypart.DINNER, 9, SessionOutcome(1, 1)
    )
    assert np.frombuffer(observation.categories, np.float32)[1::2].sum() == pytest.approx(40)


@pytest.mark.parametrize(
    ("target", "wild"),
    [
        (Target.DURATION, SessionOutcome(4000, 28_000)),
        (Target.FEEDBACK, SessionOutcome(4000, 1800, (1,))),
    ],
)
def test_one_long_stay_or_bad_rating_among_equal_ones_moves_nothing(policy, target, wild):
    policy = copy.deepcopy(policy)
    for observation in policy.choice.observations:
        object.__setattr__(observation, "outcome", SessionOutcome(4000, 1800, (5,)))
    policy.target, policy.plans = target, {}
    first_dish = (np.arange(len(MENU.listings)) == 0).astype(float)
    assert order_after(policy, first_dish, wild).tolist() == list(range(len(MENU.listings)))


@pytest.mark.parametrize("coefficient", Coefficient)
def test_one_huge_tab_does_not_reorder_the_correlation_arm(coefficient):
    def first_dishes():
        keys = sort_keys(window.without_outliers(Target.TAB_VALUE, coefficient), Goal.MAXIMISE)
        return {int(rank(keys, MENU, dice)[0]) for _ in range(20)}

    window, dice = Window(len(MENU.listings)), np.random.default_rng(0)
    for key in range(300):
        positions = np.concatenate([dice.permutation(7) + 1 for _ in MENU.spans]).astype(np.uint16)
        tab = int(dice.integers(4000, 5000)) - 200 * int(positions[6])
        window.put(key, positions, SessionOutcome(tab, 60))
    assert first_dishes() == {6}
    window.put("wild", POSITIONS, SessionOutcome(10**7, 60))
    assert first_dishes() == {6}


def test_pearson_without_an_outlier_is_that_of_the_other_sessions():
    dice, window = np.random.default_rng(0), Window(3)
    for key in range(50):
        window.put(
            key, dice.integers(0, 4, 3, np.uint16), SessionOutcome(int(dice.integers(1, 9000)), 60)
        )
    asked = Target.TAB_VALUE, Coefficient.PEARSON
    before = window.correlations(*asked).values
    window.put("wild", np.array([1, 0, 3], np.uint16), SessionOutcome(10**11, 60))
    assert window.without_outliers(*asked).values.tolist() == before.tolist()
