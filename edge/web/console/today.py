"""Today at a glance, and whether the appliance earns money."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, partial
from typing import Any

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.app import health
from edge.bills.sql import bills
from edge.core.money import Currency
from edge.core.wording import Phrasebook
from edge.experiments.model.arms import BoardExperiment, MenuExperiment
from edge.experiments.model.sentences import served_name
from edge.experiments.model.targets import Target
from edge.fleet.office.verdicts import ChainVerdict
from edge.lanes import managing
from edge.reports.sql import daily_sales
from edge.reports.verdicts import ArmVerdict, Verdict
from edge.sales.sql import held, refused
from edge.web.console.browser import see
from edge.web.console.floor_plan import FloorPlan
from edge.web.console.messages import PHRASEBOOK
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

_DAYS_CHARTED = 14
_BEST_SELLERS = 6
_HEADINGS = Phrasebook({"arm": "{title}"})


class ChosenPeriods(Struct):
    menu: Serial | None = None
    board: Serial | None = None


@dataclass(frozen=True)
class Earnings:
    """A verdict as the pages lay it out."""

    verdict: Verdict[Any] | ChainVerdict
    currency: Currency | None = None  # if it may not be the restaurant's own

    @property
    def surface(self) -> str:
        return str(self.verdict.settings.surface)

    @property
    def title(self) -> str:
        return "Table tablets" if self.surface == "menu" else "Drive-thru board"

    @property
    def units(self) -> str:
        return "tables" if self.surface == "menu" else "cars"

    @property
    def a_month(self) -> str:
        is_margin = self.verdict.settings.target == Target.MARGIN
        return f"a month in {'margin' if is_margin else 'sales'}"

    @cached_property
    def rivals(self) -> list[ArmVerdict]:
        return [arm for arm in self.verdict.arms if arm.is_compared]

    @property
    def winner(self) -> ArmVerdict | None:
        return next((arm for arm in self.verdict.arms if arm.arm == self.verdict.winner), None)

    @property
    def lacks_blank_control(self) -> bool:
        """Every car gets suggestions, so nothing shows what they earn over none."""
        is_running = isinstance(self.verdict, Verdict) and not self.verdict.ended_at
        return self.surface == "board" and not self.verdict.settings.arms.none and is_running

    def heading(self, arm: ArmVerdict) -> str:
        return _HEADINGS.word(served_name(arm.arm, arm.served))

    def across(self, value: float) -> float:
        """Where an amount lies on a scale that holds zero and every arm's interval, in percent."""
        ranges = [r for arm in self.rivals for r in (arm.money_a_month, arm.mix_a_month) if r]
        low, high = min([0, *(r.low for r in ranges)]), max([0, *(r.high for r in ranges)])
        return round(4 + 92 * (value - low) / (high - low or 1), 1)


@route("GET", "/console", Role.MANAGER, pool=offload.management)
def today(context: RequestContext) -> Response | str:
    appliance, config = context.appliance, context.config
    if appliance.is_only_office:
        return see("/console/chain")
    day = config.settings.business_day(config.clock.now())
    with appliance.db.read() as tx:
        past = (day - timedelta(days) for days in reversed(range(_DAYS_CHARTED)))
        days = [daily_sales.of_day(tx, date, config.settings) for date in past]
        best_sellers = daily_sales.best_sellers(tx, day, config.settings, _BEST_SELLERS)
        stars = daily_sales.stars(tx, days[0].day, config.settings)
        is_disputed = bool(refused.disputes(tx, 1))
        held_back = held.totals(tx)
        till_items = managing.listed(tx, appliance.till_items.matcher)
        bounds = map(config.settings.start_of, (day, day + timedelta(days=1)))
        service_charges = bills.service_charged(tx, *bounds)
    plan = FloorPlan(appliance)
    sold_out = config.availability().sold_out
    return render_template(
        "console/today.html",
        days=days,
        best_sellers=best_sellers,
        stars=stars,
        held=held_back,
        unmatched=sum(entry.state is managing.State.WAITING for entry in till_items),
        is_disputed=is_disputed,
        answers=_answers(context, ChosenPeriods()),
        has_devices=bool(appliance.access.current.devices),
        sold_out=[item.name for id, item in config.menu.items.items() if id in sold_out],
        warnings=[check for check in health.checks(appliance) if check.needs_action],
        waiting=len(plan.view.waiting),
        open_bills=[bill for bill in plan.view.bills.values() if not plan.is_old(bill)],
        old_bills=list(filter(plan.is_old, plan.view.bills.values())),
        service_charges=service_charges,
    )


@route("GET", "/console/earnings", Role.MANAGER, pool=offload.management)
def earnings(context: RequestContext, form: ChosenPeriods) -> str:
    return render_template("console/earnings.html", answers=_answers(context, form))


def _answers(context: RequestContext, periods: ChosenPeriods) -> list[Earnings]:
    verdict = partial(context.appliance.verdicts.of_period, phrasebook=PHRASEBOOK, may_lag=True)
    return [
        Earnings(verdict(MenuExperiment, periods.menu)),
        Earnings(verdict(BoardExperiment, periods.board)),
    ]
