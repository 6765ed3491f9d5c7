"""A verdict as the answer to an owner's question. It says yes only where the money is proven."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from edge.appliance.verdicts import ArmVerdict, Verdict
from edge.experiments.intervals import Range
from edge.experiments.sentences import SHORT_OF_A_WEEK
from edge.experiments.verdict import Finding
from edge.web.pages.formats import rough_change, word


class Headline(NamedTuple):
    tone: str  # good, bad or open
    answer: str
    reason: str


@dataclass(frozen=True)
class Answer:
    verdict: Verdict[Any]

    @property
    def surface(self) -> str:
        return str(self.verdict.settings.surface)

    @property
    def title(self) -> str:
        return "Table tablets" if self.surface == "menu" else "Drive-thru board"

    @property
    def units(self) -> str:
        return "tables" if self.surface == "menu" else "cars"

    @cached_property
    def rivals(self) -> list[ArmVerdict]:
        unjudged = (Finding.CONTROL, Finding.NO_CONTROL)
        return [arm for arm in self.verdict.arms if arm.finding not in unjudged]

    @cached_property
    def headline(self) -> Headline:
        findings = {arm.finding for arm in self.rivals}
        if not self.rivals:
            return Headline("open", "Nothing is being compared", "See Experiments to start a test.")
        if not self.verdict.count:
            return Headline("open", "Nothing to judge yet", f"No {self.units} have been counted.")
        if winner := next((arm for arm in self.rivals if arm.arm == self.verdict.winner), None):
            return self._for_winner(winner)
        if Finding.UNRELIABLE in findings:
            return Headline("bad", "It cannot be judged", "Some uploads are going missing.")
        if Finding.TOO_EARLY in findings:
            return Headline("open", "Too early to tell", self._outlook())
        if Finding.HARMFUL in findings:
            return Headline("bad", "No", "What was shown to do harm is no longer in use.")
        return Headline(
            "open", "It makes no real difference", "Any gain or loss is too small to matter."
        )

    def across(self, value: float) -> float:
        """Where an amount lies on a scale that holds zero and every arm's interval, in percent."""
        ranges = [arm.money_a_month for arm in self.rivals if arm.money_a_month]
        low, high = min([0, *(r.low for r in ranges)]), max([0, *(r.high for r in ranges)])
        return round(4 + 92 * (value - low) / (high - low or 1), 1)

    @property
    def _caveat(self) -> str:
        return f" {SHORT_OF_A_WEEK}" if SHORT_OF_A_WEEK in self.verdict.warnings else ""

    def _for_winner(self, arm: ArmVerdict) -> Headline:
        name, money = f"\u201c{word(arm.arm)}\u201d", arm.money_a_month
        if money and money.low > 0:
            worth = f"about {rough_change(money.estimate)} a month, and {_between(money)}"
            reason = f"Given to all {self.units}, {name} is worth {worth}.{self._caveat}"
            return Headline("good", "Yes", reason)
        aim = word(self.verdict.settings.target).lower()
        return Headline("open", "Not in money, so far", f"{name} does better on {aim}.")

    def _outlook(self) -> str:
        waiting = [arm for arm in self.rivals if arm.finding is Finding.TOO_EARLY]
        arm = max(waiting, key=lambda one: one.count)
        if not arm.money_a_month:
            return f"There are too few {self.units} so far: {self.verdict.count:,}."
        so_far = f"So far it could be worth anything {_between(arm.money_a_month)} a month."
        so_far += self._caveat
        if not arm.forecast or self.verdict.ended_at:
            return so_far
        days = arm.forecast.days
        wait = (
            "over a year" if days > 365 else f"about {days} more {'day' if days == 1 else 'days'}"
        )
        return f"{so_far} An answer should take {wait}."


def _between(money: Range) -> str:
    return f"between {rough_change(money.low)} and {rough_change(money.high)}"
