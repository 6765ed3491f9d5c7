"""Matching orders by time, lines and total, where two sources number them differently.

Pairs are one to one, so two guests with the same coffee stay two orders. The closest kind of
likeness is paired first. Orders whose numbers are neighbours in one counter are different guests.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from edge.core.settings import Settings
from edge.db import Tx
from edge.sales.booking import comparing, lags
from edge.sales.booking.by_number import LIKELY_SHARE, SURE_SHARE, Numbered
from edge.sales.booking.comparing import Contents, Match, contents, rung_and_void, says_the_same
from edge.sales.model.roads import Doubt, Road, numbering
from edge.sales.sql import order_search
from edge.sales.sql.copies import Booked, Copy, Key

NEARBY = timedelta(minutes=15)
_TWO_CLOCKS = timedelta(minutes=5)  # and the time from ordering to paying
_ONE_CLOCK = timedelta(minutes=1)  # two exports of one till
_FEW, _ENOUGH, _MANY = 3, 5, 20

_Pairs = dict[int, Booked]  # by place among the incoming
_Test = Callable[[Copy, Booked], bool]


def match(
    tx: Tx, incoming: Sequence[Copy], numbered: Numbered, settings: Settings
) -> dict[int, Match]:
    """For dated records from one source.

    One that a number has matched is left out, unless it brings the time that its order lacked.
    """
    known = numbered.matches
    left = {
        place: copy
        for place, copy in enumerate(incoming)
        if copy.key.day and not is_cancelled(copy)
        if place not in known or (copy.order.at and known[place].key in numbered.timeless)
    }
    if not left:
        return {}
    first, taken = next(iter(left.values())), {found.key for found in known.values()}
    roads = {*Road} - ({first.road} if first.device else set())
    span = lags.WIDEST if len(left) >= _ENOUGH else NEARBY
    stored = [
        booked
        for booked in order_search.by_time(tx, list(left.values()), roads, span)
        if is_open_to(booked, first, taken)
    ]
    if stored and len(left) >= _ENOUGH:
        left = _on_their_clock(left, [booked.row for booked in stored])
    if not (left and stored):
        return {}
    return _Pairing(tx, left, stored, settings).matches(bool(known))


def _on_their_clock(incoming: dict[int, Copy], stored: list[Copy]) -> dict[int, Copy]:
    """None of them if they are other sales, as those of a second till are."""
    ours = list(incoming.values())
    found = lags.Lags(ours, stored)
    if lag := found.of_the_clocks:
        return {
            place: replace(copy, order=replace(copy.order, at=(at := copy.order.at) and at + lag))
            for place, copy in incoming.items()
        }
    is_exact = all(record.order.at and not _may_have_slips(record) for record in (*ours, *stored))
    both = min(_within(ours, stored), _within(stored, ours)) if is_exact else 0
    is_varied = len({frozenset(copy.order.basket) for copy in ours}) >= _ENOUGH
    return {} if both >= _MANY and is_varied and found.are_by_chance(both) else incoming


def is_cancelled(copy: Copy) -> bool:
    """A car that drove off is no record of any sale."""
    is_undone = copy.order.voided or copy.revision or copy.receipt.by_manager
    return copy.order.abandoned and not is_undone


def may_be_one(copy: Copy, other: Copy) -> bool:
    """A first look, at two records that are near in time or number."""
    if copy.key.number == other.key.number:
        return True
    is_apart = not numbering(copy.key.number).is_beside(numbering(other.key.number))
    return is_apart and _is_part_of_other(copy, Booked(other, []))


def has_another_style(copy: Copy, booked: Booked) -> bool:
    style = numbering(copy.key.number).style
    return all(numbering(record.key.number).style != style for record in booked.agreed)


def is_open_to(booked: Booked, copy: Copy, taken: set[Key]) -> bool:
    row = booked.row
    is_own = copy.source in booked.sources or (copy.device and copy.device == row.device)
    return not (is_own or row.key in taken or is_cancelled(row))


def is_unclaimed(copy: Copy, booked: Booked) -> bool:
    """One order is reason to hold back only one record of each source."""
    return all(held.source != copy.source for held in booked.held)


class _Pairing:
    def __init__(
        self, tx: Tx, incoming: dict[int, Copy], stored: list[Booked], settings: Settings
    ) -> None:
        self._tx, self._settings, self._incoming, self._stored = tx, settings, incoming, stored
        self._left, self._taken = dict(incoming), set[Key]()
        self._by_contents: dict[Contents, list[Booked]] = defaultdict(list)
        for booked in sorted(stored, key=lambda order: str(order.row.order.at)):
            for sold in set().union(*(contents(c.order) for c in (booked.row, *booked.agreed))):
                self._by_contents[sold].append(booked)

    def matches(self, shares_numbers: bool) -> dict[int, Match]:
        close = self._pair(is_apart_in_number, _is_at_once, _says_the_same, is_unclaimed)
        close |= self._pair(is_apart_in_number, _is_at_once, _says_the_same)
        close |= self._pair(is_apart_in_number, _is_at_once, is_unclaimed)
        loose = self._pair(is_apart_in_number, self._is_nearby, _may_share_a_lane, is_unclaimed)
        overlap = self._overlap({**close, **loose})
        is_one_trade = overlap >= (SURE_SHARE if len(close) >= _ENOUGH else LIKELY_SHARE)
        is_one_day = overlap >= SURE_SHARE and len(loose) >= _ENOUGH
        doubts = {}
        for place, booked in close.items():
            copy = self._incoming[place]
            is_shown = is_one_trade and (len(close) >= _FEW or has_another_style(copy, booked))
            is_sure = self._is_keyed_twice(copy, booked, is_shown)
            if is_sure or is_unclaimed(copy, booked):
                doubts[place] = booked, None if is_sure else Doubt.NUMBER
        for place, booked in loose.items():
            is_timed = self._incoming[place].order.at and booked.row.order.at
            doubts[place] = booked, None if is_one_day and not is_timed else Doubt.TIME
        for place, booked in self._in_part(bool(close) and is_one_trade).items():
            doubts[place] = booked, Doubt.CONTENT
        for place, booked in ({} if shares_numbers else self._renumbered()).items():
            doubts[place] = booked, Doubt.NUMBER
        return {place: Match(booked.row.key, doubt) for place, (booked, doubt) in doubts.items()}

    def _in_part(self, is_one_trade: bool) -> _Pairs:
        """One has only some of the other's lines: a cashier's slip, or a refund."""

        def is_likely(copy: Copy, booked: Booked) -> bool:
            return is_one_trade or _may_have_slips(copy) or _may_have_slips(booked.row)

        is_any = is_one_trade or any(map(_may_have_slips, self._left.values()))
        among = [order for order in self._stored if is_any or _may_have_slips(order.row)]
        tests = _is_at_once, is_likely, is_apart_in_number, _is_part_of_other, is_unclaimed
        return self._pair(*tests, _may_share_a_lane, among=among)

    def _renumbered(self) -> _Pairs:
        """Neighbouring numbers are other guests, unless a whole run of varied orders repeats."""
        pairs = self._pair(self._is_in_the_same_minute, _says_the_same, is_unclaimed)
        baskets = {frozenset(booked.row.order.basket) for booked in pairs.values()}
        is_a_run = len(pairs) >= _FEW and len(baskets) >= _FEW
        return pairs if is_a_run and self._overlap(pairs) >= SURE_SHARE else {}

    def _pair(self, *tests: _Test, among: list[Booked] | None = None) -> _Pairs:
        """Earliest first, which pairs as many as can be. Without `among`, only alike orders."""
        pairs, free = {}, [order for order in among or () if order.row.key not in self._taken]
        for place, copy in list(self._left.items()):
            alike = (b for sold in contents(copy.order) for b in self._by_contents.get(sold, ()))
            for booked in alike if among is None else free:
                if booked.row.key not in self._taken and all(test(copy, booked) for test in tests):
                    pairs[place] = booked
                    self._taken.add(booked.row.key)
                    del self._left[place]
                    break
        return pairs

    def _overlap(self, pairs: _Pairs) -> float:
        """The share that was paired, of the smaller side in the time that both sides cover."""
        ours, theirs = list(self._incoming.values()), [order.row for order in self._stored]
        return len(pairs) / max(len(pairs), min(_within(ours, theirs), _within(theirs, ours)), 1)

    def _is_keyed_twice(self, copy: Copy, booked: Booked, is_one_trade: bool) -> bool:
        """A cashier's order is paid at a till, though perhaps not at the one that uploads."""
        roads = {copy.road, booked.row.road}
        if not _may_share_a_lane(copy, booked):
            return False
        if roads == {Road.CASHIER, Road.TILL} and copy.order.at:
            before = copy.order.at - _TWO_CLOCKS
            both, of = order_search.keyed_twice(self._tx, copy.order.business_day, before)
            return of < _FEW or both >= of * LIKELY_SHARE
        return is_one_trade or Road.CASHIER in roads

    def _is_nearby(self, copy: Copy, booked: Booked, span: timedelta = NEARBY) -> bool:
        ours, theirs = copy.order, booked.row.order
        if ours.at and theirs.at:
            return abs(ours.at - theirs.at) <= span
        return comparing.share_a_day(ours, theirs, self._settings)

    def _is_in_the_same_minute(self, copy: Copy, booked: Booked) -> bool:
        return self._is_nearby(copy, booked, _ONE_CLOCK)


def is_apart_in_number(copy: Copy, booked: Booked) -> bool:
    own, is_timed = numbering(copy.key.number), bool(copy.order.at and booked.row.order.at)
    others = (numbering(record.key.number) for record in booked.agreed)
    return not any(own.is_beside(other, is_timed) for other in others)


def _may_share_a_lane(copy: Copy, booked: Booked) -> bool:
    return len({copy.order.lane, booked.row.order.lane} - {None}) < 2


def _is_at_once(copy: Copy, booked: Booked) -> bool:
    span = _TWO_CLOCKS if copy.device or booked.row.device else _ONE_CLOCK
    at, times = copy.order.at, (record.order.at for record in booked.agreed)
    return any(at and time and abs(at - time) <= span for time in times)


def _says_the_same(copy: Copy, booked: Booked) -> bool:
    return any(says_the_same(copy, record) for record in (booked.row, *booked.agreed))


def _may_have_slips(copy: Copy) -> bool:
    return bool(copy.revision or copy.receipt.by_manager or copy.road is Road.CASHIER)


def _is_part_of_other(copy: Copy, booked: Booked) -> bool:
    ours, theirs = rung_and_void(copy.order)[0], rung_and_void(booked.row.order)[0]
    is_part = ours <= theirs or theirs <= ours
    is_part = is_part or comparing.differ_only_in_names(copy.order, booked.row.order)
    return copy.order.is_refund == booked.row.order.is_refund and is_part


def _within(records: Iterable[Copy], others: list[Copy]) -> int:
    days = {other.key.day for other in others}
    on_those_days = [copy.order.at for copy in records if copy.key.day in days]
    times = [at for other in others if (at := other.order.at)]
    if len(times) < len(others):
        return len(on_those_days)
    first, last = min(times) - _ONE_CLOCK, max(times) + _ONE_CLOCK
    return sum(at is None or first <= at <= last for at in on_those_days)
