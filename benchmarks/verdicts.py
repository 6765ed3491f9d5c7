"""How often the verdict is right, when it is checked every day of a simulated trial."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import product
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

import click
import numpy as np

from benchmarks import early_evidence, tabs
from benchmarks.early_evidence import A_DAY, PERIOD, SOON, BoardRun, MixRun, first_rows
from benchmarks.report import print_table
from benchmarks.runs import in_parallel
from edge.experiments.model.forecast import WHOLE
from edge.experiments.model.judgement import Finding
from edge.experiments.model.outcomes import Outcomes, Values
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Trial
from firmware_sim.worlds import tuning
from firmware_sim.worlds.guests.parties import PARTY_SIZES

DAYS = 90
FORECAST_DAY = 14
SEEDS = 10  # of each world: its menu, and its guests' tastes
SHARES = PERIOD.experiment.arms.in_use()


@dataclass(frozen=True)
class Trade:
    """Only the `choice` arm has the lift."""

    lift: float
    covers_known: bool = True
    cafe: bool = False  # lunch is a coffee, so tabs are of two very different sizes
    guardrails: bool = False  # sessions have stays and stars too, and some are abandoned

    def outcomes(self, seed: int, days: int = DAYS) -> Outcomes:
        """Tabs are log-normal, with good and bad days. One in 25 has a Pareto-tailed splurge."""
        random, rows = np.random.default_rng(seed), days * A_DAY
        day, dinner = np.arange(rows) // A_DAY, random.random(rows) < (0.3 if self.cafe else 0.6)
        arms = random.choice(list(SHARES), rows, p=list(SHARES.values()))
        covers = random.choice(list(PARTY_SIZES), rows, p=list(PARTY_SIZES.values()))
        a_head = np.where(dinner, 2250, 200 if self.cafe else 1500)
        tabs = a_head * covers * random.lognormal(0, 0.5, rows)
        tabs *= random.lognormal(0, 0.1, days)[day]
        tabs *= 1 + (random.random(rows) < 0.04) * 2 * random.pareto(2.2, rows)
        tabs *= 1 + self.lift * (arms == "choice")
        left = random.random(rows) < 0.02 * self.guardrails
        outcomes = {Target.TAB_VALUE: tabs.round() * ~left}
        if self.guardrails:
            stars = random.choice([np.nan, 5, 4, 1], rows, p=[0.8, 0.17, 0.02, 0.01])
            stays = 2000 * np.sqrt(covers) * random.lognormal(0, 0.4, rows)
            for target, values in ((Target.FEEDBACK, stars), (Target.DURATION, stays)):
                outcomes[target] = np.where(left, np.nan, values)
        stated = covers * self.covers_known * ~left
        return Outcomes(arms, np.zeros(rows, bool), day, 1 + dinner, stated, left, outcomes)


class Run(NamedTuple):
    named_day: float  # when the first winner was named, or infinity
    named_choice: bool
    harm_day: float
    always_covered: bool
    forecast_day: float
    plain_test_won: bool


def run(job: tuple[Trade, int]) -> Run:
    trade, seed = job
    whole = trade.outcomes(seed)
    trials = [Trial(PERIOD, first_rows(whole, day * A_DAY)) for day in range(1, DAYS + 1)]
    named = next((trial for trial in trials if trial.winner), None)
    harmed = next((t for t in trials if Finding.HARMFUL in (j.finding for j in t.judgements)), None)
    ours = [trial.judgements[-1] for trial in trials]
    percents = [found.lift.percent for found in ours if found.lift and found.lift.percent]
    return Run(
        named_day=len(named.outcomes) / A_DAY if named else np.inf,
        named_choice=bool(named and named.winner == "choice"),
        harm_day=len(harmed.outcomes) / A_DAY if harmed else np.inf,
        always_covered=all(found.low <= 100 * trade.lift <= found.high for found in percents),
        forecast_day=FORECAST_DAY + (wait.days if (wait := ours[FORECAST_DAY - 1].forecast) else 0),
        plain_test_won=any(_plain_test_names_one(trial.outcomes) for trial in trials),
    )


def _plain_test_names_one(outcomes: Outcomes) -> bool:
    """The usual two-sided 5% test of each arm, read as a winner when the arm is ahead."""
    control, *arms = (outcomes.values[Target.TAB_VALUE][outcomes.arms == arm] for arm in SHARES)
    errors = (np.sqrt(arm.var() / len(arm) + control.var() / len(control)) for arm in arms)
    scores = (
        (arm.mean() - control.mean()) / error for arm, error in zip(arms, errors, strict=True)
    )
    return bool(max(scores) > NormalDist().inv_cdf(0.975))


TRADES = {
    "Identical arms": Trade(0, guardrails=True),
    "Identical, café": Trade(0, cafe=True),
    "+10%": Trade(0.1, guardrails=True),
    "+10%, café": Trade(0.1, cafe=True),
    "+10%, no party sizes": Trade(0.1, covers_known=False),
    "+5%": Trade(0.05),
    "-10%": Trade(-0.1),
}


@click.group(invoke_without_command=True)
@click.option("--runs", type=click.IntRange(1), default=1000)
@click.pass_context
def main(context: click.Context, runs: int) -> None:
    """Without a command, the verdict on whole tabs."""
    if context.invoked_subcommand:
        return

    def row(name: str) -> list[str]:
        trade = TRADES[name]
        found = Run(*np.transpose(in_parallel(run, product([trade], range(runs)))))
        named = found.named_choice if trade.lift > 0 else found.named_day <= DAYS
        shares = named, found.harm_day <= DAYS, found.always_covered, found.plain_test_won
        decided = np.median(found.named_day if trade.lift > 0 else found.harm_day)
        days = f"{decided:.0f} (forecast {np.median(found.forecast_day):.0f})"
        return [name, *(f"{np.mean(s):.1%}" for s in shares), days if decided <= DAYS else ""]

    headings = ["Truth", "Winner named", "An arm stopped", "Interval right on all 90 days"]
    print_table([*headings, "A plain test names one", "Median day decided"], map(row, TRADES))


_real = click.option(
    "--real",
    type=click.Path(True, file_okay=False, path_type=Path),
    help="Draw from the London and Toast orders in this folder, in place of invented guests.",
)


def _mix_runs(job: tuple[tuple[str, str] | tabs.Stock, int, int]) -> list[MixRun]:
    source, seed, runs = job
    has_budget = False
    if not isinstance(source, tabs.Stock):
        worlds, name = import_module(source[0]), source[1]
        has_budget = "budget" in name
        source = tabs.invented(worlds.GUESTS[name], worlds.FIRST_SEED + seed, not has_budget)
    return [early_evidence.mix_run(source, runs * seed + n, has_budget) for n in range(runs)]


@main.command()
@click.option("--runs", type=click.IntRange(SEEDS), default=50, help="For each row.")
@click.option("--held-out", is_flag=True, help="The worlds that were kept out of all tuning.")
@_real
@click.argument("names", nargs=-1)
def mix(runs: int, held_out: bool, real: Path | None, names: tuple[str, ...]) -> None:
    """How soon a true 3% in mix is shown, and how often one is shown that is not there."""
    module = f"firmware_sim.worlds.{'held_out' if held_out else 'tuning'}"

    def row(name: str, results: list[MixRun]) -> list[str]:
        found = MixRun(*np.transpose(results))
        shares = found.shown_day <= SOON, found.always_covered, found.shown_for_nothing
        winners = [named for named in found.named_winner if not np.isnan(named)]
        return [
            name,
            f"{np.mean(found.true_mix):.1%}",
            f"{np.median(found.less_variance):.0f}",
            f"{np.median(found.shown_day):.0f} (forecast {np.median(found.forecast_day):.0f})",
            *(f"{np.mean(share):.1%}" for share in shares),
            f"{np.mean(winners):.1%}" if winners else "",
        ]

    def rows() -> Iterator[list[str]]:
        every: list[MixRun] = []
        for name in names or (tabs.REAL if real else import_module(module).GUESTS):
            source = tabs.real(real, name) if real else (module, name)
            jobs = ((source, seed, runs // SEEDS) for seed in range(SEEDS))
            every += (found := [run for runs in in_parallel(_mix_runs, jobs) for run in runs])
            yield row(name, found)
        yield row(f"All {len(every)} runs", every)

    headings = ["Guests", "True mix", "Times less variance", "Median day shown"]
    shares = [f"Shown by day {SOON}", "Interval always right", "Shown for identical arms"]
    print_table([*headings, *shares, "Winner named on a budget"], rows())


def _board_run(job: tuple[Values, Values, int]) -> BoardRun:
    return early_evidence.board_run(*job)


@main.command()
@click.option("--runs", type=click.IntRange(1), default=50)
@_real
def board(runs: int, real: Path | None) -> None:
    """How much the first basket narrows the board's interval, for a true 5%."""
    stocks = {name: tabs.real(real, name) for name in tabs.REAL} if real else {}
    stocks = stocks or {"counter": tabs.invented(tuning.GUESTS["counter"], tuning.FIRST_SEED)}

    def row(name: str, first: str, share: float) -> list[str]:
        baskets = early_evidence.first_baskets(stock := stocks[name], share)
        jobs = ((stock.totals[: stock.half], baskets, seed) for seed in range(runs))
        found = BoardRun(*np.transpose(in_parallel(_board_run, jobs)))
        shares = (f"{share:.0%}" for share in (1 - np.mean(found[0]), np.mean(found[1])))
        return [name, first, *shares, *(f"{np.median(days):.0f}" for days in found[2:])]

    firsts = {"One line": 0, "Half of the lines": 0.5}
    headings = ["Orders", "First basket", "Narrower by", "Interval always right"]
    days = ["Forecast", "Median day decided", "Without the first basket"]
    print_table([*headings, *days], (row(n, *first) for n in stocks for first in firsts.items()))


def _wait_run(job: tuple[bool, int]) -> tuple[float, float]:
    """It looks every week, since the wait is long."""
    covers_known, seed = job
    earlier = Trade(0, covers_known).outcomes(10**6 + seed, early_evidence.EARLIER // A_DAY)
    wait = early_evidence.on_the_first_day(PERIOD, earlier).forecast
    whole, days = Trade(WHOLE.typical, covers_known).outcomes(seed, 700), range(7, 701, 7)
    named = (day for day in days if Trial(PERIOD, first_rows(whole, day * A_DAY)).winner)
    return wait.days if wait else np.inf, next(named, np.inf)


@main.command()
@click.option("--runs", type=click.IntRange(1), default=100)
def wait(runs: int) -> None:
    """The first day's forecast for whole tabs, against the wait for a true 5%."""

    def row(name: str, covers_known: bool) -> list[str]:
        found = np.transpose(in_parallel(_wait_run, product([covers_known], range(runs))))
        low, high = np.quantile(found[1], [0.1, 0.9], method="nearest")
        return [name, *(f"{np.median(days):.0f}" for days in found), f"{low:.0f} to {high:.0f}"]

    headings = ["Party sizes", "Forecast", "Median day decided", "Eight runs in ten"]
    print_table(headings, [row("Known", True), row("Unknown", False)])


if __name__ == "__main__":
    main()
