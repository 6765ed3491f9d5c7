"""One record, however wild, neither makes a verdict nor unmakes one."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.verdicts import PERIOD, Trade, first_rows
from edge.experiments.model.judgement import Finding
from edge.experiments.model.pooling import pool, strata
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Trial


def steady(rows, lift, target=Target.TAB_VALUE):
    outcomes = first_rows(Trade(0).outcomes(5000, days=10), rows)
    usual = np.random.default_rng(0).normal(3000, 150, (2, rows))
    values = dict(zip((Target.TAB_VALUE, Target.DURATION), usual, strict=True))
    values[target] *= 1 + lift * (outcomes.arms == "choice")
    return replace(outcomes, values=values, covers=np.full(rows, 2))


def with_one(outcomes, arm, target, value, covers=2):
    row, values = np.argmax(outcomes.arms == arm), outcomes.values[target].copy()
    values[row], sizes = value, np.where(np.arange(len(outcomes)) == row, covers, outcomes.covers)
    return replace(outcomes, values=outcomes.values | {target: values}, covers=sizes)


@pytest.mark.parametrize("covers", [2, 1000])
@pytest.mark.parametrize("value", [7000, 28_000, 10**10])
@pytest.mark.parametrize("arm", ["owner", "choice"])
@pytest.mark.parametrize(
    ("target", "lift", "finding"),
    [
        (Target.TAB_VALUE, 0.08, Finding.BETTER),
        (Target.TAB_VALUE, -0.08, Finding.HARMFUL),
        (Target.TAB_VALUE, 0.02, Finding.TOO_EARLY),
        (Target.DURATION, 0.14, Finding.HARMFUL),
    ],
)
def test_a_finding_stands(target, lift, finding, arm, value, covers):
    outcomes = steady(400, lift, target)
    before, after = (
        Trial(PERIOD, one).judgements[-1]
        for one in (outcomes, with_one(outcomes, arm, target, value, covers))
    )
    assert (before.finding, after.finding) == (finding, finding)
    assert after.lift.percent.estimate == pytest.approx(before.lift.percent.estimate, abs=0.5)


@pytest.mark.parametrize("rows", [12, 60])
def test_one_tab_in_a_small_store_does_not_move_the_chains_verdict(rows):
    def pooled(small):
        trials = Trial(PERIOD, steady(1000, 0.03)), Trial(PERIOD, small)
        return pool((str(n), one) for n, trial in enumerate(trials) for one in strata(trial))[0]

    small = steady(rows, 0.03)
    before, after = pooled(small), pooled(with_one(small, "owner", Target.TAB_VALUE, 10**10, 1000))
    assert (before.finding, after.finding) == (Finding.BETTER, Finding.BETTER)
    assert after.percent.estimate == pytest.approx(before.percent.estimate, abs=0.2)
