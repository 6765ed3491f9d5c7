"""Item-item Jaccard with shrinkage: |A and B| / (|A or B| + beta), for two restaurants' diners.

Without beta, two restaurants that share their only diner would be as alike as any can be.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from edge.insights.diners.ranking import blocks
from edge.insights.diners.visits import Floats, Indices, Visits

_KEPT = 200  # neighbours of each restaurant
# An id with more is a shared one, such as "walk-in", and its cost would grow with their square.
_LONGEST_HISTORY = 1_000


@dataclass(frozen=True)
class Jaccard:
    history: csr_array  # (diners, restaurants); a favourite's neighbours count for more
    similarity: csr_array  # (restaurants, restaurants)

    def scores(self, diners: Indices) -> Floats:
        return np.asarray((self.history[diners] @ self.similarity).toarray())


def fit(visits: Visits, shrinkage: float) -> Jaccard:
    return Jaccard(visits.matrix(np.log1p(visits.counts)), similarity(visits, shrinkage))


def similarity(visits: Visits, shrinkage: float, least_shared: int = 1) -> csr_array:
    liked = visits.liked[visits.history <= _LONGEST_HISTORY]
    guests, count = liked.T.tocsr(), visits.shape[1]
    sizes = np.diff(guests.indptr)
    parts = []
    for block in blocks(np.arange(count), count):
        pairs = (guests[block] @ liked).tocoo()
        ours, theirs, both = block[pairs.row], pairs.col, pairs.data
        either = sizes[ours] + sizes[theirs] - both
        counts = (ours != theirs) & (both >= least_shared)
        pairs.data = (counts * both / (either + shrinkage)).astype(np.float32)
        parts.append(_strongest(pairs.tocsr()))
    return vstack(parts, format="csr")


def _strongest(similarity: csr_array) -> csr_array:
    for start, end in zip(similarity.indptr, similarity.indptr[1:], strict=False):
        if end - start > _KEPT:
            row = similarity.data[start:end]
            row[np.argsort(-row, kind="stable")[_KEPT:]] = 0
    similarity.eliminate_zeros()
    return similarity.copy()  # frees the room of those that were dropped
