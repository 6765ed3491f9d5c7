"""The menu paper's schedule: targets and coefficients take turns, within one period."""

from datetime import timedelta
from typing import Annotated

from msgspec import Meta

from edge.restaurant.targets import Coefficient, Goal, Target, natural_goal
from edge.restaurant.uploads import Strict


class Step(Strict, frozen=True):
    target: Target
    goal: Goal | None = None
    coefficient: Coefficient = Coefficient.SPEARMAN

    @property
    def aim(self) -> Goal:
        return self.goal or natural_goal(self.target)


_EVERY_PAIR = tuple(
    Step(target, None, coefficient)
    for coefficient in Coefficient
    for target in (Target.TAB_VALUE, Target.DURATION, Target.REVENUE_RATE, Target.FEEDBACK)
)


class Rotation(Strict, frozen=True, omit_defaults=False):
    """Each step lasts `hours`. By default, the paper's four targets meet its four coefficients."""

    steps: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=64)] = _EVERY_PAIR
    hours: Annotated[int, Meta(ge=1, le=24 * 366)] = 24

    def step_after(self, elapsed: timedelta) -> Step:
        return self.steps[elapsed // timedelta(hours=self.hours) % len(self.steps)]
