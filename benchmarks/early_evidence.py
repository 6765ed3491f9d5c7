"""Simulated trials for what a verdict says early: the mix, the first basket, and the wait."""

import random
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from benchmarks.tabs import Stock
from edge.experiments.model.arms import (
    DEFAULT_BOARD_EXPERIMENT,
    DEFAULT_MENU_EXPERIMENT,
    AnyPeriod,
    Period,
)
from edge.experiments.model.early import mix_shown
from edge.experiments.model.forecast import MIX, WHOLE, Basis, Outlook
from edge.experiments.model.judgement import Judgement
from edge.experiments.model.mix import Lines, Picks
from edge.experiments.model.outcomes import Outcomes, Values
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Trial

A_DAY, CARS_A_DAY = 100, 300
SOON, MONTH, QUARTER = 21, 30, 90  # days
EARLIER = 1_000  # records, by which the first day's forecast goes
_BOARD_DAYS, _TAKERS = 60, 0.2
PERIOD = Period(1, DEFAULT_MENU_EXPERIMENT, datetime(2026, 1, 1, tzinfo=UTC))
BOARD_PERIOD = Period(2, DEFAULT_BOARD_EXPERIMENT, PERIOD.started_at)


def first_rows(outcomes: Outcomes, rows: int) -> Outcomes:
    names = (field.name for field in fields(outcomes) if field.name != "values")
    columns = {name: getattr(outcomes, name)[:rows] for name in names}
    return Outcomes(**columns, values={t: v[:rows] for t, v in outcomes.values.items()})


def assigned(period: AnyPeriod, dice: np.random.Generator, rows: int) -> np.ndarray:
    shares = period.experiment.arms.in_use()
    return dice.choice(list(shares), rows, p=list(shares.values()))


def on_the_first_day(period: AnyPeriod, earlier: Outcomes, picks: Picks | None = None) -> Judgement:
    """The last arm's, with no record of the period's own."""
    tabs = earlier.adjusted(Target.TAB_VALUE, with_tails=True)
    past = Outlook.of(Basis.EARLIER, tabs, earlier.trade.a_day, picks)
    return Trial(period, first_rows(earlier, 0), past=past).judgements[-1]


class MixRun(NamedTuple):
    true_mix: float
    less_variance: float  # the tab's, over the mix's
    forecast_day: float
    shown_day: float  # or infinity
    always_covered: bool
    shown_for_nothing: bool  # with identical arms
    named_winner: float  # NaN unless guests keep to a budget


def mix_run(stock: Stock, seed: int, has_budget: bool = False) -> MixRun:
    """Only `choice` has the lift."""
    dice, dearer = np.random.default_rng(seed), stock.dearer_for(MIX.typical)
    *_, earlier = daily_trials(stock, dice, 0, EARLIER // A_DAY)
    assert earlier.picks
    mixes = earlier.picks.mix(np.ones(EARLIER, bool))
    wait = on_the_first_day(PERIOD, earlier.outcomes, earlier.picks).mix_forecast
    truth, shown, is_covered = stock.true_mix(dearer), np.inf, True
    for day, trial in enumerate(daily_trials(stock, dice, dearer, QUARTER), 1):
        found = trial.judgements[-1]
        if found.mix and (percent := found.mix.percent):
            is_covered &= percent.low <= 100 * truth <= percent.high
        if mix_shown(found) > 0:
            shown = min(shown, day)
        if day >= max(shown, SOON):
            break
    alike = daily_trials(stock, dice, 0, MONTH)
    is_fooled = any(mix_shown(found) for trial in alike for found in trial.judgements)
    named = _names_a_winner(stock, dice) if has_budget else np.nan
    ratio = earlier.outcomes.values[Target.TAB_VALUE].var() / mixes.var()
    return MixRun(truth, ratio, wait.days if wait else np.inf, shown, is_covered, is_fooled, named)


def _names_a_winner(stock: Stock, dice: np.random.Generator) -> bool:
    """Every table of `choice` sees the dearest order, which is the hardest case."""
    return any(trial.winner or trial.offer for trial in daily_trials(stock, dice, 1, QUARTER))


def daily_trials(
    stock: Stock, dice: np.random.Generator, dearer: float, days: int
) -> Iterator[Trial]:
    arms = assigned(PERIOD, dice, days * A_DAY)
    drawn = stock.draw(dice, dearer * (arms == "choice"))
    whole = stock.outcomes(drawn, arms, A_DAY)
    for day in range(1, days + 1):
        if day % SOON == 1:  # most runs end early
            _, rows, items, portions, amounts = stock.lines(drawn[: (day + SOON) * A_DAY])
            numbers = np.array([rows, portions, amounts])
        outcomes, end = first_rows(whole, day * A_DAY), bisect_left(rows, day * A_DAY)
        lines = Lines(slice(0, len(outcomes)), numbers[0, :end], items[:end], *numbers[1:, :end])
        yield Trial(PERIOD, outcomes, stock.picks(outcomes, lines))


class BoardRun(NamedTuple):
    width: float  # as a share of that without the first basket
    always_covered: bool
    forecast_day: float
    named_day: float
    named_day_without: float


def first_baskets(stock: Stock, share: float) -> Values:
    """Each of the control's orders starts with this share of its lines, and with one at least."""
    dice = random.Random(0)  # an export's lines may be sorted
    amounts = ([line.amount for line in tab.lines] for tab in stock.tabs[: stock.half])
    firsts = (dice.sample(tab, min(max(int(share * len(tab)), 1), len(tab))) for tab in amounts)
    return np.array(list(map(sum, firsts)), float)


def board_run(totals: Values, firsts: Values, seed: int) -> BoardRun:
    """Suggestions sell one car in five an item more, for a true lift of 5%."""
    dice = np.random.default_rng(seed)

    def cars(count: int, lift: float) -> Outcomes:
        arms, drawn = assigned(BOARD_PERIOD, dice, count), dice.integers(len(firsts), size=count)
        takes = (arms != "none") & (dice.random(count) < _TAKERS)
        values = {Target.TAB_VALUE: totals[drawn] + takes * totals.mean() * lift / _TAKERS}
        none, zeros, days = np.zeros(count, bool), 0 * drawn, np.arange(count) // CARS_A_DAY
        return Outcomes(arms, none, days, zeros, zeros, none, values, first_values=firsts[drawn])

    wait = on_the_first_day(BOARD_PERIOD, cars(EARLIER // CARS_A_DAY * CARS_A_DAY, 0)).forecast
    whole = cars(_BOARD_DAYS * CARS_A_DAY, WHOLE.typical)
    ours, plain = (
        [_percent(first_rows(found, day * CARS_A_DAY)) for day in range(1, _BOARD_DAYS + 1)]
        for found in (whole, replace(whole, first_values=np.zeros(0)))
    )
    named, named_without = (
        next((day for day, (low, _) in enumerate(looks, 1) if low > 0), np.inf)
        for looks in (ours, plain)
    )
    is_covered = all(low <= 100 * WHOLE.typical <= high for low, high in ours)
    width = np.ptp(ours[MONTH - 1]) / np.ptp(plain[MONTH - 1])
    return BoardRun(width, is_covered, wait.days if wait else np.inf, named, named_without)


def _percent(outcomes: Outcomes) -> tuple[float, float]:
    lift = Trial(BOARD_PERIOD, outcomes).judgements[-1].lift
    return (lift.percent.low, lift.percent.high) if lift and lift.percent else (-np.inf, np.inf)
