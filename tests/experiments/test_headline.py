from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from msgspec import structs

from benchmarks.verdicts import PERIOD, Trade, first_rows
from edge.core.money import Currency
from edge.experiments.model.arms import BoardExperiment, BoardShares, MenuShares, Stop
from edge.experiments.model.headline import headline
from edge.experiments.model.outcomes import SHUFFLED, SOURCES
from edge.experiments.model.pooling import pool, strata
from edge.experiments.model.sentences import Sentences, pooled_summary
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Trial

MONTH = Trade(0).outcomes(5000, days=30)
STOP = Stop(datetime(2026, 1, 9, tzinfo=UTC), "tab value -30%")
USUAL = {Target.TAB_VALUE: 4000, Target.DURATION: 3000, Target.FEEDBACK: 4}


def outcomes_of(noise=0.1, **changes):
    """`changes` gives, for an arm, the factor on its tabs, its stays and its stars."""
    dice, outcomes = np.random.default_rng(0), {}
    for place, (target, usual) in enumerate(USUAL.items()):
        factors = [changes.get(arm, (1, 1, 1))[place] for arm in MONTH.arms]
        outcomes[target] = usual * dice.normal(1, noise, len(MONTH)) * factors
    return replace(MONTH, values=outcomes)


def headline_of(outcomes, stops=(), is_over=False, **settings):
    experiment = structs.replace(PERIOD.experiment, goal=None, **settings)
    period = replace(PERIOD, experiment=experiment, stops=dict.fromkeys(stops, STOP))
    return headline(Sentences(Trial(period, outcomes), Currency.named("GBP"), is_over))


@pytest.mark.parametrize(
    ("changes", "answer"),
    [
        ({"choice": (1.2, 1, 1)}, "Yes"),
        ({"choice": (1.2, 1.1, 1)}, "Yes, but with longer stays"),
        ({"choice": (1.2, 1, 0.975)}, "Yes, but with fewer stars"),
        ({"choice": (1.2, 1, 0.8)}, "More money, but fewer stars: `choice` is being stopped"),
        ({"choice": (1, 1, 0.8)}, "`choice` is being stopped"),
        ({"choice": (0.8, 1, 1)}, "No: `choice` cost money and is being stopped"),
        (
            {"choice": (1.2, 1, 1), "correlation": (0.8, 1, 1)},
            "Yes, but `correlation` is being stopped",
        ),
    ],
)
def test_no_proven_loss_is_left_out_of_the_answer(changes, answer):
    found = headline_of(outcomes_of(**changes))
    assert (found.answer, found.arm) == (answer, "choice")
    assert all(f"`{arm}`" in found.reason for arm in changes)
    assert "compared with the owner's order" in found.reason


@pytest.mark.parametrize(
    ("changes", "answer"),
    [
        ({"choice": (1, 0.8, 1)}, "Too early to tell"),
        ({"choice": (0.96, 0.8, 1)}, "No, it costs money"),
        ({"choice": (1.2, 1, 1)}, "Yes"),
        (
            {"choice": (1.2, 1, 1), "correlation": (0.96, 1, 1)},
            "Yes, but `correlation` costs money",
        ),
    ],
)
def test_the_answer_goes_by_the_money_whatever_the_target(changes, answer):
    assert headline_of(outcomes_of(**changes), target=Target.DURATION).answer == answer


def test_arms_that_all_match_the_control_make_no_real_difference():
    assert headline_of(outcomes_of(noise=0.01)).answer == "It makes no real difference"


def test_a_stop_is_told_despite_a_sample_ratio_mismatch():
    shares = MenuShares(owner=0.2, correlation=0.3, choice=0.5)
    found = headline_of(outcomes_of(choice=(0.7, 1, 1)), ["choice"], arms=shares)
    assert found.answer == "It cannot be judged"
    assert "`choice` was stopped for doing harm: tab value -30%" in found.reason


def test_a_stop_that_corrected_records_do_not_bear_out_is_not_called_a_loss():
    found = headline_of(outcomes_of(), ["choice"])
    assert found.answer == "`choice` was stopped"
    assert "The records as they stand fall short of proving it." in found.reason


def test_only_a_running_period_is_promised_an_answer():
    running, over = (
        headline_of(outcomes_of(noise=0.6), is_over=is_over) for is_over in (False, True)
    )
    assert "`choice` could be worth anything" in running.reason
    assert ("An answer should take" in running.reason, "should take" in over.reason) == (
        True,
        False,
    )
    assert headline_of(first_rows(MONTH, 0)).answer == "Nothing to judge yet"
    assert headline_of(MONTH, arms=MenuShares(choice=1)).answer == "Nothing is being compared"


def numbered(sources):
    return np.array([SOURCES.index(source) + 1 for source in sources])


def test_tables_that_saw_a_shuffled_order_are_owned_up_to():
    got = np.where((MONTH.arms == "choice") & (MONTH.days < 15), SHUFFLED, MONTH.arms)
    found = headline_of(replace(outcomes_of(choice=(1.2, 1, 1)), sources=numbered(got)))
    assert "of its tables saw a shuffled order" in found.reason


@pytest.mark.parametrize(
    ("days_without", "name"),
    [(0, "`model` is"), (15, "`model` mixed with `counts`"), (30, "`counts` in place of a model")],
)
def test_the_board_and_head_office_credit_a_model_only_with_the_cars_it_answered(
    days_without, name
):
    outcomes = outcomes_of()
    arms = np.where(np.arange(len(outcomes)) % 5, "model", "none")
    got = np.where((arms == "model") & (outcomes.days < days_without), "counts", arms)
    outcomes = replace(outcomes, arms=arms, sources=numbered(got))
    experiment = BoardExperiment(BoardShares(none=0.2, model=0.8))
    trial = Trial(replace(PERIOD, experiment=experiment), outcomes)
    assert name in headline(Sentences(trial, Currency.named("GBP"))).reason
    (pooled,) = pool(("a store", stratum) for stratum in strata(trial))
    assert (f"No model answered {days_without / 30:.0%}" in str(pooled_summary(pooled))) == (
        days_without > 0
    )
