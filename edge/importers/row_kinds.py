"""Whether a row is a sale, or something done to one."""

import re
from collections import Counter
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from edge.importers.catalogue import Catalogue
from edge.importers.sold_items import Mention, SoldItems
from edge.importers.table import Table, read_flag


class Kind(IntEnum):
    SALE = 0
    MODIFIER = 1  # or a meal's part: its amount belongs to the line above
    DISCOUNT = 2  # on the whole order
    REFUND = 3
    REFUNDED = 4  # only while the kinds are being worked out
    VOID = 5
    NOTHING = 6  # a void modifier, or the other half of a void


_WORDS = {
    Kind.VOID: r"cancell?ed|void(ed)?|failed|deleted|declined|rejected|abandoned|storno|storniert",
    Kind.REFUNDED: r"(fully.)?refunded|returned",
    Kind.REFUND: r"(partial.)?refund|return",
    Kind.DISCOUNT: r"discount|coupon",
    Kind.MODIFIER: r"modifier|mod|option|add.?on|(combo|meal).(part|component)|component",
}
_OMISSION = re.compile(r"(no|without|hold) \D", re.IGNORECASE)
_ADDITION = re.compile(r"(extra|add|less|sub) \D", re.IGNORECASE)  # a modifier only if it is free
_INDENTED = re.compile(r"[-+>*\u21b3]+ ?[^\W\d]")
_DISCOUNT = re.compile(r"\b(discount|coupon|voucher|promo(tion)?)\b|% off", re.IGNORECASE)
_ONLY_A_DISCOUNT = re.compile(r"discounts?", re.IGNORECASE)


def read_kinds(
    table: Table,
    items: SoldItems,
    known: Catalogue,
    quantities: NDArray[np.float64],
    prices: NDArray[np.int64],
) -> NDArray[np.int8]:
    stated = np.maximum(*(table.array(name, _stated, np.int8) for name in ("status", "type")))
    stated[table.array("void", _read_void, bool)] = Kind.VOID
    negative, mentions = (quantities < 0) | (prices < 0), items.of_rows
    cancelled = stated >= Kind.REFUNDED
    sold = set(mentions[(prices > 0) & (quantities > 0)].tolist())
    sold_ids = {items.mentions[mention].id for mention in sold} | known.menu.items.keys()

    def named(test: "re.Pattern[str]", whole: bool = False) -> NDArray[np.bool]:
        def matches(mention: Mention) -> bool:
            found = (test.fullmatch if whole else test.match)(mention.name)
            return bool(found) and mention.id not in known.menu.items

        return np.array(list(map(matches, items.mentions)))[mentions]

    is_modifier = (stated == Kind.MODIFIER) | table.array("parent", _has_parent, bool)
    is_modifier |= named(_INDENTED) | (named(_OMISSION) & (prices == 0))
    is_modifier |= named(_ADDITION) & (prices == 0) & ("price" in table.cells)
    is_modifier |= np.array([m.category.casefold() == "modifiers" for m in items.mentions])[
        mentions
    ]
    never_sold = np.array([_could_be_discount(m, sold_ids) for m in items.mentions])[mentions]
    is_discount = (stated == Kind.DISCOUNT) | named(_ONLY_A_DISCOUNT, whole=True)
    is_discount |= (prices < 0) & (quantities > 0) & never_sold

    kinds = np.where(negative, Kind.REFUND, Kind.SALE).astype(np.int8)
    kinds[is_discount] = Kind.DISCOUNT
    kinds[is_modifier & (quantities > 0)] = Kind.MODIFIER
    kinds[stated == Kind.REFUND] = Kind.REFUND
    kinds[cancelled] = np.where((kinds == Kind.SALE)[cancelled], Kind.VOID, Kind.NOTHING)
    if (reversals := np.flatnonzero(cancelled & negative & ~is_discount)).size:
        kinds[_unpaired(table, reversals, kinds, stated, mentions)] = Kind.REFUND
    return kinds


def _unpaired(
    table: Table,
    reversals: NDArray[np.intp],
    kinds: NDArray[np.int8],
    stated: NDArray[np.int8],
    mentions: NDArray[np.int32],
) -> list[int]:
    """The negative void rows that cancel a row which is not marked void itself."""
    numbers = table.cells["order"]
    wanted = {(numbers[row], mentions[row]) for row in reversals}
    rows = np.flatnonzero(np.isin(mentions, mentions[reversals])).tolist()
    keys = ((kinds[row], numbers[row], mentions[row]) for row in rows)
    lines = Counter(key for key in keys if key[1:] in wanted)
    refunded = Counter(mentions[(kinds == Kind.VOID) & (stated == Kind.REFUNDED)].tolist())
    found = []
    for row in reversals.tolist():
        line, is_refund = (numbers[row], mentions[row]), stated[row] == Kind.REFUNDED
        if lines[Kind.VOID, *line] > 0:
            lines[Kind.VOID, *line] -= 1
        elif is_refund and refunded[line[1]] > 0:
            refunded[line[1]] -= 1
        elif is_refund or lines[Kind.SALE, *line]:
            found.append(row)
    return found


def _could_be_discount(mention: Mention, sold: set[str]) -> bool:
    is_refund = "refund" in mention.name.casefold()
    return bool(_DISCOUNT.search(mention.name)) or not (mention.id in sold or is_refund)


def _stated(cell: str) -> Kind:
    for kind, words in _WORDS.items():
        if re.fullmatch(words, cell, re.IGNORECASE):
            return kind
    if "refund" in cell.casefold():
        remedy = "to count such orders in full, less any negative rows, pass --column status="
        raise ValueError(f"does not say how much was refunded; {remedy}")
    return Kind.SALE


def _read_void(cell: str) -> bool:
    try:
        return _stated(cell) >= Kind.REFUNDED or read_flag(cell)
    except ValueError:
        raise ValueError("is neither true nor false; to ignore it, pass --column void=") from None


def _has_parent(cell: str) -> bool:
    return cell.casefold() not in ("", "-", "0", "n", "no", "false", "none", "null")
