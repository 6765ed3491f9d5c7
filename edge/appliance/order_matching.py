"""Which stored order, if any, a new one is.

An order is its number on its business day. Two sources may place one sale on different days,
though: a wrong clock, the time opened against the time paid, or a date without a time.
"""

from datetime import timedelta

from sqlite_utils import Database

from edge.restaurant.records import Order, quantities
from edge.restaurant.settings import Settings
from edge.store import orders
from edge.store.sales import Stored

_ONE_VISIT = timedelta(hours=3)


def find(db: Database, order: Order, settings: Settings, *, uploaded: bool) -> Stored[Order] | None:
    nearby = orders.near(db, order, _ONE_VISIT)
    for stored in nearby:
        if stored.record.business_day == order.business_day:
            return stored
    for stored in nearby:
        # Between uploads the till's own word on the day stands.
        comparable = stored.receipt.is_import or not uploaded
        if comparable and _is_one_sale(order, stored, settings):
            return stored
    return None


def _is_one_sale(order: Order, stored: Stored[Order], settings: Settings) -> bool:
    other = stored.record
    if quantities(order.lines) != quantities(other.lines):
        return False
    if order.at and other.at:
        times = (other.at, stored.receipt.stated_at or other.at)
        return any(abs(order.at - time) <= _ONE_VISIT for time in times)
    if order.business_day is None:
        return not stored.receipt.is_import
    dates = {settings.to_local(o.at).date() if o.at else o.business_day for o in (order, other)}
    return len(dates) == 1
