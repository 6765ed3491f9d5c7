"""The fitted models of one log, and the way from a method's name to its scores."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from edge.insights.diners import als, jaccard, machine, ratings
from edge.insights.diners.ranking import Ensemble, Factors, Mixture, Popularity, Scorer, WithPrior
from edge.insights.diners.settings import Hyperparameters, Method
from edge.insights.diners.visits import Visits

Learner = Callable[[Visits, Hyperparameters, int], Any]


def _als(visits: Visits, settings: Hyperparameters, seed: int) -> Factors:
    fit = als.fit_by_count if settings.als_by_count else als.fit
    return fit(visits, settings.als_factors, settings.als_alpha, settings.als_penalty, seed)


# The methods that learn something. The others are made of these, or of the counts alone.
LEARNERS: dict[Method, Learner] = {
    Method.JACCARD: lambda visits, settings, seed: jaccard.fit(visits, settings.jaccard_shrinkage),
    Method.ALS: _als,
    Method.MACHINE: machine.fit,
    Method.RATINGS: ratings.fit,
}
JOINED = Method.ENSEMBLE, Method.MIXTURE  # each of Jaccard and ALS
_USUAL_HISTORY = 6  # restaurants; the length at which a prior has its stated weight


@dataclass(frozen=True)
class DinersModel:
    """Parts may be fitted anywhere: `{Method.ALS: Factors(...)}` alone makes a model to save."""

    visits: Visits
    settings: Hyperparameters
    parts: Mapping[Method, Any]  # what `LEARNERS` give
    default: Method = Method.MIXTURE

    @property
    def methods(self) -> list[Method]:
        possible = {Method.POPULARITY, *self.parts}
        if possible >= {Method.JACCARD, Method.ALS}:
            possible.update(JOINED)
        return [method for method in Method if method in possible]

    def scorer(self, method: Method) -> Scorer:
        if method is Method.POPULARITY:
            return Popularity(self.visits.popularity)
        if method not in JOINED:
            return self.with_prior(self.parts[method], method)
        first, second = self.scorer(Method.JACCARD), self.scorer(Method.ALS)
        if method is Method.ENSEMBLE:
            return Ensemble(first, second, self.visits, self.settings)
        return Mixture(first, second, self.settings.mixture_share)

    def with_prior(self, part: Scorer, method: Method) -> Scorer:
        """The shorter a diner's history, the more popularity counts."""
        histories = np.append(self.visits.history, _USUAL_HISTORY)  # the last is a stranger's
        doubt = np.sqrt(_USUAL_HISTORY / histories.clip(1), dtype=np.float32)
        weights = doubt * getattr(self.settings, f"{method}_prior")
        return WithPrior(part, Popularity(self.visits.popularity), weights)


def fit_parts(
    visits: Visits, settings: Hyperparameters, learners: Iterable[Method], seed: int
) -> dict[Method, Any]:
    return {method: LEARNERS[method](visits, settings, seed) for method in learners}
