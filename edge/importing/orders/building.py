"""From an order's rows to its sale and its refund. Orders are built as they are needed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.importing.orders.order_rows import Groups
from edge.importing.orders.row_kinds import Kind
from edge.importing.orders.sold_items import SoldItems
from edge.importing.tabular.dates import Times
from edge.menu.model.menu import Menu
from edge.sales.model.records import Line, Order

_LINES = (Kind.SALE, Kind.REFUND, Kind.REFUNDED, Kind.VOID)
ROW = np.dtype([("kind", "i1"), ("mention", "i4"), ("portions", "i4"), ("amount", "i8")])


@dataclass(slots=True)
class Entry:
    """A row that names an item. Only a modifier's amount has a sign."""

    row: int
    kind: int
    mention: int
    portions: int
    amount: int
    own_amount: int  # before modifiers and discounts


@dataclass
class Orders:
    """Oldest first."""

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

    def __iter__(self) -> Iterator[Order]:
        for rows in self.groups:
            entries = self.entries(rows)
            sold = [entry for entry in entries if entry.kind == Kind.SALE]
            voided = [entry for entry in entries if entry.kind >= Kind.REFUNDED]
            if sold or voided:
                yield self._order(sold, voided)
            if paid_back := [entry for entry in entries if entry.kind == Kind.REFUND]:
                yield self._order(paid_back, [])

    def entries(self, rows: list[int]) -> list[Entry]:
        """With modifiers, discounts and the parts of meals folded into the lines they belong to."""
        all_rows = [
            Entry(row, kind, mention, portions, amount, amount)
            for row, (kind, mention, portions, amount) in zip(
                rows, self.rows[rows].tolist(), strict=True
            )
        ]
        entries = _folded(all_rows) if any(entry.kind for entry in all_rows) else all_rows
        return self._without_parts(entries) if self._meals else entries

    def line(self, entry: Entry) -> Line:
        sign = -1 if entry.kind == Kind.REFUND else 1
        return Line(self._item_ids[entry.mention], sign * entry.portions, sign * entry.amount)

    def _order(self, live: list[Entry], voided: list[Entry]) -> Order:
        rows = [entry.row for entry in (*live, *voided)]
        at, day = self.times.of(min(rows, key=lambda row: self.times.at[row] or np.inf))
        return Order(
            id=self.ids[rows[0]],
            lines=tuple(map(self.line, live)),
            voided=tuple(map(self.line, voided)),
            refunded=tuple(self.line(entry) for entry in voided if entry.kind == Kind.REFUNDED),
            abandoned=not live,
            is_refund=bool(live) and live[0].kind == Kind.REFUND,
            at=at,
            business_day=day,
            in_adding_order=self.in_adding_order,
        )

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

        return [entry for entry in entries if not is_part(entry)]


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
