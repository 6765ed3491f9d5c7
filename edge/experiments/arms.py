"""What can be compared on tablets and on the board."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Generic, Self, TypeVar

import msgspec

from edge.restaurant.targets import Coefficient, Goal, Target, natural_goal
from edge.restaurant.uploads import Strict

Share = Annotated[float, msgspec.Meta(ge=0, le=1_000_000)]


class MenuArm(StrEnum):
    OWNER = "owner"
    CORRELATION = "correlation"


class BoardArm(StrEnum):
    NONE = "none"
    POPULAR = "popular"
    COUNTS = "counts"
    MODEL = "model"


class Shares(Strict, frozen=True):
    def __post_init__(self) -> None:
        if not any(self.by_arm().values()):
            raise ValueError("Expected at least one arm with a share above 0")

    def by_arm(self) -> dict[str, float]:
        return msgspec.structs.asdict(self)

    def adding_to_one(self) -> Self:
        total = sum((shares := self.by_arm()).values())
        return type(self)(
            **{arm: round(share / total, 9) for arm, share in shares.items() if share}
        )


class MenuShares(Shares, frozen=True):
    """Shares of sessions, in any scale: 30 and 70 mean the same as 0.3 and 0.7."""

    owner: Share = 0
    correlation: Share = 0
    choice: Annotated[Share, msgspec.Meta(description="Reserved; must be 0.")] = 0

    def __post_init__(self) -> None:
        if self.choice:
            raise ValueError("this version has no `choice` policy, so its share must be 0")
        super().__post_init__()


class BoardShares(Shares, frozen=True):
    """Shares of cars, in any scale."""

    none: Share = 0
    popular: Share = 0
    counts: Share = 0
    model: Share = 0

    @property
    def control(self) -> BoardArm:
        """The plainest arm that has a share."""
        return next(arm for arm in BoardArm if self.by_arm()[arm])


class MenuExperiment(Strict, frozen=True, omit_defaults=False):
    arms: MenuShares
    target: Target = Target.TAB_VALUE
    goal: Goal | None = None
    coefficient: Coefficient = Coefficient.SPEARMAN

    @property
    def aim(self) -> Goal:
        return self.goal or natural_goal(self.target)

    def settled(self) -> "MenuExperiment":
        return MenuExperiment(self.arms.adding_to_one(), self.target, self.aim, self.coefficient)


class BoardExperiment(Strict, frozen=True):
    arms: BoardShares

    def settled(self) -> "BoardExperiment":
        return BoardExperiment(self.arms.adding_to_one())


Experiment = TypeVar("Experiment", MenuExperiment, BoardExperiment)


@dataclass(frozen=True)
class Period(Generic[Experiment]):
    """A stretch of time in which an experiment's settings stayed the same."""

    id: int
    experiment: Experiment


DEFAULT_MENU_EXPERIMENT = MenuExperiment(MenuShares(owner=0.3, correlation=0.7)).settled()
DEFAULT_BOARD_EXPERIMENT = BoardExperiment(BoardShares(model=1)).settled()
