"""A verdict in words that an owner can read.

Arms and amounts of money are notices of their own, since each front end writes them differently.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from msgspec import structs

from edge.core.money import Currency
from edge.core.wording import Notice, Phrasebook, counted, notice
from edge.experiments.model.arms import BoardArm, MenuArm, MenuExperiment
from edge.experiments.model.intervals import NEGLIGIBLE, Lift, Range
from edge.experiments.model.outcomes import SHUFFLED, fallback_share
from edge.experiments.model.pooling import Pooled
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Finding, Judgement, Trial

_MEASURES = {
    Target.TAB_VALUE: "tab value",
    Target.MARGIN: "margin",
    Target.DURATION: "length of stay",
    Target.REVENUE_RATE: "takings a minute",
    Target.FEEDBACK: "stars",
}
_CONTROLS: dict[str | None, str] = {
    MenuArm.OWNER: "the owner's order",
    BoardArm.NONE: "no suggestions",
    BoardArm.POPULAR: "best sellers",
    BoardArm.COUNTS: "suggestions from counts",
}
ARM_TITLES: dict[str, str] = {
    MenuArm.OWNER: "Your order",
    MenuArm.CHOICE: "Learned from what guests pick",
    MenuArm.CORRELATION: "Learned by correlation",
    BoardArm.NONE: "No suggestions",
    BoardArm.POPULAR: "Best sellers",
    BoardArm.COUNTS: "Often bought together",
    BoardArm.MODEL: "The trained model",
}
_CHANGE_LOG = Phrasebook({"arm": "\u201c{title}\u201d"})
SMALL_SHARE = 0.1  # of an arm's sessions or cars; too few to speak of
SHORT_OF_A_WEEK = notice("short_of_a_week", "Money a month rests on less than a week's trade.")


@dataclass(frozen=True)
class Sentences:
    trial: Trial
    currency: Currency
    is_over: bool = False

    @property
    def unit(self) -> str:
        return "session" if isinstance(self.trial.period.experiment, MenuExperiment) else "car"

    @property
    def units(self) -> str:
        """As an owner would call them."""
        return "tables" if self.unit == "session" else "cars"

    @property
    def control(self) -> str:
        return _CONTROLS.get(self.trial.period.experiment.arms.control, "the control")

    @property
    def money(self) -> str:
        return "margin" if self.trial.money is Target.MARGIN else "sales"

    @property
    def is_short_of_a_week(self) -> bool:
        return len(self.trial.outcomes.daily_counts) < 7

    def name(self, arm: str) -> Notice:
        return served_name(arm, self.trial.served[arm])

    def really_got(self, arm: str) -> Notice | None:
        """None where nearly all got the arm itself."""
        if (fell_back := self.trial.fallback_share(arm)) <= SMALL_SHARE:
            return None
        if SHUFFLED in (served := self.trial.served[arm]):
            return notice(
                "saw_shuffled",
                "{share:.0%} of its tables saw a shuffled order, which is how it learns.",
                share=fell_back,
            )
        got = listed(
            notice("share_got", "{share:.0%} got {arm}", share=share, arm=arm_name(source))
            for source, share in served.items()
        )
        if arm == BoardArm.MODEL and fell_back == 1:
            return notice("no_model_answered", "No model answered its cars: {got}.", got=got)
        return notice("cars_got", "Of its cars, {got}.", got=got)

    def stop(self, found: Judgement) -> Iterator[Notice]:
        """Which arm did what harm, and what guests get in its place."""
        name, gets = self.name(found.arm), None if self.is_over else "are about to get"
        if stop := self.trial.period.stops.get(found.arm):
            gets = "then got" if self.is_over else "get"
            yield notice(
                "arm_stopped", "{arm} was stopped for doing harm: {why}.", arm=name, why=stop.reason
            )
        else:
            yield notice("arm_did_harm", "{arm} did harm: {why}.", arm=name, why=self.harm(found))
        if gets:
            yield notice(
                "falls_back", "Its {units} {get} {to}.", units=self.units, get=gets, to=self.control
            )
        if stop and not self.trial.costs(found):
            yield notice("harm_unproven", "The records as they stand fall short of proving it.")

    def stop_entry(self, found: Judgement) -> str:
        """For the change log, which stores text."""
        where = "the board" if self.unit == "car" else "the tablets"
        return (
            f"Stopped {_CHANGE_LOG.word(self.name(found.arm))} (the {found.arm} arm) on {where} "
            f"for doing harm: {self.harm(found)}. It fell back to {self.control}."
        )

    def resume_entry(self, found: Judgement) -> str:
        return (
            f"Started {_CHANGE_LOG.word(self.name(found.arm))} (the {found.arm} arm) again, since "
            "the records for which it was stopped have changed."
        )

    def summary(self, found: Judgement) -> Notice:
        finding, money = joined(self._finding(found)), found.money_a_month
        if not money or found.finding is Finding.UNRELIABLE:
            return finding
        estimate, low, high = amounts(money, self.currency)
        amount = _interval(estimate, low, high)
        if money.low <= 0 <= money.high:
            amount = notice("anywhere", "anywhere from {low} to {high}", low=low, high=high)
        return notice(
            "finding_and_money",
            "{finding} If every {unit} got it, a month's {money} would change by {amount}.",
            finding=finding,
            unit=self.unit,
            money=self.money,
            amount=amount,
        )

    def harmed(self, found: Judgement) -> tuple[Target, Lift]:
        """What a harmful arm was shown to make worse, and by how much."""
        broken = [(g.measure, g.lift) for g in found.guardrails if g.broken]
        target = self.trial.period.experiment.target
        return broken[0] if broken or not found.lift else (target, found.lift)

    def harm(self, found: Judgement) -> Notice:
        return self.change(*self.harmed(found))

    def measure(self, target: Target) -> str:
        return "order value" if self.unit == "car" else _MEASURES[target]

    def change(self, target: Target, lift: Lift) -> Notice:
        return change(target, lift, self.currency, self.measure(target))

    def warnings(self) -> Iterator[Notice]:
        trial, outcomes = self.trial, self.trial.outcomes
        if trial.has_mismatch:
            yield notice(
                "sample_ratio_mismatch",
                "Sample-ratio mismatch: {shares}. Some {unit}s are not being uploaded; "
                "check the devices and the refused uploads.",
                shares=", ".join(
                    f"{arm} has {trial.counts[arm] / len(outcomes):.0%} and should have {share:.0%}"
                    for arm, share in trial.shares.items()
                ),
                unit=self.unit,
            )
        for found in trial.judgements:
            for guardrail in found.guardrails:
                if guardrail.worse and found.finding is not Finding.HARMFUL:
                    arm, cost = arm_name(found.arm), self.change(guardrail.measure, guardrail.lift)
                    yield notice("arm_has_cost", "{arm} has a cost: {cost}.", arm=arm, cost=cost)
        if trial.period.stops and not self.is_over:
            yield notice(
                "how_to_retry",
                "To give a stopped arm another try, save the experiment's settings again.",
            )
        if any(found.money_a_month for found in trial.judgements):
            yield from self._caveats()

    def _caveats(self) -> Iterator[Notice]:
        outcomes, money = self.trial.outcomes, self.trial.money
        if self.is_short_of_a_week:
            yield SHORT_OF_A_WEEK
        stored = outcomes.values[money]
        if capped := int((np.isfinite(stored) & (stored != outcomes.capped(money))).sum()):
            yield notice(
                "amounts_capped",
                "Amounts far above all the others were left out or counted at a limit: "
                "{capped:,} of {count:,}.",
                capped=capped,
                count=len(outcomes),
            )

    def _finding(self, found: Judgement) -> Iterator[Notice]:
        match found.finding:
            case Finding.CONTROL if len(self.trial.shares) == 1:
                yield notice("only_arm", "The only arm, so nothing is compared.")
            case Finding.CONTROL:
                yield notice("is_control", "The control.")
            case Finding.NO_CONTROL:
                yield notice(
                    "no_control", "Not judged: give the `owner` arm a share to compare it with."
                )
            case Finding.UNRELIABLE:
                yield notice("not_judged", "Not judged, because of a sample-ratio mismatch.")
            case Finding.HARMFUL:
                yield from self._stopped(found)
            case _:
                yield self._comparison(found)
                yield from self._lift(found)

    def _stopped(self, found: Judgement) -> Iterator[Notice]:
        if stop := self.trial.period.stops.get(found.arm):
            yield notice("stopped_for_harm", "Stopped for doing harm: {why}.", why=stop.reason)
            yield notice("fell_back", "It fell back to {to}.", to=self.control)
            return
        yield notice("harmful", "Harmful: {why}.", why=self.harm(found))
        if not self.is_over:
            yield notice("about_to_fall_back", "It is about to fall back to {to}.", to=self.control)

    def _comparison(self, found: Judgement) -> Notice:
        if found.finding is Finding.BETTER:
            return notice("better", "Better than {control}.", control=self.control)
        if found.finding is Finding.NO_DIFFERENCE:
            return notice(
                "no_difference",
                "No difference of {least:.0%} or more from {control}.",
                least=NEGLIGIBLE,
                control=self.control,
            )
        if self.is_over:
            return notice("ended_too_early", "It ended too early to tell.")
        if (wait := found.forecast) is None:
            return notice(
                "too_early_to_forecast",
                "Too early, and too few {unit}s yet to say how long it will take.",
                unit=self.unit,
            )
        return notice(
            "too_early",
            "Too early: {wait}, to tell a change of {percent:.0f}% from chance.",
            wait=more_days(wait.days) or "over a year more",
            percent=wait.percent,
        )

    def _lift(self, found: Judgement) -> Iterator[Notice]:
        if not found.lift:
            return
        target = self.trial.period.experiment.target
        if found.finding is Finding.TOO_EARLY and not self.is_over:
            yield notice("so_far", "So far: {lift}.", lift=self.change(target, found.lift))
        else:
            name = self.measure(target).capitalize()
            yield _sentence(change(target, found.lift, self.currency, name))


def pooled_summary(pooled: Pooled) -> Notice:
    question, is_menu = pooled.question, pooled.question.surface == MenuExperiment.surface
    finding: Notice | str = _pooled_finding(pooled)
    if pooled.percent:
        measure = _MEASURES[question.target] if is_menu else "order value"
        lift = _change(measure, _percents(pooled.percent))
        finding = notice("finding_and_lift", "{finding}; {lift}", finding=finding, lift=lift)
    opening = notice(
        "pooled_verdict",
        "{surface}, {arm}: {finding}, on {count} in {stores}.",
        surface="Tablets" if is_menu else "Drive-thru",
        arm=arm_name(question.arm),
        finding=finding,
        count=counted(pooled.count, "session" if is_menu else "car"),
        stores=counted(pooled.stores, "store"),
    )
    return joined([opening, *_pooled_caveats(pooled)])


def _pooled_finding(pooled: Pooled) -> str:
    control = _CONTROLS.get(pooled.question.control, "the control")
    finding = {
        Finding.BETTER: f"better than {control}",
        Finding.HARMFUL: f"worse than {control}",
        Finding.NO_DIFFERENCE: f"no difference of {NEGLIGIBLE:.0%} or more from {control}",
    }.get(pooled.finding, f"too early to compare with {control}")
    worse = " and ".join(_MEASURES[g.measure] for g in pooled.guardrails if g.worse)
    if any(guardrail.broken for guardrail in pooled.guardrails):
        return f"does harm to {worse}"
    return f"{finding}, but worse on {worse}" if worse else finding


def _pooled_caveats(pooled: Pooled) -> Iterator[Notice]:
    for guardrail in pooled.guardrails:
        if guardrail.worse:
            measure = _MEASURES[guardrail.measure].capitalize()
            yield _sentence(_change(measure, _percents(guardrail.percent)))
    if pooled.without_model > SMALL_SHARE:
        yield notice(
            "pooled_without_model",
            "No model answered {share:.0%} of that arm's cars, which got suggestions from counts "
            "or best sellers.",
            share=pooled.without_model,
        )
    if pooled.stopped_in:
        stores = counted(pooled.stopped_in, "store")
        yield notice("pooled_stops", "It was stopped for doing harm in {stores}.", stores=stores)
    if pooled.left_out:
        yield notice(
            "pooled_mismatch",
            "Periods with a sample-ratio mismatch are left out, in {stores}.",
            stores=counted(pooled.left_out, "store"),
        )


def arm_name(arm: str) -> Notice:
    return notice("arm", "`{arm}`", arm=arm, title=ARM_TITLES.get(arm, arm))


def served_name(arm: str, served: dict[str, float]) -> Notice:
    """An arm on the board goes by what its cars really got."""
    name = arm_name(arm)
    if arm in tuple(MenuArm) or (fell_back := fallback_share(arm, served)) <= SMALL_SHARE:
        return name
    other = arm_name(next(source for source in served if source != arm))
    if fell_back < 1 - SMALL_SHARE:
        return notice("arm_mixed", "{arm} mixed with {other}", arm=name, other=other)
    replaced = "a model" if arm == BoardArm.MODEL else name
    return notice("arm_replaced", "{other} in place of {arm}", arm=replaced, other=other)


def money_amount(minor_units: int, currency: Currency, is_rough: bool = False) -> Notice:
    figure, code = f"{currency.amount(minor_units):,f}", currency.code
    return notice(
        "money",
        "{currency} {figure}",
        currency=code,
        figure=figure.removesuffix("." + "0" * currency.decimals) if is_rough else figure,
        symbol=f"{code} " if currency.symbol == code else currency.symbol,
    )


def amounts(found: Range, currency: Currency) -> list[Notice]:
    """Each with its sign, and to three digits, which is all that an estimate has."""

    def signed(amount: float) -> Notice:
        money = money_amount(round(float(f"{abs(amount):.3g}")), currency, is_rough=True)
        if amount < 0:
            return notice("money_lost", "-{money}", money=money)
        return notice("money_gained", "+{money}", money=money)

    return list(map(signed, structs.astuple(found)))


def change(target: Target, lift: Lift, currency: Currency, name: str | None = None) -> Notice:
    """Such as `tab value +4.1% (+1.2% to +7.0%)`."""
    name = name or _MEASURES[target]
    if lift.percent and target is not Target.FEEDBACK:
        return _change(name, _percents(lift.percent))
    if target in (Target.FEEDBACK, Target.DURATION):
        return _change(name, [f"{figure:+.2f}" for figure in structs.astuple(lift.difference)])
    return _change(name, amounts(lift.difference, currency))


def more_days(days: int) -> str | None:
    """None for over a year."""
    return f"about {counted(days, 'more day')}" if days <= 365 else None


def joined(sentences: Iterable[Notice]) -> Notice:
    return reduce(lambda a, b: notice("sentences", "{a} {b}", a=a, b=b), sentences)


def listed(phrases: Iterable[Notice]) -> Notice:
    *others, last = phrases
    if not others:
        return last
    first = reduce(lambda a, b: notice("comma_list", "{a}, {b}", a=a, b=b), others)
    return notice("and_list", "{a} and {b}", a=first, b=last)


def _sentence(phrase: Notice) -> Notice:
    return notice("sentence", "{phrase}.", phrase=phrase)


def _change(measure: str, figures: Sequence[Notice | str]) -> Notice:
    return notice("measure_changed", "{measure} {by}", measure=measure, by=_interval(*figures))


def _interval(estimate: Notice | str, low: Notice | str, high: Notice | str) -> Notice:
    return notice("interval", "{estimate} ({low} to {high})", estimate=estimate, low=low, high=high)


def _percents(found: Range) -> list[str]:
    return [f"{figure:+.1f}%" for figure in structs.astuple(found)]
