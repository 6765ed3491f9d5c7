from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec
import numpy as np
import pytest

from benchmarks.verdicts import PERIOD, Trade, first_rows
from edge.core.money import Currency
from edge.experiments.model import verdict
from edge.experiments.model.arms import MenuExperiment, MenuShares, Rotation, Stop
from edge.experiments.model.intervals import compare
from edge.experiments.model.judgement import Finding
from edge.experiments.model.moments import Moments
from edge.experiments.model.sentences import Sentences
from edge.experiments.model.targets import Goal, Target
from edge.experiments.model.verdict import DAYS_A_MONTH, Trial

TAB = Target.TAB_VALUE


def with_outcomes(outcomes, **values):
    return replace(outcomes, values=outcomes.values | {Target(t): v for t, v in values.items()})


def judged(outcomes, **settings):
    experiment = msgspec.structs.replace(PERIOD.experiment, **settings)
    trial = Trial(replace(PERIOD, experiment=experiment), outcomes)
    return trial, trial.judgements[-1], Sentences(trial, Currency.named("GBP"))


def looks(trade, seed):
    whole = trade.outcomes(seed, days=30)
    return [Trial(PERIOD, first_rows(whole, 100 * day)) for day in range(1, 31)]


@pytest.mark.slow
def test_identical_arms_checked_daily_stay_within_five_percent():
    def fooled(seed):
        findings = {
            j.finding for trial in looks(Trade(0, guardrails=True), seed) for j in trial.judgements
        }
        return bool(findings & {Finding.BETTER, Finding.HARMFUL, Finding.UNRELIABLE})

    assert sum(map(fooled, range(5000, 5100))) <= 5


def test_a_real_lift_is_named_covered_and_priced():
    outcomes = Trade(0.2).outcomes(5000)
    trial, found, words = judged(outcomes)
    assert (trial.winner, trial.offer.arms.in_use()) == ("choice", {"owner": 0.1, "choice": 0.9})
    assert found.lift.percent.low < 20 < found.lift.percent.high
    monthly = 0.2 * outcomes.values[TAB][outcomes.arms != "choice"].mean() * 100 * DAYS_A_MONTH
    assert 0.5 * monthly < found.money_a_month.low < monthly < found.money_a_month.high
    assert str(words.summary(found)).startswith("Better than the owner's order. Tab value +")
    assert trial.judgements[1].finding is Finding.TOO_EARLY


def test_the_goal_decides_whether_more_is_better():
    assert judged(Trade(0.2).outcomes(5000), goal=Goal.MINIMISE)[1].finding is Finding.HARMFUL
    assert judged(Trade(-0.2).outcomes(5000), goal=Goal.MINIMISE)[0].winner == "choice"


def test_party_size_and_daypart_narrow_the_interval():
    def width(outcomes):
        lift = judged(outcomes)[1].lift.difference
        return lift.high - lift.low

    outcomes = Trade(0).outcomes(5000)
    without_sizes = replace(outcomes, covers=0 * outcomes.covers)
    without_either = replace(without_sizes, dayparts=0 * outcomes.dayparts)
    assert width(outcomes) / 0.95 < width(without_sizes) < width(without_either)


def test_an_arm_that_happened_to_get_larger_parties_is_not_credited():
    outcomes = Trade(0).outcomes(5000)
    doubled = 1 + ((outcomes.arms == "choice") & (outcomes.covers <= 2) & (outcomes.days % 5 == 0))
    lucky = replace(outcomes, covers=outcomes.covers * doubled)
    lucky = with_outcomes(lucky, tab_value=outcomes.values[TAB] * doubled)
    fair, seen = (judged(one)[1].lift.percent.estimate for one in (outcomes, lucky))
    assert seen == pytest.approx(fair, abs=1)


def test_a_mistyped_price_neither_wins_nor_hides_a_win():
    outcomes = Trade(0.2).outcomes(5000)
    outcomes.values[TAB][np.argmax(outcomes.arms == "correlation")] = 10**10
    trial, _, words = judged(outcomes)
    assert trial.winner == "choice"
    assert any("counted at a limit" in str(warning) for warning in words.warnings())


def test_an_arm_that_drives_guests_away_does_harm_though_they_give_no_party_size():
    outcomes = Trade(0).outcomes(5000)
    left = (outcomes.arms == "choice") & (np.arange(len(outcomes)) % 4 == 0)
    outcomes = replace(outcomes, abandoned=left, covers=outcomes.covers * ~left)
    found = judged(with_outcomes(outcomes, tab_value=outcomes.values[TAB] * ~left))[1]
    assert found.finding is Finding.HARMFUL
    assert found.lift.percent.low < -25 < found.lift.percent.high


@pytest.mark.parametrize(
    ("measure", "usual", "change", "finding"),
    [
        ("feedback", 4, -0.3, Finding.HARMFUL),
        ("feedback", 4, -0.05, Finding.BETTER),
        ("duration", 3000, 1200, Finding.HARMFUL),
        ("duration", 3000, 450, Finding.BETTER),
    ],
)
def test_a_guardrail_warns_of_a_small_cost_and_stops_a_large_one(measure, usual, change, finding):
    outcomes = Trade(0.2).outcomes(5000)
    values = usual * np.random.default_rng(0).normal(1, 0.05, len(outcomes))
    outcomes = with_outcomes(outcomes, **{measure: values + change * (outcomes.arms == "choice")})
    _, found, words = judged(outcomes)
    sentence = words.summary(found) if finding is Finding.HARMFUL else next(words.warnings())
    assert found.finding is finding
    assert {"feedback": "stars -", "duration": "length of stay +"}[measure] in str(sentence)


def test_shorter_stays_win_for_that_target_but_not_at_any_price():
    def finding(lift):
        outcomes = Trade(lift).outcomes(5000)
        stays = np.random.default_rng(0).normal(3000, 300, len(outcomes))
        outcomes = with_outcomes(outcomes, duration=stays - 200 * (outcomes.arms == "choice"))
        return judged(outcomes, target=Target.DURATION, goal=None)[1].finding

    assert (finding(0), finding(-0.25)) == (Finding.BETTER, Finding.HARMFUL)


@pytest.mark.parametrize("lift", [0.2, -0.2])
def test_lost_uploads_in_one_arm_bar_a_winner_and_a_stop(lift):
    outcomes = Trade(lift).outcomes(5000)
    trial, found, words = judged(
        outcomes, arms=MenuShares(owner=0.25, correlation=0.2, choice=0.55)
    )
    assert (trial.winner, found.finding) == (None, Finding.UNRELIABLE)
    warning = str(next(words.warnings()))
    assert warning.startswith("Sample-ratio mismatch: owner has 30% and should have 25%")
    assert not verdict.has_sample_ratio_mismatch({"a": 0, "b": 0}, {"a": 0.3, "b": 0.7})


def test_after_the_days_left_the_interval_is_narrow_enough_for_a_typical_lift():
    outcomes = Trade(0).outcomes(5000, days=600)
    outcomes = with_outcomes(
        outcomes, tab_value=np.random.default_rng(0).gamma(3, 900, len(outcomes))
    )
    days = judged(first_rows(outcomes, 60))[1].forecast.days
    reached = judged(first_rows(outcomes, 60 * (1 + days)))[1].lift.percent
    assert (reached.high - reached.low) / 2 == pytest.approx(5, abs=1.2)


def test_the_days_left_shrink_with_trade():
    month = Trade(0.02).outcomes(5000, days=30)
    _, busy, words = judged(replace(month, days=month.days // 10))
    assert busy.forecast.days == pytest.approx(judged(month)[1].forecast.days / 10, abs=1)
    assert str(words.summary(busy)).startswith(f"Too early: about {busy.forecast.days} more days")


def test_enough_sameness_is_called_no_difference():
    outcomes = Trade(0).outcomes(5000)
    for tabs in (
        np.random.default_rng(0).normal(3000, 300, len(outcomes)),
        np.full(len(outcomes), 0.1),
    ):
        assert judged(with_outcomes(outcomes, tab_value=tabs))[1].finding is Finding.NO_DIFFERENCE


def test_a_stopped_arm_is_judged_on_the_days_before_its_stop():
    outcomes = Trade(-0.3).outcomes(5000)
    later = outcomes.days > 20
    outcomes = replace(outcomes, fell_back=later & (outcomes.arms == "choice"))
    outcomes = with_outcomes(outcomes, tab_value=outcomes.values[TAB] * np.where(later, 0.5, 1))
    stop = Stop(datetime(1970, 1, 1, tzinfo=UTC), "")
    trial = Trial(replace(PERIOD, stops={"choice": stop}), outcomes)
    lift = trial.judgements[-1].lift.percent
    assert lift.low < -30 < lift.high < 0
    assert not trial.has_mismatch
    assert trial.hints_at_harm(trial.judgements[-1])


def test_an_arm_that_was_started_again_is_judged_without_the_days_of_its_stop():
    outcomes = Trade(0.2).outcomes(5000)
    stopped = (outcomes.days > 0) & (outcomes.days < 20)
    outcomes = replace(outcomes, fell_back=stopped & (outcomes.arms == "choice"))
    outcomes = with_outcomes(outcomes, tab_value=outcomes.values[TAB] * np.where(stopped, 0.5, 1))
    lift = Trial(PERIOD, outcomes).judgements[-1].lift.percent
    assert 10 < lift.low < 20 < lift.high


@pytest.mark.parametrize(
    ("dated", "a_day"),
    [
        (lambda days: days // 2 * 7 + days % 2, 200 / 7),
        (lambda days: np.where(days == 0, -20_000, days), 100),
        (lambda days: np.where(np.arange(len(days)) == 0, -15, days), 100),
    ],
    ids=["open two days a week", "a day in 1970", "one stray"],
)
def test_closed_days_count_in_the_rate_of_trade_and_wrong_clocks_do_not(dated, a_day):
    outcomes = Trade(0).outcomes(5000, days=4)
    assert replace(outcomes, days=dated(outcomes.days)).trade.a_day == pytest.approx(
        a_day, rel=0.01
    )


@pytest.mark.parametrize("days", [8, 9, 15])
def test_a_day_that_has_just_begun_is_not_taken_for_a_quiet_one(days):
    assert first_rows(Trade(0).outcomes(5000, days), 100 * days - 80).trade.a_day == 100


def test_a_cafes_few_dinners_are_not_taken_for_mistakes():
    outcomes = Trade(0, cafe=True).outcomes(5000)
    dearer = 1 + 0.4 * ((outcomes.arms == "choice") & (outcomes.dayparts == 2))
    found = judged(with_outcomes(outcomes, tab_value=outcomes.values[TAB] * dearer))[1]
    assert 10 < found.lift.percent.low < 33 < found.lift.percent.high


def test_a_run_of_five_stars_does_not_prove_that_there_is_no_difference():
    outcomes = with_outcomes(Trade(0).outcomes(5000, days=2), feedback=np.full(200, 5.0))
    assert judged(outcomes, target=Target.FEEDBACK)[1].finding is Finding.TOO_EARLY


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [0, 1, 2, 40, 300])
@pytest.mark.parametrize("tab", [0, -5, np.nan])
def test_little_or_odd_data_is_never_a_winner(rows, tab):
    outcomes = with_outcomes(
        first_rows(Trade(0).outcomes(5000), rows), tab_value=np.full(rows, 1.0 * tab)
    )
    trial, found, words = judged(outcomes)
    assert (trial.winner, found.finding is Finding.HARMFUL) == (None, False)
    assert "nan" not in " ".join(map(str, [words.summary(found), *words.warnings()]))


def test_without_the_owners_order_nothing_is_judged():
    trial = judged(Trade(0.2).outcomes(5000), arms=MenuShares(correlation=2 / 7, choice=5 / 7))[0]
    assert {found.finding for found in trial.judgements} == {Finding.NO_CONTROL}


def test_the_percentage_and_the_difference_always_agree_about_zero():
    random = np.random.default_rng(0)
    for shift in np.linspace(-8, 8, 200):
        arm, control = random.normal(20 + shift, 9, 90), random.normal(20, 9, 200)
        lift = compare((Moments.of(arm), Moments.of(control)), 0.05)
        assert np.sign(lift.percent.low) == np.sign(lift.difference.low)
        assert np.sign(lift.percent.high) == np.sign(lift.difference.high)


def test_the_default_rotation_pairs_every_target_with_every_coefficient():
    experiment = MenuExperiment(MenuShares(correlation=1), rotation=Rotation())
    steps = [experiment.step_after(timedelta(days=day, hours=23)) for day in range(17)]
    assert (len(set(steps)), steps[16]) == (16, steps[0])
    assert {step.aim for step in steps if step.target is Target.DURATION} == {Goal.MINIMISE}
