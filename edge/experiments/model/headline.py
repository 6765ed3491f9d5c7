"""The answer to "does it earn money?". It goes by the money, whatever the target.

It names the arm that it speaks of and the control, says what guests really got, and leaves out
no proven loss and no stop.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from edge.experiments.model.arms import BoardArm, MenuArm
from edge.experiments.model.intervals import Lift
from edge.experiments.model.sentences import SHORT_OF_A_WEEK, Sentences, amounts, listed
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Finding, Judgement

_LESS_AND_MORE = {
    Target.TAB_VALUE: ("smaller tabs", "larger tabs"),
    Target.MARGIN: ("less margin", "more margin"),
    Target.DURATION: ("shorter stays", "longer stays"),
    Target.REVENUE_RATE: ("less a minute", "more a minute"),
    Target.FEEDBACK: ("fewer stars", "more stars"),
}
_SWITCHED_OFF = "The owner's switch is on, so new tables get the owner's order and are not counted."


class Tone(StrEnum):
    GOOD = "good"
    MIXED = "mixed"
    BAD = "bad"
    OPEN = "open"


class Headline(Struct, frozen=True):
    """`arm` is the one that `answer` is about. Both texts write an arm's code in backticks."""

    tone: Tone
    answer: str
    arm: str | None
    reason: str


def headline(words: Sentences, is_switched_off: bool = False) -> Headline:
    """`is_switched_off` says that the owner's switch keeps new sessions out just now."""
    return _Question(words, is_switched_off).headline()


@dataclass(frozen=True)
class _Question:
    words: Sentences
    is_switched_off: bool

    def headline(self) -> Headline:
        if not self._rivals:
            advice = "An experiment needs a share for the control and for another arm."
            return self._said(Tone.OPEN, "Nothing is being compared", None, advice)
        if any(found.finding is Finding.UNRELIABLE for found in self._rivals):
            lost = "Some uploads are going missing."
            return self._said(Tone.BAD, "It cannot be judged", None, lost, *self._stops())
        if self._best:
            return self._gain(self._best)
        if self._harmful:
            return self._harm(self._harmful[0])
        if self._losing:
            return self._judged(Tone.BAD, "No, it costs money", self._losing[0])
        if not len(self.words.trial.ledger):
            none = f"No {self._units} have been counted."
            return self._said(Tone.OPEN, "Nothing to judge yet", None, none)
        return self._unproven()

    @cached_property
    def _rivals(self) -> list[Judgement]:
        unjudged = (Finding.CONTROL, Finding.NO_CONTROL)
        return [found for found in self.words.trial.judgements if found.finding not in unjudged]

    @cached_property
    def _harmful(self) -> list[Judgement]:
        harmful = (found for found in self._rivals if found.finding is Finding.HARMFUL)
        return sorted(harmful, key=_money)

    @cached_property
    def _running(self) -> list[Judgement]:
        return [found for found in self._rivals if found.finding is not Finding.HARMFUL]

    @cached_property
    def _best(self) -> Judgement | None:
        return max(filter(_gains, self._running), key=_money, default=None)

    @cached_property
    def _losing(self) -> list[Judgement]:
        return sorted(filter(_loses, self._running), key=_money)

    @property
    def _units(self) -> str:
        return "tables" if self.words.unit == "session" else "cars"

    @property
    def _control_is_plain(self) -> bool:
        """Whether the control gets what guests would with no appliance."""
        return self.words.trial.period.experiment.arms.control in (MenuArm.OWNER, BoardArm.NONE)

    def _gain(self, best: Judgement) -> Headline:
        yes = "Yes" if self._control_is_plain else f"More than {self.words.control}"
        buts = [f"{self.words.name(found.arm)} {self._fate(found)}" for found in self._harmful]
        buts += [f"{self.words.name(found.arm)} costs money" for found in self._losing]
        if costs := self.words.trial.costs(best):
            buts.insert(0, f"with {_in_brief(costs)}")
        if self.is_switched_off:
            buts.append("it is switched off")
        if not buts:
            return self._judged(Tone.GOOD, yes, best)
        return self._judged(Tone.MIXED, f"{yes}, but {listed(buts)}", best)

    def _harm(self, worst: Judgement) -> Headline:
        name, fate, trial = self.words.name(worst.arm), self._fate(worst), self.words.trial
        if _loses(worst):
            return self._judged(Tone.BAD, f"No: {name} cost money and {fate}", worst)
        if _gains(worst) and (costs := trial.costs(worst)) and trial.money not in costs:
            answer = f"More money, but {_in_brief(costs)}: {name} {fate}"
            return self._judged(Tone.BAD, answer, worst)
        return self._judged(Tone.BAD, f"{name[0].upper()}{name[1:]} {fate}", worst)

    def _unproven(self) -> Headline:
        waiting = [found for found in self._running if not self._is_negligible(found)]
        largest = max(waiting or self._running, key=lambda found: found.count)
        if not waiting:
            return self._judged(Tone.OPEN, "It makes no real difference", largest)
        answer = "It ended too early to tell" if self.words.is_over else "Too early to tell"
        return self._judged(Tone.OPEN, answer, largest)

    def _is_negligible(self, found: Judgement) -> bool:
        trial = self.words.trial
        return (
            found.finding is Finding.NO_DIFFERENCE and trial.period.experiment.target is trial.money
        )

    def _fate(self, found: Judgement) -> str:
        if found.arm in self.words.trial.period.stops:
            return "was stopped"
        return "did harm" if self.words.is_over else "is being stopped"

    def _judged(self, tone: Tone, answer: str, lead: Judgement) -> Headline:
        """The lead comes first, then every other arm that the owner should hear of."""
        others = [
            found
            for found in (*self._harmful, *self._running)
            if found is not lead and (found in self._harmful or self._has_news(found))
        ]
        said = [sentence for found in (lead, *others) for sentence in self._about(found)]
        return self._said(tone, answer, lead.arm, *said, *self._basis())

    def _has_news(self, found: Judgement) -> bool:
        """With one arm stopped, the owner also wants to know of those that go on."""
        is_proven = _loses(found) or bool(self.words.trial.costs(found))
        return is_proven or bool(self._harmful and not self._best)

    def _said(self, tone: Tone, answer: str, arm: str | None, *sentences: str) -> Headline:
        switch = [_SWITCHED_OFF] if self.is_switched_off else []
        return Headline(tone, answer, arm, " ".join([*sentences, *switch]))

    def _stops(self) -> Iterator[str]:
        return (self.words.stop(found) for found in self._harmful)

    def _about(self, found: Judgement) -> Iterator[str]:
        stop = self.words.stop(found) if found.finding is Finding.HARMFUL else ""
        worth = self._worth(found, "it" if stop else self.words.name(found.arm))
        yield from filter(None, (stop, worth, self.words.really_got(found.arm)))
        for measure, lift in self.words.trial.costs(found).items():
            is_told = measure is self.words.trial.money or self.words.measure(measure) in stop
            if not is_told:
                yield f"It has a cost: {self.words.change(measure, lift)}."
        if wait := self._wait(found):
            yield wait

    def _worth(self, found: Judgement, name: str) -> str:
        if not found.money_a_month:
            if found.finding is Finding.HARMFUL:
                return ""
            count = len(self.words.trial.ledger)
            return f"There are too few {self._units} to judge {name}: {count:,} in all."
        estimate, low, high = amounts(found.money_a_month, self.words.currency)
        a_month = f"a month in {'margin' if self.words.trial.money is Target.MARGIN else 'sales'}"
        given, between = f"Given to all {self._units}, {name}", f"between {low} and {high}"
        if _gains(found) or _loses(found):
            return f"{given} is worth about {estimate} {a_month}, and {between}."
        if self._is_negligible(found):
            return f"{given} is worth {between} {a_month}, which is too little to matter."
        return f"{given} could be worth anything {between} {a_month}."

    def _wait(self, found: Judgement) -> str | None:
        trial = self.words.trial
        is_counting = not (self.words.is_over or self.is_switched_off)
        if not (found.forecast and is_counting and trial.period.experiment.target is trial.money):
            return None
        days = found.forecast.days
        wait = f"about {days} more {'day' if days == 1 else 'days'}"
        return f"An answer should take {'over a year' if days > 365 else wait}."

    def _basis(self) -> Iterator[str]:
        if not any(found.money_a_month for found in self._rivals):
            return
        yield f"All figures are compared with {self.words.control}."
        if not self._control_is_plain:
            yield (
                "Every car got suggestions, so they do not say what suggestions earn over "
                "showing none."
            )
        if self.words.is_short_of_a_week:
            yield SHORT_OF_A_WEEK


def _money(found: Judgement) -> float:
    return found.money_a_month.estimate if found.money_a_month else 0


def _gains(found: Judgement) -> bool:
    return bool(found.money_a_month and found.money_a_month.low > 0)


def _loses(found: Judgement) -> bool:
    return bool(found.money_a_month and found.money_a_month.high < 0)


def _in_brief(costs: dict[Target, Lift]) -> str:
    return listed([_LESS_AND_MORE[m][lift.difference.estimate > 0] for m, lift in costs.items()])
