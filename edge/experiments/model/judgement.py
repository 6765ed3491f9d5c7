"""What is found of one arm, and the rules that read an interval."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated

from msgspec import Struct

from edge.core.decoding import doc
from edge.experiments.model.forecast import MIX, Forecast
from edge.experiments.model.intervals import NEGLIGIBLE, Lift, Range
from edge.experiments.model.targets import Goal, Target, natural_goal

# How much worse each guardrail must be shown to be, for an arm to be stopped.
TOLERATED = {Target.TAB_VALUE: 0.05, Target.FEEDBACK: 0.02, Target.DURATION: 0.05}


class Finding(StrEnum):
    """How an arm compares with the control. `unreliable` means a sample-ratio mismatch."""

    CONTROL = "control"
    NO_CONTROL = "no_control"
    TOO_EARLY = "too_early"
    BETTER = "better"
    NO_DIFFERENCE = "no_difference"
    HARMFUL = "harmful"
    UNRELIABLE = "unreliable"


class Guardrail(Struct, frozen=True):
    """A measure besides the target, which an arm must not harm."""

    measure: Annotated[Target, doc("What is measured.")]
    lift: Annotated[Lift, doc("The arm against the control, on this measure.")]
    worse: Annotated[bool, doc("It is proven to be worse.")]
    broken: Annotated[bool, doc("It is proven to be worse by more than is tolerated.")]


class Judgement(Struct, frozen=True):
    arm: Annotated[str, doc("The arm's code, as in the settings' `arms`.")]
    share: Annotated[float, doc("Its share by the settings, from 0 to 1.")]
    count: Annotated[int, doc("Its sessions or cars that were counted.")]
    finding: Annotated[Finding, doc("How it compares with the control.")]
    lift: Annotated[Lift | None, doc("On the target. Null for a control, or too few data.")] = None
    money_a_month: Annotated[Range | None, doc("In minor units, if all got it; or null.")] = None
    guardrails: Annotated[tuple[Guardrail, ...], doc("Other measures watched for harm.")] = ()
    forecast: Annotated[Forecast | None, doc("Null unless `too_early`, with enough data.")] = None
    mix: Annotated[
        Lift | None,
        doc(
            "The part of `lift` that comes from which dishes were picked in each category. "
            "Null on the board, and unless the target is `tab_value` or `margin`."
        ),
    ] = None
    volume: Annotated[Lift | None, doc("The rest of `lift`: how many were picked.")] = None
    mix_a_month: Annotated[Range | None, doc("As `money_a_month`, for `mix` alone.")] = None
    mix_forecast: Annotated[Forecast | None, doc("As `forecast`, until `mix` is settled.")] = None

    @property
    def mix_is_negligible(self) -> bool:
        mix = self.mix
        return bool(mix and mix.difference.is_within(MIX.negligible * abs(mix.control)))

    @property
    def mix_is_settled(self) -> bool:
        return bool(self.mix and (self.mix.difference.sign or self.mix_is_negligible))

    @property
    def is_compared(self) -> bool:
        return self.finding not in (Finding.CONTROL, Finding.NO_CONTROL)


def finding_of(gain: Range, base: float) -> Finding:
    """`base` is the control's mean, in the unit of `gain`."""
    if gain.low > 0:
        return Finding.BETTER
    if gain.high < 0:
        return Finding.HARMFUL
    return Finding.NO_DIFFERENCE if gain.is_within(NEGLIGIBLE * base) else Finding.TOO_EARLY


def finding_by(lift: Lift | None, goal: Goal, guardrails: Iterable[Guardrail]) -> Finding:
    if any(guardrail.broken for guardrail in guardrails):
        return Finding.HARMFUL
    if lift is None:
        return Finding.TOO_EARLY
    return finding_of(lift.difference.times(sign_of(goal)), abs(lift.control))


def sign_of(goal: Goal) -> int:
    return 1 if goal is Goal.MAXIMISE else -1


def seems_worse(lift: Lift, goal: Goal, tolerated: float = 0) -> bool:
    """By an interval of half the width."""
    gain = lift.difference.times(sign_of(goal))
    return (gain.estimate + gain.high) / 2 < -tolerated * abs(lift.control)


def guardrail_of(measure: Target, lift: Lift, money: Lift | None) -> Guardrail:
    tolerated = TOLERATED[measure]
    if measure is Target.DURATION and money and money.percent:
        tolerated += max(money.percent.estimate / 100, 0)  # a longer stay may pay for its table
    at_best = lift.difference.times(sign_of(natural_goal(measure))).high
    return Guardrail(measure, lift, at_best < 0, at_best < -tolerated * abs(lift.control))
