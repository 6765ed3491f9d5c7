"""What the appliance holds."""

from datetime import timedelta
from typing import Annotated

import msgspec

from edge.core import clock
from edge.core.decoding import doc
from edge.db import Db, restaurant
from edge.experiments.model.targets import LONGEST_SESSION_S
from edge.impressions.sql import sequences
from edge.sales.sql import held, orders, sales
from edge.sales.sql.sales import Totals
from edge.suggesting import sql as suggesting_sql


class ClockStatus(msgspec.Struct, frozen=True):
    """The state of the appliance's clock."""

    synchronised: Annotated[bool, doc("A time server has set it.")]
    behind_s: Annotated[int, doc("Seconds behind, by the devices. Negative if it is ahead.")]


class StoreStatus(msgspec.Struct, frozen=True):
    """What the appliance holds, over all time."""

    sessions: Annotated[Totals, doc("The tables' finished sessions.")]
    orders: Annotated[Totals, doc("The tills' orders, with `refunds` taken off already.")]
    model: Annotated[str | None, doc("The active model's id. Null if there is none.")]
    refunds: Annotated[Totals, doc("The refunds that were imported.")]
    never_closed: Annotated[int, doc("Sessions that polled over 8 hours ago, with no upload.")]
    clock: Annotated[ClockStatus, doc("Whether its clock can be trusted.")]
    held: Annotated[Totals, doc("Orders held back for a manager. They are in no total.")]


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
