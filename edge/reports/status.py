"""What the appliance holds."""

from datetime import timedelta

import msgspec

from edge.core import clock
from edge.db import restaurant
from edge.db.database import Db
from edge.experiments.model.targets import LONGEST_VISIT_S
from edge.impressions.sql import sequences
from edge.sales.sql import held, orders, sales
from edge.sales.sql.sales import Totals
from edge.suggesting import sql as suggesting_sql


class ClockStatus(msgspec.Struct, frozen=True):
    """`behind_s` is how far the devices say that it is behind."""

    synchronised: bool
    behind_s: int


class StoreStatus(msgspec.Struct, frozen=True):
    """`orders` has the imported `refunds` taken off already. `held` orders are in no total."""

    sessions: Totals
    orders: Totals
    model: str | None
    refunds: Totals
    never_closed: int
    clock: ClockStatus
    held: Totals


def status(store: Db) -> StoreStatus:
    with store.read() as db:
        long_ago = restaurant.corrected_now(db) - timedelta(seconds=LONGEST_VISIT_S)
        return StoreStatus(
            sessions=sales.totals(db, "session"),
            orders=orders.totals(db),
            model=suggesting_sql.active(db),
            refunds=orders.refund_totals(db),
            never_closed=sequences.never_closed(db, long_ago),
            clock=ClockStatus(clock.is_synchronised(), int(restaurant.behind(db).total_seconds())),
            held=held.totals(db),
        )
