"""An order's id belongs to the store and the business day, since tills reuse their numbers."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

import msgspec

from edge.core.decoding import decode
from edge.menu.sql import menus
from edge.sales.booking.book import Book, BookingResult
from edge.sales.booking.comparing import Match
from edge.sales.booking.matching import BookingPlan, Matcher
from edge.sales.intake import Intake
from edge.sales.model.records import Line, Order, quantities
from edge.sales.model.roads import ONE_VISIT, Doubt, numbering
from edge.sales.model.uploads import OrderUpload, Result, Status, fingerprint, judge
from edge.sales.sql import copies, order_search, orders
from edge.sales.sql.copies import Booked, Copy, Key
from edge.sales.sql.sales import Arrival

_RESEND_WITHIN = timedelta(hours=6)
_JUST_NOW = timedelta(hours=1)
_OUT_OF_TURN = 5  # orders that may be finished before an earlier one
_WHICH_DAY = "at: this may correct an order from an earlier day; send that order's time"
_IMPORTED = "id: a different order was imported under it, so this one is held back for a manager"
_HELD = "held back for a manager, since it may be an order that is stored already"


class Finished(NamedTuple):
    """What a lane needs to know of an uploaded order."""

    number: str
    portions: Counter[str]
    is_recent: bool  # or else its number may be another car's by now


class _Earlier(NamedTuple):
    """A record under the upload's number, and the order that it belongs to."""

    booked: Booked
    record: Copy

    @classmethod
    def of(cls, booked: Booked, record: Copy) -> "_Earlier":
        return cls(booked, booked.row if record.is_from(booked.row) else record)


@dataclass
class OrderIntake(Intake):
    kind = "order"
    finished: list[Finished] = field(default_factory=list)

    def read(self, record: msgspec.Raw) -> OrderUpload:
        return decode(record, OrderUpload, whole="record")

    def take(self, record: msgspec.Raw) -> Result:
        upload = self.read(record)
        order = self._unpriced(upload)
        stated = self.settings.to_utc(upload.at.value) if upload.at else None
        probe = Copy(order, Arrival(self.clocks.arrived_at, stated_at=stated), self.device)
        numbered = order_search.by_number(self.tx, [probe])
        # By its stated time first: the till's clock may have been set since the first try.
        resent = self._as_stated(order, stated) if stated else None
        earlier = resent or self._earlier(upload, order, numbered)
        is_recent = self._is_of_this_service(earlier.record.order if earlier else order)
        self.finished.append(Finished(order.number, quantities(upload.lines), is_recent))
        if earlier and earlier.record.device:
            result = judge(upload, earlier.record.receipt.revisions)
            if result.status is Status.STORED:
                self._revise(upload, order, earlier)
            return result
        suspect = None if earlier else self._may_correct(upload, order)
        if suspect and not upload.at:
            return Result(upload.id, Status.CONFLICT, _WHICH_DAY)
        if earlier and (upload.revision or not upload.at):  # which an export brought
            order = _placed_as(earlier.record.order, order)
            numbered = order_search.by_number(self.tx, [replace(probe, order=order)])
        return self._add(upload, self._priced(upload, order, earlier), numbered, suspect)

    def _is_of_this_service(self, order: Order) -> bool:
        """Today's, or from just before the business day turned."""
        now = self.clocks.now
        is_recent = order.at is not None and abs(now - order.at) < _JUST_NOW
        return is_recent or order.business_day == self.settings.business_day(now)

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

    def _priced(self, upload: OrderUpload, order: Order, earlier: _Earlier | None) -> Order:
        served = menus.in_force_at(self.tx, order.at or self.clocks.now)
        return replace(order, lines=self.priced(upload, served, earlier and earlier.record.stored))

    def _revise(self, upload: OrderUpload, order: Order, earlier: _Earlier) -> None:
        before, row = earlier.record, earlier.booked.row
        order = self._priced(upload, _placed_as(before.order, order), earlier)
        counted = before if before.doubt else row
        receipt = replace(before.receipt, by_manager=counted.receipt.by_manager)
        stored = replace(counted.stored, receipt=receipt)
        revised = Copy(order, self.supersede(stored, upload, upload.at), self.device)
        Book(self.tx, self.settings).revise(earlier.booked, before, revised)

    def _add(
        self, upload: OrderUpload, order: Order, numbered: list[Booked], suspect: Key | None
    ) -> Result:
        has_prices = bool(upload.revision) or all(line.price is not None for line in upload.lines)
        copy = Copy(order, self.supersede(None, upload, upload.at), self.device, None, has_prices)
        (plan,) = Matcher(self.settings).plans(self.tx, [copy], numbered)
        if suspect and not plan.match:
            plan = BookingPlan(copy, Match(suspect, Doubt.REVISION))
        if order.at and abs(self.clocks.now - order.at) < _JUST_NOW:
            orders.follow_exposure(self.tx, order, self.clocks.arrived_at)
        outcome = Book(self.tx, self.settings).add_and_reconsider(plan)
        if outcome is BookingResult.HELD:
            is_conflict = plan.match and plan.match.key == copy.key
            status = (Status.CONFLICT, _IMPORTED) if is_conflict else (Status.STORED, _HELD)
            return Result(upload.id, *status)
        if outcome is BookingResult.ADDED or upload.revision:
            return Result(upload.id, Status.STORED)
        return Result(upload.id, Status.DUPLICATE, "this sale is stored already, by another road")

    def _earlier(self, upload: OrderUpload, order: Order, among: list[Booked]) -> _Earlier | None:
        day = order.business_day or date.min
        same_day = _on_day(among, order, day)
        if upload.at and not upload.revision:
            return None if same_day and self._is_later_twin(same_day, order, among) else same_day
        if same_day and (not upload.revision or _fits(upload, order, same_day.record.order)):
            return same_day
        yesterday = _on_day(among, order, day - timedelta(days=1))
        if yesterday and self._belongs_to(upload, order, yesterday):
            return yesterday
        last = None if same_day or not upload.revision else self._last(order)
        is_same = last and (_was_sent(upload, last) or not numbering(order.number).is_reused)
        return last if is_same else same_day

    def _is_later_twin(self, other: _Earlier, order: Order, among: list[Booked]) -> bool:
        """A till's feed numbers its own twins, and `17~2` may be finished before `17`."""
        keys = {record.key for booked in among for record in booked.records}
        return other.record.device == self.device and Key.of(order) not in keys

    def _as_stated(self, order: Order, stated: datetime) -> _Earlier | None:
        if booked := copies.as_stated(self.tx, order.number, stated):
            return _Earlier(booked, booked.row)
        found = order_search.copy_as_stated(self.tx, order.number, stated)
        return found and _Earlier.of(*found)

    def _last(self, order: Order) -> _Earlier | None:
        booked = copies.last_dated(self.tx, order.number)
        return _Earlier(booked, booked.row) if booked else None

    def _belongs_to(self, upload: OrderUpload, order: Order, yesterday: _Earlier) -> bool:
        """Only a prompt resend or a refund belongs to the day before."""
        record = yesterday.record
        if _was_sent(upload, yesterday):
            is_prompt = self.clocks.arrived_at - record.receipt.received_at < _RESEND_WITHIN
            return is_prompt or upload.revision > min(record.receipt.revisions)
        if upload.revision <= record.revision or not _only_removes(upload, record.order):
            return False
        return not upload.at or self._is_less(upload, order, yesterday)

    def _is_less(self, upload: OrderUpload, order: Order, earlier: _Earlier) -> bool:
        had, has = earlier.record.order, self._priced(upload, order, earlier)
        is_fewer = quantities(has.lines) < quantities(had.lines)
        return is_fewer or has.counted_revenue < had.counted_revenue

    def _may_correct(self, upload: OrderUpload, order: Order) -> Key | None:
        """The older order of its number, if a first upload with a revision might be that one."""
        last = self._last(order) if upload.revision else None
        if last is None or upload.revision <= last.record.revision:
            return None
        had = last.record.order
        adds = upload.at and quantities(upload.lines) > quantities(had.lines)
        is_older = (had.business_day or date.min) < (order.business_day or date.max)
        is_subset = _only_removes(upload, had)
        removes = is_subset and (not upload.at or self._is_less(upload, order, last))
        swaps = not is_subset and not self._is_next_in_line(order)
        return last.record.key if is_older and (adds or removes or swaps) else None

    def _is_next_in_line(self, order: Order) -> bool:
        """Whether the till's counter has just reached its number, as it has for a new order."""
        own = numbering(order.number)
        latest = map(numbering, order_search.latest_numbers(self.tx, order.business_day))
        places = (0, *(other.place for other in latest if other.style == own.style))
        return any(abs(own.place - place) <= _OUT_OF_TURN for place in places)


def _on_day(among: list[Booked], order: Order, day: date) -> _Earlier | None:
    """An upload if there is one, else an export's record."""
    found = [
        _Earlier.of(booked, record)
        for booked, record in order_search.records_on(among, order.number, day)
        if not record.doubt or (record.device and record.doubt is not Doubt.REVISION)
    ]
    return max(found, key=lambda earlier: bool(earlier.record.device), default=None)


def _placed_as(earlier: Order, order: Order) -> Order:
    """A correction keeps the order's key and time."""
    id = order.id if order.number == earlier.number else earlier.id
    return replace(order, id=id, at=earlier.at or order.at, business_day=earlier.business_day)


def _was_sent(upload: OrderUpload, earlier: _Earlier) -> bool:
    return fingerprint(upload) in earlier.record.receipt.revisions.values()


def _fits(upload: OrderUpload, order: Order, stored: Order) -> bool:
    is_soon = upload.at and order.at and stored.at and abs(order.at - stored.at) <= ONE_VISIT
    return bool(is_soon) or _only_removes(upload, stored)


def _only_removes(upload: OrderUpload, stored: Order) -> bool:
    return quantities(upload.lines) <= quantities(stored.lines)
