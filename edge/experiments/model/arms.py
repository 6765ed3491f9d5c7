"""What can be compared on tablets and on the board."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, ClassVar, Generic, NamedTuple, Self, TypeVar

import msgspec
from msgspec import Meta

from edge.core import limits
from edge.core.decoding import Strict, doc
from edge.experiments.model.targets import Coefficient, Goal, Scope, Target, natural_goal

_SAME_SHARE = 5e-6  # a form shows a percentage to six digits
Share = Annotated[float, Meta(ge=0, le=1_000_000)]
MaxMove = Annotated[
    int, Meta(ge=0, le=limits.MENU_DISHES, description="In places from the owner's order.")
]


class Step(Strict, frozen=True):
    """What the learning arms aim at for one turn of a rotation."""

    target: Annotated[Target, doc("The measure to improve.")]
    goal: Annotated[Goal | None, doc("Null: minimise `duration`, maximise the others.")] = None
    coefficient: Annotated[Coefficient, doc("For `correlation`.")] = Coefficient.SPEARMAN

    @property
    def aim(self) -> Goal:
        return self.goal or natural_goal(self.target)


# The menu paper's schedule: targets and coefficients take turns, within one period.
Steps = Annotated[tuple[Step, ...], doc("In order, over and over.", min_length=1, max_length=64)]
_EVERY_PAIR = tuple(
    Step(target, None, coefficient)
    for coefficient in Coefficient
    for target in (Target.TAB_VALUE, Target.DURATION, Target.REVENUE_RATE, Target.FEEDBACK)
)


class Rotation(Strict, frozen=True, omit_defaults=False):
    """Aims that take turns. By default, the paper's four targets meet its four coefficients."""

    steps: Steps = _EVERY_PAIR
    hours: Annotated[int, doc("Each step's length.", ge=1, le=24 * 366)] = 24

    def step_after(self, elapsed: timedelta) -> Step:
        return self.steps[elapsed // timedelta(hours=self.hours) % len(self.steps)]


class MenuArm(StrEnum):
    OWNER = "owner"
    CORRELATION = "correlation"
    CHOICE = "choice"


class BoardArm(StrEnum):
    """What suggests: nothing, the best sellers, counts of what sells together, the model's
    likeliest items, or those that add most to the order.
    """

    NONE = "none"
    POPULAR = "popular"
    COUNTS = "counts"
    MODEL = "model"
    UPLIFT = "uplift"


class RankBy(StrEnum):
    """Suggestions go by the chance of a sale alone, or by that times the price or the margin."""

    LIKELIHOOD = "likelihood"
    REVENUE = "revenue"
    MARGIN = "margin"


class Shares(Strict, frozen=True):
    def __post_init__(self) -> None:
        if not self.in_use():
            raise ValueError("Expected at least one arm with a share above 0")

    def by_arm(self) -> dict[str, float]:
        return msgspec.structs.asdict(self)

    def in_use(self) -> dict[str, float]:
        return {arm: share for arm, share in self.by_arm().items() if share}

    @property
    def control(self) -> str | None:
        raise NotImplementedError

    @property
    def is_comparing(self) -> bool:
        return bool(self.control) and len(self.in_use()) > 1

    def is_like(self, other: "Shares") -> bool:
        """Whether only rounding tells them apart. Both must add up to one."""
        ours, theirs = self.in_use(), other.in_use()
        return ours.keys() == theirs.keys() and all(
            abs(share - theirs[arm]) < _SAME_SHARE for arm, share in ours.items()
        )

    def adding_to_one(self) -> Self:
        total = sum((shares := self.in_use()).values())
        return type(self)(**{arm: round(share / total, 9) for arm, share in shares.items()})


class MenuShares(Shares, frozen=True):
    """Shares of sessions, in any scale: 30 and 70 mean the same as 0.3 and 0.7."""

    owner: Annotated[Share, doc("The owner's ranking, which is the control.")] = 0
    correlation: Annotated[Share, doc("Ranked by how position goes with the target.")] = 0
    choice: Annotated[Share, doc("Ranked by a model of what guests choose.")] = 0

    @property
    def control(self) -> MenuArm | None:
        return MenuArm.OWNER if self.owner else None


class BoardShares(Shares, frozen=True):
    """Shares of cars, in any scale."""

    none: Annotated[Share, doc("No suggestions.")] = 0
    popular: Annotated[Share, doc("The best sellers.")] = 0
    counts: Annotated[Share, doc("What has sold together with the basket.")] = 0
    model: Annotated[Share, doc("The trained model's suggestions.")] = 0
    uplift: Annotated[Share, doc("What adds most to the order when it is shown.")] = 0

    @property
    def control(self) -> BoardArm:
        """The plainest arm that has a share."""
        return next(arm for arm in BoardArm if self.by_arm()[arm])


class MenuExperiment(Strict, frozen=True, omit_defaults=False):
    """The settings of the experiment on the tablets."""

    surface: ClassVar[str] = "menu"

    arms: Annotated[MenuShares, doc("Each arm's share of the sessions.")]
    target: Annotated[Target, doc("What to improve and judge by.")] = Target.TAB_VALUE
    goal: Annotated[Goal | None, doc("Null: minimise `duration`, maximise the others.")] = None
    coefficient: Annotated[Coefficient, doc("For `correlation`.")] = Coefficient.SPEARMAN
    max_move: Annotated[MaxMove | None, doc("Places a dish may move. Null: any.")] = None
    rotation: Annotated[Rotation | None, doc("Null: the aim never changes.")] = None
    scope: Annotated[Scope, doc("For `correlation`.")] = Scope.SESSION

    @property
    def aim(self) -> Goal:
        return self.goal or natural_goal(self.target)

    @property
    def money(self) -> Target:
        return self.target if self.target is Target.MARGIN else Target.TAB_VALUE

    @property
    def has_mix(self) -> bool:
        return self.target is self.money

    @property
    def needs_costs(self) -> str | None:
        """The setting that does, if any."""
        if self.target is Target.MARGIN:
            return "target"
        steps = self.rotation.steps if self.rotation else ()
        return "rotation" if any(step.target is Target.MARGIN for step in steps) else None

    def settled(self) -> "MenuExperiment":
        return msgspec.structs.replace(self, arms=self.arms.adding_to_one(), goal=self.aim)

    def step_after(self, elapsed: timedelta) -> Step:
        """What the learners aim at, this long into the period."""
        if self.rotation:
            return self.rotation.step_after(elapsed)
        return Step(self.target, self.aim, self.coefficient)


class BoardExperiment(Strict, frozen=True, omit_defaults=False):
    """The settings of the experiment on the boards. It is judged on the whole order's value."""

    arms: Annotated[BoardShares, doc("Each arm's share of the cars.")]
    rank_by: Annotated[RankBy, doc("What to suggest first.")] = RankBy.LIKELIHOOD
    variety: Annotated[bool, doc("Suggest from different categories where possible.")] = False

    surface: ClassVar[str] = "board"
    # The whole order. Conversion would reward predicting what guests would have bought anyway.
    target: ClassVar[Target] = Target.TAB_VALUE
    aim: ClassVar[Goal] = Goal.MAXIMISE
    money: ClassVar[Target] = target
    has_mix: ClassVar[bool] = False

    @property
    def needs_costs(self) -> str | None:
        return "rank_by" if self.rank_by is RankBy.MARGIN else None

    def settled(self) -> "BoardExperiment":
        return msgspec.structs.replace(self, arms=self.arms.adding_to_one())


Experiment = TypeVar("Experiment", MenuExperiment, BoardExperiment)


def are_alike(a: Experiment, b: Experiment) -> bool:
    return a.arms.is_like(b.arms) and msgspec.structs.replace(a, arms=b.arms) == b


class Stop(NamedTuple):
    """An arm was shown to do harm, so its sessions or cars get the control's treatment."""

    at: datetime
    reason: str
    measure: Target = Target.TAB_VALUE  # what it made worse


@dataclass(frozen=True)
class Period(Generic[Experiment]):
    """A time in which an experiment's settings stayed the same."""

    id: int
    experiment: Experiment
    started_at: datetime
    stops: Mapping[str, Stop] = field(default_factory=dict)


AnyPeriod = Period[MenuExperiment] | Period[BoardExperiment]


DEFAULT_MENU_EXPERIMENT = MenuExperiment(
    MenuShares(owner=30, correlation=20, choice=50), scope=Scope.CATEGORY
).settled()
DEFAULT_BOARD_EXPERIMENT = BoardExperiment(BoardShares(none=20, uplift=80)).settled()


def against_nothing(period: Period[BoardExperiment]) -> BoardExperiment:
    """The same settings, with no suggestions as the control and the best arm that still runs."""
    control = DEFAULT_BOARD_EXPERIMENT.arms.none
    shares = {BoardArm.NONE.value: control, best_running(period): 1 - control}
    return msgspec.structs.replace(period.experiment, arms=BoardShares(**shares))


def best_running(period: Period[BoardExperiment]) -> str:
    return [arm for arm in period.experiment.arms.in_use() if arm not in period.stops][-1]
