"""What a menu can be ordered for."""

from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

SHORTEST_RATED_S = 1
# Past this, nobody closed the session when the party left, so its duration says nothing.
LONGEST_VISIT_S = 8 * 3600


class Target(StrEnum):
    TAB_VALUE = "tab_value"
    DURATION = "duration"
    REVENUE_RATE = "revenue_rate"
    FEEDBACK = "feedback"
    MARGIN = "margin"


class Goal(StrEnum):
    MAXIMISE = "maximise"
    MINIMISE = "minimise"


class Coefficient(StrEnum):
    SPEARMAN = "spearman"
    PEARSON = "pearson"
    KENDALL = "kendall"
    GAMMA = "gamma"


def natural_goal(target: Target) -> Goal:
    return Goal.MINIMISE if target is Target.DURATION else Goal.MAXIMISE


@dataclass(frozen=True, slots=True)
class Outcome:
    tab_value: int
    duration_s: float
    stars: tuple[float, ...] = ()
    margin: int | None = None

    def value(self, target: Target) -> float | None:
        """None where this session has no such figure."""
        match target:
            case Target.TAB_VALUE:
                return self.tab_value
            case Target.DURATION:
                return self.duration_s if self.duration_s <= LONGEST_VISIT_S else None
            case Target.REVENUE_RATE:
                rated = SHORTEST_RATED_S <= self.duration_s <= LONGEST_VISIT_S
                return self.tab_value * 60 / self.duration_s if rated else None
            case Target.FEEDBACK:
                return fmean(self.stars) if self.stars else None
            case Target.MARGIN:
                return self.margin
