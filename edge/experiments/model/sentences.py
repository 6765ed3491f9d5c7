"""A verdict in words that an owner can read.

A front end's phrasebook words each arm and amount of money in it, and each warning.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec import structs

from edge.core.money import Currency
from edge.core.wording import PLAIN, Notice, Phrasebook, counted, notice
from edge.experiments.model.arms import BoardArm, MenuArm, MenuExperiment
from edge.experiments.model.forecast import Forecast
from edge.experiments.model.intervals import NEGLIGIBLE, Lift, Range
from edge.experiments.model.judgement import Finding, Judgement
from edge.experiments.model.outcomes import SHUFFLED, fallback_share
from edge.experiments.model.pooling import Pooled
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Findings, Trial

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
    BoardArm.MODEL: "the trained model's suggestions",
}
ARM_TITLES: dict[str, str] = {
    MenuArm.OWNER: "Your order",
    MenuArm.CHOICE: "Learned from what guests pick",
    MenuArm.CORRELATION: "Learned by correlation",
    BoardArm.NONE: "No suggestions",
    BoardArm.POPULAR: "Best sellers",
    BoardArm.COUNTS: "Often bought together",
    BoardArm.MODEL: "The trained model",
    BoardArm.UPLIFT: "What adds most to the order",
}
DISHES = {
    Target.TAB_VALUE: {1: "dearer dishes", -1: "cheaper dishes"},
    Target.MARGIN: {1: "dishes with more margin", -1: "dishes with less margin"},
}
_CHANGE_LOG = Phrasebook({"arm": "\u201c{title}\u201d"})
_NO_CONTROL = notice("no_control", "Not judged: give the `owner` arm a share to compare it with.")
SMALL_SHARE = 0.1  # of an arm's sessions or cars; too few to speak of
SHORT_OF_A_WEEK = notice("short_of_a_week", "Money a month rests on less than a week's trade.")

Found = TypeVar("Found", bound=Findings, covariant=True)


@dataclass(frozen=True)
class Sentences(Generic[Found]):
    trial: Found
    currency: Currency
    is_over: bool = False
    phrasebook: Phrasebook = PLAIN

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
        return self.trial.days < 7

    @property
    def stops_harm(self) -> bool:
        return self.trial.stops_harm and not self.is_over

    def name(self, arm: str, phrasebook: Phrasebook | None = None) -> str:
        return (phrasebook or self.phrasebook).word(served_name(arm, self.trial.served[arm]))

    def really_got(self, arm: str) -> str | None:
        """None where nearly all got the arm itself."""
        if (fell_back := self.trial.fallback_share(arm)) <= SMALL_SHARE:
            return None
        if SHUFFLED in (served := self.trial.served[arm]):
            return f"{fell_back:.0%} of its tables saw a shuffled order, which is how it learns."
        word = self.phrasebook.word
        got = listed([f"{share:.0%} got {word(arm_name(s))}" for s, share in served.items()])
        if arm == BoardArm.MODEL and fell_back == 1:
            return f"No model answered its cars: {got}."
        return f"Of its cars, {got}."

    def stop(self, found: Judgement) -> Iterator[str]:
        """Which arm did what harm, and what guests get in its place."""
        if stop := self.trial.period.stops.get(found.arm):
            yield f"{self.name(found.arm)} was stopped for doing harm: {stop.reason}."
            yield f"Its {self.units} {'then got' if self.is_over else 'get'} {self.control}."
            if not self.trial.costs(found):
                yield "The records as they stand fall short of proving it."
        else:
            yield f"{self.name(found.arm)} did harm: {self.harm(found)}."
            if self.stops_harm:
                yield f"Its {self.units} are about to get {self.control}."

    def stop_entry(self, found: Judgement) -> str:
        """For the change log."""
        where = "the board" if self.unit == "car" else "the tablets"
        return (
            f"Stopped {self.name(found.arm, _CHANGE_LOG)} (the {found.arm} arm) on {where} "
            f"for doing harm: {self.harm(found)}. It fell back to {self.control}."
        )

    def resume_entry(self, found: Judgement) -> str:
        return (
            f"Started {self.name(found.arm, _CHANGE_LOG)} (the {found.arm} arm) again, since "
            "the records for which it was stopped have changed."
        )

    def summary(self, found: Judgement) -> str:
        finding, money = self._finding(found), found.money_a_month
        if not money or found.finding is Finding.UNRELIABLE:
            return finding
        estimate, low, high = amounts(money, self.currency, self.phrasebook)
        is_open = money.low <= 0 <= money.high
        with_money = notice(
            "finding_and_money",
            "{finding} If every {unit} got it, a month's {money} would change by {amount}.",
            finding=finding,
            unit=self.unit,
            money=self.money,
            amount=f"anywhere from {low} to {high}" if is_open else f"{estimate} ({low} to {high})",
        )
        return self.phrasebook.word(with_money)

    def harmed(self, found: Judgement) -> tuple[Target, Lift]:
        """What a harmful arm was shown to make worse, and by how much."""
        broken = [(g.measure, g.lift) for g in found.guardrails if g.broken]
        target = self.trial.period.experiment.target
        return broken[0] if broken or not found.lift else (target, found.lift)

    def harm(self, found: Judgement) -> str:
        return self.change(*self.harmed(found))

    def measure(self, target: Target) -> str:
        return "order value" if self.unit == "car" else _MEASURES[target]

    def change(self, target: Target, lift: Lift) -> str:
        return change(target, lift, self.currency, self.measure(target), self.phrasebook)

    def duration(self, wait: Forecast) -> str:
        more = "more " if self.trial.count else ""
        return f"about {counted(wait.days, f'{more}day')}" if wait.days <= 365 else "over a year"

    def costs(self) -> Iterator[Notice]:
        for found in self.trial.judgements:
            for guardrail in found.guardrails:
                if guardrail.worse and found.finding is not Finding.HARMFUL:
                    arm, cost = arm_name(found.arm), self.change(guardrail.measure, guardrail.lift)
                    yield notice("arm_has_cost", "{arm} has a cost: {cost}.", arm=arm, cost=cost)

    def warnings(self: "Sentences[Trial]") -> Iterator[Notice]:
        trial = self.trial
        if trial.has_mismatch:
            yield notice(
                "sample_ratio_mismatch",
                "Sample-ratio mismatch: {shares}. Some {unit}s are not being uploaded; "
                "check the devices and the refused uploads.",
                shares=", ".join(
                    f"{arm} has {trial.counts[arm] / trial.count:.0%} and should have {share:.0%}"
                    for arm, share in trial.shares.items()
                ),
                unit=self.unit,
            )
        yield from self.costs()
        if trial.period.stops and not self.is_over:
            yield notice(
                "how_to_retry",
                "To give a stopped arm another try, save the experiment's settings again.",
            )
        if any(found.money_a_month for found in trial.judgements):
            yield from self._caveats()

    def _caveats(self: "Sentences[Trial]") -> Iterator[Notice]:
        if self.is_short_of_a_week:
            yield SHORT_OF_A_WEEK
        if capped := self.trial.tally.capped:
            yield notice(
                "amounts_capped",
                "Amounts far above all the others were left out or counted at a limit: "
                "{capped:,} of {count:,}.",
                capped=capped,
                count=self.trial.count,
            )

    def _finding(self, found: Judgement) -> str:
        match found.finding:
            case Finding.CONTROL if len(self.trial.shares) == 1:
                return "The only arm, so nothing is compared."
            case Finding.CONTROL:
                return "The control."
            case Finding.NO_CONTROL:
                return self.phrasebook.word(_NO_CONTROL)
            case Finding.UNRELIABLE:
                return "Not judged, because of a sample-ratio mismatch."
            case Finding.HARMFUL if stop := self.trial.period.stops.get(found.arm):
                return f"Stopped for doing harm: {stop.reason}. It fell back to {self.control}."
            case Finding.HARMFUL:
                then = f" It is about to fall back to {self.control}." if self.stops_harm else ""
                return f"Harmful: {self.harm(found)}.{then}"
        if not found.lift:
            return self._comparison(found)
        lift = self.change(self.trial.period.experiment.target, found.lift)
        if found.finding is Finding.TOO_EARLY and not self.is_over:
            return f"{self._comparison(found)} So far: {lift}."
        return f"{self._comparison(found)} {lift[0].upper()}{lift[1:]}."

    def _comparison(self, found: Judgement) -> str:
        if found.finding is Finding.BETTER:
            return f"Better than {self.control}."
        if found.finding is Finding.NO_DIFFERENCE:
            return f"No difference of {NEGLIGIBLE:.0%} or more from {self.control}."
        if self.is_over:
            return "It ended too early to tell."
        if (wait := found.forecast) is None:
            return f"Too early, and too few {self.unit}s yet to say how long it will take."
        days = self.duration(wait)
        return f"Too early: {days}, to tell a change of {wait.percent:.0f}% from chance."


Words = Sentences[Findings]


def pooled_summary(pooled: Pooled) -> Notice:
    question, is_menu = pooled.question, pooled.question.surface == MenuExperiment.surface
    measure = _MEASURES[question.target] if is_menu else "order value"
    lift = f"; {measure} {_percents(pooled.percent)}" if pooled.percent else ""
    return notice(
        "pooled_verdict",
        "{surface}, {arm}: {finding}, on {count} in {stores}.{caveats}",
        surface="Tablets" if is_menu else "Drive-thru",
        arm=arm_name(question.arm),
        finding=_pooled_finding(pooled) + lift,
        count=counted(pooled.count, "session" if is_menu else "car"),
        stores=counted(pooled.stores, "store"),
        caveats="".join(f" {caveat}" for caveat in _pooled_caveats(pooled)),
    )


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


def _pooled_caveats(pooled: Pooled) -> Iterator[str]:
    for guardrail in pooled.guardrails:
        if guardrail.worse:
            yield f"{_MEASURES[guardrail.measure].capitalize()} {_percents(guardrail.percent)}."
    if (mix := pooled.mix) and mix.sign and (dishes := DISHES.get(pooled.question.target)):
        yield f"Guests choose {dishes[mix.sign]}, worth {_percents(mix)} if they order as many."
    if pooled.without_model > SMALL_SHARE:
        yield (
            f"No model answered {pooled.without_model:.0%} of that arm's cars, which got "
            "suggestions from past orders."
        )
    if pooled.stopped_in:
        yield f"It was stopped for doing harm in {counted(pooled.stopped_in, 'store')}."
    if pooled.left_out:
        stores = counted(pooled.left_out, "store")
        yield f"Periods with a sample-ratio mismatch are left out, in {stores}."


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


def amounts(found: Range, currency: Currency, phrasebook: Phrasebook) -> list[str]:
    """Each with its sign, and to three digits, which is all that an estimate has."""

    def signed(amount: float) -> Notice:
        money = money_amount(round(float(f"{abs(amount):.3g}")), currency, is_rough=True)
        if amount < 0:
            return notice("money_lost", "-{money}", money=money)
        return notice("money_gained", "+{money}", money=money)

    return [phrasebook.word(signed(amount)) for amount in structs.astuple(found)]


def change(
    target: Target, lift: Lift, currency: Currency, name: str = "", phrasebook: Phrasebook = PLAIN
) -> str:
    """Such as `tab value +4.1% (+1.2% to +7.0%)`."""
    name = name or _MEASURES[target]
    if lift.percent and target is not Target.FEEDBACK:
        return f"{name} {_percents(lift.percent)}"
    if target in (Target.FEEDBACK, Target.DURATION):
        return f"{name} {lift.difference:+.2f}"
    estimate, low, high = amounts(lift.difference, currency, phrasebook)
    return f"{name} {estimate} ({low} to {high})"


def listed(phrases: Sequence[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def _percents(found: Range) -> str:
    return f"{found.estimate:+.1f}% ({found.low:+.1f}% to {found.high:+.1f}%)"
