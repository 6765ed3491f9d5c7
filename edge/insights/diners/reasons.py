"""Why a restaurant is recommended, in a sentence that can be checked against the log."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from edge.core.wording import counted
from edge.insights.diners.visits import Indices, Visits

# With fewer, it is chance, and the sentence would tell one diner where another has been.
LEAST_SHARED = 3


class Reasons:
    def __init__(self, visits: Visits) -> None:
        self._visits, self._catalogue = visits, visits.catalogue

    def personal(self, diner: int, restaurant: int, is_popular: bool) -> str | None:
        """The most specific that is true. `is_popular`: popularity alone would have listed it."""
        own = _row(self._visits.liked, diner)
        elsewhere = self._visits.liked[_row(self._guests, restaurant)].indices
        both = np.bincount(elsewhere, minlength=self._visits.shape[1])[own]
        vaguely = "Diners with similar tastes chose it" if both.any() and not is_popular else None
        return self._by_guests(own, restaurant, both) or self._by_traits(own, restaurant) or vaguely

    def shared_guests(self, one: int, other: int) -> str:
        both = np.intersect1d(_row(self._guests, one), _row(self._guests, other), True)
        return f"{len(both):,} diners who chose {self._catalogue.names[one]} also chose it"

    def shared_traits(self, one: int, other: int) -> str:
        return f"Like {self._catalogue.names[one]}: {self._catalogue.in_common(one, other)}"

    def popular(self, restaurant: int) -> str:
        count = int(self._visits.popularity[restaurant])
        if count < LEAST_SHARED:
            return "Few diners have chosen it so far"
        return f"Popular: {counted(count, 'diner')} chose it"

    @cached_property
    def _guests(self) -> csr_array:
        return self._visits.liked.T.tocsr()

    def _by_guests(self, own: Indices, restaurant: int, both: Indices) -> str | None:
        either = self._visits.popularity[own] + self._visits.popularity[restaurant] - both
        overlaps = (both >= LEAST_SHARED) * both / either
        return self.shared_guests(own[overlaps.argmax()], restaurant) if overlaps.any() else None

    def _by_traits(self, own: Indices, restaurant: int) -> str | None:
        if not self._catalogue.traits:
            return None
        profiles = self._catalogue.profiles
        likeness = profiles[own] @ profiles[[restaurant]].toarray()[0]
        return self.shared_traits(own[likeness.argmax()], restaurant) if likeness.any() else None


def _row(matrix: csr_array, row: int) -> Indices:
    return np.asarray(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]])
