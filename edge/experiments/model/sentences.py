"""A verdict in words that an owner can read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from edge.core.money import Currency
from edge.core.wording import counted
from edge.experiments.model.arms import BoardArm, BoardExperiment, MenuArm, MenuExperiment
from edge.experiments.model.intervals import NEGLIGIBLE, Lift, Range
from edge.experiments.model.outcomes import SHUFFLED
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
SMALL_SHARE = 0.1  # of an arm's sessions or cars; too few to speak of
_A_WEEK = 7
SHORT_OF_A_WEEK = "Money a month rests on less than a week's trade."


@dataclass(frozen=True)
class Sentences:
    trial: Trial
    currency: Currency
    is_over: bool = False

    @property
    def unit(self) -> str:
        return "session" if isinstance(self.trial.period.experiment, MenuExperiment) else "car"

    @property
    def control(self) -> str:
        return _CONTROLS.get(self.trial.period.experiment.arms.control, "the control")

    @property
    def is_short_of_a_week(self) -> bool:
        return len(self.trial.ledger.daily_counts) < _A_WEEK

    def name(self, arm: str) -> str:
        """An arm on the board goes by what its cars really got."""
        if self.unit != "car" or (fell_back := self.trial.fallback_share(arm)) <= SMALL_SHARE:
            return f"`{arm}`"
        stand_in = next(source for source in self.trial.served[arm] if source != arm)
        if fell_back < 1 - SMALL_SHARE:
            return f"`{arm}` mixed with `{stand_in}`"
        return f"`{stand_in}` in place of {'a model' if arm == BoardArm.MODEL else f'`{arm}`'}"

    def really_got(self, arm: str) -> str | None:
        """None where nearly all got the arm itself."""
        if (fell_back := self.trial.fallback_share(arm)) <= SMALL_SHARE:
            return None
        if SHUFFLED in (served := self.trial.served[arm]):
            return f"{fell_back:.0%} of its tables saw a shuffled order, which is how it learns."
        got = listed([f"{share:.0%} got `{source}`" for source, share in served.items()])
        if arm == BoardArm.MODEL and fell_back == 1:
            return f"No model answered its cars: {got}."
        return f"Of its cars, {got}."

    def stop(self, found: Judgement) -> str:
        """Which arm did what harm, and what guests get in its place."""
        name, units = self.name(found.arm), "cars" if self.unit == "car" else "tables"
        if not (stop := self.trial.period.stops.get(found.arm)):
            outlook = "" if self.is_over else f" Its {units} are about to get {self.control}."
            return f"{name} did harm: {self.harm(found)}.{outlook}"
        since = f"Its {units} {'then got' if self.is_over else 'get'} {self.control}."
        doubt = (
            ""
            if self.trial.costs(found)
            else " The records as they stand fall short of proving it."
        )
        return f"{name} was stopped for doing harm: {stop.reason}. {since}{doubt}"

    def stop_entry(self, found: Judgement) -> str:
        """For the list of changes, which shows its text as it stands."""
        where = "the board" if self.unit == "car" else "the tablets"
        return (
            f"Stopped {titled(self.name(found.arm))} (the {found.arm} arm) on {where} for doing "
            f"harm: {self.harm(found)}. It fell back to {self.control}."
        )

    def resume_entry(self, found: Judgement) -> str:
        return (
            f"Started {titled(self.name(found.arm))} (the {found.arm} arm) again, since the "
            "records for which it was stopped have changed."
        )

    def summary(self, found: Judgement) -> str:
        match found.finding:
            case Finding.CONTROL:
                alone = len(self.trial.shares) == 1
                return "The only arm, so nothing is compared." if alone else "The control."
            case Finding.NO_CONTROL:
                return "Not judged: give the `owner` arm a share to compare it with."
            case Finding.HARMFUL:
                return " ".join([self._stopped(found), *self._money(found)])
            case Finding.UNRELIABLE:
                return "Not judged, because the split is off."
            case Finding.BETTER:
                opening = f"Better than {self.control}."
            case Finding.NO_DIFFERENCE:
                opening = f"No difference of {NEGLIGIBLE:.0%} or more from {self.control}."
            case Finding.TOO_EARLY:
                opening = "It ended too early to tell." if self.is_over else self._wait(found)
        return " ".join([opening, *self._lift(found), *self._money(found)])

    def harm(self, found: Judgement) -> str:
        """What a harmful arm was shown to do."""
        broken = [(g.measure, g.lift) for g in found.guardrails if g.broken]
        target = self.trial.period.experiment.target
        return self.change(*(broken[0] if broken or not found.lift else (target, found.lift)))

    def measure(self, target: Target) -> str:
        return "order value" if self.unit == "car" else _MEASURES[target]

    def change(self, target: Target, lift: Lift) -> str:
        return change(target, lift, self.currency, self.measure(target))

    def warnings(self) -> Iterator[str]:
        trial, ledger = self.trial, self.trial.ledger
        if trial.split_is_off:
            split = (
                f"{arm} has {trial.counts[arm] / len(ledger):.0%} and should have {share:.0%}"
                for arm, share in trial.shares.items()
            )
            yield (
                f"The split is off: {', '.join(split)}. Some {self.unit}s are not being uploaded; "
                "check the devices and the refused uploads."
            )
        for found in trial.judgements:
            for guardrail in found.guardrails:
                if guardrail.worse and found.finding is not Finding.HARMFUL:
                    cost = self.change(guardrail.measure, guardrail.lift)
                    yield f"`{found.arm}` has a cost: {cost}."
        if trial.period.stops and not self.is_over:
            yield "To give a stopped arm another try, save the experiment's settings again."
        if any(found.money_a_month for found in trial.judgements):
            yield from self._caveats()

    def _caveats(self) -> Iterator[str]:
        ledger, money = self.trial.ledger, self.trial.money
        if self.is_short_of_a_week:
            yield SHORT_OF_A_WEEK
        stored = ledger.outcomes[money]
        if capped := int((np.isfinite(stored) & (stored != ledger.capped(money))).sum()):
            yield (
                "Amounts far above all the others were left out or counted at a limit: "
                f"{capped:,} of {len(ledger):,}."
            )

    def _stopped(self, found: Judgement) -> str:
        if stop := self.trial.period.stops.get(found.arm):
            return f"Stopped for doing harm: {stop.reason}. It fell back to {self.control}."
        outlook = "" if self.is_over else f" It is about to fall back to {self.control}."
        return f"Harmful: {self.harm(found)}.{outlook}"

    def _wait(self, found: Judgement) -> str:
        if (wait := found.forecast) is None:
            return f"Too early, and too few {self.unit}s yet to say how long it will take."
        days = f"about {wait.days} more {'day' if wait.days == 1 else 'days'}"
        sought = f"to tell a change of {wait.percent:.0f}% from chance"
        return f"Too early: {days if wait.days <= 365 else 'over a year more'}, {sought}."

    def _lift(self, found: Judgement) -> Iterator[str]:
        if found.lift:
            lift = self.change(self.trial.period.experiment.target, found.lift)
            so_far = found.finding is Finding.TOO_EARLY and not self.is_over
            yield f"So far: {lift}." if so_far else f"{lift[0].upper()}{lift[1:]}."

    def _money(self, found: Judgement) -> Iterator[str]:
        if money := found.money_a_month:
            estimate, low, high = amounts(money, self.currency)
            kind = "margin" if self.trial.money is Target.MARGIN else "sales"
            change = f"{estimate} ({low} to {high})"
            if money.low <= 0 <= money.high:
                change = f"anywhere from {low} to {high}"
            yield f"If every {self.unit} got it, a month's {kind} would change by {change}."


def described(experiment: MenuExperiment | BoardExperiment) -> str:
    shares = ", ".join(f"{arm} {share:.0%}" for arm, share in experiment.arms.in_use().items())
    others = structs.asdict(experiment) | {"arms": None}
    said = (
        f"{name} {value}" if isinstance(value, str) or type(value) is int else name
        for name, value in others.items()
        if value is not None and value is not False
    )
    return "; ".join([shares, *said]).replace("_", " ")


def pooled_summary(pooled: Pooled) -> str:
    question, control = pooled.question, _CONTROLS.get(pooled.question.control, "the control")
    is_menu = question.surface == MenuExperiment.surface
    surface, unit = ("Tablets", "session") if is_menu else ("Drive-thru", "car")
    opening = {
        Finding.BETTER: f"better than {control}",
        Finding.HARMFUL: f"worse than {control}",
        Finding.NO_DIFFERENCE: f"no difference of {NEGLIGIBLE:.0%} or more from {control}",
    }.get(pooled.finding, f"too early to compare with {control}")
    if worse := [one for one in pooled.guardrails if one.worse]:
        measures = " and ".join(_MEASURES[one.measure] for one in worse)
        is_harm = any(one.broken for one in worse)
        opening = f"does harm to {measures}" if is_harm else f"{opening}, but worse on {measures}"
    said = f"{surface}, `{question.arm}`: {opening}"
    if pooled.percent:
        figures = (f"{figure:+.1f}%" for figure in _figures_of(pooled.percent))
        measure = _MEASURES[question.target] if is_menu else "order value"
        said += "; {} {} ({} to {})".format(measure, *figures)
    said += f", on {counted(pooled.count, unit)} in {counted(pooled.stores, 'store')}."
    for guardrail in worse:
        figures = (f"{figure:+.1f}%" for figure in _figures_of(guardrail.percent))
        said += " {} {} ({} to {}).".format(_MEASURES[guardrail.measure].capitalize(), *figures)
    if pooled.without_model > SMALL_SHARE:
        said += (
            f" No model answered {pooled.without_model:.0%} of that arm's cars, which got "
            "suggestions from counts or best sellers."
        )
    if pooled.stopped_in:
        said += f" It was stopped for doing harm in {counted(pooled.stopped_in, 'store')}."
    if pooled.left_out:
        said += f" Periods whose split is off are left out, in {counted(pooled.left_out, 'store')}."
    return said


def titled(sentence: str, quotes: str = "\u201c{}\u201d") -> str:
    """With each arm's title in place of its code."""
    arms = "|".join(ARM_TITLES)
    return re.sub(f"`({arms})`", lambda code: quotes.format(ARM_TITLES[code[1]]), sentence)


def listed(phrases: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(phrases[:-1]), phrases[-1])))


def change(target: Target, lift: Lift, currency: Currency, name: str | None = None) -> str:
    """Such as `tab value +4.1% (+1.2% to +7.0%)`."""
    if lift.percent and target is not Target.FEEDBACK:
        figures = [f"{figure:+.1f}%" for figure in _figures_of(lift.percent)]
    elif target in (Target.FEEDBACK, Target.DURATION):
        figures = [f"{figure:+.2f}" for figure in _figures_of(lift.difference)]
    else:
        figures = amounts(lift.difference, currency)
    return "{} {} ({} to {})".format(name or _MEASURES[target], *figures)


def amounts(found: Range, currency: Currency) -> list[str]:
    return [
        ("-" if amount < 0 else "+") + currency.format_roughly(abs(amount))
        for amount in _figures_of(found)
    ]


def _figures_of(found: Range) -> tuple[float, float, float]:
    return found.estimate, found.low, found.high
