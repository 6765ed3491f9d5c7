"""An order's id belongs to the store and the business day, since tills reuse their numbers."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

import msgspec

from edge.appliance import order_matching
from edge.appliance.intake import Intake
from edge.restaurant.decoding import decode
from edge.restaurant.records import Line, Order, quantities
from edge.restaurant.revisions import Result, Status, fingerprint, judge
from edge.restaurant.uploads import OrderUpload
from edge.store import cars, menus, orders, refunds
from edge.store.sales import Stored

_RESEND_WITHIN = timedelta(hours=6)
_JUST_NOW = timedelta(hours=1)
_WHICH_DAY = "at: this may correct an order from an earlier day; send that order's time"


@dataclass
class OrderIntake(Intake):
    kind = "order"
    finished_today: set[str] = field(default_factory=set)

    def take(self, record: msgspec.Raw) -> Result:
        upload = decode(record, OrderUpload, whole="record")
        order = self._unpriced(upload)
        earlier = self._earlier(upload, order)
        if earlier is None and self._may_correct_an_old_order(upload, order):
            return Result(upload.id, Status.CONFLICT, _WHICH_DAY)
        result = _judge(upload, earlier)
        if result.status is Status.STORED:
            self._store(upload, order, earlier)
        return result

    def _unpriced(self, upload: OrderUpload) -> Order:
        at = self.true_time(upload.at) if upload.at else self.clocks.now
        return Order(
            id=upload.id,
            lines=tuple(Line(line.item, line.quantity, 0) for line in upload.lines),
            abandoned=upload.abandoned,
            at=at,
            business_day=self.settings.business_day(at),
            lane=upload.lane,
            weather=upload.weather,
            temperature_c=upload.temperature_c,
        )

    def _store(self, upload: OrderUpload, order: Order, earlier: Stored[Order] | None) -> None:
        if earlier:
            order = replace(order, at=earlier.record.at, business_day=earlier.record.business_day)
        served = menus.in_force_at(self.db, order.at or self.clocks.now)
        order = replace(order, lines=self.priced(upload, served, earlier))
        if not earlier and order.at and abs(self.clocks.now - order.at) < _JUST_NOW:
            cars.follow(self.db, order, self.clocks.arrived_at)
        orders.put(self.db, order, self.supersede(earlier, upload, upload.at), device=self.device)
        today = self.settings.business_day(self.clocks.now)
        if earlier:
            refunds.note_revision(self.db, earlier.record, order, today)
        elif order.business_day == today:
            self.finished_today.add(order.number)

    def _earlier(self, upload: OrderUpload, order: Order) -> Stored[Order] | None:
        same_day = order_matching.find(self.db, order, self.settings, uploaded=True)
        if upload.at:
            # By its stated time first: the till's clock may have been set since the first try.
            stated = self.settings.to_utc(upload.at.value)
            return orders.as_stated(self.db, order.number, stated) or same_day
        if same_day and (not upload.revision or _only_removes(upload, same_day)):
            return same_day
        return self._yesterdays(upload, order) or same_day

    def _yesterdays(self, upload: OrderUpload, order: Order) -> Stored[Order] | None:
        """With no time to go by, only a prompt resend or a refund belongs to the day before."""
        yesterday = self.settings.business_day(self.clocks.now) - timedelta(days=1)
        if (stored := orders.on_day(self.db, order.number, yesterday)) is None:
            return None
        seen = stored.receipt.revisions or {0: ""}
        prompt = self.clocks.arrived_at - stored.receipt.received_at < _RESEND_WITHIN
        resent = fingerprint(upload) in seen.values() and (prompt or upload.revision > min(seen))
        refund = upload.revision > max(seen) and _only_removes(upload, stored)
        return stored if resent or refund else None

    def _may_correct_an_old_order(self, upload: OrderUpload, order: Order) -> bool:
        if upload.at or not upload.revision or not (last := orders.last(self.db, order.number)):
            return False
        newer = upload.revision > max(last.receipt.revisions, default=0)
        return newer and _only_removes(upload, last)


def _only_removes(upload: OrderUpload, stored: Stored[Order]) -> bool:
    return quantities(upload.lines) <= quantities(stored.record.lines)


def _judge(upload: OrderUpload, earlier: Stored[Order] | None) -> Result:
    if earlier is None or not earlier.receipt.is_import or upload.revision:
        return judge(upload, earlier.receipt.revisions if earlier else {})
    sent, imported = quantities(upload.lines), earlier.record
    before_voids = quantities((*imported.lines, *imported.voided))
    if (
        sent in (quantities(imported.lines), before_voids)
        and upload.abandoned <= imported.abandoned
    ):
        return Result(upload.id, Status.DUPLICATE, "already imported from the till's export")
    reason = "id: a different order was imported under it; to correct that one, raise `revision`"
    return Result(upload.id, Status.CONFLICT, reason)
