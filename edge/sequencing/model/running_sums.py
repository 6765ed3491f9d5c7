"""Four correlations between each dish's position and one target, kept as exact running sums.

All four follow from a few whole numbers for each dish. One session changes them by amounts that
depend only on how many other sessions, at each position, lie below, level with and above its
target value. So a session can be added or taken back without sorting, and nothing drifts.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.experiments.model.targets import Coefficient
from edge.impressions.model import ABSENT, Positions

# (dishes, positions): how many sessions showed each dish at each position. Column 0 stays empty.
Histogram = NDArray[np.int64]
Values = NDArray[np.float64]

# Scaled by this, any realistic float is a whole number, and Python's integers add it exactly.
_WHOLE = 2.0**80


class RunningSums:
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

    @classmethod
    def of(cls, positions: Positions, values: Values, width: int) -> "RunningSums":
        """Many sessions at once. `positions` is (sessions, dishes); a NaN value leaves one out."""
        rows = np.argsort(values)[: np.isfinite(values).sum()]
        _, levels = np.unique(values[rows], return_inverse=True)
        y = np.array([round(value * _WHOLE) for value in values[rows].tolist()], object)
        sums, yy = cls(positions.shape[1], width), y * y
        all_y, all_yy = y.sum(), yy.sum()
        for dish in range(positions.shape[1]):
            shown, absent = np.flatnonzero(x := positions[rows, dish]), x == ABSENT
            sums._set_ranks(dish, x[shown], levels[shown])
            sums._sum_y[dish], sums._sum_yy[dish] = (
                all_y - y[absent].sum(),
                all_yy - yy[absent].sum(),
            )
            sums._sum_xy[dish] = y @ x.astype(object) if len(y) else 0
        return sums

    def _set_ranks(self, dish: int, x: Positions, levels: NDArray[np.intp]) -> None:
        """`levels` numbers the distinct target values in rising order."""
        n, width, ties = len(x), len(self._places), np.bincount(levels)
        self.counts[dish] = np.bincount(x, minlength=width)
        ranks = 2 * ties.cumsum() - ties - n
        self._rank_sums[dish] = np.bincount(x, ranks[levels], minlength=width)
        self._tie_cubes[dish] = (ties**3 - ties).sum()

        cells, alike = np.unique(levels * width + x, return_counts=True)
        tied = _pairs(self.counts[dish]).sum() + _pairs(ties).sum() - _pairs(alike).sum()
        discordant = _inversions(np.repeat(cells % width, alike).astype(np.uint16))
        self._tied_on_target[dish] = _pairs(ties).sum()
        self._untied_pairs[dish] = n * (n - 1) // 2 - tied
        self._net_concordant[dish] = self._untied_pairs[dish] - 2 * discordant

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
                return _pearson(*self._sums)
            case Coefficient.SPEARMAN:
                return self._spearman()
            case Coefficient.KENDALL:
                return _ratio(self._net_concordant, *self._unequal_pairs)
            case Coefficient.GAMMA:
                return _ratio(self._net_concordant, self._untied_pairs, self._untied_pairs)

    def standard_error(self, which: Coefficient) -> Values:
        """Of `coefficient`, if position made no difference. It allows for ties."""
        n = self.sessions.clip(min=2).astype(float)
        if which in (Coefficient.PEARSON, Coefficient.SPEARMAN):
            return np.asarray(1 / np.sqrt(n - 1))
        of_net_concordant = np.sqrt(self._position_rank_squares / n**3 * self._target_rank_squares)
        pairs = self._unequal_pairs if which is Coefficient.KENDALL else [self._untied_pairs] * 2
        return _ratio(of_net_concordant, *pairs)

    @property
    def position_spread(self) -> Values:
        """Each dish's standard deviation, as a share of what a full shuffle would give."""
        n, x, xx, *_ = self._sums
        variance = (n * xx - x**2) / n.clip(min=1) ** 2
        return np.asarray(np.sqrt(12 * variance / max((len(self._places) - 1) ** 2 - 1, 1)))

    def pearson_without(self, positions: Positions, values: Values) -> Values:
        """As if these few sessions had not been counted. `positions` is (sessions, dishes)."""
        x = positions.astype(np.int64)
        y = np.array([round(value * _WHOLE) for value in values.tolist()], object)
        shown = (x != ABSENT).astype(np.int64)
        sums = shown.sum(0), x.sum(0), (x * x).sum(0), y @ shown, y * y @ shown, y @ x
        return _pearson(*(whole - part for whole, part in zip(self._sums, sums, strict=True)))

    @property
    def _sums(self) -> tuple[NDArray[Any], ...]:
        sum_x, sum_xx = self.counts @ self._places, self.counts @ self._places**2
        return self.sessions, sum_x, sum_xx, self._sum_y, self._sum_yy, self._sum_xy

    def _spearman(self) -> Values:
        joint = (self._position_ranks * self._rank_sums).sum(axis=1)
        return _ratio(joint, self._position_rank_squares, self._target_rank_squares)

    @property
    def _position_ranks(self) -> Histogram:
        return np.asarray(2 * self.counts.cumsum(axis=1) - self.counts - self.sessions[:, None])

    @property
    def _position_rank_squares(self) -> NDArray[np.int64]:
        return np.asarray((self._position_ranks**2 * self.counts).sum(axis=1))

    @property
    def _target_rank_squares(self) -> NDArray[np.int64]:
        return np.asarray((self.sessions**3 - self.sessions - self._tie_cubes) // 3)

    @property
    def _unequal_pairs(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Pairs of sessions that differ in position, and those that differ in target."""
        pairs = _pairs(self.sessions)
        return pairs - _pairs(self.counts).sum(axis=1), pairs - self._tied_on_target


def _pearson(*sums: NDArray[Any]) -> Values:
    n, x, xx, y, yy, xy = sums
    return _ratio(n * xy - x * y, n * xx - x**2, n * yy - y**2)


def _pairs(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    return counts * (counts - 1) // 2


def _inversions(x: Positions) -> int:
    """Pairs in which the greater comes first, counted at the highest bit in which they differ."""
    total = 0
    for bit in reversed(range(int(x.max(initial=0)).bit_length())):
        groups, is_one = x >> (bit + 1), (x >> bit) & 1  # x is stably sorted by `groups`
        ones = np.bincount(groups, is_one).astype(np.int64)
        ones_before_in_group = is_one.cumsum(dtype=np.int64) - (ones.cumsum() - ones)[groups]
        total += int(ones_before_in_group @ (1 - is_one))
        x = x[np.argsort(x >> bit, kind="stable")]
    return total


def _ratio(joint: NDArray[Any], spread_x: NDArray[Any], spread_y: NDArray[Any]) -> Values:
    scale = np.sqrt(spread_x.astype(float) * spread_y.astype(float))
    ratio = np.divide(joint.astype(float), scale, out=np.full(len(scale), np.nan), where=scale > 0)
    return np.asarray(np.clip(ratio, -1, 1))
