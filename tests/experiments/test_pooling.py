import numpy as np
import pytest

from edge.experiments.model.intervals import compare
from edge.experiments.model.judgement import Finding
from edge.experiments.model.moments import Moments
from edge.experiments.model.pooling import Question, Stratum, pool
from edge.experiments.model.targets import Goal, Target
from edge.experiments.model.verdict import RISK

QUESTION = Question("board", Target.TAB_VALUE, Goal.MAXIMISE, "model", "popular")


def store(dice, price, ours, theirs, lift=1.0, question=QUESTION, **more):
    arm, control = (price * dice.lognormal(0, 0.6, count) for count in (ours, theirs))
    return Stratum(question, Moments.of(arm * lift), Moments.of(control), **more)


def pooled(strata):
    (found,) = pool((str(number), one) for number, one in enumerate(strata))
    return found


def test_one_store_pooled_is_its_own_verdict():
    dice = np.random.default_rng(0)
    arm, control = dice.lognormal(7.1, 0.6, 4000), dice.lognormal(7, 0.6, 1000)
    ours = pooled([Stratum(QUESTION, Moments.of(arm), Moments.of(control))]).percent
    own = compare((Moments.of(arm), Moments.of(control)), RISK).percent
    assert (ours.estimate, ours.low, ours.high) == pytest.approx(
        (own.estimate, own.low, own.high), abs=0.1
    )


def test_a_dear_store_that_favours_an_arm_makes_no_lift():
    dice = np.random.default_rng(1)
    found = pooled([store(dice, 150_000, 18_000, 2_000), store(dice, 900, 2_000, 18_000)])
    assert found.percent.low < 0 < found.percent.high < 10


def test_many_stores_prove_what_one_cannot():
    dice = np.random.default_rng(2)
    stores = [store(dice, dice.uniform(500, 90_000), 2_400, 600, 1.03) for _ in range(100)]
    assert pooled(stores[:1]).finding is Finding.TOO_EARLY
    assert (found := pooled(stores)).finding is Finding.BETTER
    assert found.percent.low < 3 < found.percent.high


@pytest.mark.slow
def test_thousands_of_tiny_strata_name_no_false_winner():
    dice = np.random.default_rng(3)
    found = pooled([store(dice, 1000, 8, 2) for _ in range(20_000)])
    assert found.percent.low < 0 < found.percent.high < 3


def test_a_lift_in_what_should_fall_is_harm():
    stay = Question("menu", Target.DURATION, Goal.MINIMISE, "choice", "owner")
    found = pooled([store(np.random.default_rng(4), 1800, 5000, 5000, 1.2, stay, was_stopped=True)])
    assert (found.finding, found.stopped_in) == (Finding.HARMFUL, 1)


def test_a_store_whose_split_is_off_and_one_that_sold_nothing_are_left_out():
    dice = np.random.default_rng(5)
    found = pooled([store(dice, 900, 5000, 5000, 2, split_is_off=True), store(dice, 0, 50, 50)])
    assert (found.finding, found.percent, found.stores, found.left_out) == ("too_early", None, 0, 1)


def test_a_store_that_has_shrunk_its_control_weighs_no_less():
    dice = np.random.default_rng(6)
    stores = store(dice, 900, 500_000, 500_000, 0.97), store(dice, 900, 900_000, 100_000, 1.05)
    assert pooled(stores).percent.estimate == pytest.approx(1, abs=0.3)
