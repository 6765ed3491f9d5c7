"""An order's id belongs to the store and the business day, since tills reuse their numbers."""

from datetime import datetime, timedelta

import msgspec

from edge.appliance.intake import Intake
from edge.restaurant.decoding import decode
from edge.restaurant.records import Order, quantities
from edge.restaurant.revisions import Result, Status, fingerprint, judge
from edge.restaurant.uploads import OrderUpload
from edge.store import menus, orders
from edge.store.sales import Stored

_RESEND_WITHIN = timedelta(hours=6)


class OrderIntake(Intake):
    kind = "order"

    def take(self, record: msgspec.Raw) -> Result:
        upload = decode(record, OrderUpload, whole="record")
        at = self.true_time(upload.at) if upload.at else self.received_at
        earlier = self._earlier(upload, at)
        result = _judge(upload, earlier)
        if result.status is Status.STORED:
            order = self._order(upload, (earlier and earlier.record.at) or at)
            receipt = self.receipt(upload, upload.at, earlier.receipt if earlier else None)
            orders.put(self.db, order, receipt, self.device)
        return result

    def _earlier(self, upload: OrderUpload, at: datetime) -> Stored[Order] | None:
        same_day = orders.on_day(self.db, upload.id, self.settings.business_day(at))
        if upload.at:
            # By its stated time first: the till's clock may have been set since the first try.
            return orders.as_stated(self.db, upload.id, str(upload.at)) or same_day
        return same_day or self._from_an_earlier_day(upload)

    def _from_an_earlier_day(self, upload: OrderUpload) -> Stored[Order] | None:
        """With no time to go by, only a prompt resend or a refund belongs to an earlier day."""
        if (last := orders.last_uploaded(self.db, upload.id)) is None:
            return None
        seen = last.receipt.revisions
        prompt = self.received_at - last.receipt.received_at < _RESEND_WITHIN
        resent = fingerprint(upload) in seen.values() and (prompt or upload.revision > min(seen))
        refund = upload.revision > max(seen) and quantities(upload.lines) <= quantities(
            last.record.lines
        )
        return last if resent or refund else None

    def _order(self, upload: OrderUpload, at: datetime) -> Order:
        return Order(
            id=upload.id,
            lines=self.priced(upload, menus.in_force_at(self.db, at)),
            abandoned=upload.abandoned,
            at=at,
            business_day=self.settings.business_day(at),
            lane=upload.lane,
            weather=upload.weather,
            temperature_c=upload.temperature_c,
        )


def _judge(upload: OrderUpload, earlier: Stored[Order] | None) -> Result:
    if earlier is None or earlier.receipt.revisions or upload.revision:
        return judge(upload, earlier.receipt.revisions if earlier else {})
    if quantities(upload.lines) == quantities(earlier.record.lines) and not upload.abandoned:
        return Result(upload.id, Status.DUPLICATE, "already imported from the till's export")
    reason = "id: a different order was imported under it; to correct that one, raise `revision`"
    return Result(upload.id, Status.CONFLICT, reason)
