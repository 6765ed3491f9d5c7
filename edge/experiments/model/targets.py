"""What a menu can be ranked for, and what a session scored on each."""

import math
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean
from typing import Any

import numpy as np

_SHORTEST_RATED_S = 1
# Past this, nobody closed the session when the party left, so its duration says nothing.
LONGEST_SESSION_S = 8 * 3600


class Target(StrEnum):
    """A measure of a session. `tab_value` and `margin` are in minor units, `duration` in seconds,
    `revenue_rate` in minor units a minute, and `feedback` in stars from 1 to 5.
    """

    TAB_VALUE = "tab_value"
    DURATION = "duration"
    REVENUE_RATE = "revenue_rate"
    FEEDBACK = "feedback"
    MARGIN = "margin"


class Goal(StrEnum):
    """Whether more or less of the target is better."""

    MAXIMISE = "maximise"
    MINIMISE = "minimise"


class Coefficient(StrEnum):
    """A correlation: Spearman's rho, Pearson's r, Kendall's tau, or Goodman and Kruskal's gamma."""

    SPEARMAN = "spearman"
    PEARSON = "pearson"
    KENDALL = "kendall"
    GAMMA = "gamma"


class Scope(StrEnum):
    """What a dish's position is correlated with: the whole `session`, as in the paper, or the
    party's average pick in the dish's own `category`.
    """

    SESSION = "session"
    CATEGORY = "category"


def natural_goal(target: Target) -> Goal:
    return Goal.MINIMISE if target is Target.DURATION else Goal.MAXIMISE


def target_value(target: Target, tab_value: Any, duration_s: Any, stars: Any, margin: Any) -> Any:
    """For one session's numbers, or for arrays of many. NaN stands for no such figure."""
    match target:
        case Target.TAB_VALUE:
            return tab_value
        case Target.DURATION:
            return np.where(duration_s <= LONGEST_SESSION_S, duration_s, np.nan)
        case Target.REVENUE_RATE:
            is_rated = (duration_s >= _SHORTEST_RATED_S) & (duration_s <= LONGEST_SESSION_S)
            return 60 * tab_value / np.where(is_rated, duration_s, np.nan)
        case Target.FEEDBACK:
            return stars
        case Target.MARGIN:
            return margin


@dataclass(frozen=True, slots=True)
class SessionOutcome:
    tab_value: int
    duration_s: float
    stars: tuple[float, ...] = ()
    margin: int | None = None

    def value(self, target: Target) -> float | None:
        """None where this session has no such figure."""
        stars = fmean(self.stars) if self.stars and target is Target.FEEDBACK else math.nan
        margin = math.nan if self.margin is None else self.margin
        value = float(target_value(target, self.tab_value, self.duration_s, stars, margin))
        return None if math.isnan(value) else value
