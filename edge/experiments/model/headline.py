"""The answer to "does it earn money?". It goes by the money, whatever the target.

It names the arm that it speaks of and the control, says what guests really got, and leaves out
no proven loss and no stop.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated

from msgspec import Struct

from edge.core.decoding import doc
from edge.core.wording import PLAIN, Notice, Phrasebook, notice
from edge.experiments.model.arms import BoardArm, MenuArm
from edge.experiments.model.intervals import Lift, Range
from edge.experiments.model.sentences import (
    SHORT_OF_A_WEEK,
    Sentences,
    amounts,
    joined,
    listed,
    more_days,
)
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Finding, Judgement, Trial

_LESS_AND_MORE = {
    Target.TAB_VALUE: ("smaller tabs", "larger tabs"),
    Target.MARGIN: ("less margin", "more margin"),
    Target.DURATION: ("shorter stays", "longer stays"),
    Target.REVENUE_RATE: ("less a minute", "more a minute"),
    Target.FEEDBACK: ("fewer stars", "more stars"),
}
_SWITCHED_OFF = notice(
    "owners_switch_is_on",
    "The owner's switch is on, so new tables get the owner's order and are not counted.",
)


class Tone(StrEnum):
    """A proven gain, a gain with a drawback, a loss or a fault, or nothing proven yet."""

    GOOD = "good"
    MIXED = "mixed"
    BAD = "bad"
    OPEN = "open"


class Headline(Struct, frozen=True):
    """Whether the appliance earns money. Both texts write an arm's code in backticks."""

    tone: Annotated[Tone, doc("What kind of news it is.")]
    answer: Annotated[str, doc("The answer, in a few words of English.")]
    arm: Annotated[str | None, doc("The arm that `answer` is about. Null if none is.")]
    reason: Annotated[str, doc("The evidence, in English sentences.")]


def headline(
    words: Sentences, is_switched_off: bool = False, phrasebook: Phrasebook = PLAIN
) -> Headline:
    """`is_switched_off` says that the owner's switch keeps new sessions out just now."""
    return _Question(words, words.trial, is_switched_off, phrasebook).headline()


@dataclass(frozen=True)
class _Question:
    words: Sentences
    trial: Trial
    is_switched_off: bool
    phrasebook: Phrasebook

    def headline(self) -> Headline:
        if not self.trial.rivals:
            advice = notice(
                "needs_two_arms", "An experiment needs a share for the control and for another arm."
            )
            answer = notice("nothing_compared", "Nothing is being compared")
            return self._worded(Tone.OPEN, answer, None, advice)
        if any(found.finding is Finding.UNRELIABLE for found in self.trial.rivals):
            answer = notice("cannot_be_judged", "It cannot be judged")
            lost = notice("uploads_missing", "Some uploads are going missing.")
            stops = (sentence for found in self._harmful for sentence in self.words.stop(found))
            return self._worded(Tone.BAD, answer, None, lost, *stops)
        if self._best:
            return self._gain(self._best)
        if self._harmful:
            return self._judged(Tone.BAD, self._harm(self._harmful[0]), self._harmful[0])
        if self._losing:
            answer = notice("costs_money", "No, it costs money")
            return self._judged(Tone.BAD, answer, self._losing[0])
        if not len(self.trial.outcomes):
            none = notice("none_counted", "No {units} have been counted.", units=self.words.units)
            return self._worded(Tone.OPEN, notice("no_data", "Nothing to judge yet"), None, none)
        return self._unproven()

    @cached_property
    def _harmful(self) -> list[Judgement]:
        harmful = (found for found in self.trial.rivals if found.finding is Finding.HARMFUL)
        return sorted(harmful, key=_money)

    @cached_property
    def _running(self) -> list[Judgement]:
        return [found for found in self.trial.rivals if found.finding is not Finding.HARMFUL]

    @cached_property
    def _best(self) -> Judgement | None:
        return max(filter(_gains, self._running), key=_money, default=None)

    @cached_property
    def _losing(self) -> list[Judgement]:
        return sorted(filter(_loses, self._running), key=_money)

    @property
    def _control_is_plain(self) -> bool:
        """Whether the control gets what guests would with no appliance."""
        return self.trial.period.experiment.arms.control in (MenuArm.OWNER, BoardArm.NONE)

    def _gain(self, best: Judgement) -> Headline:
        yes = notice("earns_money", "Yes")
        if not self._control_is_plain:
            yes = notice("earns_more", "More than {control}", control=self.words.control)
        if not (drawbacks := list(self._drawbacks(best))):
            return self._judged(Tone.GOOD, yes, best)
        answer = notice("earns_but", "{yes}, but {drawbacks}", yes=yes, drawbacks=listed(drawbacks))
        return self._judged(Tone.MIXED, answer, best)

    def _drawbacks(self, best: Judgement) -> Iterator[Notice]:
        if costs := self.trial.costs(best):
            yield notice("with_costs", "with {costs}", costs=_in_brief(costs))
        yield from map(self._arm_and_fate, self._harmful)
        for found in self._losing:
            yield notice("arm_costs_money", "{arm} costs money", arm=self.words.name(found.arm))
        if self.is_switched_off:
            yield notice("is_switched_off", "it is switched off")

    def _harm(self, worst: Judgement) -> Notice:
        if _loses(worst):
            arm, fate = self.words.name(worst.arm), self._fate(worst)
            return notice("arm_cost_money", "No: {arm} cost money and {fate}", arm=arm, fate=fate)
        stop = self._arm_and_fate(worst)
        if _gains(worst) and (costs := self.trial.costs(worst)) and self.trial.money not in costs:
            harm = _in_brief(costs)
            return notice("money_but_harm", "More money, but {harm}: {stop}", harm=harm, stop=stop)
        return stop

    def _unproven(self) -> Headline:
        waiting = [found for found in self._running if not self._is_negligible(found)]
        if not waiting:
            answer = notice("no_real_difference", "It makes no real difference")
        elif self.words.is_over:
            answer = notice("ended_unanswered", "It ended too early to tell")
        else:
            answer = notice("unanswered", "Too early to tell")
        largest = max(waiting or self._running, key=lambda found: found.count)
        return self._judged(Tone.OPEN, answer, largest)

    @property
    def _target_is_money(self) -> bool:
        return self.trial.period.experiment.target is self.trial.money

    def _is_negligible(self, found: Judgement) -> bool:
        return found.finding is Finding.NO_DIFFERENCE and self._target_is_money

    def _fate(self, found: Judgement) -> str:
        if found.arm in self.trial.period.stops:
            return "was stopped"
        return "did harm" if self.words.is_over else "is being stopped"

    def _arm_and_fate(self, found: Judgement) -> Notice:
        arm, fate = self.words.name(found.arm), self._fate(found)
        return notice("arm_and_fate", "{arm} {fate}", arm=arm, fate=fate)

    def _judged(self, tone: Tone, answer: Notice, lead: Judgement) -> Headline:
        """The lead comes first, then every other arm that the owner should hear of."""
        arms = (*self._harmful, *filter(self._has_news, self._running))
        others = (found for found in arms if found is not lead)
        reasons = (sentence for found in (lead, *others) for sentence in self._about(found))
        return self._worded(tone, answer, lead.arm, *filter(None, reasons), *self._basis())

    def _has_news(self, found: Judgement) -> bool:
        """With one arm stopped, the owner also wants to know of those that go on."""
        return _loses(found) or bool(self.trial.costs(found) or (self._harmful and not self._best))

    def _worded(self, tone: Tone, answer: Notice, arm: str | None, *reasons: Notice) -> Headline:
        reason = joined([*reasons, _SWITCHED_OFF] if self.is_switched_off else reasons)
        return Headline(tone, self.phrasebook.word(answer), arm, self.phrasebook.word(reason))

    def _about(self, found: Judgement) -> Iterator[Notice | None]:
        if is_harmful := found.finding is Finding.HARMFUL:
            yield from self.words.stop(found)
        name = "it" if is_harmful else self.words.name(found.arm)
        if found.money_a_month:
            yield self._worth(found, found.money_a_month, name)
        elif not is_harmful:
            yield notice(
                "too_few_to_judge",
                "There are too few {units} to judge {arm}: {count:,} in all.",
                units=self.words.units,
                arm=name,
                count=len(self.trial.outcomes),
            )
        yield self.words.really_got(found.arm)
        for measure, lift in self.trial.costs(found).items():
            if measure is not self.trial.money and not self._is_the_harm(found, measure):
                cost = self.words.change(measure, lift)
                yield notice("has_cost", "It has a cost: {cost}.", cost=cost)
        is_counting = not (self.words.is_over or self.is_switched_off)
        if found.forecast and is_counting and self._target_is_money:
            wait = more_days(found.forecast.days) or "over a year"
            yield notice("answer_due", "An answer should take {wait}.", wait=wait)

    def _is_the_harm(self, found: Judgement, measure: Target) -> bool:
        """Whether the arm's stop names this measure. All that is stored of a stop is its text."""
        if stop := self.trial.period.stops.get(found.arm):
            return self.words.measure(measure) in stop.reason
        return found.finding is Finding.HARMFUL and self.words.harmed(found)[0] is measure

    def _worth(self, found: Judgement, money: Range, name: Notice | str) -> Notice:
        estimate, low, high = amounts(money, self.words.currency)
        span = notice("between", "between {low} and {high}", low=low, high=high)
        per = f"a month in {self.words.money}"
        if _gains(found) or _loses(found):
            worth = notice(
                "worth", "is worth about {n} {per}, and {span}", n=estimate, per=per, span=span
            )
        elif self._is_negligible(found):
            worth = notice(
                "worth_little",
                "is worth {span} {per}, which is too little to matter",
                span=span,
                per=per,
            )
        else:
            worth = notice("worth_open", "could be worth anything {span} {per}", span=span, per=per)
        units = self.words.units
        return notice(
            "arm_worth", "Given to all {units}, {arm} {worth}.", units=units, arm=name, worth=worth
        )

    def _basis(self) -> Iterator[Notice]:
        if not any(found.money_a_month for found in self.trial.rivals):
            return
        control = self.words.control
        yield notice("control_is", "All figures are compared with {control}.", control=control)
        if not self._control_is_plain:
            yield notice(
                "every_car_got_suggestions",
                "Every car got suggestions, so they do not say what suggestions earn over "
                "showing none.",
            )
        if self.words.is_short_of_a_week:
            yield SHORT_OF_A_WEEK


def _money(found: Judgement) -> float:
    return found.money_a_month.estimate if found.money_a_month else 0


def _gains(found: Judgement) -> bool:
    return bool(found.money_a_month and found.money_a_month.low > 0)


def _loses(found: Judgement) -> bool:
    return bool(found.money_a_month and found.money_a_month.high < 0)


def _in_brief(costs: dict[Target, Lift]) -> Notice:
    phrases = (_LESS_AND_MORE[m][lift.difference.estimate > 0] for m, lift in costs.items())
    return listed(notice("cost_in_brief", "{cost}", cost=phrase) for phrase in phrases)
