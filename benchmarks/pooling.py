"""How soon, and how truly, a chain's pooled verdict comes, when it is checked every day."""

from itertools import product

import click
import numpy as np

from benchmarks.report import print_table
from benchmarks.runs import in_parallel
from benchmarks.verdicts import A_DAY, DAYS, PERIOD, Trade, first_rows
from edge.experiments.model.judgement import Finding
from edge.experiments.model.pooling import pool, strata
from edge.experiments.model.verdict import Trial

CHAINS = ((1, 0.03), (10, 0.03), (30, 0.03), (30, 0.0))


def run(job: tuple[tuple[int, float], int]) -> tuple[float, bool]:
    """The day on which a winner was named, and whether the interval was right on every day."""
    (stores, lift), seed = job
    # Every third store is a café.
    by_store = [Trade(lift, cafe=n % 3 == 2).outcomes(1000 * seed + n) for n in range(stores)]
    named, is_covered = np.inf, True
    for day in range(1, DAYS + 1):
        trials = (Trial(PERIOD, first_rows(outcomes, day * A_DAY)) for outcomes in by_store)
        choice, other = pool((str(n), one) for n, t in enumerate(trials) for one in strata(t))
        if Finding.BETTER in (choice.finding, None if lift else other.finding):
            named = min(named, day)
        is_covered &= not choice.percent or choice.percent.low <= 100 * lift <= choice.percent.high
    return named, is_covered


@click.command()
@click.option("--runs", type=click.IntRange(1), default=200)
def main(runs: int) -> None:
    def row(chain: tuple[int, float]) -> list[object]:
        days, covered = np.transpose(in_parallel(run, product([chain], range(runs))))
        median = f"{np.median(days):.0f}" if np.median(days) <= DAYS else ""
        return [
            chain[0],
            f"{chain[1]:+.0%}",
            f"{np.mean(days <= DAYS):.1%}",
            f"{covered.mean():.1%}",
            median,
        ]

    headings = ["Stores", "Truth", "Winner named", "Interval right on all 90 days", "Median day"]
    print_table(headings, map(row, CHAINS))


if __name__ == "__main__":
    main()
