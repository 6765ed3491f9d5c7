"""The latest sessions, so that learning costs the same however long the history."""

from array import array
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.experiments.model.outcomes import outliers
from edge.experiments.model.targets import Coefficient, SessionOutcome, Target
from edge.impressions.model import ABSENT, Positions
from edge.sequencing.model.running_sums import Histogram, RunningSums, Values

WINDOW_SESSIONS = 10_000
_STEPS_CHARTED = 5
_CHUNK_ROWS = 256  # keeps the temporary arrays in the processor's cache


@dataclass(frozen=True, eq=False)
class Correlations:
    sessions: int
    values: Values  # for each dish; NaN where undefined
    dish_sessions: NDArray[np.int64]


class Window:
    """Not thread-safe. A target is summed when first asked for, and kept current from then on."""

    def __init__(self, dishes: int, capacity: int = WINDOW_SESSIONS) -> None:
        # A byte each, until a category is too long for that.
        self.positions: NDArray[Any] = np.zeros((capacity, dishes), np.uint8)
        self._values = {target: np.full(capacity, np.nan) for target in Target}
        self._rows: dict[Hashable, int] = {}  # oldest first
        self._free = array("I", reversed(range(capacity)))
        self._width = 1
        self._sums: dict[Target, RunningSums] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def put(self, key: Hashable, positions: Positions, outcome: SessionOutcome) -> int:
        """Add a session as the newest, in place of its earlier revision or of the oldest.

        Returns its row.
        """
        self.discard(key)
        if not self._free:
            self.discard(next(iter(self._rows)))
        if (width := int(positions.max(initial=0)) + 1) > self._width:
            self._width = width
            if width > 256:
                self.positions = self.positions.astype(np.uint16, copy=False)
            self.drop_sums()
        row = self._rows[key] = self._free.pop()
        self.positions[row] = positions
        for target in Target:
            if (value := outcome.value(target)) is not None:
                self._enter(target, row, value)
        return row

    def discard(self, key: Hashable) -> None:
        if (row := self._rows.pop(key, None)) is not None:
            for target in Target:
                self._withdraw(target, row)
            self._free.append(row)

    @property
    def rows(self) -> NDArray[np.intp]:
        """Those in use, oldest first."""
        return np.fromiter(self._rows.values(), np.intp)

    def values(self, target: Target) -> Values:
        """By row, with NaN for a session that has none."""
        return self._values[target]

    def drop_sums(self) -> None:
        """Call before many changes at once: summing afresh then costs less than keeping up."""
        self._sums.clear()

    def correlations(self, target: Target, coefficient: Coefficient) -> Correlations:
        if target not in self._sums:
            self._sums[target] = RunningSums.of(self.positions, self._values[target], self._width)
        sums = self._sums[target]
        sessions = int(np.isfinite(self._values[target]).sum())
        return Correlations(sessions, sums.coefficient(coefficient), sums.sessions)

    def without_outliers(self, target: Target, coefficient: Coefficient) -> Correlations:
        """To rank dishes by. Only Pearson's goes by amounts, so only it can be swamped by one."""
        found, values = self.correlations(target, coefficient), self._values[target]
        if coefficient is not Coefficient.PEARSON or not (wild := outliers(values)).any():
            return found
        sums = self._sums[target]
        return replace(found, values=sums.pearson_without(self.positions[wild], values[wild]))

    def excerpt(self, target: Target, dishes: slice) -> tuple[Positions, Values]:
        """A copy of these dishes' positions and of the target, oldest session first."""
        rows = self.rows
        rows = rows[np.isfinite(self._values[target][rows])]
        return self.positions[rows, dishes], self._values[target][rows]

    def _enter(self, target: Target, row: int, value: float) -> None:
        if sums := self._sums.get(target):
            sums.pair(self.positions[row], value, *self._around(target, value), sign=1)
            sums.count(self.positions[row], 1)
        self._values[target][row] = value

    def _withdraw(self, target: Target, row: int) -> None:
        value = float(self._values[target][row])
        self._values[target][row] = np.nan
        if np.isfinite(value) and (sums := self._sums.get(target)):
            sums.count(self.positions[row], -1)
            sums.pair(self.positions[row], value, *self._around(target, value), sign=-1)

    def _around(self, target: Target, value: float) -> tuple[Histogram, Histogram]:
        """Histograms of the sessions below `value` and level with it."""
        values = self._values[target]
        groups = [np.flatnonzero(side(values, value)) for side in (np.less, np.equal, np.greater)]
        # The three add up to the running sums' counts, so the largest need not be read.
        largest = max(groups, key=len)
        histograms = [None if rows is largest else self._histogram(rows) for rows in groups]
        rest = self._sums[target].counts - sum(h for h in histograms if h is not None)
        below, level, _ = (rest if h is None else h for h in histograms)
        return below, level

    def _histogram(self, rows: NDArray[np.intp]) -> Histogram:
        dishes = self.positions.shape[1]
        offsets = np.arange(dishes) * self._width
        cells = np.zeros(dishes * self._width, np.int64)
        for start in range(0, len(rows), _CHUNK_ROWS):
            chunk = self.positions[rows[start : start + _CHUNK_ROWS]] + offsets
            cells += np.bincount(chunk.ravel(), minlength=len(cells))
        histogram = cells.reshape(dishes, self._width)
        histogram[:, ABSENT] = 0
        return histogram


def settling(positions: Positions, values: Values) -> list[dict[Coefficient, Correlations]]:
    """Every coefficient as it stood after all of these sessions, half of them, and so on back."""
    width, found = int(positions.max(initial=0)) + 1, []
    for count in sorted({len(values) >> step for step in range(_STEPS_CHARTED)} - {0}):
        sums = RunningSums.of(positions[:count], values[:count], width)
        found.append(
            {c: Correlations(count, sums.coefficient(c), sums.sessions) for c in Coefficient}
        )
    return found
