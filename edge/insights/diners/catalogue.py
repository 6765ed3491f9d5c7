"""The restaurants that can be recommended, and their traits: tags, city, price and topics."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from edge.insights.diners.restaurant_files import Details, Trait

MOST_TRAITS = 20_000


@dataclass(frozen=True)
class RestaurantCatalogue:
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
