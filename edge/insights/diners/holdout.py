"""Restaurants hidden from a model, to see whether it finds them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from edge.insights.diners.ranking import NOTHING, Scorer, ranked
from edge.insights.diners.visits import Indices, Mask, Visits

LEAST_TEST_HISTORY = 5
_HIDDEN_ONE_IN = 5
_MOST_TESTED = 20_000  # diners
_MOST_VALIDATED = 4_000  # diners a fold
_ENOUGH_VALIDATED = 6_000  # diners, over all folds
_MOST_FOLDS = 8


@dataclass(frozen=True)
class Split:
    training: Visits
    hidden: Visits

    @cached_property
    def diners(self) -> Indices:
        return np.unique(self.hidden.diners)

    def lists(self, scorer: Scorer, depth: int) -> Indices:
        return ranked(scorer, self.diners, self.training.seen, depth)

    def hits_in(self, lists: Indices) -> Mask:
        """Which places hold a hidden restaurant. One that the diner disliked is no hit."""
        rows = np.broadcast_to(self.diners[:, None], lists.shape)
        found = self.hidden.liked[rows.ravel(), lists.ravel()].reshape(lists.shape)
        return np.asarray((found > 0) & (lists != NOTHING))


def for_testing(visits: Visits, number: int) -> Split:
    """Hides a fifth of the restaurants of each diner with five or more, lowest digest first.

    The digest is the SHA-256 of "number|diner|restaurant", so any program can make the same split.
    """
    sizes = np.diff(visits.seen.indptr)
    tested = np.flatnonzero(sizes >= LEAST_TEST_HISTORY)
    tested = np.random.default_rng(0).permutation(tested)[:_MOST_TESTED]
    digests = np.zeros(len(visits), np.uint64)
    for pair in np.flatnonzero(np.isin(visits.diners, tested)):
        diner = visits.diner_ids[visits.diners[pair]]
        text = f"{number}|{diner}|{visits.catalogue.ids[visits.restaurants[pair]]}"
        digests[pair] = int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
    return _split(visits, tested, digests)


def for_validation(visits: Visits, seed: int) -> list[Split]:
    """Folds that each hide from half of the diners, so that they train on nearly the whole log.

    Short histories take part too, since the ensemble has a weight for them.
    """
    random = np.random.default_rng(seed)
    able = np.flatnonzero(visits.history >= 2)
    if not (count := min(len(able) // 2, _MOST_VALIDATED)):
        return []
    return [
        _split(visits, random.choice(able, count, replace=False), random.random(len(visits)))
        for _ in range(min(-(-_ENOUGH_VALIDATED // count), _MOST_FOLDS))
    ]


def _split(visits: Visits, diners: Indices, lots: NDArray[np.uint64 | np.float64]) -> Split:
    starts = visits.seen.indptr
    quotas = np.zeros(visits.shape[0], int)
    quotas[diners] = np.maximum(np.diff(starts)[diners] // _HIDDEN_ONE_IN, 1)
    hidden = np.zeros(len(visits), bool)
    places = np.arange(len(visits)) - starts[visits.diners]
    hidden[np.lexsort((lots, visits.diners))] = places < quotas[visits.diners]
    return Split(visits.only(~hidden), visits.only(hidden))
