"""A model in a folder, with its report and the appliance's file. Nothing here fits anything."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from msgspec import Struct
from numpy.typing import NDArray
from scipy.sparse import csr_array

from edge.insights import report, saving
from edge.insights.diners.catalogue import RestaurantCatalogue
from edge.insights.diners.jaccard import Jaccard
from edge.insights.diners.machine import Machine
from edge.insights.diners.model import DinersModel
from edge.insights.diners.ranking import Factors
from edge.insights.diners.ratings import Ratings
from edge.insights.diners.settings import Hyperparameters, Method
from edge.insights.diners.visits import Occasions, Visits
from edge.reviews import model as reviews_model

KIND, FORMAT = "diners", 1

_PARTS: dict[Method, type] = {
    Method.JACCARD: Jaccard,
    Method.ALS: Factors,
    Method.MACHINE: Machine,
    Method.RATINGS: Ratings,
}
_CSR = ("data", "indices", "indptr", "shape")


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
