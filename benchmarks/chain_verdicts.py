"""How true a chain's money a month, mix and forecast are, when they are checked every day."""

from collections.abc import Iterable
from functools import cache
from itertools import product

import click
import numpy as np

from benchmarks import tabs
from benchmarks.early_evidence import A_DAY, PERIOD, daily_trials, first_rows
from benchmarks.report import print_table
from benchmarks.runs import in_parallel
from benchmarks.verdicts import Trade
from edge.core.money import Currency
from edge.experiments.model import chain
from edge.experiments.model.early import mix_shown
from edge.experiments.model.forecast import MIX
from edge.experiments.model.judgement import Judgement
from edge.experiments.model.pooling import strata
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import DAYS_A_MONTH, Trial
from firmware_sim.worlds import tuning

STORES, DAYS, FORECAST_DAY = 9, 60, 7
MIX_STORES, MIX_DAYS = 5, 14
LIFTS = ((0.0, 0.0), (0.05, 0.05), (0.06, 0.0))  # in the restaurants, and in the cafés
GBP = Currency("GBP", 2)


def together(trials: Iterable[Trial]) -> list[Judgement]:
    """The arms other than the control, with `choice` last."""
    sent = (chain.Sent(str(n), GBP, one) for n, trial in enumerate(trials) for one in strata(trial))
    return chain.trials(sent)[0].rivals


@cache
def usual_tab(is_cafe: bool) -> float:
    return float(Trade(0, cafe=is_cafe).outcomes(0, 20_000).values[Target.TAB_VALUE].mean())


def money_run(job: tuple[tuple[float, float], int]) -> tuple[float, bool, float]:
    """The day of the first "Yes", whether the money was right on every day, and the forecast."""
    lifts, seed = job
    trades = [Trade(lifts[n % 3 == 2], cafe=n % 3 == 2) for n in range(STORES)]
    truth = sum(trade.lift * usual_tab(trade.cafe) for trade in trades) * A_DAY * DAYS_A_MONTH
    by_store = [trade.outcomes(1000 * seed + n, DAYS) for n, trade in enumerate(trades)]
    yes, is_covered, forecast = np.inf, True, np.nan
    for day in range(1, DAYS + 1):
        other, choice = together(Trial(PERIOD, first_rows(o, day * A_DAY)) for o in by_store)
        judged = (choice,) if truth else (choice, other)
        if any(found.money_a_month and found.money_a_month.low > 0 for found in judged):
            yes = min(yes, day)
        if money := choice.money_a_month:
            is_covered &= money.low <= truth <= money.high
        if day == FORECAST_DAY:
            forecast = day + choice.forecast.days if choice.forecast else day
    return yes, is_covered, forecast


@cache
def stock(number: int) -> tabs.Stock:
    return tabs.invented(tuning.GUESTS["counter"], tuning.FIRST_SEED + number, may_swap=True)


def mix_run(job: tuple[float, int]) -> tuple[float, bool]:
    """The day on which a mix was first shown, and whether its interval was right on every day."""
    lift, seed = job
    dice, stocks = np.random.default_rng(seed), list(map(stock, range(MIX_STORES)))
    looks = [daily_trials(s, dice, s.dearer_for(lift) if lift else 0, MIX_DAYS) for s in stocks]
    shown, is_covered = np.inf, True
    for day, trials in enumerate(zip(*looks, strict=True), 1):
        other, choice = together(trials)
        if mix_shown(choice) or (not lift and mix_shown(other)):
            shown = min(shown, day)
        if choice.mix and (percent := choice.mix.percent):
            is_covered &= percent.low <= 100 * lift <= percent.high
    return shown, is_covered


def _median(days: np.ndarray) -> str:
    return f"{np.median(days):.0f}" if np.isfinite(np.median(days)) else ""


@click.command()
@click.option("--runs", type=click.IntRange(1), default=200)
@click.option("--processes", type=click.IntRange(1))
def main(runs: int, processes: int | None) -> None:
    def money_row(lifts: tuple[float, float]) -> list[str]:
        jobs = product([lifts], range(runs))
        days, covered, forecasts = np.transpose(in_parallel(money_run, jobs, processes))
        shares = (f"{share.mean():.1%}" for share in (np.isfinite(days), covered))
        waits = _median(days), _median(forecasts) if any(lifts) else ""
        return [*(f"{lift:+.0%}" for lift in lifts), *shares, *waits]

    def mix_row(lift: float) -> list[str]:
        days, covered = np.transpose(in_parallel(mix_run, product([lift], range(runs)), processes))
        shares = (f"{share.mean():.1%}" for share in (np.isfinite(days), covered))
        return [f"{lift:+.0%}", *shares, _median(days)]

    headings = ["Restaurants", "Cafés", "Answered yes", "Money right on every day", "Median day"]
    print_table([*headings, f"Forecast on day {FORECAST_DAY}"], map(money_row, LIFTS))
    headings = ["True mix", "A mix shown", "Interval right on every day", "Median day"]
    print_table(headings, map(mix_row, (0, MIX.typical)))


if __name__ == "__main__":
    main()
