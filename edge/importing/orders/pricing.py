"""What each row of an export came to. The headings of its money columns often mislead."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from statistics import median

import numpy as np
from numpy.typing import NDArray

from edge.core.errors import BadCell
from edge.core.money import Currency
from edge.core.wording import notice
from edge.importing.orders.columns import (
    GROSS_HEADINGS,
    NET_HEADINGS,
    TOTAL_HEADINGS,
    UNIT_HEADINGS,
    Till,
)
from edge.importing.orders.sold_items import SoldItems
from edge.importing.tabular.header import heading_key
from edge.importing.tabular.numbers import MoneyColumn
from edge.importing.tabular.options import Discounts, PriceKind
from edge.importing.tabular.table import Table
from edge.menu.model.menu import Menu

_CLEAR_MAJORITY = 0.8
_ENOUGH_PRICES = 5
AS_CHOSEN = "as you said"

Amounts = NDArray[np.int64]


@dataclass(frozen=True)
class Pricing:
    table: Table
    till: Till | None  # only if the price is the column that its layout names
    currency: Currency
    menu: Menu
    items: SoldItems
    quantities: NDArray[np.float64]  # without their signs
    is_sale: NDArray[np.bool]
    orders: Iterable[list[int]]

    def amounts(self, cells: Amounts) -> Amounts:
        """From the price column's values, without signs: after discounts, as a menu has tax."""
        self._refuse_minor_units(cells)
        chosen = self.table.options.prices
        kind, evidence = (chosen, AS_CHOSEN) if chosen else self._kind(cells)
        words = "unit prices" if kind is PriceKind.UNIT else "line totals"
        self.table.notice("price_kind", "Prices are {kind} ({why}).", kind=words, why=evidence)
        amounts = cells if kind is PriceKind.TOTAL else _whole(cells * self.quantities)
        return self._with_tax(self._after_discounts(amounts))

    def _kind(self, cells: Amounts) -> tuple[PriceKind, str]:
        """Compare rows of two or more with what a single portion costs."""
        if self.till and self.till.is_net:
            return PriceKind.TOTAL, "as this till writes them"
        single = {id: float(item.price) for id, item in self.menu.items.items()}
        single |= self._single_prices(cells)
        usual = np.array([single.get(m.id, 0) for m in self.items.mentions])[self.items.of_rows]
        several = np.flatnonzero(self.is_sale & (self.quantities > 1) & (cells > 0) & (usual > 0))
        if not several.size or self._is_headed(*NET_HEADINGS, *UNIT_HEADINGS):
            by_name = self._is_headed(*NET_HEADINGS, *TOTAL_HEADINGS, *GROSS_HEADINGS)
            return PriceKind.TOTAL if by_name else PriceKind.UNIT, "going by the heading"
        nearer_by_ratio = cells[several] > usual[several] * np.sqrt(self.quantities[several])
        units = len(several) - (totals := int(nearer_by_ratio.sum()))
        if max(totals, units) < _CLEAR_MAJORITY * len(several):
            why = notice(
                "unit_or_total",
                "{heading} looks like a unit price in {units} rows and a line total in {totals}",
                heading=self.table.headings["price"],
                units=units,
                totals=totals,
            )
            raise self.table.question(int(several[0]), why)
        evidence = f"{max(totals, units):,} of {len(several):,} rows of two or more show it"
        return PriceKind.TOTAL if totals > units else PriceKind.UNIT, evidence

    def _single_prices(self, cells: Amounts) -> dict[str, float]:
        rows = np.flatnonzero(self.is_sale & (self.quantities == 1) & (cells > 0))
        rows = rows[np.argsort(self.items.of_rows[rows], kind="stable")]
        mentions, starts = np.unique(self.items.of_rows[rows], return_index=True)
        groups = zip(mentions.tolist(), np.split(cells[rows], starts[1:]), strict=False)
        return {self.items.mentions[n].id: float(np.median(prices)) for n, prices in groups}

    def _refuse_minor_units(self, cells: Amounts) -> None:
        whole, listed = 10**self.currency.decimals, self.menu.items
        scale = round(whole * self.currency.iso_scale)
        if self.table.options.minor_units is not None or scale == 1 or (cells % whole).any():
            return
        singles = self._single_prices(cells).items()
        ratios = [
            price / listed[id].price for id, price in singles if id in listed and listed[id].price
        ]
        if ratios and median(ratios) > scale / 2:
            name = self.table.headings["price"]
            why = notice("minor_units", "{name} is {n} times the menu's prices", name=name, n=scale)
            raise self.table.question(0, why)

    def _after_discounts(self, amounts: Amounts) -> Amounts:
        table, till = self.table, self.till or Till([])
        chosen = table.options.discounts or till.discounts
        if (till.is_net or self._is_headed(*NET_HEADINGS)) and chosen in (None, Discounts.INCLUDED):
            return amounts
        heading, may_be_total = table.headings["price"], not self._is_headed(*UNIT_HEADINGS)
        if may_be_total and not table.options.prices and self._is_order_total("price", 2):
            why = notice(
                "price_of_order",
                "{heading} is the same on every row of an order, so it may be the order's total",
                heading=heading,
            )
            raise table.question(0, why)
        if chosen is Discounts.INCLUDED:
            return amounts
        discounts = self._discounts(amounts)
        if chosen is None and "total" in table.cells and not self._is_order_total("total", 1):
            return self._as_totalled(amounts, (amounts - discounts).clip(0))
        for row in np.flatnonzero((discounts > 0) & self.is_sale)[:1]:
            if chosen is None and not self._is_headed(*GROSS_HEADINGS):
                why = notice(
                    "unclear_discount", "{name} may or may not include the discount", name=heading
                )
                raise table.question(row, why)
            name = table.headings["discount"]
            table.notice("discount_off", "{name} is taken off the prices.", name=name)
        if chosen is Discounts.PER_ORDER and "%" not in "".join(set(table.column("discount"))):
            discounts = self._shared_out(discounts, amounts)
        return (amounts - discounts).clip(0)

    def _shared_out(self, discounts: Amounts, amounts: Amounts) -> Amounts:
        """An order's one discount, whether it stands on each of its rows or on the first.

        Its rounding must stay as it is, so that a file gives the lines that are stored from it.
        """
        shares = np.zeros_like(discounts)
        for rows in self.orders:
            sold = [row for row in rows if self.is_sale[row]]
            if (total := amounts[sold].sum()) and (discount := discounts[sold].max()):
                running = _whole(amounts[sold].cumsum() * (discount / total))
                shares[sold] = np.diff(running, prepend=0)
        return shares

    def _as_totalled(self, amounts: Amounts, discounted: Amounts) -> Amounts:
        """A column of line totals shows whether the prices include their discounts."""
        totals, tax = self._column("total"), self._column("tax")
        found = np.where((totals == amounts) | (totals == amounts + tax), amounts, discounted)
        slack = np.where(self.quantities == 1, 0, np.ceil(self.quantities / 2))  # a rounded unit
        fits = (abs(totals - found) <= slack) | (totals == found + tax)
        for row in np.flatnonzero(~fits & self.is_sale)[:1]:
            total, name = self.table.headings["total"], self.table.headings["price"]
            why = notice("odd_total", "{total} does not follow from {name}", total=total, name=name)
            raise self.table.question(row, why)
        return np.where(abs(totals - found) <= slack, totals, found)

    def _discounts(self, amounts: Amounts) -> Amounts:
        table = self.table
        if "%" not in "".join([table.headings.get("discount", ""), *set(table.column("discount"))]):
            return self._column("discount")

        def share(cell: str) -> float:
            if not re.fullmatch(r"-?\d{0,3}([.,]\d+)? ?%?", cell):
                raise BadCell("not_a_percentage", "is not a percentage")
            return float("0" + cell.strip("-% ").replace(",", ".")) / 100

        return _whole(amounts * table.array("discount", share, float))

    def _with_tax(self, amounts: Amounts) -> Amounts:
        """Where menu prices include tax, a till still reports sales without it, as odd sums."""
        table, adds = self.table, self.table.options.add_tax
        if "tax" not in table.cells or adds is False:
            return amounts
        tax = self._column("tax")
        if adds is None:
            rows = np.flatnonzero(self.is_sale & (self.quantities == 1) & (tax > 0))
            pairs = Counter(zip(amounts[rows].tolist(), tax[rows].tolist(), strict=True))
            common = np.array([pair for pair, _ in pairs.most_common(20)]).reshape(-1, 2)
            adds = len(common) >= _ENOUGH_PRICES and (
                _round_share(common.sum(axis=1)) >= 0.9 > _round_share(common[:, 0]) + 0.2
            )
            if adds:
                name = table.headings["tax"]
                table.notice(
                    "tax_added", "{name} is added, as only then are the prices round.", name=name
                )
        return amounts + tax if adds else amounts

    def _column(self, name: str) -> Amounts:
        cells = set(self.table.column(name))
        if name == "tax" and not all(re.fullmatch(r"[^%]*\d[^%]*|", cell) for cell in cells):
            return np.zeros(len(self.table), np.int64)  # a rate or a class, and not money
        return np.abs(MoneyColumn(self.table, name, self.currency).amounts())

    def _is_order_total(self, name: str, values_needed: int) -> bool:
        cells, seen = self.table.cells[name], set()
        for rows in islice(self.orders, 20_000):
            if len(set(self.items.of_rows[rows].tolist())) > 1:
                if len(values := {cells[row] for row in rows} - {""}) > 1:
                    return False
                seen |= values
        return len(seen) >= values_needed

    def _is_headed(self, *headings: str) -> bool:
        return heading_key(self.table.headings["price"]) in map(heading_key, headings)


def _whole(amounts: NDArray[np.float64]) -> Amounts:
    return np.floor(amounts + 0.5).astype(np.int64)


def _round_share(prices: Amounts) -> float:
    return float(np.mean((prices % 5 == 0) | (prices % 50 == 49)))
