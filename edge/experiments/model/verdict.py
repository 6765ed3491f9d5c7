"""Does an arm do better than the control? docs/owner/experiments.md gives the rules in words."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from msgspec import structs

from edge.experiments.model.arms import AnyPeriod, BoardExperiment, MenuExperiment
from edge.experiments.model.forecast import MIX, WHOLE, Basis, Outlook, Wait
from edge.experiments.model.intervals import Lift, Range, compare, compare_part
from edge.experiments.model.judgement import (
    TOLERATED,
    Finding,
    Judgement,
    finding_by,
    guardrail_of,
    seems_worse,
    sign_of,
)
from edge.experiments.model.mix import Picks
from edge.experiments.model.moments import Pair
from edge.experiments.model.outcomes import Outcomes, fallback_share
from edge.experiments.model.tally import Part, Tally
from edge.experiments.model.targets import Target, natural_goal

RISK = 0.05  # of any wrong interval for the target, over all of a period's arms and all looks
DAYS_A_MONTH = 365.25 / 12
SMALL_CONTROL = 0.1
_ODDS_AGAINST_CHANCE = 1000  # so sound shares are flagged at most once in 1,000 periods
_CONCENTRATION = 50


@dataclass(frozen=True)
class Findings(ABC):
    """What a verdict's words rest on: one store's trial, or many stores' together."""

    period: AnyPeriod
    stops_harm: ClassVar[bool] = True

    @property
    @abstractmethod
    def judgements(self) -> list[Judgement]: ...

    @property
    @abstractmethod
    def served(self) -> dict[str, dict[str, float]]: ...

    @property
    @abstractmethod
    def count(self) -> int: ...

    @property
    @abstractmethod
    def days(self) -> int:
        """Of the trade that money a month rests on."""

    @property
    @abstractmethod
    def outlook(self) -> Outlook | None: ...

    @abstractmethod
    def monthly(self, arm: str, difference: Range) -> Range: ...

    @cached_property
    def shares(self) -> dict[str, float]:
        return self.period.experiment.arms.in_use()

    @property
    def money(self) -> Target:
        return self.period.experiment.money

    @property
    def guarded(self) -> list[Target]:
        """Where margin is the target, a smaller tab is no harm."""
        others = (target for target in TOLERATED if target is not self.period.experiment.target)
        return [other for other in others if other is not Target.TAB_VALUE or other is self.money]

    @property
    def rivals(self) -> list[Judgement]:
        return [found for found in self.judgements if found.is_compared]

    @property
    def winner(self) -> str | None:
        sign = sign_of(self.period.experiment.aim)
        better = {
            found.arm: sign * found.lift.difference.estimate
            for found in self.judgements
            if found.finding is Finding.BETTER and found.lift
        }
        return max(better, key=better.__getitem__, default=None)

    def fallback_share(self, arm: str) -> float:
        return fallback_share(arm, self.served.get(arm, {}))

    def costs(self, found: Judgement) -> dict[Target, Lift]:
        """What an arm is shown to make worse: the broken guardrails first."""
        guardrails = sorted(found.guardrails, key=lambda guardrail: not guardrail.broken)
        costs = {guardrail.measure: guardrail.lift for guardrail in guardrails if guardrail.worse}
        experiment = self.period.experiment
        if found.lift and found.lift.difference.times(sign_of(experiment.aim)).high < 0:
            costs[experiment.target] = found.lift
        return costs

    def _judged_by(self, lifts: dict[Target, Lift], arm: str, share: float, n: int) -> Judgement:
        experiment = self.period.experiment
        lift, money = lifts.get(experiment.target), lifts.get(self.money)
        guardrails = tuple(
            guardrail_of(measure, lifts[measure], money)
            for measure in self.guarded
            if measure in lifts
        )
        finding = finding_by(lift, experiment.aim, guardrails)
        monthly = self.monthly(arm, money.difference) if money else None
        return Judgement(arm, share, n, finding, lift, monthly, guardrails)


@dataclass(frozen=True)
class Trial(Findings):
    outcomes: Outcomes  # the latest block of them
    picks: Picks | None = None  # no finding depends on them
    past: Outlook | None = None  # to forecast by, in place of the period's own
    earlier: Tally = field(default_factory=Tally)  # of the blocks before

    @cached_property
    def tally(self) -> Tally:
        return self.earlier + Tally.of(self.period, self.outcomes, self.picks)

    @property
    def count(self) -> int:
        return self.tally.counts.total()

    @property
    def days(self) -> int:
        return len(self.tally.trade.daily_counts)

    @property
    def a_day(self) -> float:
        return self.tally.trade.a_day

    @cached_property
    def counts(self) -> dict[str, int]:
        return {arm: self.tally.counts[arm] for arm in self.shares}

    @cached_property
    def has_mismatch(self) -> bool:
        return has_sample_ratio_mismatch(self.counts, self.shares)

    @cached_property
    def outlook(self) -> Outlook | None:
        if self.past or not len(self.outcomes):
            return self.past
        values = self.outcomes.adjusted(self.period.experiment.target, with_tails=True)
        latest = Outlook.of(Basis.PERIOD, values, self.a_day, self.picks)
        return latest and structs.replace(latest, count=self.tally.measured)

    def monthly(self, arm: str, difference: Range) -> Range:
        return difference.times(self.a_day * DAYS_A_MONTH)

    @cached_property
    def judgements(self) -> list[Judgement]:
        return [self._judge(arm) for arm in self.shares]

    @property
    def offer(self) -> MenuExperiment | BoardExperiment | None:
        """The same settings, with shares that cash in a proven winner and keep watch on it."""
        experiment = self.period.experiment
        control = experiment.arms.control
        if not control or not self.winner or self.shares[control] <= SMALL_CONTROL:
            return None
        shares = {str(control): SMALL_CONTROL, self.winner: 1 - SMALL_CONTROL}
        return structs.replace(experiment, arms=type(experiment.arms)(**shares))

    @cached_property
    def served(self) -> dict[str, dict[str, float]]:
        return {arm: self.tally.served(arm) for arm in self.shares}

    def hints_at_harm(self, found: Judgement) -> bool:
        """It takes far less than a stop does, so a few late uploads cannot change the answer."""
        if found.lift and seems_worse(found.lift, self.period.experiment.aim):
            return True
        return any(
            seems_worse(g.lift, natural_goal(g.measure), TOLERATED[g.measure])
            for g in found.guardrails
        )

    def pairs(self, arm: str) -> dict[Target | Part, Pair]:
        return {measure: pair for (own, measure), pair in self.tally.pairs.items() if own == arm}

    @property
    def _risk(self) -> float:
        return RISK / (len(self.shares) - 1)

    def _mix_risk(self, found: Judgement) -> float:
        """The mix has a risk of its own. An arm's part of it goes by its share of the guests."""
        control = self.period.experiment.arms.control
        return RISK * found.share / sum(s for arm, s in self.shares.items() if arm != control)

    def _judge(self, arm: str) -> Judgement:
        experiment, own = self.period.experiment, (arm, self.shares[arm], self.counts[arm])
        if (control := experiment.arms.control) is None or arm == control:
            return Judgement(*own, Finding.CONTROL if control else Finding.NO_CONTROL)
        found = self._judged_by(self._lifts(arm), *own)
        if arm in self.period.stops:
            found = structs.replace(found, finding=Finding.HARMFUL)
        elif self.has_mismatch:
            found = structs.replace(found, finding=Finding.UNRELIABLE)
        if found.lift and self.picks:
            found = self._with_parts(found)
        return self._with_forecasts(found, control) if found.finding is Finding.TOO_EARLY else found

    def _with_parts(self, found: Judgement) -> Judgement:
        mixes, rests, wholes = map(self.pairs(found.arm).__getitem__, (*Part, self.money))
        mix = compare_part(mixes, rests, wholes, self._mix_risk(found), MIX.mixture)
        volume = compare_part(rests, mixes, wholes, self._risk)
        monthly = self.monthly(found.arm, mix.difference)
        return structs.replace(found, mix=mix, volume=volume, mix_a_month=monthly)

    def _with_forecasts(self, found: Judgement, control: str) -> Judgement:
        if not (outlook := self.outlook):
            return found
        wait = Wait(self.tally.measured, outlook.a_day, (found.share, self.shares[control]))
        for_whole = wait.forecast(outlook.spread, found.lift, WHOLE, self._risk)
        found = structs.replace(found, forecast=for_whole)
        if found.mix_is_settled or outlook.mix_spread is None:
            return found
        for_mix = wait.forecast(outlook.mix_spread, found.mix, MIX, self._mix_risk(found))
        return structs.replace(found, mix_forecast=for_mix)

    def _lifts(self, arm: str) -> dict[Target, Lift]:
        pairs = self.pairs(arm)
        lifts = {target: compare(pairs[target], self._risk) for target in Target if target in pairs}
        return {target: lift for target, lift in lifts.items() if lift}


def has_sample_ratio_mismatch(counts: Mapping[str, int], shares: Mapping[str, float]) -> bool:
    """Assignment is random, so a lopsided count means that an arm's records are going missing.

    The test is a Dirichlet-multinomial Bayes factor, which may be checked after every record.
    """
    log_odds = math.lgamma(_CONCENTRATION) - math.lgamma(_CONCENTRATION + sum(counts.values()))
    for arm, share in shares.items():
        prior = _CONCENTRATION * share
        log_odds += math.lgamma(prior + counts[arm]) - math.lgamma(prior)
        log_odds -= counts[arm] * math.log(share)
    return log_odds > math.log(_ODDS_AGAINST_CHANCE)
