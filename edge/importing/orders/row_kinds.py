"""Whether a row is a sale, or something done to one."""

import re
from collections import Counter
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from edge.core.errors import BadCell
from edge.core.wording import short_list
from edge.importing.catalogue import Catalogue
from edge.importing.orders import words
from edge.importing.orders.sold_items import Mention, SoldItems
from edge.importing.tabular.cells import is_blank, is_missing
from edge.importing.tabular.header import heading_key
from edge.importing.tabular.table import Table, read_flag


class Kind(IntEnum):
    """Where a row's columns disagree, the later kind wins."""

    SALE = 0
    MODIFIER = 1  # or a meal's part: its amount belongs to the line above
    DISCOUNT = 2  # on the whole order
    DISCOUNT_BACK = 3  # a refund does not pay back what a discount took off
    REFUND = 4
    REFUNDED = 5  # a sale that is marked so
    VOID = 6
    NOTHING = 7  # a void modifier, or the other half of a void


ORDER_STATUSES = ("status", "payment-status", "event")
STATUS_FIELDS = (*ORDER_STATUSES, "type")
_WORDS = {
    Kind.VOID: r".*(cancel|(?<!a)void|fail|delet|declin|reject|abandon|storn|annul).*",
    Kind.REFUNDED: r"(wc-|order.|fully.)?refunded|returned",
    Kind.REFUND: r"(partial.)?refund|return",
    Kind.DISCOUNT: r"discount|coupon",
    Kind.MODIFIER: r"modifier|mod|option|add.?on|(combo|meal).(part|component)|component",
}
_OMISSION = re.compile(r"(no|without|hold) \D", re.IGNORECASE)
_ADDITION = re.compile(r"(extra|add|less|sub) \D", re.IGNORECASE)  # a modifier only if it is free
_INDENTED = re.compile(r"[-+>\u21b3]+ ?[^\W\d]")
_STARRED = re.compile(r"\*+ ?[^\W\d][^*]*")  # a modifier, or a special
_VOIDED = re.compile(r" ?[(\[](void(ed)?|cancell?ed|anulado|annulé|storniert)[)\]]$", re.IGNORECASE)
_OF_WORDS = {"void": Kind.VOID, "refund": Kind.REFUND, "refunded": Kind.REFUNDED}
_DISCOUNT = re.compile(r"\b(discount|coupon|voucher|promo(tion)?)\b|% off", re.IGNORECASE)
_ONLY_A_DISCOUNT = re.compile(r"discounts?", re.IGNORECASE)


def take_void_marks(table: Table) -> NDArray[np.bool]:
    """Square has its mark at the end of the item's name, which loses it here."""
    is_void = table.array("void", _read_void, bool)
    is_void |= table.array("cancelled-at", lambda cell: not is_missing(cell), bool)
    if (in_name := table.array("item", lambda cell: bool(_VOIDED.search(cell)), bool)).any():
        table.cells["item"] = table.parse("item", partial(_VOIDED.sub, ""))
    return np.asarray(is_void | in_name)


def read_kinds(
    table: Table,
    items: SoldItems,
    known: Catalogue,
    quantities: NDArray[np.float64],
    prices: NDArray[np.int64],
    is_void: NDArray[np.bool],
) -> NDArray[np.int8]:
    columns = np.array([table.array(n, partial(_stated, n), np.int8) for n in STATUS_FIELDS])
    stated = np.where(is_void, Kind.VOID, columns.max(axis=0)).astype(np.int8)
    _note_unknown_statuses(table, stated == Kind.SALE)
    is_back = (quantities < 0) | (stated == Kind.REFUND)
    negative, mentions = is_back | (prices < 0), items.of_rows

    def of_rows(test: Callable[[Mention], object]) -> NDArray[np.bool]:
        """Nothing that is on the menu is taken for anything else."""
        found = [m.id not in known.menu.items and bool(test(m)) for m in items.mentions]
        return np.array(found)[mentions]

    is_modifier = (stated == Kind.MODIFIER) | table.array("parent", _has_parent, bool)
    is_modifier |= of_rows(
        lambda m: _INDENTED.match(m.name) or m.category.casefold() == "modifiers"
    )
    if (is_starred := of_rows(lambda m: _STARRED.fullmatch(m.name))).any():
        usual = np.median(prices[~is_starred]) if not is_starred.all() else 0
        is_modifier |= is_starred & (prices <= usual / 2)
    is_modifier |= of_rows(lambda m: _OMISSION.match(m.name)) & (prices == 0)
    is_modifier |= (
        of_rows(lambda m: _ADDITION.match(m.name)) & (prices == 0) & ("price" in table.cells)
    )
    sold = {items.mentions[n].id for n in set(mentions[~negative & (prices > 0)].tolist())}
    lowers = (prices < 0) & ~is_back
    is_discount = (stated == Kind.DISCOUNT) | of_rows(lambda m: _ONLY_A_DISCOUNT.fullmatch(m.name))
    is_discount |= lowers & of_rows(lambda m: _could_be_discount(m, sold))
    is_discount |= np.isin(mentions, mentions[is_discount & lowers])
    # Where discounts are written as negative, a positive one undoes one.
    undoes = is_back | ((prices > 0) & np.isin(mentions, mentions[lowers]))

    kinds = np.where(negative, Kind.REFUND, Kind.SALE).astype(np.int8)
    kinds[is_discount] = np.where(undoes[is_discount], Kind.DISCOUNT_BACK, Kind.DISCOUNT)
    kinds[is_modifier & ~is_back] = Kind.MODIFIER
    # A refund that was called off undoes no sale.
    kinds[(stated == Kind.VOID) & (columns == Kind.REFUND).any(axis=0)] = Kind.NOTHING
    _cancel(table, kinds, stated, mentions)
    return kinds


def _cancel(
    table: Table, kinds: NDArray[np.int8], stated: NDArray[np.int8], mentions: NDArray[np.int32]
) -> None:
    """A negative void row counts only where the sale that it undoes is not marked void itself."""
    reversals = np.flatnonzero((stated == Kind.VOID) & (kinds == Kind.REFUND))
    marked = (stated >= Kind.REFUNDED) & (kinds == Kind.SALE)
    kinds[(stated == Kind.VOID) & ~marked] = Kind.NOTHING
    kinds[marked] = stated[marked]
    if not reversals.size:
        return
    numbers = table.cells["order"]
    wanted = {numbers[row] for row in reversals}
    rows = [row for row, number in enumerate(numbers) if number in wanted]
    lines = Counter((kinds[row], numbers[row], mentions[row]) for row in rows)
    with_sales = {numbers[row] for row in rows if kinds[row] == Kind.SALE}
    sold = set(mentions[kinds == Kind.SALE].tolist())
    for row in reversals.tolist():
        line = numbers[row], mentions[row]
        if lines[Kind.VOID, *line] > 0:
            lines[Kind.VOID, *line] -= 1
        elif lines[Kind.SALE, *line] or (line[0] not in with_sales and line[1] in sold):
            kinds[row] = Kind.REFUND


def _could_be_discount(mention: Mention, sold: set[str]) -> bool:
    is_refund = "refund" in mention.name.casefold()
    return bool(_DISCOUNT.search(mention.name)) or not (mention.id in sold or is_refund)


def _note_unknown_statuses(table: Table, is_sale: NDArray[np.bool]) -> None:
    for name in ORDER_STATUSES:
        counts = Counter(compress(table.cells.get(name, ()), is_sale))
        unknown = [c for c in counts if c and heading_key(c) not in words.STATUSES]
        if unknown and len(counts) > 1:
            table.notice(
                "unknown_statuses",
                "Counted as sales, though {heading} says: {listed}.",
                heading=table.headings[name],
                listed=short_list([f"{cell[:30]} ({counts[cell]:,})" for cell in unknown]),
            )


def kind_named(cell: str) -> Kind:
    for kind, pattern in _WORDS.items():
        if re.fullmatch(pattern, cell, re.IGNORECASE):
            return kind
    return _OF_WORDS.get(words.STATUSES.get(heading_key(cell), ""), Kind.SALE)


def _stated(field: str, cell: str) -> Kind:
    if (kind := kind_named(cell)) is Kind.SALE and "refund" in cell.casefold():
        raise BadCell("vague_refund", "does not say how much was refunded", name=field)
    return kind


def _read_void(cell: str) -> bool:
    try:
        return _stated("void", cell) >= Kind.REFUNDED or read_flag(cell)
    except ValueError:
        raise BadCell("unclear_void", "is neither true nor false") from None


def _has_parent(cell: str) -> bool:
    return not is_blank(cell) and cell.casefold() not in ("0", "n", "no", "false")
