"""What a manager calls."""

import math
from typing import Annotated

from msgspec import Meta, Struct

from edge.appliance.status import StoreStatus, status
from edge.experiments.arms import BoardExperiment, MenuExperiment
from edge.restaurant.devices import Role
from edge.restaurant.targets import Coefficient, Target
from edge.restaurant.uploads import Strict
from edge.store.refused import Refused
from edge.web import offload
from edge.web.endpoints import Call, Endpoints

REFUSED_A_PAGE = 20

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


class RefusedQuery(Strict, frozen=True):
    before: Annotated[int, Meta(ge=1, le=2**53)] | None = None


class RefusedPage(Struct):
    records: list[Refused]


@endpoints.add("GET", "/v1/correlations", Role.MANAGER)
def get_correlations(call: Call, query: CorrelationsQuery) -> MenuCorrelations:
    """How each dish's position goes with the target. The defaults are the experiment's."""
    experiment = call.appliance.setup.current.menu_period.experiment
    asked = query.target or experiment.target, query.coefficient or experiment.coefficient
    dishes, found = offload.management.run(call.appliance.menu_learner.correlations, *asked)
    figures = zip(dishes, found.values.tolist(), found.dish_sessions.tolist(), strict=True)
    listed = [DishCorrelation(*dish, None if math.isnan(v) else v, n) for dish, v, n in figures]
    return MenuCorrelations(*asked, found.sessions, listed)


@endpoints.add("GET", "/v1/experiments/menu", Role.MANAGER)
def get_menu_experiment(call: Call) -> MenuExperiment:
    """The tablets' arms and target."""
    return call.appliance.setup.current.menu_period.experiment


@endpoints.add("PUT", "/v1/experiments/menu", Role.MANAGER)
def put_menu_experiment(call: Call, body: MenuExperiment) -> MenuExperiment:
    """Replace the tablets' arms and target. Sessions under way keep their order."""
    return offload.management.run(lambda: call.appliance.run_experiment(body))


@endpoints.add("GET", "/v1/experiments/board", Role.MANAGER)
def get_board_experiment(call: Call) -> BoardExperiment:
    """The board's arms."""
    return call.appliance.setup.current.board_period.experiment


@endpoints.add("PUT", "/v1/experiments/board", Role.MANAGER)
def put_board_experiment(call: Call, body: BoardExperiment) -> BoardExperiment:
    """Replace the board's arms."""
    return offload.management.run(lambda: call.appliance.run_experiment(body))


@endpoints.add("GET", "/v1/status", Role.MANAGER)
def get_status(call: Call) -> StoreStatus:
    """Counts, revenue and the installed model, as `maitre status --json` gives them."""
    return offload.management.run(status, call.appliance.store)


@endpoints.add("GET", "/v1/refused", Role.MANAGER)
def get_refused(call: Call, query: RefusedQuery) -> RefusedPage:
    """Conflicting and rejected uploads, newest first. `before` takes the last serial seen."""
    page = offload.management.run(call.appliance.refused_uploads, query.before, REFUSED_A_PAGE)
    return RefusedPage(page)
