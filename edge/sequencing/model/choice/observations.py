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
# These two bound time and memory, where categories are very long or the menu is.
_WINDOW_CELLS = 1_000_000
_WINDOW_POSITIONS = 4_000_000
# Twelve colas for one table are not twelve opinions.
_MOST_PICKS_OF_A_DISH = 3
_MOST_PORTIONS_A_PICK = 12
_MOST_PICKS = 40  # of one party; more than that share this weight
_USUAL_COVERS = 2
_BYTES = 4  # of each number in an observation's tables
_CHUNK_CELLS = 25_000  # keeps the temporary arrays small, and in the processor's cache


def cells_of(
    category_of: NDArray[np.intp], positions: Positions, daypart: Daypart
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A cell for each dish shown, in the order shown, and the size of each category.

    `positions` has a row for each sequence. A cell indexes a (dishes, dayparts, slots) table.
    """
    rows, categories = len(positions), category_of[-1] + 1
    dishes = np.argsort(category_of.astype(np.uint32) << 16 | positions)
    ranked = np.take_along_axis(positions, dishes, axis=1)
    is_shown = ranked != ABSENT
    groups = (np.arange(rows)[:, None] * categories + category_of)[is_shown]
    ranked, sizes = ranked[is_shown], np.bincount(groups, minlength=rows * categories)
    # The last position is above the size, if a dish has left the menu since.
    slots = slots_of(ranked, ranked[(sizes.cumsum() - 1)[groups]])
    cells = (dishes[is_shown] * len(Daypart) + daypart.number) * SLOTS + slots
    return cells, sizes.reshape(rows, categories)


def dishes_of(cells: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(cells // (len(Daypart) * SLOTS))


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """Only the categories that the party ordered from say anything about appeal and attention.

    The tables are bytes, which take less room than small arrays and are joined far faster.
    """

    daypart: Daypart
    covers: int | None
    outcome: SessionOutcome
    positions: bytes  # uint16, for each dish on the menu
    cells: bytes  # int32, for each dish shown in those categories
    # A row for each of those categories: the dishes shown, and the picks made.
    categories: bytes  # float32
    # A row for each dish ordered: its index in `cells`, position, picks and portions.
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
        made = np.bincount(category_of, picks)
        cells, (sizes,) = cells_of(category_of, positions[None] * (made > 0)[category_of], daypart)
        dishes = dishes_of(cells)
        rows = np.column_stack(
            [range(len(cells)), positions[dishes], picks[dishes], portions[dishes]]
        )
        tables = (
            positions.astype(np.uint16),
            cells.astype(np.int32),
            np.array([sizes, made], np.float32).T[made > 0],
            rows[picks[dishes] > 0].astype(np.float32),
        )
        return cls(daypart, covers, outcome, *(table.tobytes() for table in tables))


class Observations:
    """The window. Not thread-safe."""

    def __init__(self) -> None:
        self._observations: dict[Hashable, Observation] = {}  # oldest first
        self._cells = 0

    def __iter__(self) -> Iterator[Observation]:
        return iter(self._observations.values())

    def __len__(self) -> int:
        return len(self._observations)

    def put(self, key: Hashable, observation: Observation) -> None:
        """Add a session as the newest, in place of its earlier revision."""
        self.discard(key)
        self._observations[key] = observation
        self._cells += len(observation.cells) // _BYTES
        most = min(WINDOW_SESSIONS, _WINDOW_POSITIONS // (len(observation.positions) // 2))
        while len(self) > most or self._cells > _WINDOW_CELLS:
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
        indexes, self.positions, self.picks, self.portions = columns
        lengths = np.bincount(observation_of, self.sizes, len(observations)).astype(np.intp)
        self.picked = (lengths.cumsum() - lengths)[self.observation_of] + indexes.astype(np.intp)
        self.dishes = dishes_of(self.cells[self.picked])

    @cached_property
    def chunks(self) -> list[tuple[slice, slice]]:
        """Runs of whole categories, each with its run of `cells`."""
        starts = np.append(0, self.sizes.cumsum())
        cuts = np.unique(starts.searchsorted([*range(0, starts[-1], _CHUNK_CELLS), starts[-1]]))
        return [(slice(a, b), slice(starts[a], starts[b])) for a, b in pairwise(cuts)]

    @property
    def independence(self) -> float:
        """A party's picks of one dish often go together, and then say less than as many apart."""
        return float(self.picks.sum() / (self.picks**2).sum())

    def chances(self, dishes: int) -> Values:
        """For each dish, the picks made in its category while it was shown, however long ago."""
        chances = np.zeros(dishes)
        for categories, cells in self.chunks:
            picks = np.repeat(self._unfaded[categories], self.sizes[categories])
            chances += np.bincount(dishes_of(self.cells[cells]), picks, dishes)
        return chances

    def by_category(self, category_of: NDArray[np.intp]) -> Values:
        """(observations, categories): the picks made, however long ago."""
        picks = np.zeros((len(self.observations), category_of[-1] + 1))
        np.add.at(picks, (self.observation_of, category_of[self.dishes]), self.picks)
        return picks

    def by_dish(self, amounts: Values, dishes: int) -> Values:
        """The weighted sum of one amount for each dish ordered."""
        weighted = amounts * self.weights[self.observation_of]
        return np.bincount(self.dishes, weighted, dishes).astype(float)


def _stacked(tables: list[bytes], columns: int) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Which table each row came from, and the columns."""
    rows = np.fromiter(map(len, tables), np.intp, len(tables)) // (_BYTES * columns)
    numbers = np.frombuffer(b"".join(tables), np.float32).reshape(-1, columns)
    return np.repeat(np.arange(len(tables), dtype=np.int32), rows), numbers.T
