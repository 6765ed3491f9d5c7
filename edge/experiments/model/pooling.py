"""One verdict from many stores' experiments.

Each period of each store is a stratum, and arms are compared only within it. So stores may differ
in size, prices, currency and shares, and a busy store's share of an arm cannot pass for a lift.
Outcomes are taken relative to their stratum's mean, and each session or car weighs the same.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct, structs

from edge.experiments.model.arms import BoardArm
from edge.experiments.model.intervals import (
    FEWEST_AN_ARM,
    MIXTURE_PAIRS,
    Range,
    boundary,
    percent_change,
)
from edge.experiments.model.judgement import TOLERATED, Finding, finding_of, sign_of
from edge.experiments.model.moments import FEWEST_FOR_A_VARIANCE, Moments, Pair
from edge.experiments.model.tally import Part
from edge.experiments.model.targets import Goal, Target, natural_goal
from edge.experiments.model.verdict import RISK, Trial

_LEAST_MEAN = 1e-6  # outcomes are divided by it

Name = Annotated[str, Meta(pattern=r"^[a-z_]{1,20}\Z")]
Share = Annotated[float, Meta(ge=0, le=1)]


class Question(Struct, frozen=True, order=True):
    surface: Name
    target: Target
    goal: Goal
    arm: Name
    control: Name


class Guarded(Struct, frozen=True):
    """A guardrail in one stratum."""

    measure: Target
    arm: Moments
    control: Moments


class Pace(Struct, frozen=True):
    """A store's trade in one period, which money a month and forecasts go by."""

    a_day: Annotated[float, Meta(ge=0, le=10**9)]  # sessions or cars, in all arms
    days: Annotated[int, Meta(ge=0, le=10**6)]
    shares: tuple[Share, Share]  # the arm's and the control's
    is_over: bool


class Stratum(Struct, frozen=True):
    question: Question
    arm: Moments
    control: Moments
    was_stopped: bool = False
    split_is_off: bool = False
    without_model: Share = 0  # of the `model` arm's cars
    guardrails: tuple[Guarded, ...] = ()
    # Version 0.1.0 sends none of the rest.
    # The arm's and the control's, as if every row had the control's volume.
    mix: Pair | None = None
    volume: Pair | None = None  # the rest of each row's outcome
    pace: Pace | None = None
    served: dict[Name, Share] = {}  # what the arm's guests really got

    @property
    def mean(self) -> float:
        total = self.arm.count * self.arm.mean + self.control.count * self.control.mean
        return total / (self.arm.count + self.control.count)


class PooledGuardrail(Struct, frozen=True):
    """`worse` and `broken` mean what they do for one store."""

    measure: Target
    percent: Range
    worse: bool
    broken: bool


class Pooled(Struct, frozen=True):
    """`count` is of both arms' sessions or cars. `left_out` stores have a sample-ratio mismatch.

    `without_model` is the share of the `model` arm's cars that no model answered.
    `mix` is in percent, and from the stores that send it.
    """

    question: Question
    stores: int
    count: int
    finding: Finding
    percent: Range | None
    stopped_in: int
    left_out: int
    without_model: float = 0
    guardrails: tuple[PooledGuardrail, ...] = ()
    mix: Range | None = None


class Contrast(NamedTuple):
    """An arm's mean and the control's over many strata, each with the square of its reach."""

    mean: float
    doubt: float
    base: float
    base_doubt: float


def strata(trial: Trial, is_over: bool = False) -> Iterator[Stratum]:
    experiment, stops = trial.period.experiment, trial.period.stops
    if (control := experiment.arms.control) is None:
        return
    for arm in sorted(trial.shares.keys() - {control}):
        pairs = trial.pairs(arm).items()
        found = {
            m: pair for m, pair in pairs if min(g.count for g in pair) >= FEWEST_FOR_A_VARIANCE
        }
        if moments := found.get(experiment.target):
            question = Question(experiment.surface, experiment.target, experiment.aim, arm, control)
            is_off = trial.has_mismatch and arm not in stops
            guardrails = tuple(Guarded(m, *found[m]) for m in trial.guarded if m in found)
            without_model = trial.fallback_share(arm) if arm == BoardArm.MODEL else 0
            mix, volume = _parts(found) if trial.picks else (None, None)
            shares = trial.shares[arm], trial.shares[control]
            yield Stratum(
                *(question, *moments, arm in stops, is_off, without_model, guardrails),
                mix=mix,
                volume=volume,
                pace=Pace(trial.a_day, trial.days, shares, is_over),
                served={str(source): share for source, share in trial.served[arm].items()},
            )


def _parts(found: dict[Target | Part, Pair]) -> tuple[Pair, Pair]:
    volume = found[Part.VOLUME]
    ours, theirs = (structs.replace(mix, mean=mix.mean + volume[1].mean) for mix in found[Part.MIX])
    return (ours, theirs), volume


def pool(by_store: Iterable[tuple[str, Stratum]]) -> list[Pooled]:
    asked: defaultdict[Question, list[tuple[str, Stratum]]] = defaultdict(list)
    for store, stratum in by_store:
        asked[stratum.question].append((store, stratum))
    on_surface = Counter(question.surface for question in asked)
    return [_pooled(q, asked[q], RISK / on_surface[q.surface]) for q in sorted(asked)]


def _pooled(question: Question, by_store: list[tuple[str, Stratum]], risk: float) -> Pooled:
    usable = [(store, s) for store, s in by_store if not s.split_is_off and s.mean > _LEAST_MEAN]
    sound = [stratum for _, stratum in usable]
    percent, in_arm = _percent(sound, risk), sum(stratum.arm.count for stratum in sound)
    guardrails = tuple(_guardrails(question, sound, percent, risk))
    mixes = (Stratum(question, *stratum.mix) for stratum in sound if stratum.mix)
    sign = sign_of(question.goal)
    finding = finding_of(percent.times(sign), 100) if percent else Finding.TOO_EARLY
    return Pooled(
        question,
        stores=len({store for store, _ in usable}),
        count=in_arm + sum(stratum.control.count for stratum in sound),
        finding=Finding.HARMFUL if any(guardrail.broken for guardrail in guardrails) else finding,
        percent=percent,
        stopped_in=len({store for store, stratum in by_store if stratum.was_stopped}),
        left_out=len({store for store, stratum in by_store if stratum.split_is_off}),
        without_model=sum(stratum.without_model * stratum.arm.count / in_arm for stratum in sound),
        guardrails=guardrails,
        mix=_percent([mix for mix in mixes if mix.mean > _LEAST_MEAN], risk),
    )


def _guardrails(
    question: Question, sound: list[Stratum], lift: Range | None, risk: float
) -> Iterator[PooledGuardrail]:
    money = lift if question.target in (Target.TAB_VALUE, Target.MARGIN) else None
    guarded = [guardrail for stratum in sound for guardrail in stratum.guardrails]
    for measure, tolerated in TOLERATED.items():  # the tab comes before the stay
        measured = (Stratum(question, g.arm, g.control) for g in guarded if g.measure is measure)
        if not (percent := _percent([s for s in measured if s.mean > _LEAST_MEAN], risk)):
            continue
        if measure is Target.TAB_VALUE:
            money = percent
        elif measure is Target.DURATION and money:
            tolerated += max(money.estimate / 100, 0)  # a longer stay may pay for its table
        at_best = percent.times(sign_of(natural_goal(measure))).high
        yield PooledGuardrail(measure, percent, at_best < 0, at_best < -100 * tolerated)


def _percent(sound: Sequence[Stratum], risk: float) -> Range | None:
    found = contrast([(s.arm, s.control) for s in sound], [s.mean for s in sound], risk)
    return percent_change(*found) if found else None


def contrast(
    compared: Sequence[Pair],
    units: Sequence[float],
    risk: float,
    mixture: int = MIXTURE_PAIRS,
) -> Contrast | None:
    """Each stratum's outcomes are divided by its unit. None while either side has too few rows."""
    rows = [[(m.count, m.mean, m.variance) for m in pair] for pair in compared]
    counts, means, variances = np.array(rows).reshape(-1, 2, 3).T  # each (arm or control, stratum)
    if (totals := counts.sum(axis=1)).min() < FEWEST_AN_ARM:
        return None
    means, variances = means / units, variances / np.square(units)
    sizes = counts.sum(axis=0)
    weights, overall = sizes / sizes.sum(), (counts * means).sum(axis=0) / sizes
    pairs = 1 / float((weights**2 / counts).sum())
    # As for one store, an arm is taken to vary as much as both together, and as if a row were zero.
    together = ((counts - 1) * variances + counts * (means - overall) ** 2).sum(0) / (sizes - 1)
    own, least = ((weights**2 * spread / counts).sum(axis=1) for spread in (variances, together))
    with_a_zero = (overall @ weights / totals) ** 2
    doubts = boundary(pairs, risk, mixture) ** 2 * np.max([own, least, with_a_zero], axis=0)
    (mean, base), (doubt, base_doubt) = (means @ weights).tolist(), doubts.tolist()
    return Contrast(mean, doubt, base, base_doubt)
