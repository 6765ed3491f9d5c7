"""Which restaurants are like this one: anywhere, in another city, or "plus patio"."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.core.errors import NotFound
from edge.core.names import slug
from edge.core.wording import counted, printable, short_list
from edge.insights.reviews import text
from edge.insights.reviews.naming import choose
from edge.insights.reviews.places import Restaurant
from edge.reviews.model import Neighbour

Vectors = NDArray[np.float32]

FEWEST_REVIEWS = 5
_REASON_TERMS = 3


@dataclass(frozen=True)
class Likeness:
    restaurants: list[Restaurant]  # those with enough reviews
    vocabulary: list[str]
    term_vectors: Vectors  # of unit length, as are the next
    restaurant_vectors: Vectors
    mentions: Any  # sparse, restaurants x vocabulary: reviews that use the term
    emphasis: Any  # the same shape: how much it marks the restaurant out, if fit for a reason

    def place_of(self, wanted: str) -> int:
        if len(self.restaurants) < 2:
            raise NotFound(
                "too_few_to_compare",
                "it takes two restaurants with {fewest} reviews to compare",
                fewest=FEWEST_REVIEWS,
            )
        names = {place.id: place.name for place in self.restaurants}
        what = f"restaurant with {FEWEST_REVIEWS} or more reviews"
        return list(names).index(choose(wanted, names, what))

    def similar(
        self,
        place: int,
        top: int,
        among: NDArray[np.bool] | None = None,
        plus: Sequence[str] = (),
        minus: Sequence[str] = (),
    ) -> list[Neighbour]:
        """By cosine to the restaurant's vector, with the words' vectors added or taken away."""
        wanted, unwanted = ([self._terms_for(word) for word in words] for words in (plus, minus))
        target = self.restaurant_vectors[place] + self._sum(wanted) - self._sum(unwanted)
        scores = self.restaurant_vectors @ target / (np.linalg.norm(target) or 1)
        eligible = np.ones(len(scores), np.bool) if among is None else among.copy()
        eligible[place] = False
        # A bar is near "patio" whether or not it has one, so its reviews must also say the word.
        mentions = {
            word: self._reviews_with(terms) for word, terms in zip(plus, wanted, strict=True)
        }
        for counts in mentions.values():
            eligible &= counts > 0
        best = np.flatnonzero(eligible)[np.argsort(-scores[eligible], kind="stable")[:top]]
        return [self._neighbour(place, other, scores[other], mentions) for other in best]

    def in_city(self, city: str) -> NDArray[np.bool]:
        cities = [place.city or "" for place in self.restaurants]
        if not any(cities):
            raise NotFound("no_cities", "the reviews named no cities")
        found = np.array([slug(other) == slug(city) for other in cities])
        if not found.any():
            known = printable(short_list(sorted(set(cities) - {""}), 10))
            raise NotFound(
                "unknown_city",
                "no restaurant is in {city!r}; the cities are {known}",
                city=city,
                known=known,
            )
        return found

    def elsewhere(self, place: int) -> NDArray[np.bool]:
        """Those known to be in another city than this one's."""
        restaurant = self.restaurants[place]
        if not restaurant.city:
            raise NotFound("no_city", "{name!r} has no city", name=restaurant.name)
        has_city = np.array([bool(other.city) for other in self.restaurants])
        away: NDArray[np.bool] = has_city & ~self.in_city(restaurant.city)
        return away

    @cached_property
    def _keys(self) -> list[str]:
        return [f" {' '.join(map(text.stem, term.split()))} " for term in self.vocabulary]

    def _terms_for(self, word: str) -> list[int]:
        """A word counts in the pairs that hold it too: "garden" in "beer garden"."""
        key = text.stemmed(word)
        if found := [number for number, term in enumerate(self._keys) if key in term]:
            return found
        close = difflib.get_close_matches(word.casefold(), self.vocabulary, cutoff=0.75)
        hint = f"; try {short_list(close)}" if close else ""
        raise NotFound(
            "unknown_term",
            "{word!r} is too rare or too general in these reviews{hint}",
            word=word,
            hint=hint,
        )

    def _sum(self, words: list[list[int]]) -> Vectors:
        commonest = [terms[0] for terms in words]
        total: Vectors = self.term_vectors[commonest].sum(axis=0)
        return total

    def _reviews_with(self, terms: list[int]) -> NDArray[np.intp]:
        """At least this many, for each restaurant."""
        return np.array(self.mentions[:, terms].toarray().max(axis=1), np.intp)

    def _neighbour(
        self, place: int, other: int, score: float, mentions: dict[str, NDArray[np.intp]]
    ) -> Neighbour:
        shared = self.emphasis[place].minimum(self.emphasis[other])
        strongest = shared.indices[np.argsort(-shared.data, kind="stable")[:_REASON_TERMS]]
        terms = ", ".join(self.vocabulary[term] for term in strongest)
        reason = f"Reviews of both mention {terms}" if terms else "Its reviews come next in wording"
        for word, counts in mentions.items():
            reason += f"; {word} is in {counted(int(counts[other]), 'review')} of it"
        id, name, city = self.restaurants[other]
        return Neighbour(id, name, round(float(score), 3), f"{reason}.", city)
