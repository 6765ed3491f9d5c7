"""How often the verdict is right, when it is checked every day of a simulated trial."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import product
from statistics import NormalDist
from typing import NamedTuple

import click
import numpy as np

from benchmarks.report import print_table
from benchmarks.runs import in_parallel
from edge.experiments.model.arms import DEFAULT_MENU_EXPERIMENT, Period
from edge.experiments.model.outcomes import Outcomes
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Finding, Trial
from firmware_sim.world import PARTY_SIZES

DAYS, A_DAY = 90, 100
FORECAST_DAY = 14
PERIOD = Period(1, DEFAULT_MENU_EXPERIMENT, datetime(2026, 1, 1, tzinfo=UTC))
SHARES = DEFAULT_MENU_EXPERIMENT.arms.in_use()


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


def first_rows(outcomes: Outcomes, rows: int) -> Outcomes:
    columns = {name: column[:rows] for name, column in vars(outcomes).items() if name != "values"}
    return Outcomes(**columns, values={t: v[:rows] for t, v in outcomes.values.items()})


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


@click.command()
@click.option("--runs", type=click.IntRange(1), default=1000)
def main(runs: int) -> None:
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


if __name__ == "__main__":
    main()
