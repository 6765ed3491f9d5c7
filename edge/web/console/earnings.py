"""A verdict as the console lays it out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from edge.core.wording import Phrasebook
from edge.experiments.model.sentences import served_name
from edge.experiments.model.targets import Target
from edge.reports.verdicts import ArmVerdict, Verdict

_HEADINGS = Phrasebook({"arm": "{title}"})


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
        return [arm for arm in self.verdict.arms if arm.is_compared]

    @property
    def stopped(self) -> list[ArmVerdict]:
        return [arm for arm in self.verdict.arms if arm.stopped_at]

    @property
    def winner(self) -> ArmVerdict | None:
        return next((arm for arm in self.verdict.arms if arm.arm == self.verdict.winner), None)

    @property
    def lacks_blank_control(self) -> bool:
        """Every car gets suggestions, so nothing shows what they earn over none."""
        settings = self.verdict.settings
        return self.surface == "board" and not settings.arms.none and not self.verdict.ended_at

    def heading(self, arm: ArmVerdict) -> str:
        return _HEADINGS.word(served_name(arm.arm, arm.served))

    def across(self, value: float) -> float:
        """Where an amount lies on a scale that holds zero and every arm's interval, in percent."""
        ranges = [arm.money_a_month for arm in self.rivals if arm.money_a_month]
        low, high = min([0, *(r.low for r in ranges)]), max([0, *(r.high for r in ranges)])
        return round(4 + 92 * (value - low) / (high - low or 1), 1)
