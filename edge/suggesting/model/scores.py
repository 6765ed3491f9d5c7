"""What every source of suggestions gives."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Items = tuple[str, ...]


class Scores(NamedTuple):
    """In proportion to each item's chance of coming next. 0 means that nothing is known."""

    items: Items
    values: NDArray[Any]

    def ranked(self) -> Iterator[str]:
        best_first = (-self.values).argsort(kind="stable")[: np.count_nonzero(self.values)]
        return map(self.items.__getitem__, best_first.tolist())

    def of(self, items: Items) -> NDArray[Any]:
        if items == self.items:
            return self.values
        places, known = _places(self.items, items)
        return np.asarray(self.values[places] * known)


@lru_cache(maxsize=16)
def _places(listed: Items, wanted: Items) -> tuple[NDArray[np.intp], NDArray[np.bool]]:
    numbers = {item: number for number, item in enumerate(listed)}
    places = np.array([numbers.get(item, -1) for item in wanted], np.intp)
    return places, places >= 0
