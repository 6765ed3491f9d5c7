"""The experiments' settings."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from flask import Response, render_template
from msgspec import Struct, structs

from edge.access.model import Role
from edge.core.errors import BadInput
from edge.experiments.model.arms import (
    DEFAULT_BOARD_EXPERIMENT,
    BoardArm,
    BoardExperiment,
    BoardShares,
    Experiment,
    MaxMove,
    MenuArm,
    MenuExperiment,
    MenuShares,
    Period,
    RankBy,
    Rotation,
    Share,
    Shares,
    against_nothing,
    are_alike,
)
from edge.experiments.model.targets import Coefficient, Goal, Scope, Target, natural_goal
from edge.web.console import forms
from edge.web.console.browser import see
from edge.web.console.formats import SCOPES, word
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class TabletSettings(Struct):
    target: Target
    coefficient: Coefficient
    scope: Scope
    goal: Goal | None = None
    max_move: MaxMove | None = None
    rotates: bool = False
    owner: Share = 0
    correlation: Share = 0
    choice: Share = 0
    stops_shown: int | None = None


class BoardSettings(Struct):
    rank_by: RankBy
    variety: bool = False
    none: Share = 0
    popular: Share = 0
    counts: Share = 0
    model: Share = 0
    uplift: Share = 0
    stops_shown: int | None = None


class Surface(Struct):
    surface: str


class TabletValues(Struct, frozen=True):
    """The tablets' settings as the form has them. No `goal` means the target's natural one."""

    arms: MenuShares
    target: Target
    goal: Goal | None
    coefficient: Coefficient
    max_move: MaxMove | None
    rotates: bool
    scope: Scope

    @classmethod
    def of(cls, settings: MenuExperiment) -> "TabletValues":
        goal = None if settings.aim is natural_goal(settings.target) else settings.aim
        rest = settings.coefficient, settings.max_move, settings.rotation is not None
        return cls(settings.arms, settings.target, goal, *rest, settings.scope)


Values = TypeVar("Values", TabletValues, BoardExperiment)


@route("GET", "/console/experiments", Role.MANAGER)
def experiments(context: RequestContext) -> str:
    return render_template(
        "console/experiments.html",
        tablets=TabletValues.of(context.periods.menu.experiment),
        has_model=context.appliance.model.current is not None,
        targets=Target,
        coefficients=Coefficient,
        scopes=SCOPES.items(),
        rankings=RankBy,
    )


@route("POST", "/console/experiments/menu", Role.MANAGER, pool=offload.management)
def save_tablets(context: RequestContext, form: TabletSettings) -> Response:
    arms = MenuShares(**_shares(form, list(MenuArm))).adding_to_one()
    typed = TabletValues(
        arms, form.target, form.goal, form.coefficient, form.max_move, form.rotates, form.scope
    )

    def edited(current: MenuExperiment) -> MenuExperiment:
        new = _merged(typed, TabletValues.of(current))
        turns = (current.rotation or Rotation()) if new.rotates else None
        return MenuExperiment(
            new.arms, new.target, new.goal, new.coefficient, new.max_move, turns, new.scope
        )

    return _save(context, context.periods.menu, edited, form.stops_shown)


@route("POST", "/console/experiments/board", Role.MANAGER, pool=offload.management)
def save_board(context: RequestContext, form: BoardSettings) -> Response:
    arms = BoardShares(**_shares(form, list(BoardArm))).adding_to_one()
    typed = BoardExperiment(arms, form.rank_by, form.variety)
    return _save(context, context.periods.board, partial(_merged, typed), form.stops_shown)


@route("POST", "/console/experiments/offer", Role.MANAGER, pool=offload.management)
def take_offer(context: RequestContext, form: Surface) -> Response:
    kind: type[Any] = MenuExperiment if form.surface == "menu" else BoardExperiment
    if (offer := context.appliance.verdicts.of_period(kind).offer) is None:
        raise BadInput("no_winner", "There is no proven winner just now.")
    context.appliance.experiments.replace(context.who, offer)
    return see("/console/experiments", "The winner now gets nine in ten. A new period has begun.")


@route("POST", "/console/experiments/against-nothing", Role.MANAGER, pool=offload.management)
def compare_with_nothing(context: RequestContext) -> Response:
    board = context.periods.board
    if not board.experiment.arms.none:
        context.appliance.experiments.replace(context.who, against_nothing(board))
    return see("/console/earnings", "The board is being compared with no suggestions.")


@route("POST", "/console/experiments/uplift", Role.MANAGER, pool=offload.management)
def switch_to_uplift(context: RequestContext) -> Response:
    def edit(period: Period[BoardExperiment]) -> BoardExperiment | None:
        """A stale page must not undo shares that someone has given that arm since."""
        current, arms = period.experiment, DEFAULT_BOARD_EXPERIMENT.arms
        return None if current.arms.uplift else structs.replace(current, arms=arms)

    before = context.periods.board
    after = context.appliance.experiments.edit(context.who, BoardExperiment, edit)
    said = "That is running already." if after.id == before.id else "A new period has begun."
    return see("/console/experiments", f"Suggestions aim to add to the order. {said}")


def _merged(typed: Values, current: Values) -> Values:
    """The form rounds the shares, which is no change by its user."""
    for known in (forms.opened(current), current):
        if typed.arms.is_like(known.arms):
            typed = structs.replace(typed, arms=known.arms)
    return forms.merge(typed, current).settled(
        arms=_in_percent, target=word, scope=SCOPES.__getitem__, rank_by=word
    )


def _save(
    context: RequestContext,
    before: Period[Experiment],
    edited: Callable[[Experiment], Experiment],
    stops_shown: int | None,
) -> Response:
    def edit(period: Period[Experiment]) -> Experiment | None:
        """An unchanged form gives a stopped arm another try only if it said that it would."""
        chosen = edited(period.experiment).settled()
        is_retry = stops_shown in (None, len(period.stops))
        return chosen if is_retry or not are_alike(chosen, period.experiment) else None

    after = context.appliance.experiments.edit(context.who, type(before.experiment), edit)
    if after.id == before.id:
        return see("/console/experiments", "Nothing was changed, so the count goes on.")
    retried = (arm for arm in before.stops if arm in after.experiment.arms.in_use())
    tries = "".join(f" “{word(arm)}” gets another try." for arm in retried)
    return see("/console/experiments", f"Saved. A new period has begun.{tries}")


def _in_percent(shares: Shares) -> str:
    return ", ".join(f"{word(arm)} {100 * share:g}%" for arm, share in shares.in_use().items())


def _shares(form: Struct, arms: list[Any]) -> dict[str, float]:
    shares = {str(arm): structs.asdict(form)[arm] for arm in arms}
    if abs((total := sum(shares.values())) - 100) > 0.5:
        raise BadInput("shares_sum", "The shares add up to {n:g}%, and should make 100%.", n=total)
    return shares
