"""Comparing two records of what may be one order."""

from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from edge.core.settings import Settings
from edge.sales.model.records import Order, is_stand_in, quantities
from edge.sales.model.roads import Doubt
from edge.sales.sql.copies import Copy, Key
from edge.sales.sql.sales import Stored

Contents = frozenset[tuple[str, int]]


class Match(NamedTuple):
    """The stored order that a record is, or with a `doubt`, may be."""

    key: Key
    doubt: Doubt | None = None


class MatchResult(Enum):
    """An export's order, against the one that is stored."""

    KNOWN = auto()
    NEWER = auto()
    DIFFERENT = auto()


def match_result(exported: Order, stored: Stored[Order], has_prices: bool) -> MatchResult:
    """Lines are only ever added or voided, so the later of two exports has all of the other's."""
    other, is_import = stored.record, stored.receipt.is_import
    (rung, void), (rung_then, void_then) = rung_and_void(exported), rung_and_void(other)
    if exported.is_refund and other.voided:  # some of it was found to have been made already
        return MatchResult.NEWER if rung > rung_then else MatchResult.KNOWN
    if quantities(exported.lines) == quantities(other.lines):
        is_same = not has_prices or exported.revenue == other.revenue
        return MatchResult.KNOWN if is_same else MatchResult.DIFFERENT
    if differ_only_in_names(exported, other):
        return MatchResult.KNOWN
    is_one_visit = is_import and (exported.is_refund or other.at == exported.at is not None)
    if rung == rung_then or is_one_visit:
        if rung >= rung_then and void >= void_then:
            return MatchResult.NEWER
        if rung <= rung_then and void <= void_then:
            return MatchResult.KNOWN
    is_revised = max(stored.receipt.revisions, default=0) > 0
    return MatchResult.KNOWN if is_revised and rung >= rung_then else MatchResult.DIFFERENT


def compared(exported: Copy, stored: Copy) -> MatchResult:
    """Likewise, but amounts that were stated win over those from the menu, and rounded ones."""
    ours, theirs = exported.order, stored.order
    found = match_result(ours, stored.stored, exported.has_prices)
    if found is MatchResult.DIFFERENT and _is_more_exact(ours, stored):
        return MatchResult.NEWER
    if found is not MatchResult.KNOWN or ours.is_refund:
        return found
    if stored.revision and not differ_only_in_names(ours, theirs):
        # Each may have taken off something that the other still has.
        return found if _portions(theirs) <= _portions(ours) else MatchResult.DIFFERENT
    is_disputed = ours.lines and theirs.lines and ours.abandoned != theirs.abandoned
    return MatchResult.DIFFERENT if is_disputed else found


def _is_more_exact(exported: Order, stored: Copy) -> bool:
    """An upload has the price of one, so three for 10.00 come to 9.99."""
    rounding = sum(line.quantity - 1 for line in stored.order.lines) if stored.device else 0
    is_near = abs(exported.revenue - stored.order.revenue) <= rounding
    return (is_near or not stored.has_prices) and _sold(exported) == _sold(stored.order)


def says_the_same(copy: Copy, other: Copy) -> bool:
    has_totals = copy.has_prices and other.has_prices
    is_same_total = not has_totals or copy.order.counted_revenue == other.order.counted_revenue
    return is_same_total and _sold(copy.order) == _sold(other.order)


def share_a_day(first: Order, second: Order, settings: Settings) -> bool:
    """Where a time is missing. A file's date may be the business day or the calendar's."""
    dates = {settings.to_local(o.at).date() if o.at else o.business_day for o in (first, second)}
    return first.business_day == second.business_day or len(dates) == 1


def contents(order: Order) -> set[Contents]:
    """What was sold, and what was rung up before any void. Alike orders share one of the two."""
    rung = frozenset(quantities((*order.lines, *order.voided)).items())
    return ({_sold(order), rung} if order.voided else {rung}) - {frozenset()}


def is_alike(copy: Copy, other: Copy) -> bool:
    """A till's revision may have taken lines off, as for a refund."""
    if contents(copy.order) & contents(other.order) or differ_only_in_names(
        copy.order, other.order
    ):
        return True
    return any(
        a.revision and rung_and_void(a.order)[0] <= rung_and_void(b.order)[0]
        for a, b in ((copy, other), (other, copy))
    )


def differ_only_in_names(order: Order, other: Order) -> bool:
    """One has a till's unmatched name wherever the other has something else, for the same total."""
    if order.revenue != other.revenue:
        return False
    ours, theirs = quantities(order.lines), quantities(other.lines)
    only_ours, only_theirs = ours - theirs, theirs - ours
    unmatched = sum(n for item, n in (only_ours + only_theirs).items() if is_stand_in(item))
    return 0 < only_ours.total() == only_theirs.total() <= unmatched


def rung_and_void(order: Order) -> tuple[Counter[str], Counter[str]]:
    sign = -1 if order.is_refund else 1
    rung = quantities((*order.lines, *order.voided))
    return Counter({item: sign * n for item, n in rung.items()}), quantities(order.voided)


def _sold(order: Order) -> Contents:
    return frozenset(_portions(order).items())


def _portions(order: Order) -> Counter[str]:
    return quantities(() if order.abandoned else order.lines)
