"""What each car or party was shown at each basket, joined to how its order ended, as numbers.

A *glance* is one basket with its suggestions. What it led to is what the next basket gained, or
after the last one, the finished order.
"""

from collections.abc import Collection, Iterable, Sequence
from operator import sub
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.impressions.model import AnyImpression
from edge.suggesting.model.uplift.affinities import unpacked
from edge.suggesting.model.uplift.layout import ROLES, Layout, Numbers

# An offer's kind is its item's role, or one of these upgrades.
MEAL, LARGER = ROLES, ROLES + 1
KINDS = LARGER + 1
_MOST_ITEMS = 25  # a larger order is a party's, and would drown out the others

_GLANCE = np.dtype([("situation", "i2"), ("next", "i1", ROLES), ("later", "i1", ROLES)])
# How much the order grew from this basket to its end.
_GROWTH = ("growth_price", "f4"), ("growth_margin", "f4")
OFFER = np.dtype(
    [
        *((name, "i2") for name in ("situation", "item")),
        ("affinity", "f4"),  # NaN if the item was not among the likeliest
        *((name, "i1") for name in ("kind", "place", "turn", "repeats", "rivals", "taken")),
        ("replaced_price", "f4"),
        ("replaced_margin", "f4"),
        *_GROWTH,
    ]
)
# An item that was not shown, or with `ADDED` and `LISTED` both unset, one that does not count.
_CANDIDATE = np.dtype([("situation", "i2"), ("item", "i2"), ("affinity", "f2"), ("flags", "i1")])
LISTED, ADDED = 1, 2
_WISHED = np.dtype([("situation", "i2"), ("item", "i2"), *_GROWTH])  # added while others were shown
_CHANGE = np.dtype([("item", "i2"), ("removed", "?")])


class Visit(NamedTuple):
    """The arrays are kept as bytes, which are small and quick to join."""

    period: int
    is_control: bool
    first: int  # the situation before anything was shown
    glances: bytes
    offers: bytes
    candidates: bytes
    changes: bytes  # to its first basket
    wished: bytes


class Evidence(NamedTuple):
    """The visits' arrays, end to end."""

    visits: Sequence[Visit]
    glances: NDArray[np.void]
    offers: NDArray[np.void]
    candidates: NDArray[np.void]
    changes: NDArray[np.void]
    wished: NDArray[np.void]

    @classmethod
    def of(cls, visits: Sequence[Visit]) -> "Evidence":
        return cls(
            visits,
            np.frombuffer(b"".join([visit.glances for visit in visits]), _GLANCE),
            np.frombuffer(b"".join([visit.offers for visit in visits]), OFFER),
            np.frombuffer(b"".join([visit.candidates for visit in visits]), _CANDIDATE),
            np.frombuffer(b"".join([visit.changes for visit in visits]), _CHANGE),
            np.frombuffer(b"".join([visit.wished for visit in visits]), _WISHED),
        )

    @property
    def visits_of_offers(self) -> Numbers:
        return _owners([len(visit.offers) // OFFER.itemsize for visit in self.visits])

    @property
    def visits_of_changes(self) -> Numbers:
        return _owners([len(visit.changes) // _CHANGE.itemsize for visit in self.visits])


def passed_over(
    earlier: Iterable[tuple[Collection[str], Iterable[str]]], basket: Collection[str]
) -> dict[str, int]:
    """How often each item was shown on the way to this basket."""
    held, times = set(basket), dict[str, int]()
    for before, shown in earlier:
        if len(before) < len(held) and held.issuperset(before):
            for item in shown:
                times[item] = times.get(item, 0) + 1
    return times


def visit_of(
    layout: Layout, shown: Sequence[AnyImpression], sold: Collection[str], period: int = 0
) -> Visit | None:
    """`shown` is in turn. None where it says nothing of this arm."""
    # Of two answers for one basket, the later one stayed up.
    shown = list({frozenset(impression.basket): impression for impression in shown}.values())
    baskets = [set(layout.known(ids)) for ids in (*(one.basket for one in shown), sold)]
    ever = set[int]().union(*baskets)
    if not shown or len(ever) > _MOST_ITEMS or any(one.affinities is None for one in shown):
        return None
    rows = _Rows(layout, baskets)
    for turn, impression in enumerate(shown):
        earlier = passed_over(((one.basket, one.items) for one in shown[:turn]), impression.basket)
        rows.add(turn, impression, earlier)
    changes = [(item, False) for item in ever - baskets[0]]
    # What an upgrade replaced is taken off its worth, and is no loss of its own.
    changes += [(item, True) for item in ever - baskets[-1] - rows.replaced]
    lists = rows.glances, rows.offers, rows.candidates, changes, rows.wished
    shapes = _GLANCE, OFFER, _CANDIDATE, _CHANGE, _WISHED
    packed = (np.array(*table).tobytes() for table in zip(lists, shapes, strict=True))
    return Visit(period, not any(one.items for one in shown), layout.situation(baskets[0]), *packed)


class _Rows:
    """Of one visit. The last of `baskets` is the finished order."""

    def __init__(self, layout: Layout, baskets: list[set[int]]) -> None:
        self._layout, self._baskets = layout, baskets
        self.glances, self.offers, self.candidates, self.wished = (list[Any]() for _ in range(4))
        self.replaced: set[int] = set()

    def add(self, turn: int, shown: AnyImpression, earlier: dict[str, int]) -> None:
        layout, basket, last = self._layout, self._baskets[turn], self._baskets[-1]
        added, situation = self._baskets[turn + 1] - basket, layout.situation(basket)
        listed, later = unpacked(shown.affinities or b"", layout), last - basket - added
        self.glances.append((situation, _by_role(layout, added), _by_role(layout, later)))
        growth = tuple(map(sub, self._worths(last), self._worths(basket)))
        for item, kind, place, rivals, gone in _slate(layout, shown):
            how = kind, place, turn, earlier.get(shown.items[place], 0), rivals, item in added
            money = *self._worths(gone), *growth
            self.offers.append((situation, item, listed.get(item), *how, *money))
            self.replaced.update(gone if item in added else ())
        apart = basket.union(layout.known(shown.items))
        for item in {*listed, *added, *apart}:
            flags = 0 if item in apart else LISTED * (item in listed) + ADDED * (item in added)
            self.candidates.append((situation, item, listed.get(item, 0), flags))
        if shown.items:
            self.wished += [(situation, item, *growth) for item in added - apart]

    def _worths(self, items: Collection[int]) -> tuple[int, int]:
        menu = self._layout.menu
        return sum(map(menu.prices.item, items)), sum(map(menu.margins.item, items))


def kind_of(layout: Layout, item: int, replaces: Sequence[str]) -> int:
    menu, id = layout.menu, layout.menu.item_ids[item]
    if not replaces:
        return layout.fills[item][0]
    return LARGER if replaces[0] in menu.sizes_of(id) else MEAL


def _slate(layout: Layout, shown: AnyImpression) -> list[tuple[int, int, int, int, list[int]]]:
    """Each item, its kind, its place, how many others have its role, and what it replaces."""
    found = []
    for place, id in enumerate(shown.items):
        if (item := layout.numbers.get(id)) is not None:
            replaces = shown.replaces[place] if shown.replaces else ()
            found.append((item, kind_of(layout, item, replaces), place, layout.known(replaces)))
    rivals = _by_role(layout, (item for item, *_ in found))
    return [
        (i, kind, place, rivals[layout.fills[i][0]] - 1, gone) for i, kind, place, gone in found
    ]


def _by_role(layout: Layout, items: Iterable[int]) -> list[int]:
    counts = [0] * ROLES
    for item in items:
        counts[layout.fills[item][0]] += 1
    return counts


def _owners(lengths: list[int]) -> Numbers:
    return np.repeat(np.arange(len(lengths)), lengths)
