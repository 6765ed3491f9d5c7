"""The log as arrays: a row for each board that a car saw, and for each item that matters there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.menu.model.menu import CategoryRole, Menu
from edge.menu.model.roles import role_of

Floats = NDArray[np.float64]
Flags = NDArray[np.bool]
_Row = tuple[object, ...]
_ROLES = list(CategoryRole)
_MAIN = _ROLES.index(CategoryRole.MAIN)
_MOST_OF_A_ROLE = 3


class Offer(NamedTuple):
    probability: float  # in its place
    replaces: tuple[str, ...] = ()


class Look(NamedTuple):
    """One board, as a car saw it. Every id is on the menu."""

    basket: tuple[str, ...]
    then: tuple[str, ...]  # the next basket, or the order
    shown: dict[str, Offer]
    picks: tuple[str, ...]  # what the other policy would have shown


class Visit(NamedTuple):
    looks: Sequence[Look]
    amounts: Mapping[str, int]  # of its order, by item
    is_control: bool  # it was shown nothing


_NOT_SHOWN = Offer(0)
_BOARD = np.dtype([("car", np.intp), ("shape", np.intp), ("to_come", float)])
_PAIR = np.dtype(
    [
        ("board", np.intp),
        ("item", np.intp),
        ("is_held", bool),
        ("is_pick", bool),
        ("probability", float),  # 0 if it was not shown
        ("is_added", bool),
        ("extra", float),  # its worth, less whatever left the basket as it came
        ("shape", np.intp),  # of the basket with it
    ]
)


@dataclass(frozen=True, eq=False)
class Table:
    """A basket's shape is how many items it has of each role.

    An item has no row where it was not held, picked, shown or added.
    """

    is_control: Flags  # for each car
    added: Floats  # what it spent beyond the basket that it had before any board
    boards: NDArray[np.void]
    pairs: NDArray[np.void]
    shapes: Floats  # (shapes, features)

    @classmethod
    def of(cls, visits: Sequence[Visit], menu: Menu) -> "Table":
        shapes, boards, pairs = _Shapes(menu), list[_Row](), list[_Row]()
        added = []
        for car, (looks, amounts, _) in enumerate(visits):
            added.append((spend := sum(amounts.values())) - _worth(looks[0].basket, menu, {}))
            for look in looks:
                pairs += ((len(boards), *pair) for pair in _pairs(look, amounts, menu, shapes))
                to_come = spend - _worth(look.basket, menu, amounts)
                boards.append((car, shapes.number(look.basket), to_come))
        cars = np.array([visit.is_control for visit in visits], bool), np.array(added, float)
        return cls(*cars, np.array(boards, _BOARD), np.array(pairs, _PAIR), shapes.features())

    @cached_property
    def is_blank(self) -> Flags:
        """For each board: it is a control's."""
        return np.asarray(self.is_control[self.boards["car"]])

    def earlier(self, flags: Flags) -> Flags:
        """For each of `pairs`: the flag was set for its item at one of its car's earlier boards."""
        boards, items = self.pairs["board"], self.pairs["item"]
        keys = self.boards["car"][boards] * (items.max() + 1) + items
        which = np.unique(keys, return_inverse=True)[1]
        firsts = np.full(which.max() + 1, len(self.boards))
        np.minimum.at(firsts, which[flags], boards[flags])
        return np.asarray(firsts[which] < boards)


class _Shapes:
    def __init__(self, menu: Menu) -> None:
        self._menu, self._numbers = menu, dict[tuple[int, ...], int]()
        self._roles, self.number = cache(self._roles_of), cache(self._number)

    def _number(self, basket: tuple[str, ...]) -> int:
        roles = [role for item in basket for role in self._roles(item)]
        counts = tuple(min(roles.count(role), _MOST_OF_A_ROLE) for role in range(len(_ROLES)))
        return self._numbers.setdefault(counts, len(self._numbers))

    def features(self) -> Floats:
        """For each role: whether the basket has one, and whether each main has one."""
        counts = np.array(list(self._numbers), float).reshape(-1, len(_ROLES))
        mains = counts[:, [_MAIN]]
        return np.hstack([np.ones_like(mains), mains, counts > 0, counts >= mains.clip(1)])

    def _roles_of(self, item: str) -> list[int]:
        """A meal counts as its parts."""
        menu = self._menu
        parts = [part[0] for part in menu.items[item].parts if part and part[0] in menu.items]
        return [_ROLES.index(role_of(menu, menu.homes[id])) for id in parts or [item]]


def _pairs(look: Look, amounts: Mapping[str, int], menu: Menu, shapes: _Shapes) -> Iterator[_Row]:
    for item in dict.fromkeys((*look.basket, *look.then, *look.shown, *look.picks)):
        probability, replaces = look.shown.get(item, _NOT_SHOWN)
        is_held, extra, shape = item in look.basket, 0, 0
        if is_added := item in look.then and not is_held:
            kept = [id for id in look.basket if id in look.then and id not in replaces]
            gone = [id for id in look.basket if id not in kept]
            extra = _worth([item], menu, amounts) - _worth(gone, menu, {})
            shape = shapes.number((*kept, item))
        is_pick = item in look.picks and not replaces  # as an upgrade it is another offer
        yield menu.item_numbers[item], is_held, is_pick, probability, is_added, extra, shape


def _worth(basket: Sequence[str], menu: Menu, amounts: Mapping[str, int]) -> int:
    """The log has no quantities, so an item counts for all that the order spent on it."""
    return sum(amounts.get(item, menu.items[item].price) for item in basket)
