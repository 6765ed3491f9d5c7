"""Word2vec vectors for terms, and for restaurants in the same space."""

import numpy as np
from gensim.models import Word2Vec
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from edge.insights.reviews.corpus import Corpus, Matrix
from edge.insights.reviews.likeness import FEWEST_REVIEWS, Likeness, Vectors
from edge.insights.reviews.places import Restaurant
from edge.insights.reviews.text import stem
from edge.insights.reviews.word_lists import ATTRACTIONS

_WIDTH, _WINDOW = 64, 8
_TERMS_TO_SEE = 3_000_000  # over all epochs, so a small file gets more of them
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 40
_COMPLAINT_STARS = 0.6  # below the mean


def fit(corpus: Corpus, restaurants: dict[str, Restaurant], seed: int) -> Likeness:
    """A restaurant is the mean of its terms, each weighted by how much more it uses the term."""
    terms = _term_vectors(corpus, seed)
    is_known = np.bincount(corpus.restaurant_of) >= FEWEST_REVIEWS
    mentions, emphasis = corpus.by_restaurant[is_known], _emphasis(corpus)[is_known]
    places = emphasis @ terms
    places = (places / (np.linalg.norm(places, axis=1, keepdims=True) + 1e-9)).astype(np.float32)
    listed = [restaurants[id] for id, number in corpus.restaurants.items() if is_known[number]]
    is_a_reason = _is_an_attraction(corpus) & ~_is_complaint(corpus)
    reasons = emphasis @ sparse.diags(is_a_reason, dtype=np.float32)
    return Likeness(listed, corpus.vocabulary, terms, places, mentions, reasons)


def _is_an_attraction(corpus: Corpus) -> NDArray[np.bool]:
    """Guests may see a reason that nobody approved, so it has only words known to be harmless."""
    return np.array(
        [{*map(stem, term.split())} <= ATTRACTIONS for term in corpus.vocabulary], np.bool
    )


def _is_complaint(corpus: Corpus) -> NDArray[np.bool]:
    """The terms that go with poor ratings."""
    rated = np.flatnonzero(~np.isnan(corpus.stars))
    if not len(rated):
        return np.zeros(len(corpus.vocabulary), np.bool)
    used, stars = corpus.by_review[rated], corpus.stars[rated]
    shortfall = used.T @ (stars.mean() - stars) / np.maximum(used.getnnz(axis=0), 1)
    return np.array(shortfall > _COMPLAINT_STARS, np.bool)


def _term_vectors(corpus: Corpus, seed: int) -> Vectors:
    """Centred, since raw word2vec vectors all lean one way and make everything look alike."""
    known = set(corpus.vocabulary)
    texts = [[term for term in terms if term in known] for terms in corpus.review_terms]
    epochs = int(np.clip(_TERMS_TO_SEE / sum(map(len, texts)), _FEWEST_EPOCHS, _MOST_EPOCHS))
    model = Word2Vec(
        texts,
        sg=1,
        vector_size=_WIDTH,
        window=_WINDOW,
        min_count=1,
        # In a small vocabulary every term is frequent, and the usual threshold would drop most.
        sample=max(1e-3, 1 / len(known)),
        epochs=epochs,
        seed=seed,
        workers=1,  # more would make the result depend on timing
    )
    vectors = normalize(model.wv[corpus.vocabulary])
    centred: Vectors = normalize(vectors - vectors.mean(axis=0))
    return centred


def _emphasis(corpus: Corpus) -> Matrix:
    """Restaurants x terms: positive pointwise mutual information, times the root of the count."""
    counts = corpus.by_restaurant.tocoo()
    of_place, of_term = (np.asarray(counts.sum(axis)).ravel() for axis in (1, 0))
    expected = of_place[counts.row] * of_term[counts.col] / of_term.sum()
    # Adding one to both keeps a single mention of a rare term from counting for much.
    surprise = np.maximum(np.log((counts.data + 1) / (expected + 1)), 0)
    weights = sparse.csr_matrix((surprise * np.sqrt(counts.data), counts.coords), counts.shape)
    weights.eliminate_zeros()
    return weights.astype(np.float32)
