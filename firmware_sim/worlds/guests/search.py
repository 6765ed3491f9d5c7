"""Two ways to find the best order of one category's dishes."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from firmware_sim.worlds.tastes import Floats

Paths = NDArray[np.intp]  # (..., dishes): the dish in each slot


@cache
def subsets(size: int) -> NDArray[np.int64]:
    """(2 ** size, size): row n holds the bits of n."""
    return np.asarray(np.arange(2**size)[:, None] >> np.arange(size) & 1)


def best_path(gains: Floats) -> list[int]:
    """The order with the highest sum, where `gains[above, dish]` is for the set of those above."""
    members = subsets(size := gains.shape[1])
    ahead, following = np.zeros(2**size), np.zeros(2**size, int)
    for placed in reversed(range(size)):
        above = np.flatnonzero(members.sum(axis=1) == placed)
        totals = gains[above] + ahead[above[:, None] | 1 << np.arange(size)]
        totals[members[above] == 1] = -np.inf
        ahead[above], following[above] = totals.max(axis=1), totals.argmax(axis=1)
    path: list[int] = []
    while len(path) < size:
        path.append(int(following[sum(1 << dish for dish in path)]))
    return path


def climb(score: Callable[[Paths], Floats], starts: Iterable[Paths]) -> Paths:
    """From each start, make the best swap or move until none helps. The first wins a tie."""

    def summit(path: Paths) -> Paths:
        while True:
            scores = score(near := path[_neighbours(len(path))])
            if scores.max() - scores[0] <= 1e-12 * abs(scores[0]):
                return path
            path = near[scores.argmax()]

    summits = np.array([summit(start) for start in starts])
    return np.asarray(summits[score(summits).argmax()])


@cache
def _neighbours(size: int) -> Paths:
    """The order as it is, then with two dishes swapped or with one moved."""
    orders = {tuple(range(size)): None}
    for source, target in permutations(range(size), 2):
        swapped, moved = list(range(size)), list(range(size))
        swapped[source], swapped[target] = target, source
        moved.insert(target, moved.pop(source))
        orders |= {tuple(swapped): None, tuple(moved): None}
    return np.array(list(orders))
