"""A file's sales in the figures that a till's own reports show, to compare the two."""

from collections import defaultdict
from datetime import date

from msgspec import Struct

from edge.importing.orders.service import OrderImport, Reading, Tally
from edge.importing.orders.sold_items import fit_for_a_menu

_MOST_DAYS = 62  # a longer file is shown by month


class Totals(Struct):
    sales: Tally
    refunds: Tally
    net_revenue: int
    span: tuple[date, date] | None
    is_by_month: bool
    periods: dict[date, Tally]  # by their first days
    dishes: int  # of the menu that it would build, where there is none
    not_on_menu: list[str]
    was_imported: bool


def totals_of(reading: Reading, report: OrderImport) -> Totals:
    is_by_month, periods = len(report.days) > _MOST_DAYS, defaultdict[date, Tally](Tally)
    for day, tally in sorted(report.days.items()):
        period = periods[day.replace(day=1) if is_by_month else day]
        period.count += tally.count
        period.revenue += tally.revenue
    # They do not if some orders have no date.
    adds_up = sum(period.revenue for period in periods.values()) == report.net_revenue
    listed, items = reading.known.menu.items, reading.file.items
    return Totals(
        sales=report.sales,
        refunds=report.refunds,
        net_revenue=report.net_revenue,
        span=(min(report.days), max(report.days)) if report.days else None,
        is_by_month=is_by_month,
        periods=dict(periods) if adds_up else {},
        dishes=0 if listed else len(fit_for_a_menu(items)),
        not_on_menu=[item.name for _, item in items if listed and item.id not in listed],
        was_imported=reading.earlier is not None,
    )
