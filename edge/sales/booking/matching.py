"""Which stored order, if any, each new record is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edge.core.settings import Settings
from edge.db import Tx
from edge.sales.booking import by_content, by_number
from edge.sales.booking.comparing import Contents, Match
from edge.sales.model.records import quantities
from edge.sales.model.roads import Doubt, numbering
from edge.sales.sql import copies, imports, order_search, sales
from edge.sales.sql.copies import Booked, Copy, Key


class BookingPlan(NamedTuple):
    copy: Copy
    match: Match | None
    is_key_taken: bool = True  # by another order
    also: Match | None = None  # a second stored order, which its time shows to be the same

    @property
    def is_only_a_row(self) -> bool:
        """Nothing stored has a bearing on it, and its row keeps all of it."""
        return not (self.match or self.is_key_taken or self.copy.order.refunded)


class Matcher:
    """For the records of one source, a part at a time."""

    def __init__(self, settings: Settings, stored_after: int = 0) -> None:
        self._settings, self._stored_after = settings, stored_after
        self._lookalikes: dict[bool, _Lookalikes] = {}

    def plans(
        self, tx: Tx, incoming: Sequence[Copy], stored: list[Booked] | None = None
    ) -> list[BookingPlan]:
        """`stored` is what `order_search.by_number` gives, if the caller has that already."""
        stored = order_search.by_number(tx, incoming) if stored is None else stored
        numbered = by_number.match(incoming, stored, self._settings)
        alike = by_content.match(tx, incoming, numbered, self._settings)
        taken, plans = {m.key for m in (*numbered.matches.values(), *alike.values())}, []
        for place, copy in enumerate(incoming):
            if match := numbered.matches.get(place):
                plans.append(BookingPlan(copy, match, also=alike.get(place)))
            else:
                match = alike.get(place) or self._without_a_date(tx, copy, taken)
                plans.append(BookingPlan(copy, match, copy.key in numbered.in_use))
            numbered.in_use.add(copy.key)
        return plans

    def _without_a_date(self, tx: Tx, copy: Copy, taken: set[Key]) -> Match | None:
        """With no date on one side and another numbering, the same basket is all there is."""
        at = copy.order.at
        if copy.order.abandoned or (copy.device and at and not imports.has_any_since(tx, at)):
            return None
        is_dated = bool(copy.key.day)
        if copy.device or is_dated not in self._lookalikes:
            self._lookalikes[is_dated] = _Lookalikes(tx, copy, self._stored_after)
        for serial in alike.take(tx, copy) if (alike := self._lookalikes[is_dated]) else ():
            booked = copies.by_serial(tx, serial)
            if booked is None or not by_content.is_open_to(booked, copy, taken):
                continue
            was_made = not at or at <= booked.row.receipt.received_at
            is_apart = by_content.has_another_style(copy, booked) or (
                booked.row.device and by_content.is_apart_in_number(copy, booked)
            )
            if was_made and is_apart and by_content.is_unclaimed(copy, booked):
                taken.add(booked.row.key)
                return Match(booked.row.key, Doubt.UNDATED)
        return None


class _Lookalikes:
    """Stored orders by their total and their numbers' style. Lines are read only when needed."""

    def __init__(self, tx: Tx, like: Copy, after: int) -> None:
        self._unread: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._read: dict[tuple[int, Contents], list[int]] = defaultdict(list)
        for serial, number, revenue, device in order_search.outlines(tx, like, after):
            # A till may upload under one counter and export under another of the same style.
            self._unread[revenue]["uploaded" if device else numbering(number).style].append(serial)

    def __bool__(self) -> bool:
        return bool(self._unread)

    def take(self, tx: Tx, copy: Copy) -> Iterator[int]:
        """Each is offered only once."""
        revenue, own = copy.order.revenue, numbering(copy.key.number).style
        if (by_style := self._unread.get(revenue)) is None:
            return
        for style in by_style.keys() - {own}:
            for serial in by_style.pop(style):
                sold = quantities(sales.lines(tx, "order", serial))
                self._read[revenue, frozenset(sold.items())].append(serial)
        alike = self._read.get((revenue, frozenset(quantities(copy.order.lines).items())), [])
        while alike:
            yield alike.pop()
