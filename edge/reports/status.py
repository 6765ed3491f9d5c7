"""What the appliance holds."""

from datetime import timedelta

import msgspec

from edge.core import clock
from edge.db import restaurant
from edge.db.database import Db
from edge.experiments.model.targets import LONGEST_SESSION_S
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


def status(db: Db) -> StoreStatus:
    with db.read() as tx:
        long_ago = restaurant.corrected_now(tx) - timedelta(seconds=LONGEST_SESSION_S)
        return StoreStatus(
            sessions=sales.totals(tx, "session"),
            orders=orders.totals(tx),
            model=suggesting_sql.active(tx),
            refunds=orders.refund_totals(tx),
            never_closed=sequences.never_closed(tx, long_ago),
            clock=ClockStatus(clock.is_synchronised(), int(restaurant.behind(tx).total_seconds())),
            held=held.totals(tx),
        )
