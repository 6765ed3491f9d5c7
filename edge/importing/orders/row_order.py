"""Whether an order's rows are in the order of adding, or were merely sorted by the till.

A model that learned from rows sorted by price would conclude that the next item costs more.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from edge.importing.orders.order_rows import Groups
from edge.importing.tabular.dates import Times
from edge.importing.tabular.options import RowOrder
from edge.sales.model.records import Line

# High, since orders typed by hand lean one way too: a main tends to come before its cheaper side.
_SORTED_SHARE = 0.9
_FIXED_SHARE = 0.97
_ENOUGH_PAIRS = 30
_ENOUGH_ORDERS = 5_000


class Finding(NamedTuple):
    order: RowOrder
    evidence: str


def sample_step(orders: int) -> int:
    """Every so many orders are enough to go by."""
    return orders // _ENOUGH_ORDERS + 1


def find_row_order(orders: Iterable[Sequence[Line]], names: dict[str, str]) -> Finding:
    several = [lines for lines in orders if len({line.item for line in lines}) > 1]
    if not several:
        return Finding(RowOrder.ADDED, "no order has two different items")
    keys: dict[str, Callable[[Line], Any]] = {
        "price": lambda line: line.amount / line.quantity,
        "line total": lambda line: line.amount,
        "name": lambda line: names[line.item].casefold(),
        "id": lambda line: line.item,
        "id number": lambda line: int(line.item) if line.item.isdecimal() else 0,
    }
    for label, key in keys.items():
        if (share := _share_sorted(several, key)) >= _SORTED_SHARE:
            return Finding(RowOrder.SORTED, f"by {label} in {share:.1%} of orders")
    if _share_of_fixed_pairs(several) >= _FIXED_SHARE:
        return Finding(RowOrder.SORTED, "two items nearly always come in the same order")
    return Finding(RowOrder.ADDED, "they follow no price, name, id or fixed list")


def is_shuffled(groups: Groups, times: Times) -> bool:
    """Tables that order at once interleave too, but then the file still runs with the clock."""
    steps = np.delete(np.diff(groups.rows), groups.bounds[1:-1] - 1)
    if len(steps) < _ENOUGH_PAIRS or (steps == 1).mean() > 0.5:
        return False
    ticks = np.diff(times.at)
    rising = (ticks[ticks != 0] > 0).mean() if ticks.any() else 0.5
    return bool(max(rising, 1 - rising) < _SORTED_SHARE)


def _share_sorted(orders: list[Sequence[Line]], key: Callable[[Line], Any]) -> float:
    """Of the orders in which the key varies, the share that run the more common way."""
    varied = [keys for lines in orders if len(set(keys := list(map(key, lines)))) > 1]
    if len(varied) * 2 < len(orders):
        return 0
    rising = sum(keys == sorted(keys) for keys in varied)
    falling = sum(keys == sorted(keys, reverse=True) for keys in varied)
    return max(rising, falling) / len(varied)


def _share_of_fixed_pairs(orders: list[Sequence[Line]]) -> float:
    """How often two orders with the same neighbours agree on which comes first.

    This catches a key that the file does not show, such as the till's own item number.
    """
    baskets = (dict.fromkeys(line.item for line in lines) for lines in orders)
    pairs = Counter(pair for basket in baskets for pair in pairwise(basket))
    if sum(count > 1 for count in pairs.values()) < _ENOUGH_PAIRS:
        return 0
    agreeing = sum(count * (count - 1) for count in pairs.values())
    opposed = sum(count * pairs[second, first] for (first, second), count in pairs.items())
    return agreeing / (agreeing + opposed)
