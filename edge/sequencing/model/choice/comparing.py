"""What whole sequences do for each category, and which parties may be compared.

Only parties of one daypart that came close together, and were shown the same dishes, are compared.
So a season, a daypart or a sold-out dish is not mistaken for an effect of the ranking.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from edge.core.settings import Daypart
from edge.impressions.model import ABSENT, Positions
from edge.sequencing.model.choice.appeal import Reader
from edge.sequencing.model.choice.observations import Evidence, cells_of, dishes_of
from edge.sequencing.model.running_sums import Values

_BLOCK_SESSIONS = 200
# Habits change slowly. A block counts in full for this many sessions, and then halves as often.
_FADES_SESSIONS = 1_500
_LARGEST_PARTY = 8  # larger ones are pooled
_TINY = 1e-9


def pulls_and_means(
    reader: Reader, positions: Positions, daypart: Daypart, amounts: Values
) -> tuple[Values, Values]:
    """For each row of `positions` and each category: its log pull, and the mean amount of a pick.

    Both are 0 for a category that shows nothing.
    """
    cells, sizes = cells_of(reader.category_of, positions, daypart)
    is_shown, (logs, means) = sizes > 0, np.zeros((2, *sizes.shape))
    pulls, _ = reader.pulls(cells, sizes := sizes[is_shown])
    starts = sizes.cumsum() - sizes
    totals = np.add.reduceat(pulls, starts)
    logs[is_shown] = np.log(totals)
    means[is_shown] = np.add.reduceat(pulls * amounts[dishes_of(cells)], starts) / totals
    return logs, means


@dataclass(frozen=True, eq=False)
class Block:
    """Parties of one daypart that came close together. Tables are (parties, categories)."""

    weight: float
    covers: NDArray[np.intp]  # 0 if not sent
    totals: Values  # each party's picks
    is_compared: NDArray[np.bool]  # the category showed the dishes that it showed to most
    picks: Values  # where compared
    log_pulls: Values
    prices: Values  # of the average pick

    @cached_property
    def shares(self) -> Values:
        rates = self.picks.sum(axis=0) / (self.totals @ self.is_compared + _TINY)
        return np.asarray(rates / (rates.sum() + _TINY))

    @cached_property
    def expected(self) -> Values:
        """Each party's picks, spread over the categories as if the ranking did not matter."""
        shares = self.shares * self.is_compared
        return np.asarray(shares * (self.picks.sum(axis=1) / (shares.sum(axis=1) + _TINY))[:, None])

    @cached_property
    def pulls(self) -> Values:
        """Log pulls, less the category's usual."""
        return np.asarray((self.log_pulls - self._usual(self.log_pulls)) * self.is_compared)

    @cached_property
    def usual_prices(self) -> Values:
        return self._usual(self.prices)

    @property
    def dearer(self) -> Values:
        return np.asarray((self.prices - self.usual_prices) * self.is_compared)

    @property
    def variation(self) -> float:
        return self.weight * float((self.expected * self.pulls**2).sum())

    def _usual(self, table: Values) -> Values:
        return np.asarray((self.expected * table).sum(axis=0) / (self.expected.sum(axis=0) + _TINY))


def blocks(evidence: Evidence, reader: Reader, prices: Values) -> Iterator[Block]:
    observations = evidence.observations
    dayparts = np.array([seen.daypart.number for seen in observations])
    keys = np.arange(len(observations)) // _BLOCK_SESSIONS * len(Daypart) + dayparts
    picks = evidence.by_category(reader.category_of)
    for key in np.unique(keys):
        parties = np.flatnonzero(keys == key)
        own = [observations[party] for party in parties]
        distinct: dict[bytes, int] = {}  # most parties see the same ranking
        rows = [distinct.setdefault(seen.positions, len(distinct)) for seen in own]
        positions = np.frombuffer(b"".join(distinct), np.uint16).reshape(len(distinct), -1)
        logs, means = (t[rows] for t in pulls_and_means(reader, positions, own[0].daypart, prices))
        is_compared = _is_usual(_fingerprints(reader.category_of, positions)[rows])
        weight = min(2 ** (1 - (len(observations) - parties[-1]) / _FADES_SESSIONS), 1)
        covers = np.array([min(seen.covers or 0, _LARGEST_PARTY) for seen in own])
        made = picks[parties]
        yield Block(weight, covers, made.sum(axis=1), is_compared, made * is_compared, logs, means)


def _fingerprints(category_of: NDArray[np.intp], positions: Positions) -> Values:
    """For each row and category, a number that stands for the set of dishes shown. 0 if none."""
    marks = (positions != ABSENT) * np.sqrt(np.arange(len(category_of)) + np.pi)
    numbers, starts = np.unique(category_of, return_index=True)
    sums = np.zeros((len(positions), category_of[-1] + 1))
    sums[:, numbers] = np.add.reduceat(marks, starts, axis=1)
    return sums


def _is_usual(fingerprints: Values) -> NDArray[np.bool]:
    """If most of the parties that were shown a category saw the same dishes, that is the median."""
    middles = len(fingerprints) - 1 - (fingerprints > 0).sum(axis=0) // 2
    usual = np.sort(fingerprints, axis=0)[middles, np.arange(len(middles))]
    return np.asarray((fingerprints == usual) & (fingerprints > 0))
