"""Lists for diners, by their ids, and the reason for each restaurant in them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from edge.core.errors import BadInput
from edge.core.wording import counted, short_list
from edge.importing.tabular.cells import cleaned
from edge.importing.tabular.header import heading_key
from edge.insights.diners.model import DinersModel
from edge.insights.diners.ranking import NOTHING, Scorer, best, ranked
from edge.insights.diners.settings import Method
from edge.insights.diners.visit_file import identity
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

    def shared_guests(self, own: int, other: int) -> str:
        both = np.intersect1d(_row(self._guests, own), _row(self._guests, other), True)
        return f"{len(both):,} diners who chose {self._catalogue.names[own]} also chose it"

    def shared_traits(self, own: int, other: int) -> str:
        return f"Like {self._catalogue.names[own]}: {self._catalogue.in_common(own, other)}"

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


class Recommendation(Struct, frozen=True):
    id: str
    name: str
    reason: str


class Recommender:
    def __init__(
        self,
        model: DinersModel,
        top: int,
        method: Method | None = None,
        context: Mapping[str, str] | None = None,
    ) -> None:
        """`context` maps a heading of the log to a value. Only the machine can use one."""
        self._model, self._visits, self._top = model, model.visits, top
        self._context = context or {}
        self._method = method or (Method.MACHINE if context else model.default)
        self._scorer = self._in_context() if context else self._plain()
        self._numbers = {identity(id): number for number, id in enumerate(model.visits.diner_ids)}
        self._stranger = len(self._numbers)
        self._reasons = Reasons(model.visits)

    def ids(self, diners: Sequence[str]) -> list[list[str]]:
        ids = self._visits.catalogue.ids
        return [[ids[place] for place in places] for _, places in self._lists(diners)]

    def explained(self, diners: Sequence[str]) -> list[list[Recommendation]]:
        return [list(self._explained(diner, places)) for diner, places in self._lists(diners)]

    def _lists(self, diners: Sequence[str]) -> Iterator[tuple[int, Indices]]:
        numbers = [self._number(id) for id in diners]
        known = np.array([number for number in numbers if number != self._stranger], int)
        lists = iter(ranked(self._scorer, known, self._visits.seen, self._top))
        for number in numbers:
            places = next(lists) if number != self._stranger else self._for_strangers
            yield number, places[places != NOTHING]

    def _number(self, id: str) -> int:
        """An id is tidied as the log's cells were."""
        tidied = self._numbers.get(identity(cleaned(id)), self._stranger)
        return self._numbers.get(identity(id), tidied)

    @cached_property
    def _for_strangers(self) -> Indices:
        scorer = self._scorer if self._context else self._model.scorer(Method.POPULARITY)
        nowhere = csr_array((1, self._visits.shape[1]))
        return np.asarray(best(scorer.scores(np.array([self._stranger])), nowhere, self._top)[0])

    def _explained(self, diner: int, places: Indices) -> Iterator[Recommendation]:
        catalogue = self._visits.catalogue
        if diner == self._stranger or self._method is Method.POPULARITY:
            reasons = [self._impersonal(place) for place in places]
        else:
            popularity = self._model.scorer(Method.POPULARITY)
            popular = ranked(popularity, np.array([diner]), self._visits.seen, self._top)[0]
            reasons = [
                self._reasons.personal(diner, place, place in popular) or self._impersonal(place)
                for place in places
            ]
        for place, reason in zip(places, reasons, strict=True):
            yield Recommendation(catalogue.ids[place], catalogue.names[place], reason)

    def _impersonal(self, place: int) -> str:
        if self._context and self._visits.popularity[place]:
            return f"Suits {' and '.join(f'{k} {v}' for k, v in self._context.items())}"
        return self._reasons.popular(place)

    def _plain(self) -> Scorer:
        if self._method not in self._model.methods:
            methods = ", ".join(self._model.methods)
            raise BadInput("method_not_fitted", "this model has only {methods}", methods=methods)
        return self._model.scorer(self._method)

    def _in_context(self) -> Scorer:
        if self._method is not Method.MACHINE:
            raise BadInput(
                "method_without_context", "only {method} uses context", method=Method.MACHINE
            )
        shares: dict[int, float] = {}
        for heading, value in self._context.items():
            shares |= _shares(self._visits.context_values, heading, value)
        machine = replace(self._model.parts[Method.MACHINE], occasion=shares)
        return self._model.with_prior(machine, Method.MACHINE)


def _shares(values: list[tuple[str, str]], heading: str, value: str) -> dict[int, float]:
    """All of a column's share goes to one of its values."""
    column = {v: n for n, (h, v) in enumerate(values) if heading_key(h) == heading_key(heading)}
    if not column:
        known = short_list(sorted({h for h, _ in values})) or "none"
        raise BadInput(
            "unknown_context",
            "{heading!r} is not among the model's context: {known}",
            heading=heading,
            known=known,
        )
    if (wanted := cleaned(value).casefold()) not in column:
        known = short_list([*filter(None, column)], 10)
        raise BadInput(
            "unknown_context_value",
            "{heading} was never {value!r} in the log, only {known}",
            heading=heading,
            value=value,
            known=known,
        )
    return {number: float(v == wanted) for v, number in column.items()}
