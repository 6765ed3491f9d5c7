"""Four correlations between each dish's position and one target, kept as exact running sums.

All four follow from a few whole numbers for each dish. One session changes them by amounts that
depend only on how many other sessions, at each position, lie below, level with and above its
target value. So a session can be added or taken back without sorting, and nothing drifts.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.restaurant.sequence import ABSENT, Positions
from edge.restaurant.targets import Coefficient

# (dishes, positions): how many sessions showed each dish at each position. Column 0 stays empty.
Histogram = NDArray[np.int64]
Values = NDArray[np.float64]

# Scaled by this, any realistic float is a whole number, and Python's integers add it exactly.
_WHOLE = 2.0**80


class Tally:
    def __init__(self, dishes: int, width: int) -> None:
        self.counts: Histogram = np.zeros((dishes, width), np.int64)
        # Spearman. A session's centred rank is (sessions below it) - (sessions above it).
        self._rank_sums = np.zeros((dishes, width), np.int64)
        self._tie_cubes = np.zeros(dishes, np.int64)  # the sum of t^3 - t over groups of t ties
        # Kendall and gamma, in pairs of sessions.
        self._net_concordant = np.zeros(dishes, np.int64)
        self._untied_pairs = np.zeros(dishes, np.int64)
        self._tied_on_target = np.zeros(dishes, np.int64)
        # Pearson, with x the position and y the target.
        self._sum_y, self._sum_yy, self._sum_xy = np.zeros((3, dishes), object)
        self._dishes, self._places = np.arange(dishes), np.arange(width)

    @property
    def sessions(self) -> NDArray[np.int64]:
        """For each dish, the number of sessions that showed it."""
        return np.asarray(self.counts.sum(axis=1))

    def count(self, positions: Positions, sign: int) -> None:
        self.counts[self._dishes, positions] += sign * (positions != ABSENT)

    def pair(
        self, positions: Positions, value: float, below: Histogram, level: Histogram, sign: int
    ) -> None:
        """Pair one session with all that are in `counts` (sign 1), or undo that (sign -1)."""
        x, weight = positions.astype(np.int64), sign * (positions != ABSENT)
        own = (self._dishes, x)
        unequal = self.counts - level
        lead = (unequal - 2 * below) * weight[:, None]  # sessions above, less sessions below
        ties = level.sum(axis=1)

        self._rank_sums += lead
        self._rank_sums[own] -= lead.sum(axis=1)
        self._tie_cubes += weight * 3 * ties * (ties + 1)

        self._net_concordant += (np.sign(self._places - x[:, None]) * lead).sum(axis=1)
        self._untied_pairs += weight * (unequal.sum(axis=1) - unequal[own])
        self._tied_on_target += weight * ties

        y, shown = round(value * _WHOLE), x != ABSENT
        np.add(self._sum_y, np.array(sign * y, object), out=self._sum_y, where=shown)
        np.add(self._sum_yy, np.array(sign * y * y, object), out=self._sum_yy, where=shown)
        self._sum_xy += (np.arange(len(self._places), dtype=object) * (sign * y))[x]

    def coefficient(self, which: Coefficient) -> Values:
        """One value for each dish; NaN where its position or its target never varied."""
        match which:
            case Coefficient.PEARSON:
                return self._pearson()
            case Coefficient.SPEARMAN:
                return self._spearman()
            case Coefficient.KENDALL:
                return self._kendall()
            case Coefficient.GAMMA:
                return _ratio(self._net_concordant, self._untied_pairs, self._untied_pairs)

    def _pearson(self) -> Values:
        n, sum_x = self.sessions, self.counts @ self._places
        return _ratio(
            n * self._sum_xy - sum_x * self._sum_y,
            n * (self.counts @ self._places**2) - sum_x**2,
            n * self._sum_yy - self._sum_y**2,
        )

    def _spearman(self) -> Values:
        n = self.sessions
        position_ranks = 2 * self.counts.cumsum(axis=1) - self.counts - n[:, None]
        return _ratio(
            (position_ranks * self._rank_sums).sum(axis=1),
            (position_ranks**2 * self.counts).sum(axis=1),
            (n**3 - n - self._tie_cubes) // 3,
        )

    def _kendall(self) -> Values:
        n = self.sessions
        pairs = n * (n - 1) // 2
        tied_on_position = (self.counts * (self.counts - 1) // 2).sum(axis=1)
        return _ratio(self._net_concordant, pairs - tied_on_position, pairs - self._tied_on_target)


def _ratio(joint: NDArray[Any], spread_x: NDArray[Any], spread_y: NDArray[Any]) -> Values:
    scale = np.sqrt(spread_x.astype(float) * spread_y.astype(float))
    ratio = np.divide(joint.astype(float), scale, out=np.full(len(scale), np.nan), where=scale > 0)
    return np.asarray(np.clip(ratio, -1, 1))
