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
from edge.experiments.model import early
from edge.experiments.model.arms import BoardArm, MenuArm
from edge.experiments.model.intervals import Lift, Range
from edge.experiments.model.judgement import Finding, Judgement
from edge.experiments.model.sentences import SHORT_OF_A_WEEK, Words, amounts, listed
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Findings

_LESS_AND_MORE = {
    Target.TAB_VALUE: ("smaller tabs", "larger tabs"),
    Target.MARGIN: ("less margin", "more margin"),
    Target.DURATION: ("shorter stays", "longer stays"),
    Target.REVENUE_RATE: ("less a minute", "more a minute"),
    Target.FEEDBACK: ("fewer stars", "more stars"),
}
_SWITCHED_OFF = "The owner's switch is on, so new tables get the owner's order and are not counted."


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


def headline(words: Words, is_switched_off: bool = False) -> Headline:
    """`is_switched_off` says that the owner's switch keeps new sessions out just now."""
    return _Question(words, words.trial, is_switched_off).headline()


@dataclass(frozen=True)
class _Question:
    words: Words
    trial: Findings
    is_switched_off: bool

    def headline(self) -> Headline:
        if not self.trial.rivals:
            advice = "An experiment needs a share for the control and for another arm."
            return self._worded(Tone.OPEN, "Nothing is being compared", None, advice)
        if any(found.finding is Finding.UNRELIABLE for found in self.trial.rivals):
            lost = "Some uploads are going missing."
            stops = (sentence for found in self._harmful for sentence in self.words.stop(found))
            return self._worded(Tone.BAD, "It cannot be judged", None, lost, *stops)
        if self._best:
            return self._gain(self._best)
        if self._harmful:
            return self._judged(Tone.BAD, self._harm(self._harmful[0]), self._harmful[0])
        if self._losing:
            return self._judged(Tone.BAD, "No, it costs money", self._losing[0])
        if not self.trial.count:
            none = f"No {self.words.units} have been counted."
            wait = self._wait(max(self.trial.rivals, key=lambda found: found.share))
            return self._worded(Tone.OPEN, "Nothing to judge yet", None, none, *wait)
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
        yes = "Yes" if self._control_is_plain else f"More than {self.words.control}"
        if drawbacks := list(self._drawbacks(best)):
            return self._judged(Tone.MIXED, f"{yes}, but {listed(drawbacks)}", best)
        return self._judged(Tone.GOOD, yes, best)

    def _drawbacks(self, best: Judgement) -> Iterator[str]:
        if costs := self.trial.costs(best):
            yield f"with {_in_brief(costs)}"
        yield from (f"{self.words.name(found.arm)} {self._fate(found)}" for found in self._harmful)
        yield from (f"{self.words.name(found.arm)} costs money" for found in self._losing)
        if self.is_switched_off:
            yield "it is switched off"

    def _harm(self, worst: Judgement) -> str:
        name, fate = self.words.name(worst.arm), self._fate(worst)
        if _loses(worst):
            return f"No: {name} cost money and {fate}"
        if _gains(worst) and (costs := self.trial.costs(worst)) and self.trial.money not in costs:
            return f"More money, but {_in_brief(costs)}: {name} {fate}"
        return f"{name} {fate}"

    def _unproven(self) -> Headline:
        answer = "It makes no real difference"
        if waiting := [found for found in self._running if not self._is_negligible(found)]:
            answer = "It ended too early to tell" if self.words.is_over else "Too early to tell"
        if shown := list(filter(early.mix_shown, waiting or self._running)):
            lead = max(shown, key=lambda found: found.mix.difference.estimate if found.mix else 0)
            return self._judged(Tone.OPEN, early.answer_with_mix(self.words, lead, answer), lead)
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
        return "is being stopped" if self.words.stops_harm else "did harm"

    def _judged(self, tone: Tone, answer: str, lead: Judgement) -> Headline:
        """The lead comes first, then every other arm that the owner should hear of."""
        arms = (*self._harmful, *filter(self._has_news, self._running))
        others = (found for found in arms if found is not lead)
        reasons = (sentence for found in (lead, *others) for sentence in self._about(found))
        return self._worded(tone, answer, lead.arm, *filter(None, reasons), *self._basis())

    def _has_news(self, found: Judgement) -> bool:
        """With one arm stopped, the owner also wants to know of those that go on."""
        is_told = not self._best and (self._harmful or early.mix_shown(found))
        return _loses(found) or bool(self.trial.costs(found) or is_told)

    def _worded(self, tone: Tone, answer: str, arm: str | None, *reasons: str) -> Headline:
        reason = " ".join([*reasons, _SWITCHED_OFF] if self.is_switched_off else reasons)
        return Headline(tone, answer, arm, reason)

    def _about(self, found: Judgement) -> Iterator[str | None]:
        if is_harmful := found.finding is Finding.HARMFUL:
            yield from self.words.stop(found)
        is_open = not (is_harmful or _gains(found) or _loses(found))
        yield from (
            mix := list(early.mix_evidence(self.words, found, in_brief=True)) if is_open else []
        )
        name, units = "it" if is_harmful or mix else self.words.name(found.arm), self.words.units
        if found.money_a_month:
            yield f"Given to all {units}, {name} {self._worth(found, found.money_a_month)}."
        elif not is_harmful:
            yield f"There are too few {units} to judge {name}: {self.trial.count:,} in all."
        yield self.words.really_got(found.arm)
        for measure, lift in self.trial.costs(found).items():
            if measure is not self.trial.money and not self._is_the_harm(found, measure):
                yield f"It has a cost: {self.words.change(measure, lift)}."
        yield from self._wait(found)

    def _wait(self, found: Judgement) -> Iterator[str]:
        if self._target_is_money and not (self.words.is_over or self.is_switched_off):
            yield from early.waiting(self.words, found)

    def _is_the_harm(self, found: Judgement, measure: Target) -> bool:
        if stop := self.trial.period.stops.get(found.arm):
            return self.words.measure(measure) == self.words.measure(stop.measure)
        return found.finding is Finding.HARMFUL and self.words.harmed(found)[0] is measure

    def _worth(self, found: Judgement, money: Range) -> str:
        estimate, low, high = amounts(money, self.words.currency, self.words.phrasebook)
        span, per = f"between {low} and {high}", f"a month in {self.words.money}"
        if _gains(found) or _loses(found):
            return f"is worth about {estimate} {per}, and {span}"
        if self._is_negligible(found):
            return f"is worth {span} {per}, which is too little to matter"
        return f"could be worth anything {span} {per}"

    def _basis(self) -> Iterator[str]:
        if not any(found.money_a_month for found in self.trial.rivals):
            return
        yield f"All figures are compared with {self.words.control}."
        if not self._control_is_plain:
            yield (
                "Every car got suggestions, so they do not say what suggestions earn over "
                "showing none."
            )
        if self.words.is_short_of_a_week:
            yield self.words.phrasebook.word(SHORT_OF_A_WEEK)


def _money(found: Judgement) -> float:
    return found.money_a_month.estimate if found.money_a_month else 0


def _gains(found: Judgement) -> bool:
    return bool(found.money_a_month and found.money_a_month.low > 0)


def _loses(found: Judgement) -> bool:
    return bool(found.money_a_month and found.money_a_month.high < 0)


def _in_brief(costs: dict[Target, Lift]) -> str:
    return listed([_LESS_AND_MORE[m][lift.difference.estimate > 0] for m, lift in costs.items()])
