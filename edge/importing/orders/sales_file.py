"""A file of orders, whether a till or Maitre wrote it. It has a row for each line of an order."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from edge.core.errors import BadInput
from edge.core.settings import Settings
from edge.core.wording import Notice, notice
from edge.importing.catalogue import Catalogue
from edge.importing.orders import exported, order_rows, order_table, proposing, row_order
from edge.importing.orders.building import ROW, Orders
from edge.importing.orders.columns import LAYOUT, Till
from edge.importing.orders.pricing import AS_CHOSEN, Pricing
from edge.importing.orders.reused_ids import drop_reused_ids
from edge.importing.orders.row_kinds import STATUS_FIELDS, Kind, read_kinds, take_void_marks
from edge.importing.orders.sold_items import SoldItems
from edge.importing.tabular import dates, header, numbers
from edge.importing.tabular.header import Layout
from edge.importing.tabular.numbers import MoneyColumn
from edge.importing.tabular.options import NO_OPTIONS, Options, RowOrder
from edge.importing.tabular.sources import Source
from edge.importing.tabular.table import Table, read_table, refuse_any
from edge.menu.model.menu import Item
from edge.sales.model.records import Order

_NOT_LINES = {
    Kind.VOID: "void",
    Kind.NOTHING: "void",
    Kind.REFUNDED: "marked as refunded",
    Kind.MODIFIER: "a modifier or part, counted in its item's price",
    Kind.DISCOUNT: "a discount, taken off its order",
}


@dataclass(frozen=True)
class OrderFile:
    table: Table
    orders: Iterable[Order]  # oldest first, with the refunds and the void ones
    count: int  # a sale and its refund under one number count once
    items: list[tuple[str, Item]]  # with their categories, best sellers first
    has_prices: bool
    spellings: list[list[str]]  # different names that were read as one item


def layout_of(source: Source) -> Layout:
    if header.fits(source, exported.SESSIONS, NO_OPTIONS):
        raise BadInput(
            "sessions_as_orders", "{path}: these are tablets' sessions", path=source.path
        )
    is_ours = header.fits(source, exported.ORDERS, NO_OPTIONS)
    return exported.ORDERS if is_ours else LAYOUT


def read_sales(source: Source, settings: Settings, known: Catalogue, options: Options) -> OrderFile:
    if layout_of(source) is exported.ORDERS:
        table = read_table(source, exported.ORDERS, options)
        orders = exported.ExportedOrders(table, settings, known)
        table.notice("own_export", "It is an export of Maitre's.")
        return OrderFile(table, orders, len(orders.groups), orders.items.listed(), True, [])
    return _from_a_till(*order_table.read_order_table(source, options, known), settings, known)


def _from_a_till(
    table: Table, till: Till | None, settings: Settings, known: Catalogue
) -> OrderFile:
    has_prices, is_plain = "price" in table.cells, _plain_rows(table)
    is_void = take_void_marks(table)
    _release(table, "modifiers", "deferred", "fee", "void", "cancelled-at")
    times = dates.read_times(table, settings)
    _release(table, "date", "time", "zone")
    quantities = np.ones(len(table))
    if "quantity" in table.cells:
        quantities = table.array("quantity", numbers.read_quantity, float)
    prices = MoneyColumn(table, "price", settings.currency).amounts()
    drop_reused_ids(table, known, prices, quantities, times)
    items = SoldItems(table, known)
    _release(table, "item", "item-id", "token", "size", "category")
    kinds = read_kinds(table, items, known, quantities, prices, is_void)
    _release(table, "quantity", "parent", *STATUS_FIELDS)
    groups = order_rows.rows_of_each_order(table, times, kinds == Kind.SALE, items.of_rows)
    ids = table.take("order")
    quantities, rows = np.abs(quantities), np.empty(len(table), ROW)
    if has_prices:
        _require_prices(table, kinds, known, items)
        sales = kinds == Kind.SALE
        till = None if "price" in dict(table.options.columns) else till
        pricing = Pricing(
            table, till, settings.currency, known.menu, items, quantities, sales, groups
        )
        amounts = pricing.amounts(np.abs(prices))
        rows["amount"] = np.where((kinds == Kind.MODIFIER) & (prices < 0), -amounts, amounts)
        if sales.any() and not prices.any():
            raise table.question(0, _no_revenue(table))
    else:
        if not any(m.id in known.items or not m.name.isdecimal() for m in items.mentions):
            raise proposing.only_ids(table.path, table.headings["item"])
        listed = [known.items[m.id].price if m.id in known.items else 0 for m in items.mentions]
        prices = np.array(listed, np.int64)[items.of_rows]
        rows["amount"] = np.rint(prices * quantities * (kinds != Kind.MODIFIER))
        table.notice(
            "no_prices", "It has no prices: lines take the menu's price, or 0 where it has none."
        )
    rows["kind"], rows["mention"] = kinds, items.of_rows
    rows["portions"] = np.rint(quantities).clip(1)
    for kind, why in _NOT_LINES.items():
        table.skipped.update({why: count} if (count := int((kinds == kind).sum())) else {})
    table.cells.clear()
    unit_prices = rows["amount"] / rows["portions"]  # before modifiers and discounts are folded in
    orders = Orders(ids, rows, times, groups, items, known.menu, has_prices)
    sold = orders.groups.rows[rows["kind"][orders.groups.rows] == Kind.SALE]
    is_plain &= quantities == rows["portions"]
    items.note_sales(sold, unit_prices[sold], is_plain[sold])
    _find_row_order(table, orders, groups)
    return OrderFile(table, orders, len(groups), items.listed(), has_prices, items.spellings())


def _no_revenue(table: Table) -> Notice:
    heading = table.headings["price"]
    return notice("no_revenue", "{name} is 0 in every row, so there is no revenue", name=heading)


def _release(table: Table, *names: str) -> None:
    """A long file's columns are most of the memory that an import needs."""
    for name in names:
        table.cells.pop(name, None)


def _plain_rows(table: Table) -> NDArray[np.bool]:
    """Those whose price is likely the menu's."""
    modified = table.array("modifiers", lambda cell: cell.casefold() not in ("", "null"), bool)
    discounted = table.array("discount", lambda cell: bool(set(cell) & set("123456789")), bool)
    return np.asarray(~modified & ~discounted)


def _require_prices(
    table: Table, kinds: NDArray[np.int8], known: Catalogue, items: SoldItems
) -> None:
    """Only what is no sale of its own may leave its price out."""
    parts = {part for item in known.menu.items.values() for choice in item.parts for part in choice}
    is_part = np.array([mention.id in parts for mention in items.mentions])[items.of_rows]
    blank = table.array("price", lambda cell: not cell, bool)
    unpriced = np.flatnonzero(blank & ~is_part & np.isin(kinds, (Kind.SALE, Kind.REFUND)))
    refuse_any(table.error(row, table.about_empty("price")) for row in unpriced.tolist())


def _find_row_order(table: Table, orders: Orders, as_filed: order_rows.Groups) -> None:
    step, is_sale = row_order.sample_step(len(as_filed)), orders.rows["kind"] == Kind.SALE
    sampled = [rows[is_sale[rows]] for rows in orders.groups.arrays(step)]
    lines = iter(orders.lines(np.concatenate(sampled)))
    sample = [list(islice(lines, len(rows))) for rows in sampled]
    names = {mention.id: mention.name for mention in orders.items.mentions}
    chosen = table.options.row_order
    found, evidence = (chosen, AS_CHOSEN) if chosen else row_order.find_row_order(sample, names)
    how = "in the order of adding" if found is RowOrder.ADDED else "sorted"
    if not chosen and found is RowOrder.ADDED and row_order.is_shuffled(as_filed, orders.times):
        found, how, evidence = RowOrder.SORTED, "shuffled", "an order's rows are scattered"
    orders.in_adding_order = found is RowOrder.ADDED
    table.notice("row_order", "Rows are {how} ({evidence}).", how=how, evidence=evidence)
