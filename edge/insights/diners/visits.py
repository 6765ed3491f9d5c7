"""A log summed into pairs, one for each diner and restaurant that have met, and its restaurants."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from edge.core.errors import BadInput
from edge.insights.diners.restaurant_files import Details, Trait
from edge.insights.diners.visit_file import VisitFile

Indices = NDArray[np.integer[Any]]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

MOST_TRAITS = 20_000
MOST_VISITS = 50  # to one restaurant; more are staff, or a fault, and say no more about taste


@dataclass(frozen=True)
class RestaurantCatalogue:
    """The restaurants that can be recommended, and their traits: tags, city, price and topics."""

    ids: list[str]
    names: list[str]
    cities: list[str]  # "" where unknown
    traits: list[Trait]
    profiles: csr_array  # (restaurants, traits); a row has length 1, or is empty

    @classmethod
    def of(cls, ids: Sequence[str], details: Mapping[str, Details]) -> "RestaurantCatalogue":
        """`ids` keep their places. Restaurants that only `details` knows come after them."""
        ids = [*ids, *sorted(details.keys() - set(ids))]
        known = [details.get(id) or Details() for id in ids]
        names = [found.name or id for id, found in zip(ids, known, strict=True)]
        return cls(ids, names, [found.city for found in known], *_profiles(known))

    def in_common(self, first: int, second: int) -> str:
        """The traits that do most to make two restaurants alike, in words."""
        ours, theirs = self._profile(first), self._profile(second)
        shared = sorted(ours.keys() & theirs.keys(), key=lambda t: (-ours[t] * theirs[t], t))
        return ", ".join(_in_words(*self.traits[trait]) for trait in shared[:3])

    def _profile(self, restaurant: int) -> dict[int, float]:
        row = slice(*self.profiles.indptr[restaurant : restaurant + 2])
        return dict(zip(self.profiles.indices[row], self.profiles.data[row], strict=True))


def _profiles(known: list[Details]) -> tuple[list[Trait], csr_array]:
    """TF-IDF. A trait of one restaurant links it to no other, and is left out."""
    spread = Counter(trait for details in known for trait in sorted(details.traits))
    traits = sorted(trait for trait, count in spread.most_common(MOST_TRAITS) if count > 1)
    if not traits:
        return [], csr_array((len(known), 0), dtype=np.float32)
    columns = {trait: column for column, trait in enumerate(traits)}
    cells = [
        (row, columns[trait], weight * np.log1p(len(known) / spread[trait]))
        for row, details in enumerate(known)
        for trait, weight in _comparable(details.traits).items()
        if trait in columns
    ]
    rows, places, weights = zip(*cells, strict=True)
    shape = len(known), len(traits)
    return traits, csr_array(normalize(csr_array((weights, (rows, places)), shape, np.float32)))


def _comparable(traits: dict[Trait, float]) -> dict[Trait, float]:
    """Whatever the topics' scale, a restaurant's main topic counts as much as a tag."""
    main = max((weight for (kind, _), weight in traits.items() if kind == "topic"), default=1)
    return {t: weight / main if t[0] == "topic" else weight for t, weight in traits.items()}


def _in_words(kind: str, name: str) -> str:
    return {"city": f"in {name.title()}", "price": f"priced {name}"}.get(kind, name)


@dataclass(frozen=True)
class Occasions:
    """The pairs' counts, split by situation: a combination of context, such as lunch for two."""

    values: list[tuple[str, str]]  # a column's heading, and a value in it
    situations: csr_array  # (situations, values), 1 where the value holds
    shares: csr_array  # (pairs, situations); a row sums to 1


@dataclass(frozen=True)
class Visits:
    diner_ids: list[str]
    catalogue: RestaurantCatalogue
    # One entry for each pair, sorted by diner and then by restaurant.
    diners: Indices
    restaurants: Indices
    counts: Floats  # 0 for a dislike
    ratings: Floats  # NaN for none
    occasions: Occasions | None = None

    @classmethod
    def of(cls, file: VisitFile, catalogue: RestaurantCatalogue) -> "Visits":
        keys = file.diners.codes.astype(np.int64) * len(catalogue.ids) + file.restaurants.codes
        pairs, pair_of_row = np.unique(keys, return_inverse=True)
        diners, restaurants = (part.astype(np.int32) for part in divmod(pairs, len(catalogue.ids)))
        ratings = _mean_ratings(file.ratings, pair_of_row)
        totals = np.bincount(pair_of_row, file.weights)
        counts = np.where(ratings < file.liked_from, 0, totals.clip(max=MOST_VISITS))
        if not counts.any():
            raise BadInput(
                "only_dislikes", "{path}: every rating is a dislike", path=file.table.path
            )
        occasions = _occasions(file, pair_of_row, file.weights / totals[pair_of_row])
        columns = diners, restaurants, counts.astype(np.float32), ratings
        return cls(file.diners.values, catalogue, *columns, occasions)

    def __len__(self) -> int:
        return len(self.diners)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.diner_ids), len(self.catalogue.ids)

    @property
    def context_values(self) -> list[tuple[str, str]]:
        return self.occasions.values if self.occasions else []

    @property
    def has_features(self) -> bool:
        """Whether there is anything that only the factorization machine can use."""
        return bool(self.catalogue.traits or self.occasions)

    @cached_property
    def seen(self) -> csr_array:
        """Never to be recommended: visited, searched for or rated, whether liked or not."""
        return self.matrix(np.ones(len(self), np.float32))

    @cached_property
    def liked(self) -> csr_array:
        return self.matrix((self.counts > 0).astype(np.float32))

    @cached_property
    def history(self) -> Indices:
        """For each diner, how many restaurants they have chosen."""
        return np.asarray(np.diff(self.liked.indptr))

    @cached_property
    def popularity(self) -> Indices:
        """For each restaurant, how many diners chose it. One regular cannot make it popular."""
        return np.bincount(self.liked.indices, minlength=self.shape[1])

    @cached_property
    def rated(self) -> Mask:
        return ~np.isnan(self.ratings)

    def matrix(self, values: Floats) -> csr_array:
        """(diners, restaurants), from a value for each pair. Zeros are not stored."""
        stored = values != 0
        places = self.diners[stored], self.restaurants[stored]
        return csr_array((values[stored], places), self.shape)

    def only(self, pairs: Mask) -> "Visits":
        """Diners and restaurants keep their numbers."""
        occasions = self.occasions
        return replace(
            self,
            diners=self.diners[pairs],
            restaurants=self.restaurants[pairs],
            counts=self.counts[pairs],
            ratings=self.ratings[pairs],
            occasions=occasions and replace(occasions, shares=occasions.shares[pairs]),
        )

    def of_diners(self, chosen: Mask) -> "Visits":
        """Without the other diners, so the chosen are numbered anew."""
        kept = self.only(chosen[self.diners])
        numbers = np.cumsum(chosen, dtype=np.int32) - 1
        ids = [self.diner_ids[diner] for diner in np.flatnonzero(chosen)]
        return replace(kept, diner_ids=ids, diners=numbers[kept.diners])


def _mean_ratings(ratings: Floats, pair_of_row: Indices) -> Floats:
    given = np.bincount(pair_of_row, ~np.isnan(ratings))
    totals = np.bincount(pair_of_row, np.nan_to_num(ratings))
    return (totals / np.where(given, given, np.nan)).astype(np.float32)


def _occasions(file: VisitFile, pair_of_row: Indices, shares: NDArray[Any]) -> Occasions | None:
    columns = {heading: c for heading, c in file.context.items() if len(c.values) > 1}
    if not columns:
        return None
    situation_of_row = np.zeros(len(pair_of_row), np.int64)
    for column in columns.values():
        keys = situation_of_row * len(column.values) + column.codes
        _, examples, situation_of_row = np.unique(keys, return_index=True, return_inverse=True)
    values = [(heading, value) for heading, column in columns.items() for value in column.values]
    starts = np.cumsum([0, *(len(column.values) for column in columns.values())])[:-1]
    held = np.column_stack([column.codes[examples] for column in columns.values()]) + starts
    places = np.repeat(np.arange(len(examples)), len(columns)), held.ravel()
    situations = csr_array((np.ones(held.size, np.float32), places), (len(examples), len(values)))
    by_pair = csr_array((shares, (pair_of_row, situation_of_row)), dtype=np.float32)
    return Occasions(values, situations, by_pair)
