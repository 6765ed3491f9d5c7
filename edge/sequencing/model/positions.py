"""Positions in older versions of the menu, as those of today's dishes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from edge.impressions.model import ABSENT, Positions
from edge.menu.model.menu import Menu


class TodaysPositions:
    def __init__(self, places_in: Callable[[Menu], NDArray[np.intp]]) -> None:
        """`places_in` finds today's dishes in an older menu, as `Menu.places_in` does."""
        self._places_in = places_in
        self._by_version: dict[int, NDArray[np.intp]] = {}

    def of(self, positions: Positions, then: Menu) -> Positions:
        if then.version not in self._by_version:
            self._by_version[then.version] = self._places_in(then)
        today: Positions = np.append(positions, np.uint16(ABSENT))[self._by_version[then.version]]
        return today
