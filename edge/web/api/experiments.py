"""Experiments: their settings, what their learners believe, and their verdicts."""

import math

from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import Strict
from edge.core.errors import NotFound
from edge.core.settings import Daypart
from edge.experiments.model.arms import BoardExperiment, MenuArm, MenuExperiment
from edge.experiments.model.targets import Coefficient, Goal, Target
from edge.reports import verdicts
from edge.reports.verdicts import Verdict
from edge.sequencing.model.choice.reasons import placements
from edge.sequencing.model.placements import Placement
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route


class CorrelationsQuery(Strict, frozen=True):
    target: Target | None = None
    coefficient: Coefficient | None = None


class DishCorrelation(Struct):
    """`value` is null where the dish's position or the target never varied."""

    category: str
    item: str
    value: float | None
    sessions: int


class MenuCorrelations(Struct):
    target: Target
    coefficient: Coefficient
    sessions: int
    dishes: list[DishCorrelation]


class PlacementsQuery(Strict, frozen=True):
    daypart: Daypart | None = None


class Placements(Struct):
    """`in_use` is false while the arm has no share, is stopped, or is switched off."""

    target: Target
    goal: Goal
    daypart: Daypart
    in_use: bool
    shuffled_share: float
    dishes: list[Placement]


class VerdictQuery(Strict, frozen=True):
    period: Serial | None = None


@route("GET", "/v1/correlations", Role.MANAGER, pool=offload.management)
def get_correlations(context: RequestContext, query: CorrelationsQuery) -> MenuCorrelations:
    """How each dish's position goes with the target. The defaults are the experiment's."""
    step = context.periods.step
    asked = query.target or step.target, query.coefficient or step.coefficient
    learner = context.appliance.correlation_learner
    dishes, found = learner.correlations(*asked)
    figures = zip(dishes, found.values.tolist(), found.dish_sessions.tolist(), strict=True)
    listed = [DishCorrelation(*dish, None if math.isnan(v) else v, n) for dish, v, n in figures]
    return MenuCorrelations(*asked, found.sessions, listed)


@route("GET", "/v1/placements", Role.MANAGER, pool=offload.management)
def get_placements(context: RequestContext, query: PlacementsQuery) -> Placements:
    """The `choice` arm's current ranking, with a reason for each dish."""
    if (plan := context.appliance.choice_learner.plan(query.daypart)) is None:
        raise NotFound("no_menu_to_rank", "there is no menu yet; import one first", field="menu")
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
    return verdicts.of_period(context.appliance.db, MenuExperiment, query.period)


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
    return verdicts.of_period(context.appliance.db, BoardExperiment, query.period)
