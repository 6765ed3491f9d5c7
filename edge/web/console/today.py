"""Today at a glance, and whether the appliance earns money."""

from datetime import timedelta
from functools import partial

from flask import render_template
from msgspec import Struct

from edge.access.model import Role
from edge.app import health
from edge.experiments.model.arms import BoardExperiment, MenuExperiment
from edge.reports import verdicts
from edge.reports.sql import daily_sales
from edge.sales.sql import held, refused
from edge.web.console.earnings import Earnings
from edge.web.console.messages import PHRASEBOOK
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

_DAYS_CHARTED = 14
_BEST_SELLERS = 6


class ChosenPeriods(Struct):
    menu: Serial | None = None
    board: Serial | None = None


@route("GET", "/console", Role.MANAGER, pool=offload.management)
def today(context: RequestContext) -> str:
    appliance, config = context.appliance, context.config
    day = config.settings.business_day(config.clock.now())
    with appliance.db.read() as tx:
        past = (day - timedelta(days) for days in reversed(range(_DAYS_CHARTED)))
        days = [daily_sales.of_day(tx, date, config.settings) for date in past]
        best_sellers = daily_sales.best_sellers(tx, day, config.settings, _BEST_SELLERS)
        stars = daily_sales.stars(tx, days[0].day, config.settings)
        is_disputed = bool(refused.disputes(tx, 1))
        held_back = held.totals(tx)
    availability = config.availability()
    return render_template(
        "console/today.html",
        days=days,
        best_sellers=best_sellers,
        stars=stars,
        held=held_back,
        is_disputed=is_disputed,
        answers=_answers(context, ChosenPeriods()),
        has_devices=bool(appliance.access.current.devices),
        sold_out=[
            item.name for id, item in config.menu.items.items() if id in availability.sold_out
        ],
        warnings=[check for check in health.checks(appliance) if check.needs_action],
        waiting=sum(not ticket.done for ticket in appliance.floor.tickets()),
    )


@route("GET", "/console/earnings", Role.MANAGER, pool=offload.management)
def earnings(context: RequestContext, form: ChosenPeriods) -> str:
    return render_template("console/earnings.html", answers=_answers(context, form))


def _answers(context: RequestContext, periods: ChosenPeriods) -> list[Earnings]:
    verdict = partial(verdicts.of_period, context.appliance.db, phrasebook=PHRASEBOOK)
    return [
        Earnings(verdict(MenuExperiment, periods.menu)),
        Earnings(verdict(BoardExperiment, periods.board)),
    ]
