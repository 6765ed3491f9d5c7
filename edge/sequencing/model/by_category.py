"""The `correlation` policy with `scope: category`.

A whole tab hides what one dish's position does. So here the position is correlated with the
average worth of the party's picks in the dish's own category, among parties that picked there.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.experiments.model.arms import Step
from edge.experiments.model.outcomes import outliers
from edge.experiments.model.targets import Coefficient, Scope, SessionOutcome, Target, target_value
from edge.impressions.model import Positions
from edge.menu.model.menu import Menu
from edge.sales.model.records import Line
from edge.sequencing.model import correlation, pooled_slopes
from edge.sequencing.model.pooled_slopes import DishEvidence
from edge.sequencing.model.running_sums import RunningSums, Values
from edge.sequencing.model.window import WINDOW_SESSIONS, Correlations, Window

# The evidence is worked out afresh, so only when this share of the window has changed.
_WORTH_A_REFRESH = 0.02
_PICK = np.dtype([("dish", "u2"), ("portions", "f4"), ("amount", "f4"), ("margin", "f4")])


class Pick(NamedTuple):
    dish: int  # its index in the menu's listings
    portions: int
    amount: int
    margin: int


def picks_of(lines: Iterable[Line], menu: Menu, served: Menu) -> Iterator[Pick]:
    """A dish in two categories is a pick in each, since nobody knows where it was found."""
    for line in lines:
        for dish in menu.listings_of.get(line.item, ()) if line.quantity > 0 else ():
            yield Pick(dish, line.quantity, line.amount, line.amount - line.cost(served))


@dataclass(frozen=True, eq=False)
class Sample:
    """The parties that picked in one category, oldest first."""

    sessions: NDArray[np.intp]  # their rows in the window
    positions: Positions  # (parties, dishes)
    values: Values
    # For each pick: its party, its dish, and its share of that party's portions here.
    parties: NDArray[np.intp]
    dishes: NDArray[np.intp]
    shares: Values

    def sums(self, values: Values) -> RunningSums:
        return RunningSums.of(self.positions, values, int(self.positions.max(initial=0)) + 1)

    def evidence(self, coefficient: Coefficient) -> DishEvidence:
        is_usual = ~outliers(self.values)
        sums = self.sums(np.where(is_usual, self.values, np.nan))
        usual, above = self.values[is_usual], np.zeros(len(self.values))
        if len(usual) and np.ptp(usual):
            above[is_usual] = (usual - usual.mean()) / (len(usual) * usual.std())
        leverage = np.bincount(self.dishes, above[self.parties] * self.shares, len(sums.counts))
        found = sums.coefficient(coefficient), sums.standard_error(coefficient)
        return DishEvidence(sums.sessions, *found, sums.position_spread, leverage.astype(float))


class CategoryWindow:
    """A window of sessions, with what each picked. Not thread-safe."""

    def __init__(self, menu: Menu, capacity: int = WINDOW_SESSIONS) -> None:
        self.menu, self.sessions = menu, Window(len(menu.listings), capacity)
        self._picks = [b""] * capacity  # bytes take less room than small arrays
        self._evidence: dict[tuple[Target, Coefficient], DishEvidence] = {}
        self._changes = 0

    def put(
        self, key: Hashable, positions: Positions, outcome: SessionOutcome, picks: Iterable[Pick]
    ) -> None:
        row = self.sessions.put(key, positions, outcome)
        self._picks[row] = np.fromiter(picks, _PICK).tobytes()
        self._note_change()

    def discard(self, key: Hashable) -> None:
        self.sessions.discard(key)
        self._note_change()

    def _note_change(self) -> None:
        self._changes += 1
        if self._changes > _WORTH_A_REFRESH * len(self.sessions):
            self._evidence, self._changes = {}, 0

    def correlations(self, target: Target, coefficient: Coefficient) -> Correlations:
        values, counts = np.zeros(len(self.menu.listings)), np.zeros(len(self.menu.listings), int)
        sessions: set[int] = set()
        for span, sample in zip(self.menu.spans, self.samples(target), strict=True):
            sums = sample.sums(sample.values)
            values[span], counts[span] = sums.coefficient(coefficient), sums.sessions
            sessions.update(sample.sessions.tolist())
        return Correlations(len(sessions), values, counts)

    def sort_keys(self, step: Step, scope: Scope) -> Values:
        asked = target, coefficient = step.target, step.coefficient
        if scope is Scope.SESSION:
            return correlation.sort_keys(self.sessions.without_outliers(*asked), step.aim)
        if asked not in self._evidence:
            found = [sample.evidence(coefficient) for sample in self.samples(target)]
            self._evidence[asked] = DishEvidence(*map(np.concatenate, zip(*found, strict=True)))
        _, dish_of = np.unique(self.menu.first_sizes, return_inverse=True)
        return pooled_slopes.sort_keys(self._evidence[asked].merged(dish_of), step.aim)[dish_of]

    def samples(self, target: Target, only: int | None = None) -> Iterator[Sample]:
        """One for each category, or for that one alone."""
        rows = self.sessions.rows
        tables = list(map(self._picks.__getitem__, rows.tolist()))
        picks = np.frombuffer(b"".join(tables), _PICK)
        counts = np.fromiter(map(len, tables), np.intp, len(tables)) // _PICK.itemsize
        party = np.repeat(np.arange(len(rows)), counts)
        for number, span in enumerate(self.menu.spans):
            if only in (None, number):
                here = (picks["dish"] >= span.start) & (picks["dish"] < span.stop)
                parties, party_of = np.unique(party[here], return_inverse=True)
                yield self._sample(target, span, rows[parties], party_of, picks[here])

    def _sample(
        self,
        target: Target,
        span: slice,
        rows: NDArray[np.intp],
        party_of: NDArray[np.intp],
        picks: NDArray[np.void],
    ) -> Sample:
        portions, amount, margin = (
            np.bincount(party_of, picks[name]) for name in ("portions", "amount", "margin")
        )
        # A stay and its stars belong to the whole visit, and cannot be shared out among picks.
        stay, stars, whole_margin = (
            self.sessions.values(whole)[rows]
            for whole in (Target.DURATION, Target.FEEDBACK, Target.MARGIN)
        )
        margin = np.where(np.isnan(whole_margin), np.nan, margin)
        values = target_value(target, amount / portions, stay, stars, margin / portions)
        known = np.isfinite(values)
        positions = self.sessions.positions[rows[known], span]
        picks, party_of = picks[known[party_of]], party_of[known[party_of]]
        parties, dishes = known.cumsum()[party_of] - 1, picks["dish"].astype(np.intp) - span.start
        shares = picks["portions"] / portions[party_of]
        return Sample(rows[known], positions, values[known], parties, dishes, shares)
