"""A verdict as the answer to an owner's question. It goes by the money, whatever the target."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from edge.appliance.verdicts import ArmVerdict, Verdict
from edge.experiments.intervals import Range
from edge.experiments.sentences import SHORT_OF_A_WEEK
from edge.experiments.verdict import Finding
from edge.restaurant.targets import Target
from edge.web.pages.formats import rough_change, word


class Headline(NamedTuple):
    tone: str  # good, bad or open
    answer: str
    reason: str


@dataclass(frozen=True)
class Earnings:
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

    @property
    def a_month(self) -> str:
        return (
            f"a month in {'margin' if self.verdict.settings.target == Target.MARGIN else 'sales'}"
        )

    @cached_property
    def rivals(self) -> list[ArmVerdict]:
        unjudged = (Finding.CONTROL, Finding.NO_CONTROL)
        return [arm for arm in self.verdict.arms if arm.finding not in unjudged]

    @cached_property
    def headline(self) -> Headline:
        if not self.rivals:
            return Headline("open", "Nothing is being compared", "See Experiments to start a test.")
        if not self.verdict.count:
            return Headline("open", "Nothing to judge yet", f"No {self.units} have been counted.")
        if any(arm.finding is Finding.UNRELIABLE for arm in self.rivals):
            return Headline("bad", "It cannot be judged", "Some uploads are going missing.")
        if running := [arm for arm in self.rivals if arm.finding is not Finding.HARMFUL]:
            return self._proven(running) or self._unproven(running)
        return Headline("bad", "No", "What was shown to do harm is no longer in use.")

    def across(self, value: float) -> float:
        """Where an amount lies on a scale that holds zero and every arm's interval, in percent."""
        ranges = [arm.money_a_month for arm in self.rivals if arm.money_a_month]
        low, high = min([0, *(r.low for r in ranges)]), max([0, *(r.high for r in ranges)])
        return round(4 + 92 * (value - low) / (high - low or 1), 1)

    def _proven(self, running: list[ArmVerdict]) -> Headline | None:
        money = {arm.arm: arm.money_a_month for arm in running if arm.money_a_month}
        gains = [arm for arm, amount in money.items() if amount.low > 0]
        losses = [arm for arm, amount in money.items() if amount.high < 0]
        best = max(gains, key=lambda arm: money[arm].estimate, default=None)
        reason = " ".join(
            f"Given to all {self.units}, \u201c{word(arm)}\u201d is worth about "
            f"{rough_change(money[arm].estimate)} {self.a_month}, and {_between(money[arm])}."
            for arm in filter(None, [best, *losses])
        )
        if not reason:
            return None
        tone, answer = ("good", "Yes") if best else ("bad", "No, it costs money")
        return Headline(tone, answer, reason + self._caveat)

    def _unproven(self, running: list[ArmVerdict]) -> Headline:
        aims_at_money = self.verdict.settings.target in (Target.TAB_VALUE, Target.MARGIN)
        waiting = [arm for arm in running if arm.finding is not Finding.NO_DIFFERENCE]
        if aims_at_money and not waiting:
            reason = "Any gain or loss is too small to matter."
            return Headline("open", "It makes no real difference", reason)
        arm = max(waiting or running, key=lambda one: one.count)
        reason = f"There are too few {self.units} so far: {self.verdict.count:,}."
        if arm.money_a_month:
            worth = f"{_between(arm.money_a_month)} {self.a_month}"
            reason = f"So far it could be worth anything {worth}.{self._caveat}"
        if aims_at_money and arm.forecast and not self.verdict.ended_at:
            days = arm.forecast.days
            wait = f"about {days} more {'day' if days == 1 else 'days'}"
            reason += f" An answer should take {'over a year' if days > 365 else wait}."
        return Headline("open", "Too early to tell", reason)

    @property
    def _caveat(self) -> str:
        return f" {SHORT_OF_A_WEEK}" if SHORT_OF_A_WEEK in self.verdict.warnings else ""


def _between(money: Range) -> str:
    return f"between {rough_change(money.low)} and {rough_change(money.high)}"
