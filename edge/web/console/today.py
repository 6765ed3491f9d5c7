"""Today at a glance, and whether the appliance earns money."""

from datetime import timedelta
from functools import partial
from typing import Annotated

from flask import render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.app import health
from edge.experiments.model.arms import BoardExperiment, MenuExperiment
from edge.reports import verdicts
from edge.reports.sql import daily_sales
from edge.sales.sql import held, refused
from edge.web.console.earnings import Earnings
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_DAYS_CHARTED = 14
_BEST_SELLERS = 6


class Periods(Struct):
    menu: Annotated[int, Meta(ge=1, le=2**53)] | None = None
    board: Annotated[int, Meta(ge=1, le=2**53)] | None = None


@route("GET", "/console", Role.MANAGER, pool=offload.management)
def today(context: RequestContext) -> str:
    appliance, config = context.appliance, context.config
    day = config.settings.business_day(config.clock.now())
    with appliance.db.read() as tx:
        past = (day - timedelta(days) for days in reversed(range(_DAYS_CHARTED)))
        days = [daily_sales.of_day(tx, one, config.settings) for one in past]
        best_sellers = daily_sales.best_sellers(tx, day, config.settings, _BEST_SELLERS)
        stars = daily_sales.stars(tx, days[0].day, config.settings)
        is_disputed = bool(refused.disputes(tx, 1))
        held_back = held.totals(tx)
    rules = config.availability()
    return render_template(
        "console/today.html",
        days=days,
        best_sellers=best_sellers,
        stars=stars,
        held=held_back,
        is_disputed=is_disputed,
        answers=_answers(context, Periods()),
        has_devices=bool(appliance.access.current.devices),
        sold_out=[item.name for id, item in config.menu.items.items() if id in rules.sold_out],
        warnings=[check for check in health.checks(appliance) if check.needs_action],
        waiting=sum(not ticket.done for ticket in appliance.floor.tickets()),
    )


@route("GET", "/console/earnings", Role.MANAGER, pool=offload.management)
def earnings(context: RequestContext, form: Periods) -> str:
    return render_template("console/earnings.html", answers=_answers(context, form))


def _answers(context: RequestContext, periods: Periods) -> list[Earnings]:
    verdict = partial(verdicts.of_period, context.appliance.db)
    return [
        Earnings(verdict(MenuExperiment, periods.menu)),
        Earnings(verdict(BoardExperiment, periods.board)),
    ]
