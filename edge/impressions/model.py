"""The ranking that one session was given, and what was suggested to one car or party."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from edge.menu.model.menu import Mask, Menu, Ranking

Positions = NDArray[np.uint16]
ABSENT = 0
# In place of an arm, while the owner's switch keeps sessions out of the experiment.
SWITCHED_OFF = "off"


@dataclass(frozen=True, eq=False, slots=True)
class Sequence:
    id: str
    device: int
    session: str
    served_at: datetime
    period: int
    arm: str
    menu: Menu
    # Sold-out dishes have a place too, so that they can come back without moving the others.
    ranking: Ranking
    # The items that the rules kept out of the first answer.
    withheld: frozenset[str]
    # Drawn wholly at random.
    shuffled: bool = False
    # The arm that the session was assigned to, if that arm had been stopped.
    instead_of: str | None = None
    # The categories that were outside their hours in the first answer.
    closed: frozenset[str] = frozenset()
    # Indexes of the dishes that the owner had placed, and not the arm.
    held: tuple[int, ...] = ()

    def first_positions(self) -> Positions:
        """For each of `menu.listings`, its place in its category when first served, from 1."""
        served = np.ones(len(self.ranking), bool)
        if self.withheld or self.closed:
            served[:] = [
                item not in self.withheld and category not in self.closed
                for category, item in self.menu.listings
            ]
        return positions_in(self.menu, self.ranking, served)


def positions_in(menu: Menu, ranking: Ranking, served: Mask) -> Positions:
    ranked = ranking[served[ranking]]
    category = menu.category_numbers[ranked]
    positions = np.full(len(ranking), ABSENT, np.uint16)
    positions[ranked] = np.arange(len(ranked)) - np.searchsorted(category, category) + 1
    return positions


class TodaysPositions:
    """Positions in older versions of the menu, as those of today's dishes."""

    def __init__(self, places_in: Callable[[Menu], NDArray[np.intp]]) -> None:
        """`places_in` finds today's dishes in an older menu, as `lineage.places_in` does."""
        self._places_in = places_in
        self._by_version: dict[int, NDArray[np.intp]] = {}

    def of(self, positions: Positions, then: Menu) -> Positions:
        if then.version not in self._by_version:
            self._by_version[then.version] = self._places_in(then)
        today: Positions = np.append(positions, np.uint16(ABSENT))[self._by_version[then.version]]
        return today


class Exposure(NamedTuple):
    """The key of its order, and the arm whose suggestions it gets."""

    number: str
    business_day: date
    period: int
    arm: str
    instead_of: str | None  # the arm that it was assigned to, if that arm had been stopped


class Party(NamedTuple):
    """The key of its session, and the arm whose suggestions its tablet gets."""

    device: int
    session: str
    arm: str


Viewer = TypeVar("Viewer", bound=Exposure | Party)


class Impression(NamedTuple, Generic[Viewer]):
    exposure: Viewer
    basket: tuple[str, ...]
    items: tuple[str, ...]
    source: str
    # Of each item at its place, given those before it. Empty for an arm that draws nothing.
    probabilities: tuple[float, ...] = ()
    replaces: tuple[tuple[str, ...], ...] = ()  # for each item. Empty if none is an upgrade.
    affinities: bytes | None = None  # how well the likeliest items suited this basket
    value: int | None = None  # of the basket, at the menu's prices. Only a car's first is kept.

    def by_place(self) -> tuple[tuple[float, ...], tuple[tuple[str, ...], ...]]:
        """`probabilities` and `replaces`, with an entry for every item."""
        places = len(self.items)
        return self.probabilities or (1,) * places, self.replaces or ((),) * places


AnyImpression = Impression[Exposure] | Impression[Party]
