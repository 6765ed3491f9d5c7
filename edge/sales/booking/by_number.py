"""Matching orders by their numbers.

An order is its number on its business day. Two sources may place one sale on different days,
though: a wrong clock, the time opened against the time paid, or a date without a time.

Without a date a number proves little, since tills begin again at 1. So a file is compared with
each stored day or undated file as a whole: they hold the same sales if most of the numbers that
they share have the same items too, and clearly more of them than chance would give.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

from edge.core.settings import Settings
from edge.sales.booking.comparing import Match, is_alike, share_a_day
from edge.sales.model.roads import ONE_VISIT, Doubt, is_never_reused, without_twin_mark
from edge.sales.sql.copies import Booked, Copy, Key

SURE_SHARE, LIKELY_SHARE = 0.8, 0.5
_ENOUGH = 10


class _Rival(NamedTuple):
    booked: Booked
    record: Copy  # the one that has the number

    def is_alike(self, copy: Copy) -> bool:
        is_own = self.record.is_from(self.booked.row)
        return is_alike(copy, self.record) or (is_own and is_alike(copy, self.booked.row))

    def match(self, doubt: Doubt | None = None) -> Match:
        return Match(self.booked.row.key, self.record.doubt or doubt)


class Numbered(NamedTuple):
    matches: dict[int, Match]  # by place among the incoming
    in_use: set[Key]
    timeless: set[Key]


def match(incoming: Sequence[Copy], stored: list[Booked], settings: Settings) -> Numbered:
    """For records from one source, and what `order_search.by_number` finds for them."""
    rivals = defaultdict(list)
    for booked in stored:
        for record in booked.records:
            rivals[without_twin_mark(record.key.number)].append(_Rival(booked, record))
    matches, taken, undated = {}, set[Key](), defaultdict(list)
    for place, copy in enumerate(incoming if stored else ()):
        listed = rivals[without_twin_mark(copy.key.number)]
        near = [r for r in listed if copy.key.number in _numbers(r.record)]
        free = [r for r in near if _is_free(r.booked, copy, taken)]
        if found := _read_before(copy, near) or _dated(copy, free, settings):
            matches[place] = found
            taken.add(found.key)
        for rival in () if found else filter(lambda r: _lacks_a_date(copy, r.record), free):
            ours = copy.key.day, _twin_mark(copy)
            undated[ours, _run_of(rival.record, listed)].append((place, rival))
    _doubt_coincidences(incoming, stored, matches)
    _match_undated(incoming, list(undated.values()), matches, taken)
    timeless = {booked.row.key for booked in stored if not booked.row.order.at}
    return Numbered(matches, {booked.row.key for booked in stored}, timeless)


def _numbers(record: Copy) -> tuple[str, str]:
    return record.key.number, without_twin_mark(record.key.number)


def _twin_mark(record: Copy) -> str:
    return record.key.number.removeprefix(without_twin_mark(record.key.number))


def _run_of(record: Copy, of_its_number: list[_Rival]) -> object:
    """Its day or its file. Maitre's own export may hold several undated files, as twins."""
    if record.key.day:
        return record.key.day
    own = [rival for rival in of_its_number if rival.record.source == record.source]
    return record.source, _twin_mark(record) if len(own) > 1 else ""


def _is_free(booked: Booked, copy: Copy, taken: set[Key]) -> bool:
    return copy.source not in booked.sources and booked.row.key not in taken


def _read_before(copy: Copy, rivals: list[_Rival]) -> Match | None:
    for rival in rivals if copy.import_id else ():
        record = rival.record
        is_own = record.source == copy.source and record.key.day == copy.key.day
        if is_own and (record.key == copy.key or rival.is_alike(copy)):
            return rival.match()
    return None


def _dated(copy: Copy, rivals: list[_Rival], settings: Settings) -> Match | None:
    dated = [r for r in rivals if copy.key.day and r.record.key.day]
    alike = [r for r in dated if r.is_alike(copy)]
    for rival in alike:
        if is_never_reused(copy.key.number) or _is_one_visit(copy, rival.record, settings):
            return rival.match()
    for rival in (*alike, *(r for r in dated if not r.record.doubt)):
        if rival.record.key.day == copy.key.day:
            is_apart = copy.order.at and rival.record.order.at and not copy.order.is_refund
            is_apart = is_apart and not _is_one_visit(copy, rival.record, settings)
            return rival.match(Doubt.TIME if is_apart and not copy.revision else None)
    return None


def _is_one_visit(copy: Copy, other: Copy, settings: Settings) -> bool:
    if copy.order.at and other.order.at:
        ours, theirs = ({c.order.at, c.receipt.stated_at} for c in (copy, other))
        return any(a and b and abs(a - b) <= ONE_VISIT for a in ours for b in theirs)
    return share_a_day(copy.order, other.order, settings)


def _doubt_coincidences(
    incoming: Sequence[Copy], stored: list[Booked], matches: dict[int, Match]
) -> None:
    """Where a day's numbers mostly belong to other orders, a few are alike by chance."""
    by_key, by_day = {booked.row.key: booked for booked in stored}, defaultdict(list)
    for place, found in matches.items():
        if incoming[place].source not in (booked := by_key[found.key]).sources:
            agrees = any(is_alike(incoming[place], c) for c in (booked.row, *booked.records))
            by_day[found.key.day].append((place, agrees))
    for pairs in by_day.values():
        alike = [place for place, agrees in pairs if agrees]
        if len(pairs) >= _ENOUGH and len(alike) < len(pairs) * (1 - SURE_SHARE):
            matches |= {place: Match(matches[place].key, Doubt.CONTENT) for place in alike}


def _lacks_a_date(copy: Copy, record: Copy) -> bool:
    """A file cannot hold a sale that a device made after it was imported."""
    if copy.key.day and (record.key.day or record.doubt):
        return False
    return not (copy.device and copy.order.at and copy.order.at > record.receipt.received_at)


def _match_undated(
    incoming: Sequence[Copy],
    groups: list[list[tuple[int, _Rival]]],
    matches: dict[int, Match],
    taken: set[Key],
) -> None:
    alike = [[rival.is_alike(incoming[place]) for place, rival in pairs] for pairs in groups]
    shares = [sum(agree) / len(agree) for agree in alike]
    for n in sorted(range(len(groups)), key=lambda n: (-shares[n], -len(groups[n]))):
        if shares[n] < LIKELY_SHARE:
            break
        is_sure = shares[n] >= max(SURE_SHARE, (1 + _chance(incoming, groups[n], shares[n])) / 2)
        for (place, rival), agrees in zip(groups[n], alike[n], strict=True):
            overlaps = set(incoming[place].order.basket) & set(rival.record.order.basket)
            is_open = place not in matches and rival.booked.row.key not in taken
            if is_open and (is_sure or agrees or overlaps):
                matches[place] = rival.match(None if is_sure else Doubt.UNDATED)
                taken.add(rival.booked.row.key)


def _chance(incoming: Sequence[Copy], pairs: list[tuple[int, _Rival]], share: float) -> float:
    """How often an order is like the next number's. It is often where most guests buy the same."""
    if share == 1 or len(pairs) < _ENOUGH:
        return 0
    return mean(rival.is_alike(incoming[place]) for (place, _), (_, rival) in pairwise(pairs))
