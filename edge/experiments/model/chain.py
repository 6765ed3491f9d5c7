"""Many stores' trials as one, in money, so that it has a single restaurant's headline.

As in `pooling`, arms are compared only within one period of one store. But here the stores have one
currency, and a lift is the mean difference in that currency. So a lift in a dear store counts for
more than the same percentage in a café, as it does in the chain's takings.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import ClassVar, NamedTuple

from msgspec import structs

from edge.core.money import Currency
from edge.core.wording import Notice, counted, notice
from edge.experiments.model import arms
from edge.experiments.model.forecast import MIX, WHOLE, Sought, Wait
from edge.experiments.model.intervals import Lift, Range, around, percent_change
from edge.experiments.model.judgement import Finding, Judgement
from edge.experiments.model.moments import Pair
from edge.experiments.model.pooling import Contrast, Pace, Question, Stratum, contrast
from edge.experiments.model.sentences import arm_name
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import DAYS_A_MONTH, RISK, Findings

_IN_MONEY = {Target.TAB_VALUE, Target.MARGIN, Target.REVENUE_RATE}
_ARMS = {
    arms.MenuExperiment.surface: list[str](arms.MenuArm),
    arms.BoardExperiment.surface: list[str](arms.BoardArm),
}


class Sent(NamedTuple):
    """A stratum, and what head office knows of where it came from."""

    store: str
    currency: Currency
    stratum: Stratum
    is_latest: bool = True  # the store has begun no later period, and still sends its sales
    is_closed: bool = False  # so it adds nothing to a month's trade


@dataclass(frozen=True)
class ChainTrial(Findings):
    """`sent` has one currency, target, goal and control, and each store's periods oldest first."""

    sent: list[Sent]
    risk: float  # for each arm
    stops_harm: ClassVar[bool] = False

    @cached_property
    def currency(self) -> Currency:
        """Stores may keep one currency to different decimals. The finest loses nothing."""
        return max((each.currency for each in self.sent), key=lambda found: found.decimals)

    @cached_property
    def stores(self) -> list[str]:
        return sorted({each.store for own in self._sound.values() for each in own})

    @cached_property
    def running_in(self) -> int:
        return len({each.store for each in self.sent if _is_running(each)})

    @cached_property
    def judgements(self) -> list[Judgement]:
        control = self.sent[0].stratum.question.control
        # A period's control is in each of its strata, so the arm that has most of it speaks for it.
        by_store = defaultdict[str, Counter[str]](Counter)
        for arm, own in self._sound.items():
            for each in own:
                by_store[each.store][arm] += each.stratum.control.count
        in_control = sum(max(counts.values()) for counts in by_store.values())
        return [
            Judgement(arm, share, in_control, Finding.CONTROL)
            if arm == control
            else self._judge(arm)
            for arm, share in self.shares.items()
        ]

    @cached_property
    def served(self) -> dict[str, dict[str, float]]:
        return {arm: _served(self._sound.get(arm, [])) for arm in self.shares}

    @property
    def count(self) -> int:
        return sum(found.count for found in self.judgements)

    @property
    def days(self) -> int:
        """Money a month is short of a week if half of the stores are."""
        days = sorted(pace.days for pace in _paces(self.sent).values())
        return days[(len(days) - 1) // 2]

    @property
    def a_day(self) -> float:
        return sum(pace.a_day for pace in _paces(self.sent).values())

    @property
    def outlook(self) -> None:
        """Each arm's forecast goes by its own stores."""

    def monthly(self, arm: str, difference: Range) -> Range:
        """In the stores that have tried the arm."""
        return difference.times(self._a_day[arm] * DAYS_A_MONTH)

    def stops(self) -> Iterator[Notice]:
        for arm in self.shares:
            own = (each for each in self.sent if each.stratum.question.arm == arm)
            if stores := {each.store for each in own if each.stratum.was_stopped}:
                yield notice(
                    "stopped_in_stores",
                    "{arm} was stopped for doing harm in {stores}.",
                    arm=arm_name(arm),
                    stores=counted(len(stores), "store"),
                )

    def gaps(self) -> Iterator[Notice]:
        """What the figures do not rest on."""
        if off := {each.store for each in self.sent if each.stratum.split_is_off}:
            yield notice(
                "mismatch_in_stores",
                "Periods with a sample-ratio mismatch are left out, in {stores}.",
                stores=counted(len(off), "store"),
            )
        paced = _paces(self.sent)
        if old := set(self.stores) - {each.store for each in self.sent if each.stratum.pace}:
            yield notice(
                "stores_without_pace",
                "Version 0.1.0 sends no rate of trade, guardrails or mix. So money a month "
                "leaves out {stores}, which the lift includes.",
                stores=counted(len(old), "store"),
            )
        for arm, own in self._sound.items():
            if 0 < (tried := len({each.store for each in own} & paced.keys())) < len(paced):
                yield notice(
                    "arm_in_some_stores",
                    "{arm} was tried in {n} of {stores}, and its money is for those.",
                    arm=arm_name(arm),
                    n=tried,
                    stores=counted(len(paced), "store"),
                )

    @cached_property
    def _sound(self) -> dict[str, list[Sent]]:
        found = defaultdict(list)
        for each in self.sent:
            if not each.stratum.split_is_off:
                found[each.stratum.question.arm].append(each)
        return dict(found)

    @cached_property
    def _a_day(self) -> dict[str, float]:
        paces = _paces(self.sent)
        return {
            arm: sum(paces[store].a_day for store in {each.store for each in own} & paces.keys())
            for arm, own in self._sound.items()
        }

    def _judge(self, arm: str) -> Judgement:
        own, target = self._sound.get(arm, []), self.period.experiment.target
        count = sum(each.stratum.arm.count for each in own)
        contrasts = {m: self._contrast(own, m, _measured(m)) for m in (target, *self.guarded)}
        lifts = {measure: _lift(found) for measure, found in contrasts.items() if found}
        found = self._judged_by(lifts, arm, self.shares[arm], count)
        if whole := contrasts[target]:
            found = self._with_parts(found, own, whole)
            if found.finding is Finding.TOO_EARLY:
                found = self._with_forecasts(found, own, whole.base)
        if not self._a_day.get(arm):  # only closed stores, or ones on 0.1.0, have tried it
            return structs.replace(found, money_a_month=None, mix=None, mix_a_month=None)
        return found

    def _contrast(
        self, own: list[Sent], measure: Target, of: "_Part", sought: Sought = WHOLE
    ) -> Contrast | None:
        return contrast(*self._in_units(own, measure, of), self.risk, sought.mixture)

    def _in_units(
        self, own: list[Sent], measure: Target, of: "_Part"
    ) -> tuple[list[Pair], list[float]]:
        compared, units, finest = [], [], self.currency.decimals
        for each in own:
            if pair := of(each.stratum):
                compared.append(pair)
                units.append(10.0 ** ((each.currency.decimals - finest) * (measure in _IN_MONEY)))
        return compared, units

    def _with_parts(self, found: Judgement, own: list[Sent], whole: Contrast) -> Judgement:
        mix = self._contrast(own, self.money, _mix, MIX)
        if not (mix and (volume := self._contrast(own, self.money, _volume))):
            return found
        found = structs.replace(found, mix=_part(mix, whole), volume=_part(volume, whole))
        return structs.replace(found, mix_a_month=self.monthly(found.arm, _lift(mix).difference))

    def _with_forecasts(self, found: Judgement, own: list[Sent], base: float) -> Judgement:
        if not base:
            return found
        target, strata = self.period.experiment.target, [each.stratum for each in own]
        running = (each.stratum for each in own if _is_running(each))
        a_day = sum(s.pace.a_day * sum(s.pace.shares) for s in running if s.pace)
        so_far = found.count + sum(stratum.control.count for stratum in strata)
        wait = Wait(so_far, a_day, (found.count / so_far, 1 - found.count / so_far))
        spread = _deviation(*self._in_units(own, target, _measured(target))) / abs(base)
        found = structs.replace(found, forecast=wait.forecast(spread, found.lift, WHOLE, self.risk))
        if not found.mix or found.mix_is_settled:
            return found
        spread = _deviation(*self._in_units(own, target, _mix)) / abs(base)
        return structs.replace(found, mix_forecast=wait.forecast(spread, found.mix, MIX, self.risk))


_Part = Callable[[Stratum], Pair | None]


def trials(sent: Iterable[Sent]) -> list[ChainTrial]:
    """One for each currency and question. Those that run in the most stores come first.

    A question that only stores on 0.1.0 have asked gets none, since they send no rate of trade.
    """
    groups = defaultdict[tuple[str, ...], list[Sent]](list)
    asked = defaultdict[tuple[str, str], set[Question]](set)
    for each in sent:
        if _is_known(question := each.stratum.question):
            where = each.currency.code, question.surface
            groups[*where, question.target, question.goal, question.control].append(each)
            asked[where].add(question)
    found = [
        ChainTrial(_period(own), own, RISK / len(asked[code, surface]))
        for (code, surface, *_), own in sorted(groups.items())
        if _paces(own)
    ]
    return sorted(found, key=lambda trial: (-trial.running_in, -len(trial.stores)))


def _is_known(question: Question) -> bool:
    """A store may be newer than head office. Only a plainer arm can be the control."""
    known = _ARMS.get(question.surface, [])
    if question.surface == arms.MenuExperiment.surface:
        return question.control == known[0] and question.arm in known[1:]
    return (
        question.target is arms.BoardExperiment.target
        and question.control in known
        and question.arm in known[known.index(question.control) + 1 :]
    )


def _period(sent: list[Sent]) -> arms.AnyPeriod:
    """With the shares that the arms have had, over all stores."""
    question, counts = sent[0].stratum.question, Counter[str]()
    controls = Counter[str]()
    for stratum in (each.stratum for each in sent):
        counts[stratum.question.arm] += stratum.arm.count
        controls[stratum.question.arm] += stratum.control.count
    counts[question.control] = max(controls.values())
    shares = {arm: count / counts.total() for arm, count in counts.items()}
    if question.surface == arms.BoardExperiment.surface:
        return arms.Period(0, arms.BoardExperiment(arms.BoardShares(**shares)), datetime.min)
    experiment = arms.MenuExperiment(arms.MenuShares(**shares), question.target, question.goal)
    return arms.Period(0, experiment, datetime.min)


def _is_running(sent: Sent) -> bool:
    stratum = sent.stratum
    is_over = not stratum.pace or stratum.pace.is_over or stratum.was_stopped
    return sent.is_latest and not (is_over or stratum.split_is_off)


def _paces(sent: Iterable[Sent]) -> dict[str, Pace]:
    """Each store's latest that has a week of trade, or else its longest."""
    found: dict[str, Pace] = {}
    for each in sent:
        before, pace = found.get(each.store), each.stratum.pace
        if pace and not each.is_closed and (not before or pace.days >= min(before.days, 7)):
            found[each.store] = pace
    return found


def _served(sent: list[Sent]) -> dict[str, float]:
    got = defaultdict[str, float](float)
    for stratum in (each.stratum for each in sent):
        for source, share in stratum.served.items():
            got[source] += share * stratum.arm.count
    total = sum(got.values())
    return {s: got[s] / total for s in sorted(got, key=got.__getitem__, reverse=True) if got[s]}


def _measured(measure: Target) -> _Part:
    def of(stratum: Stratum) -> Pair | None:
        if measure is stratum.question.target:
            return stratum.arm, stratum.control
        return next(((g.arm, g.control) for g in stratum.guardrails if g.measure is measure), None)

    return of


def _mix(stratum: Stratum) -> Pair | None:
    return stratum.mix if stratum.volume else None


def _volume(stratum: Stratum) -> Pair | None:
    return stratum.volume if stratum.mix else None


def _lift(found: Contrast) -> Lift:
    difference = around(found.mean - found.base, found.doubt + found.base_doubt)
    return Lift(found.base, difference, percent_change(*found))


def _part(part: Contrast, whole: Contrast) -> Lift:
    """Its percent is of the whole, and holds wherever in its interval the whole lies."""
    difference, base = _lift(part).difference, around(whole.base, whole.base_doubt)
    if base.low <= 0:
        return Lift(whole.base, difference, None)
    ends = [end / of for end in (difference.low, difference.high) for of in (base.low, base.high)]
    percent = Range(difference.estimate / whole.base, min(ends), max(ends)).times(100)
    return Lift(whole.base, difference, percent)


def _deviation(compared: Sequence[Pair], units: Sequence[float]) -> float:
    """Within a stratum's arm."""
    groups = [(m, unit) for pair, unit in zip(compared, units, strict=True) for m in pair]
    squares = sum(m.count * m.variance / unit**2 for m, unit in groups)
    return math.sqrt(squares / sum(m.count for m, _ in groups))
