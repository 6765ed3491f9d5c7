"""A line's picks are its options and a meal's parts. A till's export has none.

So where two records are of one sale, the one that has picks lends them to the one that counts.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from edge.sales.model.records import Line, Order

# An item with the sorted ids of its options, and with those of its parts.
Variant = tuple[str, tuple[str, ...], tuple[str, ...]]
_Share = tuple[int, int]  # a lender's line by its index, and how many of its portions


def variant(line: Line) -> Variant:
    options, parts = (tuple(sorted(p.id for p in picked)) for picked in (line.options, line.parts))
    return line.item, options, parts


def variants(lines: Iterable[Line]) -> Counter[Variant]:
    """The portions of each."""
    sold: Counter[Variant] = Counter()
    for line in lines:
        sold[variant(line)] += line.quantity
    return sold


def has_picks(lines: Iterable[Line]) -> bool:
    return any(line.options or line.parts for line in lines)


def with_picks_of(order: Order, others: Iterable[Order]) -> Order:
    """From the first that has any, unless it has its own. No item's portions or total change."""
    lender = next((other for other in others if has_picks(other.lines + other.voided)), None)
    if lender is None or has_picks(order.lines + order.voided):
        return order
    lent = _lent(order.lines + order.voided, lender.lines + lender.voided)
    sold = len(order.lines)
    return replace(order, lines=_joined(lent[:sold]), voided=_joined(lent[sold:]))


def with_picks(lines: Sequence[Line], lender: Sequence[Line]) -> tuple[Line, ...]:
    """Likewise, for lines alone."""
    return tuple(lines) if has_picks(lines) else _joined(_lent(lines, lender))


def _joined(pieces: Iterable[list[Line]]) -> tuple[Line, ...]:
    return tuple(line for lines in pieces for line in lines)


def _lent(lines: Sequence[Line], lender: Sequence[Line]) -> list[list[Line]]:
    """What each line becomes. Portions pair off by price where they can, and then in order."""
    picked = {line.item for line in lender if line.options or line.parts}
    left = {n: abs(line.quantity) for n, line in enumerate(lender) if line.item in picked}
    shares: list[list[_Share]] = [[] for _ in lines]
    for by_price in (True, False):
        for line, own in zip(lines, shares, strict=True):
            wanted = abs(line.quantity) - sum(portions for _, portions in own)
            fitting = [n for n in left if lender[n].item == line.item and left[n]]
            for n in fitting:
                if wanted and (not by_price or lender[n].unit_price == line.unit_price):
                    own.append((n, taken := min(wanted, left[n])))
                    wanted, left[n] = wanted - taken, left[n] - taken
    return [
        list(_split(line, [(lender[n], portions) for n, portions in own]))
        for line, own in zip(lines, shares, strict=True)
    ]


def _split(line: Line, shares: list[tuple[Line, int]]) -> Iterator[Line]:
    """Its amount is shared out by the lender's prices, to the last cent."""
    if rest := abs(line.quantity) - sum(portions for _, portions in shares):
        shares = [*shares, (line, rest)]
    weights = [portions * max(like.unit_price, 1) for like, portions in shares]
    amount, weight_left, sign = line.amount, sum(weights), -1 if line.quantity < 0 else 1
    for (like, portions), weight in zip(shares, weights, strict=True):
        share = amount * weight // weight_left
        amount, weight_left = amount - share, weight_left - weight
        yield like._replace(quantity=sign * portions, amount=share)
