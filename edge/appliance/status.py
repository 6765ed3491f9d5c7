"""What the appliance holds."""

import msgspec

from edge.store import models, sales
from edge.store.database import Store
from edge.store.sales import Totals


class StoreStatus(msgspec.Struct, frozen=True):
    sessions: Totals
    orders: Totals
    model: str | None


def status(store: Store) -> StoreStatus:
    with store.read() as db:
        model = next(iter(models.installed(db).values()), None)
        return StoreStatus(sales.totals(db, "session"), sales.totals(db, "order"), model)
