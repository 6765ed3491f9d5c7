"""A reviews model in a folder. Reading one needs neither scikit-learn nor gensim."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from scipy import sparse

from edge.core.errors import BadInput
from edge.insights import saving
from edge.insights.reviews.likeness import Likeness
from edge.insights.reviews.places import Restaurant
from edge.insights.reviews.sentiment import Sentiment, TellingWords
from edge.reviews import model as reviews_model

KIND, FORMAT = "reviews", 1


class _Details(Struct, frozen=True):
    features: list[str]  # of the sentiment weights; none if there is no sentiment
    sentiment_source: str
    words: TellingWords | None
    restaurants: list[Restaurant]
    vocabulary: list[str]


@dataclass(frozen=True)
class ReviewsModel:
    sentiment: Sentiment | None
    sentiment_source: str  # in words: where it came from, or why there is none
    words: TellingWords | None
    likeness: Likeness

    def require_sentiment(self) -> tuple[Sentiment, TellingWords]:
        if not (self.sentiment and self.words):
            raise BadInput("no_sentiment", "{why}", why=self.sentiment_source)
        return self.sentiment, self.words


def save(folder: Path, model: ReviewsModel, files: Mapping[str, bytes]) -> None:
    weights, likeness = model.sentiment.weights if model.sentiment else {}, model.likeness
    details = _Details(
        list(weights),
        model.sentiment_source,
        model.words,
        likeness.restaurants,
        likeness.vocabulary,
    )
    arrays = {
        "weights": np.array(list(weights.values()), np.float32),
        "term_vectors": likeness.term_vectors,
        "restaurant_vectors": likeness.restaurant_vectors,
        **_unpacked("mentions", likeness.mentions),
        **_unpacked("emphasis", likeness.emphasis),
    }
    saving.save(folder, KIND, FORMAT, details, arrays, files)


def load(folder: Path) -> ReviewsModel:
    details, arrays = saving.load(folder, KIND, FORMAT, _Details)
    shape = len(details.restaurants), len(details.vocabulary)
    try:
        weights = dict(zip(details.features, arrays["weights"].tolist(), strict=True))
        terms, places = arrays["term_vectors"], arrays["restaurant_vectors"]
        if (len(places), len(terms)) != shape:
            raise ValueError("its vectors do not match its names")
        matrices = (_sparse(name, arrays, shape) for name in ("mentions", "emphasis"))
        likeness = Likeness(details.restaurants, details.vocabulary, terms, places, *matrices)
    except (KeyError, ValueError) as error:
        raise saving.damaged(folder, KIND, error) from None
    sentiment = Sentiment(weights) if weights else None
    return ReviewsModel(sentiment, details.sentiment_source, details.words, likeness)


def load_profiles(folder: Path) -> reviews_model.Reviews:
    saving.load(folder, KIND, FORMAT, _Details)  # for its word on a wrong or damaged folder
    path = folder / reviews_model.FILE_NAME
    if not (path.is_file() and (reviews := reviews_model.decode(path.read_bytes()).reviews)):
        raise saving.damaged(folder, KIND, f"{path.name} is missing, or holds no reviews")
    return reviews


def _unpacked(name: str, matrix: Any) -> saving.Arrays:
    cells = matrix.tocoo()
    return {name: cells.data, f"{name}_places": np.array(cells.coords)}


def _sparse(name: str, arrays: saving.Arrays, shape: tuple[int, int]) -> Any:
    return sparse.csr_matrix((arrays[name], tuple(arrays[f"{name}_places"])), shape)
