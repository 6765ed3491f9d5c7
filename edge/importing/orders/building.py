"""From an order's rows to its sale and its refund. Orders are built as they are needed."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.importing.orders.order_rows import Groups
from edge.importing.orders.row_kinds import Kind
from edge.importing.orders.sold_items import SoldItems
from edge.importing.tabular.dates import Times, When
from edge.menu.model.menu import Menu
from edge.runtime import jobs
from edge.sales.model.records import Line, Order

_LINES = (Kind.SALE, Kind.REFUND, Kind.REFUNDED, Kind.VOID)
ROW = np.dtype([("kind", "i1"), ("mention", "i4"), ("portions", "i4"), ("amount", "i8")])
_SOLD_VOID_BACK = {Kind.SALE}, {Kind.REFUNDED, Kind.VOID}, {Kind.REFUND}
_ORDERS_AT_ONCE = 1_000

_line = lru_cache(maxsize=2**14)(Line)  # most lines repeat, and a look-up is the quicker


@dataclass(slots=True)
class Entry:
    """A row that names an item. Only a modifier's amount has a sign."""

    row: int
    kind: int
    mention: int
    portions: int
    amount: int


@dataclass
class Orders:
    """Oldest first. It folds modifiers, discounts and meals' parts into the lines of `rows`."""

    ids: NDArray[Any]  # of text
    rows: NDArray[np.void]
    times: Times
    groups: Groups
    items: SoldItems
    menu: Menu
    has_prices: bool
    in_adding_order: bool = True

    def __post_init__(self) -> None:
        self._item_ids = [mention.id for mention in self.items.mentions]
        self._meals = {id: item.parts for id, item in self.menu.items.items() if item.parts}
        is_meal = np.array([id in self._meals for id in self._item_ids])
        is_odd = (self.rows["kind"] != Kind.SALE) | is_meal[self.rows["mention"]]
        rows, bounds = self.groups.rows.copy(), self.groups.bounds
        odd = np.flatnonzero(np.logical_or.reduceat(is_odd[rows], bounds[:-1]))
        for group in jobs.tracked(odd, "Checking the orders", len(odd)):
            self._fold(rows[bounds[group] : bounds[group + 1]])
        self.groups = Groups(rows, bounds)

    def __iter__(self) -> Iterator[Order]:
        for first in range(0, len(self.groups), _ORDERS_AT_ONCE):
            bounds = self.groups.bounds[first : first + _ORDERS_AT_ONCE + 1]
            rows = self.groups.rows[bounds[0] : bounds[-1]]
            yield from self._built(rows, pairwise((bounds - bounds[0]).tolist()))

    def lines(self, rows: NDArray[np.intp]) -> tuple[Line, ...]:
        own = self.rows[rows]
        sign = np.where(own["kind"] == Kind.REFUND, -1, 1)
        items = map(self._item_ids.__getitem__, own["mention"].tolist())
        figures = ((sign * own[name]).tolist() for name in ("portions", "amount"))
        return tuple(map(_line, items, *figures))

    def _built(self, rows: NDArray[np.intp], spans: Iterable[tuple[int, int]]) -> Iterator[Order]:
        """Columns become lists for many orders at once, since numpy is slow for one."""
        lines, kinds = self.lines(rows), self.rows["kind"][rows].tolist()
        ids, times, days = (c[rows].tolist() for c in (self.ids, self.times.at, self.times.day))
        earliness = [at or math.inf for at in times]

        def order(places: Sequence[int], live: tuple[Line, ...], **more: Any) -> Order:
            first = min(places, key=earliness.__getitem__)
            at, day = When.at_and_on(times[first], days[first])
            id, as_added = ids[places[0]], self.in_adding_order
            return Order(
                id=id, lines=live, at=at, business_day=day, in_adding_order=as_added, **more
            )

        def those(places: Iterable[int]) -> tuple[Line, ...]:
            return tuple([lines[place] for place in places])

        for start, end in spans:
            if not any(kinds[start:end]):
                yield order(range(start, end), lines[start:end])
                continue
            sold, voided, paid_back = (
                [n for n in range(start, end) if kinds[n] in wanted] for wanted in _SOLD_VOID_BACK
            )
            if sold or voided:
                refunded = those(n for n in voided if kinds[n] == Kind.REFUNDED)
                undone = {"voided": those(voided), "refunded": refunded, "abandoned": not sold}
                yield order(sold + voided, those(sold), **undone)
            if paid_back:
                yield order(paid_back, those(paid_back), is_refund=True)

    def _fold(self, rows: NDArray[np.intp]) -> None:
        """One order's rows, in place. Its lines come first, and the others become nothing."""
        own = zip(rows.tolist(), self.rows[rows].tolist(), strict=True)
        all_rows = [Entry(row, *cells) for row, cells in own]
        kept = {entry.row: entry for entry in self._without_parts(_folded(all_rows))}
        self.rows["kind"][rows] = Kind.NOTHING
        for row, entry in kept.items():
            self.rows[row] = entry.kind, entry.mention, entry.portions, entry.amount
        rows[:] = [*kept, *(entry.row for entry in all_rows if entry.row not in kept)]

    def _without_parts(self, entries: list[Entry]) -> list[Entry]:
        """A till may list a meal's parts beside it, at no price."""
        choices: Counter[tuple[int, tuple[str, ...]]] = Counter()
        for entry in entries:
            for choice in self._meals.get(self._item_ids[entry.mention], ()):
                choices[entry.kind, choice] += entry.portions

        def is_part(entry: Entry) -> bool:
            for (kind, choice), left in choices.items():
                fits = kind == entry.kind and self._item_ids[entry.mention] in choice
                if fits and left >= entry.portions and not (self.has_prices and entry.amount):
                    choices[kind, choice] -= entry.portions
                    return True
            return False

        return [entry for entry in entries if not is_part(entry)] if choices else entries


def _folded(all_rows: list[Entry]) -> list[Entry]:
    entries = [entry for entry in all_rows if entry.kind in _LINES]
    above = entries[0] if entries else None
    for entry in all_rows:
        if entry.kind in _LINES:
            above = entry
        elif entry.kind == Kind.MODIFIER and above:
            above.amount += -entry.amount if above.kind == Kind.REFUND else entry.amount
        elif entry.kind == Kind.MODIFIER and entry.amount > 0:
            entry.kind = Kind.SALE  # paid for, with nothing to belong to
            entries.append(entry)
    return _discounted(entries, all_rows)


def _discounted(entries: list[Entry], all_rows: list[Entry]) -> list[Entry]:
    """With no sale to come off, a negative row is a refund."""
    discounts = [entry for entry in all_rows if entry.kind == Kind.DISCOUNT]
    if sold := [entry for entry in entries if entry.kind == Kind.SALE]:
        _spread(sum(entry.amount for entry in discounts), sold)
    elif all(entry.kind == Kind.REFUND for entry in entries):
        for entry in discounts:
            entry.kind = Kind.REFUND
        entries += discounts
    undone = sum(entry.amount for entry in all_rows if entry.kind == Kind.DISCOUNT_BACK)
    _spread(undone, [entry for entry in entries if entry.kind == Kind.REFUND])
    return entries


def _spread(discount: int, sold: list[Entry]) -> None:
    """In proportion, and to the last cent. An order never comes to less than nothing."""
    rest = sum(entry.amount for entry in sold)
    discount = min(discount, rest)
    for entry in sold:
        share = discount * entry.amount // rest if rest else 0
        rest, discount, entry.amount = rest - entry.amount, discount - share, entry.amount - share
