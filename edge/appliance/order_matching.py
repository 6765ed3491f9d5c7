"""Which stored order, if any, a new one is.

An order is its number on its business day. Two sources may place one sale on different days,
though: a wrong clock, the time opened against the time paid, or a date without a time.
"""

from collections import Counter
from datetime import timedelta
from enum import Enum, auto

from sqlite_utils import Database

from edge.restaurant.records import Order, quantities
from edge.restaurant.settings import Settings
from edge.store import orders
from edge.store.sales import Stored

_ONE_VISIT = timedelta(hours=3)


class Standing(Enum):
    """An export's order, against the one that is stored."""

    KNOWN = auto()
    NEWER = auto()
    DIFFERENT = auto()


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
    is_alike = order.lines and quantities(order.lines) == quantities(other.lines)
    if not is_alike and _rung_and_void(order)[0] != _rung_and_void(other)[0]:
        return False
    if order.at and other.at:
        times = (other.at, stored.receipt.stated_at or other.at)
        return any(abs(order.at - time) <= _ONE_VISIT for time in times)
    if order.business_day is None:
        return not stored.receipt.is_import
    dates = {settings.to_local(o.at).date() if o.at else o.business_day for o in (order, other)}
    return len(dates) == 1


def standing(exported: Order, stored: Stored[Order], has_prices: bool) -> Standing:
    """Lines are only ever added or voided, so the later of two exports has all of the other's."""
    other, is_import = stored.record, stored.receipt.is_import
    (rung, void), (rung_then, void_then) = _rung_and_void(exported), _rung_and_void(other)
    if exported.is_refund and other.voided:  # some of it was found to have been made already
        return Standing.NEWER if rung > rung_then else Standing.KNOWN
    if quantities(exported.lines) == quantities(other.lines):
        is_same = not has_prices or exported.revenue == other.revenue
        return Standing.KNOWN if is_same else Standing.DIFFERENT
    is_one_visit = is_import and (exported.is_refund or other.at == exported.at is not None)
    if rung == rung_then or is_one_visit:
        if rung >= rung_then and void >= void_then:
            return Standing.NEWER
        if rung <= rung_then and void <= void_then:
            return Standing.KNOWN
    is_revised = max(stored.receipt.revisions, default=0) > 0
    return Standing.KNOWN if is_revised and rung >= rung_then else Standing.DIFFERENT


def _rung_and_void(order: Order) -> tuple[Counter[str], Counter[str]]:
    sign = -1 if order.is_refund else 1
    rung = quantities((*order.lines, *order.voided))
    return Counter({item: sign * n for item, n in rung.items()}), quantities(order.voided)
