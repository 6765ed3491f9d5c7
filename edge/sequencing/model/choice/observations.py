"""What each party was shown and what it picked, for the latest sessions."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.core.settings import Daypart
from edge.experiments.model.targets import SessionOutcome
from edge.impressions.model import ABSENT, Positions
from edge.sequencing.model.choice.slots import SLOTS, slots_of
from edge.sequencing.model.running_sums import Values

WINDOW_SESSIONS = 5_000
HALF_LIFE_SESSIONS = 1_000
_WINDOW_CELLS = 1_000_000  # bounds time and memory where categories are very long
# Twelve colas for one table are not twelve opinions.
_MOST_PICKS_OF_A_DISH = 3
_MOST_PORTIONS_A_PICK = 12
_MOST_PICKS = 40  # of one party; more than that share this weight
_USUAL_COVERS = 2
_BYTES = 4  # of each number in an observation's tables
_CHUNK_CELLS = 25_000  # keeps the temporary arrays small, and in the processor's cache


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """Only the categories that the party ordered from say anything about position.

    The tables are bytes, which take less room than small arrays and are joined far faster.
    """

    daypart: Daypart
    covers: int | None
    outcome: SessionOutcome
    # For each dish shown in those categories: its index in a (dishes, dayparts, slots) table.
    cells: bytes  # int32
    # A row for each of those categories: the dishes shown, and the picks made.
    categories: bytes  # float32
    # A row for each dish ordered: its cell, position, picks and portions.
    ordered: bytes  # float32

    @classmethod
    def of(
        cls,
        category_of: NDArray[np.intp],
        positions: Positions,
        portions: Values,
        daypart: Daypart,
        covers: int | None,
        outcome: SessionOutcome,
    ) -> "Observation":
        """The three arrays have an entry for each dish on the menu."""
        shown = positions != ABSENT
        most = min(covers or _USUAL_COVERS, _MOST_PICKS_OF_A_DISH)
        picks = np.minimum(portions, most) * shown
        # A quantity that no party would order is likely a slip, and vouches for one pick at most.
        picks = np.where(portions > most * _MOST_PORTIONS_A_PICK, picks.clip(max=1), picks)
        portions = np.minimum(portions, picks * _MOST_PORTIONS_A_PICK)
        weight = _MOST_PICKS / max(picks.sum(), _MOST_PICKS)
        picks, portions = weight * picks, weight * portions
        sizes, made = np.bincount(category_of, shown), np.bincount(category_of, picks)
        dishes = np.flatnonzero(shown & (made > 0)[category_of])
        lasts = np.zeros(len(sizes), np.intp)  # above the size, if a dish has left the menu since
        np.maximum.at(lasts, category_of[dishes], positions[dishes].astype(np.intp))
        slots = slots_of(positions[dishes], lasts[category_of[dishes]])
        cells = (dishes * len(Daypart) + daypart.number) * SLOTS + slots
        rows = np.array([cells, positions[dishes], picks[dishes], portions[dishes]], np.float32).T
        categories = np.array([sizes, made], np.float32).T[made > 0]
        tables = cells.astype(np.int32), categories, rows[rows[:, 2] > 0]
        return cls(daypart, covers, outcome, *(table.tobytes() for table in tables))


class Observations:
    """The window. Not thread-safe."""

    def __init__(self) -> None:
        self._observations: dict[Hashable, Observation] = {}  # oldest first
        self._cells = 0

    def __iter__(self) -> Iterator[Observation]:
        return iter(self._observations.values())

    def put(self, key: Hashable, observation: Observation) -> None:
        """Add a session as the newest, in place of its earlier revision."""
        self.discard(key)
        self._observations[key] = observation
        self._cells += len(observation.cells) // _BYTES
        while len(self._observations) > WINDOW_SESSIONS or self._cells > _WINDOW_CELLS:
            self.discard(next(iter(self._observations)))

    def discard(self, key: Hashable) -> None:
        if observation := self._observations.pop(key, None):
            self._cells -= len(observation.cells) // _BYTES


class Evidence:
    """Observations laid end to end, each weighted by its age."""

    def __init__(self, observations: list[Observation]) -> None:
        self.observations = observations
        self.weights = 0.5 ** (np.arange(len(observations))[::-1] / HALF_LIFE_SESSIONS)
        self.cells = np.frombuffer(b"".join([seen.cells for seen in observations]), np.int32)

        observation_of, (sizes, self._unfaded) = _stacked(
            [seen.categories for seen in observations], 2
        )
        self.sizes = sizes.astype(np.intp)
        self.made = self._unfaded * self.weights[observation_of]

        self.observation_of, columns = _stacked([seen.ordered for seen in observations], 4)
        cells, self.positions, self.picks, self.portions = columns
        self.picked_cells = cells.astype(np.int32)
        self.dishes = self.picked_cells // (len(Daypart) * SLOTS)

    @cached_property
    def chunks(self) -> list[tuple[slice, NDArray[np.int32]]]:
        """Runs of whole categories, each with its cells."""
        starts = np.append(0, self.sizes.cumsum())
        cuts = np.unique(starts.searchsorted([*range(0, starts[-1], _CHUNK_CELLS), starts[-1]]))
        return [(slice(a, b), self.cells[starts[a] : starts[b]]) for a, b in pairwise(cuts)]

    @property
    def independence(self) -> float:
        """A party's picks of one dish often go together, and then say less than as many apart."""
        return float(self.picks.sum() / (self.picks**2).sum())

    def chances(self, dishes: int) -> Values:
        """For each dish, the picks made in its category while it was shown, however long ago."""
        chances = np.zeros(dishes)
        for categories, cells in self.chunks:
            picks = np.repeat(self._unfaded[categories], self.sizes[categories])
            chances += np.bincount(cells // (len(Daypart) * SLOTS), picks, dishes)
        return chances

    def by_dish(self, amounts: Values, dishes: int) -> Values:
        """The weighted sum of one amount for each dish ordered."""
        weighted = amounts * self.weights[self.observation_of]
        return np.bincount(self.dishes, weighted, dishes).astype(float)


def _stacked(tables: list[bytes], columns: int) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Which table each row came from, and the columns."""
    rows = np.fromiter(map(len, tables), np.intp, len(tables)) // (_BYTES * columns)
    numbers = np.frombuffer(b"".join(tables), np.float32).reshape(-1, columns)
    return np.repeat(np.arange(len(tables), dtype=np.int32), rows), numbers.T
