"""Storing records so that each order counts once, as the best of its records says.

The record that knows most leads: an upload, then an export with a time, then one with a date. It
gives the order its key and its time. What was sold comes from the latest revision, as corrected by
any export that has more lines or more voids. A manager's change overrides them all.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum, auto
from itertools import count

from edge.core.settings import Settings
from edge.db import Tx, editions
from edge.sales.booking.comparing import Match, MatchResult, compared, says_the_same
from edge.sales.booking.matching import BookingPlan, Matcher
from edge.sales.model.picks import has_picks
from edge.sales.model.records import REFUND_PREFIX
from edge.sales.model.roads import TWIN_MARK, Doubt, without_twin_mark
from edge.sales.sql import copies, held, orders, outbox, refunds, sales
from edge.sales.sql.copies import Booked, Copy, Key
from edge.sales.sql.sales import Arrival, ByManager

_MOST_LOOKALIKES = 50


class BookingResult(Enum):
    ADDED = auto()
    KNOWN = auto()
    DATED = auto()  # known, but now with a date or a time
    CORRECTED = auto()
    HELD = auto()


@dataclass
class Book:
    tx: Tx
    settings: Settings
    # The orders that have changed or gone, and against which others are held back.
    to_reconsider: set[Key] = field(default_factory=set)

    def add(self, plan: BookingPlan) -> BookingResult:
        copy, match = plan.copy, plan.match
        if match is None:
            self.add_new(copy, plan.is_key_taken)
            return BookingResult.ADDED
        if (booked := copies.booked(self.tx, match.key)) is None:
            raise editions.Outdated
        if read := next((own for own in booked.records if _is_read_again(copy, own)), None):
            return BookingResult.HELD if read.doubt else BookingResult.KNOWN
        if not (match.doubt or plan.also) and _adds_nothing(copy, booked):
            copies.add(self.tx, match.key, copy)
            return BookingResult.KNOWN
        if doubt := self._doubt(copy, booked, match):
            copies.add(self.tx, match.key, replace(copy, doubt=doubt))
            return BookingResult.HELD
        if plan.also and (outcome := self._absorb(booked, copy, plan.also)):
            return outcome
        before, after = self._as_exported(booked.row), self.join(booked, copy)
        if not says_the_same(replace(before, has_prices=True), replace(after, has_prices=True)):
            return BookingResult.CORRECTED
        return BookingResult.KNOWN if after.is_from(before) else BookingResult.DATED

    def add_and_reconsider(self, plan: BookingPlan) -> BookingResult:
        """Within one transaction, for an upload, which concerns a few orders at most."""
        outcome = self.add(plan)
        self.reconsider()
        return outcome

    def reconsider(self) -> None:
        released = [copy for key in self.to_reconsider for copy in release(self.tx, key)]
        for records in by_source(released):
            for again in Matcher(self.settings).plans(self.tx, records):
                self.add(again)
        self.to_reconsider.clear()

    def add_new(self, copy: Copy, is_key_taken: bool = True) -> Key:
        copy = self._under_a_free_key(copy) if is_key_taken else copy
        copies.put_row(self.tx, copy)
        if copy.order.refunded:  # which a row does not keep
            copies.add(self.tx, copy.key, copy)
            refunds.note_export(self.tx, copy.order, None, self.day_of_arrival(copy))
        return copy.key

    def join(self, booked: Booked, *new: Copy) -> Copy:
        """Gives the order as it counts afterwards."""
        after = self._rewrite(booked, [*self._agreed(booked), *new])
        is_revised = any(copy.revision for copy in new)
        for copy in (*new, *(booked.agreed if is_revised else ())):
            self._note_refunds(copy, after)
            if copy.device and copy.key != after.row.key:
                orders.move_exposure(self.tx, copy.order, after.row.order)
        if is_revised:
            refunds.settle(self.tx, after.row.order.business_day)
        self.to_reconsider |= {after.row.key} if booked.held else set()
        return after.row

    def revise(self, booked: Booked, earlier: Copy, revised: Copy) -> None:
        """A device corrects its own record, and so the order, unless that record is held back."""
        row, today = booked.row, self.day_of_arrival(revised)
        copies.remove(self.tx, (record for record in booked.copies if record.is_from(earlier)))
        if earlier.doubt and revised.key == row.key:
            self.join(Booked(row, [copy for copy in booked.copies if copy is not earlier]), revised)
        elif earlier.doubt:
            copies.add(self.tx, row.key, replace(revised, doubt=earlier.doubt))
        else:
            if not earlier.is_from(row):
                copies.keep_own(self.tx, row.order)
                copies.add(self.tx, row.key, revised)
                signed = replace(row, receipt=_signed(row, revised.receipt.by_manager))
                revised = copies.with_content(signed, revised)
            others = (c for c in booked.agreed if c.device and not c.is_from(earlier))
            revised = copies.with_picks(revised, others)
            copies.put_row(self.tx, revised)
            refunds.note_revision(self.tx, row.order, revised.order, today)

    def withdraw(self, key: Key, import_id: int) -> bool:
        """Take an import's record away. True if a counted sale went with it."""
        if (booked := copies.booked(self.tx, key)) is None:
            return False
        row, left = booked.row, [copy for copy in self._agreed(booked) if copy.source != import_id]
        copies.remove(self.tx, (copy for copy in booked.copies if copy.source == import_id))
        if len(left) == len(booked.agreed):
            return False  # it was only held back
        if left and self._is_overruled_for_nothing(row, left):
            row = replace(row, receipt=_signed(row, None))
            orders.remove(self.tx, row.order)
            copies.put_row(self.tx, row)
        if not (row.receipt.by_manager or any(copy.revision for copy in left)) or not left:
            refunds.forget(self.tx, row.order)
        others = [copy for copy in booked.copies if copy.source != import_id]
        if left:
            after = self._rewrite(Booked(row, others), left)
            for export in left:
                self._note_refunds(export, after)
            key = after.row.key
        else:
            orders.remove(self.tx, row.order)
        self.to_reconsider |= {key} if any(copy.doubt for copy in others) else set()
        return not (left or row.order.abandoned or row.order.is_refund)

    def _is_overruled_for_nothing(self, row: Copy, left: list[Copy]) -> bool:
        """A manager only chose between records, and those that are left need no choice."""
        if row.receipt.by_manager != "corrected":
            return False
        is_own_change = any(copy.note for copy in sales.earlier_states(self.tx, "order", row.order))
        is_agreed = all(says_the_same(copy, left[0]) for copy in left)
        is_backed = any(says_the_same(copy, row) for copy in left)
        return not is_own_change and (is_agreed or not is_backed)

    def _absorb(self, vague: Booked, copy: Copy, match: Match) -> BookingResult | None:
        """`vague` had no time, and with that of `copy` it turns out to be stored twice."""
        other = copies.booked(self.tx, match.key)
        if other is None or other.sources & vague.sources or vague.row.receipt.by_manager:
            return None
        records, key = [copy, *self._agreed(vague)], other.row.key
        refunds.forget(self.tx, vague.row.order)
        copies.remove(self.tx, vague.copies)
        orders.remove(self.tx, vague.row.order)
        editions.touch(self.tx)
        if not (doubt := self._doubt(copy, other, match)):
            key = self.join(other, *records).key
        for record in (*vague.held, *(records if doubt else ())):
            copies.add(self.tx, key, replace(record, doubt=record.doubt or doubt))
        copies.follow_draft(self.tx, vague.row.key, key)
        self.to_reconsider |= {key} if vague.held else set()
        return BookingResult.HELD if doubt else BookingResult.DATED

    def _doubt(self, copy: Copy, booked: Booked, match: Match) -> Doubt | None:
        if copy.order.abandoned and booked.row.order.abandoned:
            return None  # either way it is in no total
        return match.doubt or (Doubt.CONTENT if self._differs(copy, booked) else None)

    def _agreed(self, booked: Booked) -> list[Copy]:
        return [self._as_exported(copy) if copy is booked.row else copy for copy in booked.agreed]

    def _as_exported(self, row: Copy) -> Copy:
        order = refunds.as_exported(self.tx, row.order)
        return row if order is row.order else replace(row, order=order)

    def _differs(self, copy: Copy, booked: Booked) -> bool:
        row = booked.row
        if any(says_the_same(copy, record) for record in (row, *self._agreed(booked))):
            return False
        if row.receipt.by_manager:
            return True
        if copy.device and not row.device:
            return not copy.revision and compared(row, copy) is MatchResult.DIFFERENT
        return compared(copy, self._as_exported(row)) is MatchResult.DIFFERENT

    def _rewrite(self, booked: Booked, records: list[Copy]) -> Booked:
        """Afterwards the order is what `records` make it, and each of them can be found again."""
        old, lead = booked.row, max(records, key=_knowledge)
        new = _merged(lead, records)
        if manager := old.receipt.by_manager:
            had_picks = any(has_picks(copy.order.lines) for copy in booked.agreed)
            kept_as = old if had_picks else copies.with_picks(old, records)
            new = replace(copies.with_content(new, kept_as), receipt=_signed(new, manager))
        if new.key != old.key and (free := self._under_a_free_key(new)) is not new:
            renamed = replace(lead, order=replace(lead.order, id=free.order.id))
            new, lead, records = free, renamed, [renamed if r is lead else r for r in records]
        if not _is_unchanged(self._as_exported(old), new):
            orders.remove(self.tx, old.order)
            copies.put_row(self.tx, new)
        kept = [c for c in records if c is not lead or _needs_a_copy(lead, new)]
        staying = {id(c) for c in (*kept, *booked.held)} if new.key == old.key else set()
        copies.remove(self.tx, (c for c in booked.copies if id(c) not in staying))
        for c in (*kept, *booked.held):
            if not (id(c) in staying and any(c is other for other in booked.copies)):
                copies.add(self.tx, new.key, c)
        if new.key != old.key:
            self._follow(old, new)
        return Booked(new, kept)

    def _follow(self, old: Copy, new: Copy) -> None:
        refunds.move(self.tx, old.order, new.order)
        outbox.follow(self.tx, old.order, new.order)
        copies.follow_draft(self.tx, old.key, new.key)
        editions.touch(self.tx)
        if old.receipt.by_manager:
            orders.move_history(self.tx, old.order, new.order)

    def _note_refunds(self, export: Copy, booked: Booked) -> None:
        if export.device or export.order.is_refund:
            return
        latest = max([booked.row, *booked.copies], key=lambda c: (c.revision, bool(c.device)))
        is_revised = latest.revision or booked.row.receipt.by_manager
        if export.order.refunded or is_revised:
            stored = replace(booked.row.stored, receipt=latest.receipt)
            refunds.note_export(self.tx, export.order, stored, self.day_of_arrival(latest))

    def day_of_arrival(self, copy: Copy) -> date:
        return self.settings.business_day(copy.receipt.received_at)

    def _under_a_free_key(self, copy: Copy) -> Copy:
        order, plain = copy.order, without_twin_mark(copy.order.number)
        twins = (f"{plain.removeprefix(REFUND_PREFIX)}{TWIN_MARK}{n}" for n in count(2))
        while orders.on_day(self.tx, order.number, order.business_day):
            order = replace(order, id=next(twins))
        return copy if order is copy.order else replace(copy, order=order)


def _is_read_again(copy: Copy, stored: Copy) -> bool:
    keys = {(without_twin_mark(record.key.number), record.key.day) for record in (copy, stored)}
    return bool(copy.import_id) and copy.source == stored.source and len(keys) == 1


def _adds_nothing(copy: Copy, booked: Booked) -> bool:
    """As with most of an export that overlaps another, which is why it is seen to first."""
    row, order = booked.row, copy.order
    has_history = booked.own or booked.held or row.revision or row.receipt.by_manager
    is_plain = not (has_history or copy.device or order.voided or row.order.voided)
    is_same = (order.lines, order.abandoned) == (row.order.lines, row.order.abandoned)
    return is_plain and is_same and _knowledge(copy) <= _knowledge(row)


def _knowledge(copy: Copy) -> tuple[bool, bool, bool]:
    return bool(copy.device), bool(copy.order.at), bool(copy.order.business_day)


def _merged(lead: Copy, records: list[Copy]) -> Copy:
    content = max((lead, *records), key=lambda c: c.revision)
    for record in records:
        is_other_export = not record.device and record is not lead
        if is_other_export and compared(record, content) is MatchResult.NEWER:
            content = copies.with_content(content, record)
    # A revision may have taken off the options that an export from before it still has.
    lenders = (record for record in (lead, *records) if record.device or not content.revision)
    merged = copies.with_picks(copies.with_content(lead, content), lenders)
    return replace(merged, order=replace(merged.order, refunded=()), doubt=None)


def _signed(copy: Copy, manager: ByManager | None) -> Arrival:
    return replace(copy.receipt, by_manager=manager)


def _is_unchanged(old: Copy, new: Copy) -> bool:
    return new.is_from(old) and copies.with_content(old, new) == old


def _needs_a_copy(lead: Copy, row: Copy) -> bool:
    return bool(lead.order.refunded) or copies.with_content(lead, row) != lead


def release(tx: Tx, key: Key) -> list[Copy]:
    """Take out what is held back against an order that has changed or gone, to match it afresh.

    Undated lookalikes come too, since they may have had each other's rivals.
    """
    is_gone, released = copies.booked(tx, key) is None, dict[int, Copy]()
    for copy in copies.of_order(tx, key):
        if copy.doubt and (is_gone or copy.doubt is not Doubt.REVISION):
            alike = held.like(tx, copy, _MOST_LOOKALIKES) if copy.doubt is Doubt.UNDATED else []
            released |= {record.serial: record for record in (copy, *alike)}
    copies.remove(tx, released.values())
    return [replace(copy, doubt=None) for copy in released.values()]


def by_source(records: Iterable[Copy]) -> list[list[Copy]]:
    """Each oldest first."""
    grouped = defaultdict(list)
    for copy in sorted(records, key=lambda c: (c.key.day, str(c.order.at))):
        grouped[copy.source].append(copy)
    return list(grouped.values())
