"""Experiments: their settings, what their learners believe, and their verdicts."""

import math
from typing import Annotated

from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import Strict, doc
from edge.core.errors import NotFound
from edge.core.settings import Daypart
from edge.experiments.model.arms import BoardExperiment, MenuArm, MenuExperiment
from edge.experiments.model.targets import Coefficient, Goal, Scope, Target
from edge.reports.verdicts import Verdict
from edge.sequencing.model.choice.reasons import placements
from edge.sequencing.model.placements import Placement
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route


class CorrelationsQuery(Strict, frozen=True):
    target: Annotated[Target | None, doc("The default is the experiment's.")] = None
    coefficient: Annotated[Coefficient | None, doc("The default is the experiment's.")] = None
    scope: Annotated[Scope, doc("The default is `session`.")] = Scope.SESSION


class DishCorrelation(Struct):
    """How one dish's position goes with the target."""

    category: Annotated[str, doc("The category's id.")]
    item: Annotated[str, doc("The item's id.")]
    value: Annotated[float | None, doc("From -1 to 1. Null if position or target never varied.")]
    sessions: Annotated[int, doc("How many sessions the value rests on.")]


class MenuCorrelations(Struct):
    """How each dish's position goes with the target."""

    target: Annotated[Target, doc("The measure that was used.")]
    coefficient: Annotated[Coefficient, doc("The coefficient that was used.")]
    scope: Annotated[Scope, doc("What the positions were correlated with.")]
    sessions: Annotated[int, doc("How many sessions were read.")]
    dishes: Annotated[list[DishCorrelation], doc("A figure for each dish.")]


class PlacementsQuery(Strict, frozen=True):
    daypart: Annotated[Daypart | None, doc("The default is the present one.")] = None


class Placements(Struct):
    """The `choice` arm's current ranking."""

    target: Annotated[Target, doc("The measure that it aims at.")]
    goal: Annotated[Goal, doc("Whether it aims for more or less.")]
    daypart: Annotated[Daypart, doc("The time of day that the ranking is for.")]
    in_use: Annotated[bool, doc("False while the arm has no share, is stopped or is switched off.")]
    shuffled_share: Annotated[float, doc("Of its sessions, 0 to 1: those shuffled to learn from.")]
    dishes: Annotated[list[Placement], doc("Each dish, category by category.")]


class VerdictQuery(Strict, frozen=True):
    period: Annotated[Serial | None, doc("The default is the running period.")] = None


@route("GET", "/v1/correlations", Role.MANAGER, pool=offload.management)
def get_correlations(context: RequestContext, query: CorrelationsQuery) -> MenuCorrelations:
    """How each dish's position goes with the target."""
    step = context.periods.step
    asked = query.target or step.target, query.coefficient or step.coefficient, query.scope
    learner = context.appliance.correlation_learner
    dishes, found = learner.correlations(*asked)
    figures = zip(dishes, found.values.tolist(), found.dish_sessions.tolist(), strict=True)
    listed = [DishCorrelation(*dish, None if math.isnan(v) else v, n) for dish, v, n in figures]
    return MenuCorrelations(*asked, found.sessions, listed)


@route("GET", "/v1/placements", Role.MANAGER, pool=offload.management)
def get_placements(context: RequestContext, query: PlacementsQuery) -> Placements:
    """The `choice` arm's current ranking, with a reason for each dish."""
    if (plan := context.appliance.choice_learner.plan(query.daypart)) is None:
        raise NotFound("no_menu_to_rank", "there is no menu yet; add a dish first", field="menu")
    period, brief = context.periods.menu, plan.brief
    in_use = bool(period.experiment.arms.choice) and MenuArm.CHOICE not in period.stops
    in_use &= not context.config.rules.owners_order
    dishes = list(placements(plan, context.appliance.settings.currency))
    return Placements(brief.target, brief.goal, brief.daypart, in_use, plan.shuffled_share, dishes)


@route("GET", "/v1/experiments/menu", Role.MANAGER)
def get_menu_experiment(context: RequestContext) -> MenuExperiment:
    """The tablets' arms and target."""
    return context.periods.menu.experiment


@route("PUT", "/v1/experiments/menu", Role.MANAGER, pool=offload.management)
def put_menu_experiment(context: RequestContext, body: MenuExperiment) -> MenuExperiment:
    """Replace the tablets' arms and target. Sessions under way keep their sequence."""
    return context.appliance.experiments.replace(context.who, body)


@route("GET", "/v1/experiments/menu/verdict", Role.MANAGER, pool=offload.management)
def get_menu_verdict(context: RequestContext, query: VerdictQuery) -> Verdict[MenuExperiment]:
    """Each arm against the owner's order, in the current period or an earlier one."""
    return context.appliance.verdicts.of_period(MenuExperiment, query.period)


@route("GET", "/v1/experiments/board", Role.MANAGER)
def get_board_experiment(context: RequestContext) -> BoardExperiment:
    """The board's arms."""
    return context.periods.board.experiment


@route("PUT", "/v1/experiments/board", Role.MANAGER, pool=offload.management)
def put_board_experiment(context: RequestContext, body: BoardExperiment) -> BoardExperiment:
    """Replace the board's arms."""
    return context.appliance.experiments.replace(context.who, body)


@route("GET", "/v1/experiments/board/verdict", Role.MANAGER, pool=offload.management)
def get_board_verdict(context: RequestContext, query: VerdictQuery) -> Verdict[BoardExperiment]:
    """Each arm against the plainest one, on whole order value."""
    return context.appliance.verdicts.of_period(BoardExperiment, query.period)
