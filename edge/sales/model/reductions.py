"""What an order has lost, as lines: portions of an item, or with none, money off its price."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from edge.sales.model.picks import Variant, variant, variants
from edge.sales.model.records import Line, Order, quantities


def lost_between(before: Order, after: Order) -> Iterator[Line]:
    had, has = (() if order.abandoned else order.lines for order in (before, after))
    now = quantities(has)
    for item, portions in quantities(had).items():
        if portions > now[item]:
            yield Line(item, portions - now[item], 0)
        paid, pays = ([line for line in lines if line.item == item] for lines in (had, has))
        if (off := round(_money_off(paid, pays))) > 0:
            yield Line(item, 0, off)


def _money_off(paid: list[Line], pays: list[Line]) -> float:
    """On the portions of one item that were kept.

    Like is compared with like first, or taking off the one with extras would look like a discount.
    """
    before, after, off = _by_variant(paid), _by_variant(pays), 0.0
    alike = [(old, new) for old in before for new in after if old.variant == new.variant]
    for old, new in (*alike, *product(before, after)):
        kept = min(old.left, new.left)
        off += kept * (old.price - new.price)
        old.left, new.left = old.left - kept, new.left - kept
    return off


@dataclass
class _Portions:
    variant: Variant
    price: float  # the mean
    left: int


def _by_variant(lines: list[Line]) -> list[_Portions]:
    amounts: Counter[Variant] = Counter()
    for line in lines:
        amounts[variant(line)] += line.amount
    return [_Portions(v, amounts[v] / n, n) for v, n in variants(lines).items() if n]


def less(lost: list[Line], others: Iterable[Line]) -> list[Line]:
    taken = list(others)
    portions = quantities(lost) - quantities(taken)
    money = Counter(line for line in lost if not line.quantity) - Counter(taken)
    return [*(Line(item, count, 0) for item, count in portions.items()), *money.elements()]
