"""The models' names, and every number that tuning may change."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from edge.core import decoding
from edge.core.errors import BadInput


class Method(StrEnum):
    POPULARITY = "popularity"
    JACCARD = "jaccard"
    ALS = "als"
    ENSEMBLE = "ensemble"
    MIXTURE = "mixture"
    MACHINE = "machine"
    RATINGS = "ratings"


TITLES = {
    Method.POPULARITY: "Popularity",
    Method.JACCARD: "Item-item Jaccard",
    Method.ALS: "Implicit ALS",
    Method.ENSEMBLE: "Ensemble by inverse rank",
    Method.MIXTURE: "Mixture of scores",
    Method.MACHINE: "Factorization machine",
    Method.RATINGS: "Matrix factorisation of ratings",
}

LONGEST_LIST = 100

Amount = Annotated[float, Meta(ge=0, le=10_000)]
Penalty = Annotated[float, Meta(ge=0.001, le=1000)]
Share = Annotated[float, Meta(ge=0, le=1)]
Width = Annotated[int, Meta(ge=1, le=256)]


class Hyperparameters(Struct, frozen=True, forbid_unknown_fields=True):
    """These values suit a sparse log; `fitting.start` eases them for a denser one.

    A prior is the weight of popularity (`WithPrior`), and a penalty is regularisation as a multiple
    of `als.noise_level`.
    """

    jaccard_shrinkage: Amount = 20
    jaccard_prior: Amount = 3

    als_factors: Width = 128
    als_alpha: Amount = 40
    als_penalty: Penalty = 0.65
    als_prior: Amount = 0.5
    als_by_count: bool = False  # MLlib's objective

    # Jaccard's weight in the ensemble, by the length of the diner's history.
    blend_short: Share = 0.1
    blend_medium: Share = 0.2
    blend_long: Share = 0.3

    mixture_share: Share = 0.1  # Jaccard's

    machine_factors: Width = 64
    machine_alpha: Amount = 40
    machine_penalty: Penalty = 0.65
    machine_traits: Amount = 0.5  # their weight beside the restaurant's id
    machine_prior: Amount = 0.2

    ratings_factors: Width = 16
    ratings_damping: Penalty = 5
    ratings_penalty: Penalty = 1
    ratings_prior: Amount = 3


_USUAL, _NAMES = Hyperparameters(), Hyperparameters.__struct_fields__


@dataclass(frozen=True)
class FitOptions:
    """What a person asks of a fit."""

    top: int = 6  # the K of Precision@K
    seed: int = 0
    method: Method | None = None  # the default, instead of the one that validation picks
    settings: Hyperparameters = _USUAL  # where tuning starts
    fixed: frozenset[str] = frozenset()  # those of them that it must leave alone

    @classmethod
    def of(
        cls, top: int, seed: int, method: Method | None, given: Mapping[str, str]
    ) -> "FitOptions":
        values = {name.replace("-", "_"): value for name, value in given.items()}
        if unknown := [name for name in given if name.replace("-", "_") not in _NAMES]:
            names = ", ".join(_NAMES).replace("_", "-")
            raise BadInput(
                "unknown_hyperparameter",
                "{name!r} is none of {names}",
                name=unknown[0],
                names=names,
            )
        return cls(top, seed, method, decoding.convert(values, Hyperparameters), frozenset(values))
