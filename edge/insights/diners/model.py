"""The fitted models of one log: the way from a method's name to its scores, and their folder."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.sparse import csr_array

from edge.insights import report, saving
from edge.insights.diners import als, jaccard, machine, ratings
from edge.insights.diners.ranking import Ensemble, Factors, Mixture, Popularity, Scorer, WithPrior
from edge.insights.diners.settings import Hyperparameters, Method
from edge.insights.diners.visits import Occasions, RestaurantCatalogue, Visits
from edge.reviews import model as reviews_model

Learner = Callable[[Visits, Hyperparameters, int], Any]
JOINED = Method.ENSEMBLE, Method.MIXTURE  # each of Jaccard and ALS
_USUAL_HISTORY = 6  # restaurants; the length at which a prior has its stated weight

KIND, FORMAT = "diners", 1
_PARTS: dict[Method, type] = {
    Method.JACCARD: jaccard.Jaccard,
    Method.ALS: Factors,
    Method.MACHINE: machine.Machine,
    Method.RATINGS: ratings.Ratings,
}
_CSR = ("data", "indices", "indptr", "shape")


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


class _Details(Struct):
    default: Method
    parts: list[Method]
    settings: Hyperparameters
    context: list[tuple[str, str]]
    traits: list[tuple[str, str]]
    restaurants: list[str]
    names: list[str]
    cities: list[str]
    diners: list[str]


def require_room(folder: Path) -> None:
    saving.require_room(folder, KIND, report.FILE, reviews_model.FILE_NAME)


def save(folder: Path, model: DinersModel, files: dict[str, bytes] | None = None) -> None:
    visits, catalogue = model.visits, model.visits.catalogue
    details = _Details(
        model.default,
        list(model.parts),
        model.settings,
        visits.context_values,
        catalogue.traits,
        catalogue.ids,
        catalogue.names,
        catalogue.cities,
        visits.diner_ids,
    )
    owners = {"visits": visits, "catalogue": catalogue, "occasions": visits.occasions}
    arrays = {
        name: array
        for prefix, owner in (*owners.items(), *model.parts.items())
        if owner is not None
        for name, array in _arrays(prefix, owner)
    }
    saving.save(folder, KIND, FORMAT, details, arrays, files, is_private=True)


def load(folder: Path) -> DinersModel:
    details, arrays = saving.load(folder, KIND, FORMAT, _Details)
    try:
        visits = _visits(details, arrays)
        parts = {method: _PARTS[method](**_fields(method, arrays)) for method in details.parts}
        if (len(visits.history), len(visits.catalogue.names)) != visits.shape:
            raise ValueError("its lists differ in length")
    except (ValueError, LookupError, TypeError) as error:
        raise saving.damaged(folder, KIND, error) from None
    return DinersModel(visits, details.settings, parts, details.default)


def _visits(details: _Details, arrays: saving.Arrays) -> Visits:
    lists = details.restaurants, details.names, details.cities, details.traits
    catalogue = RestaurantCatalogue(*lists, **_fields("catalogue", arrays))
    context = details.context
    occasions = Occasions(context, **_fields("occasions", arrays)) if context else None
    return Visits(details.diners, catalogue, **_fields("visits", arrays), occasions=occasions)


def _arrays(prefix: str, owner: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """A dataclass's arrays as `prefix.field`, and its sparse ones as `prefix.field.data` etc."""
    for field in fields(owner):
        name, value = f"{prefix}.{field.name}", getattr(owner, field.name)
        if isinstance(value, csr_array):
            yield from ((f"{name}.{piece}", getattr(value, piece)) for piece in _CSR)
        elif hasattr(value, "dtype"):
            yield name, value


def _fields(prefix: str, arrays: saving.Arrays) -> dict[str, Any]:
    def value(name: str) -> Any:
        if name in arrays:
            return arrays[name]
        data, indices, starts, shape = (arrays[f"{name}.{piece}"] for piece in _CSR)
        matrix = csr_array((data, indices, starts), tuple(shape))
        matrix.check_format()
        return matrix

    names = {name.split(".")[1] for name in arrays if name.startswith(f"{prefix}.")}
    return {name: value(f"{prefix}.{name}") for name in names}
