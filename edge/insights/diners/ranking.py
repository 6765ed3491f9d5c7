"""What every model is, a `Scorer`; how two are joined; and how scores become a list."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from edge.insights.diners.settings import LONGEST_LIST, Hyperparameters
from edge.insights.diners.visits import Floats, Indices, Visits

NOTHING = -1  # pads a list when too few restaurants are left
_BLOCK_CELLS = 2_000_000
_FAINTEST = 1e-3  # scores that sum to less are rounding noise, and are not scaled up to matter
_TIE_BREAK = 1e-4
HISTORY_FROM = {"blend_short": 0, "blend_medium": 3, "blend_long": 10}  # restaurants


class Scorer(Protocol):
    def scores(self, diners: Indices) -> Floats:
        """A new array of (diners, restaurants); higher is better. Ask in `blocks`."""


@dataclass(frozen=True)
class Factors:
    diners: Floats  # (diners, width)
    restaurants: Floats  # (restaurants, width)

    def scores(self, diners: Indices) -> Floats:
        return self.diners[diners] @ self.restaurants.T


@dataclass(frozen=True)
class Popularity:
    diners: Indices  # of each restaurant

    def scores(self, diners: Indices) -> Floats:
        shares = self.diners / max(self.diners.sum(), 1)
        return np.tile(shares.astype(np.float32), (len(diners), 1))


@dataclass(frozen=True)
class WithPrior:
    """A model's scores, scaled to sum to 1 for each diner, plus a weight x share of all diners.

    A few visits are weak evidence: on a sparse log a model alone can lose to popularity. Leaning
    on it is also what breaks ties, and fills a list for which the model has nothing to say.
    """

    model: Scorer
    popularity: Popularity
    weights: Floats  # for each diner

    def scores(self, diners: Indices) -> Floats:
        scores = self.model.scores(diners)
        scores /= np.abs(scores).sum(axis=1, keepdims=True).clip(_FAINTEST)
        scores += self.weights[diners, None].clip(_TIE_BREAK) * self.popularity.scores(diners[:1])
        return scores


def blocks(rows: Indices, width: int) -> Iterator[Indices]:
    """Few enough at a time that their rows, `width` wide, can be dense."""
    size = max(_BLOCK_CELLS // width, 1)
    return (rows[start : start + size] for start in range(0, len(rows), size))


def ranked(scorer: Scorer, diners: Indices, seen: csr_array, count: int) -> Indices:
    """(diners, count): each diner's best restaurants, never one that they have seen."""
    lists = [
        best(scorer.scores(block), seen[block], count) for block in blocks(diners, seen.shape[1])
    ]
    return np.concatenate([np.empty((0, count), np.int32), *lists])


def best(scores: Floats, excluded: csr_array, count: int) -> Indices:
    """Of equal scores the lower number wins, so a short list is the start of a longer one."""
    scores[excluded.nonzero()] = -np.inf
    last = scores.shape[1] - min(count, scores.shape[1])
    bars = np.partition(scores, last, axis=1)[:, last].clip(np.finfo(np.float32).min)
    lists = np.full((len(scores), count), NOTHING, np.int32)
    for places, row, bar in zip(lists, scores, bars, strict=True):
        contenders = (row >= bar).nonzero()[0]
        winners = contenders[(-row[contenders]).argsort(kind="stable")[:count]]
        places[: len(winners)] = winners
    return lists


@dataclass(frozen=True)
class Ensemble:
    """Weighted inverse rank, a / r1 + (1 - a) / r2, which needs no common scale of scores.

    `a` depends on the length of the diner's history, since two models seldom need as much of it.
    """

    first: Scorer
    second: Scorer
    visits: Visits
    settings: Hyperparameters

    def scores(self, diners: Indices) -> Floats:
        scores = np.zeros((len(diners), self.visits.shape[1]), np.float32)
        share = self._share_of_first(diners)
        for scorer, weights in ((self.first, share), (self.second, 1 - share)):
            lists = ranked(scorer, diners, self.visits.seen, LONGEST_LIST)  # the rest get 0
            rows, places = np.nonzero(lists != NOTHING)
            scores[rows, lists[rows, places]] += weights[rows] / (places + 1)
        return scores

    def _share_of_first(self, diners: Indices) -> Floats:
        shares = np.array([getattr(self.settings, name) for name in HISTORY_FROM], np.float32)
        bands = np.digitize(self.visits.history[diners], list(HISTORY_FROM.values())) - 1
        return shares[bands]


@dataclass(frozen=True)
class Mixture:
    """A weighted mean of scores. Unlike ranks, they tell a model that is sure from one guessing."""

    first: Scorer
    second: Scorer
    share_of_first: float

    def scores(self, diners: Indices) -> Floats:
        share = np.float32(self.share_of_first)
        return share * self.first.scores(diners) + (1 - share) * self.second.scores(diners)
