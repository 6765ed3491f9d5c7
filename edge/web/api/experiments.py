"""Experiments: their settings, what their learners believe, and their verdicts."""

import math
from typing import Annotated

from msgspec import Meta, Struct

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
from edge.web.http.endpoints import Call, Endpoints

endpoints = Endpoints()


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
    period: Annotated[int, Meta(ge=1, le=2**53)] | None = None


@endpoints.add("GET", "/v1/correlations", Role.MANAGER)
def get_correlations(call: Call, query: CorrelationsQuery) -> MenuCorrelations:
    """How each dish's position goes with the target. The defaults are the experiment's."""
    step = call.appliance.periods.current.step
    asked = query.target or step.target, query.coefficient or step.coefficient
    learner = call.appliance.correlation_learner
    dishes, found = offload.management.run(learner.correlations, *asked)
    figures = zip(dishes, found.values.tolist(), found.dish_sessions.tolist(), strict=True)
    listed = [DishCorrelation(*dish, None if math.isnan(v) else v, n) for dish, v, n in figures]
    return MenuCorrelations(*asked, found.sessions, listed)


@endpoints.add("GET", "/v1/placements", Role.MANAGER)
def get_placements(call: Call, query: PlacementsQuery) -> Placements:
    """The `choice` arm's standing order, with a reason for each dish."""
    if (plan := offload.management.run(call.appliance.choice_learner.plan, query.daypart)) is None:
        raise NotFound("no_menu_to_rank", "there is no menu yet; import one first", field="menu")
    period, brief = call.appliance.periods.current.menu, plan.brief
    in_use = bool(period.experiment.arms.choice) and MenuArm.CHOICE not in period.stops
    in_use &= not call.appliance.config.current.rules.owners_order
    dishes = offload.management.run(list, placements(plan, call.appliance.settings.currency))
    return Placements(brief.target, brief.goal, brief.daypart, in_use, plan.shuffled_share, dishes)


@endpoints.add("GET", "/v1/experiments/menu", Role.MANAGER)
def get_menu_experiment(call: Call) -> MenuExperiment:
    """The tablets' arms and target."""
    return call.appliance.periods.current.menu.experiment


@endpoints.add("PUT", "/v1/experiments/menu", Role.MANAGER)
def put_menu_experiment(call: Call, body: MenuExperiment) -> MenuExperiment:
    """Replace the tablets' arms and target. Sessions under way keep their order."""
    return offload.management.run(
        lambda: call.appliance.experiments.replace(call.device.name, body)
    )


@endpoints.add("GET", "/v1/experiments/menu/verdict", Role.MANAGER)
def get_menu_verdict(call: Call, query: VerdictQuery) -> Verdict[MenuExperiment]:
    """Each arm against the owner's order, in the current period or an earlier one."""
    return offload.management.run(
        verdicts.of_period, call.appliance.db, MenuExperiment, query.period
    )


@endpoints.add("GET", "/v1/experiments/board", Role.MANAGER)
def get_board_experiment(call: Call) -> BoardExperiment:
    """The board's arms."""
    return call.appliance.periods.current.board.experiment


@endpoints.add("PUT", "/v1/experiments/board", Role.MANAGER)
def put_board_experiment(call: Call, body: BoardExperiment) -> BoardExperiment:
    """Replace the board's arms."""
    return offload.management.run(
        lambda: call.appliance.experiments.replace(call.device.name, body)
    )


@endpoints.add("GET", "/v1/experiments/board/verdict", Role.MANAGER)
def get_board_verdict(call: Call, query: VerdictQuery) -> Verdict[BoardExperiment]:
    """Each arm against the plainest one, on whole order value."""
    return offload.management.run(
        verdicts.of_period, call.appliance.db, BoardExperiment, query.period
    )
