"""The ranking that guests see beside the owner's, and the correlation arm's coefficients."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.core.settings import Daypart
from edge.experiments.model.arms import MenuArm, MenuExperiment, Period
from edge.experiments.model.targets import Coefficient, Scope, Target
from edge.menu.model.lookup import category_called
from edge.sequencing.model import correlation
from edge.sequencing.model.choice.policy import RankingPlan
from edge.sequencing.model.choice.reasons import placements
from edge.sequencing.model.placements import Placement
from edge.sequencing.model.window import Correlations
from edge.web.console.browser import see
from edge.web.console.formats import SCOPES
from edge.web.console.messages import PHRASEBOOK
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

CHART_WIDTH, CHART_HEIGHT = 200, 60


class When(Struct):
    daypart: Daypart | None = None
    arm: Literal["choice", "correlation"] | None = None


class Switch(Struct):
    owners_order: bool = False


class Slice(Struct):
    category: str | None = None
    target: Target | None = None
    scope: Scope | None = None


class Trace(NamedTuple):
    """One coefficient of one dish: its latest value, and an SVG line of how it got there."""

    value: float | None
    points: str


@route("GET", "/console/order", Role.MANAGER, pool=offload.management)
def ranking(context: RequestContext, form: When) -> str:
    config = context.config
    daypart = form.daypart or config.settings.daypart(config.clock.now())
    if (plan := context.appliance.choice_learner.plan(daypart, may_lag=True)) is None:
        return render_template("console/order.html", plan=None)
    shares = _shares_in_use(context.periods.menu)
    only_correlation = MenuArm.CORRELATION in shares and MenuArm.CHOICE not in shares
    arm = form.arm or (MenuArm.CORRELATION if only_correlation else MenuArm.CHOICE)
    placed = groupby(_placements(context, plan, arm), lambda dish: dish.category)
    return render_template(
        "console/order.html",
        plan=plan,
        arm=arm,
        shares=shares,
        placed={id: list(dishes) for id, dishes in placed},
        sold_out=config.availability().sold_out,
        dayparts=Daypart,
    )


@route("POST", "/console/order", Role.MANAGER)
def switch(context: RequestContext, form: Switch) -> Response:
    context.edit(lambda editor: editor.use_owners_order(form.owners_order))
    effect = "get your order" if form.owners_order else "are back in the experiment"
    return see("/console/order", f"New tables {effect}.")


@route("GET", "/console/coefficients", Role.MANAGER, pool=offload.management)
def coefficients(context: RequestContext, form: Slice) -> str:
    menu, target = context.config.menu, form.target or context.periods.step.target
    if not menu.categories:
        return render_template("console/coefficients.html", category=None)
    category = category_called(menu, form.category or menu.categories[0].id)
    scope = form.scope or context.periods.menu.experiment.scope
    items, history = context.appliance.correlation_learner.settling(category.id, target, scope)
    dishes = [
        (menu.items[item], _sessions(history, place), _traces(history, place))
        for place, item in enumerate(items)
        if item in menu.items
    ]
    return render_template(
        "console/coefficients.html",
        category=category,
        target=target,
        targets=Target,
        scope=scope,
        scopes=SCOPES.items(),
        dishes=dishes,
        sessions=history[-1][Coefficient.SPEARMAN].sessions if history else 0,
    )


def _shares_in_use(period: Period[MenuExperiment]) -> dict[str, float]:
    """What tables really get: a stopped arm's get the owner's order."""
    shares: defaultdict[str, float] = defaultdict(float)
    for arm, share in period.experiment.arms.in_use().items():
        shares[MenuArm.OWNER if arm in period.stops else arm] += share
    return dict(shares)


def _placements(context: RequestContext, plan: RankingPlan, arm: str) -> Iterator[Placement]:
    if arm == MenuArm.CHOICE:
        return placements(plan, context.config.settings.currency, PHRASEBOOK)
    (learner := context.appliance.correlation_learner).run()
    keys, scope = learner.keys_for(plan.menu), context.periods.menu.experiment.scope
    layout = plan.menu, plan.brief.max_move, plan.on_sale, plan.pins
    return correlation.placements(keys, scope, *layout, PHRASEBOOK)


def _sessions(history: list[dict[Coefficient, Correlations]], dish: int) -> int:
    return int(history[-1][Coefficient.SPEARMAN].dish_sessions[dish]) if history else 0


def _traces(history: list[dict[Coefficient, Correlations]], dish: int) -> dict[Coefficient, Trace]:
    """On one scale for all dishes, so that they can be compared."""
    later = (abs(v) for step in history[1:] for c in step.values() for v in c.values.tolist())
    reach = max([0.2, *(value for value in later if not math.isnan(value))])

    def trace(coefficient: Coefficient) -> Trace:
        steps = [(s[coefficient].sessions, float(s[coefficient].values[dish])) for s in history]
        known = [(sessions, value) for sessions, value in steps if not math.isnan(value)]
        spots = ((count / steps[-1][0], (1 - value / reach) / 2) for count, value in known)
        points = (f"{CHART_WIDTH * x:.1f},{CHART_HEIGHT * y:.1f}" for x, y in spots)
        return Trace(known[-1][1] if known else None, " ".join(points))

    return {coefficient: trace(coefficient) for coefficient in Coefficient}
