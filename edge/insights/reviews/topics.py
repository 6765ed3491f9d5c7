"""Topics: non-negative matrix factorisation of the reviews' TF-IDF, each sorted into a kind."""

import warnings
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from edge.insights.reviews.corpus import Corpus, Indices, Matrix
from edge.insights.reviews.snippets import first_quotes
from edge.insights.reviews.text import stem
from edge.insights.reviews.word_lists import KIND_OF, QUALITIES
from edge.reviews.model import Kind, Quote, Topic

Floats = NDArray[np.floating]

_USUAL_MOST = 30
_MANY_REVIEWS = 2_000
_WORDS, _NAMING_WORDS = 10, 3
_KIND_SHARE = 0.25  # of a topic's top words' weight, below which it has no kind
_DISTINCTIVE_Z = 2.5  # dozens of topics are tried, so one at 2 would be expected by chance
_DISTINCTIVE_EXCESS = 0.3  # with thousands of reviews, even a trifle is beyond chance
_PRIOR_TEXTS = 5  # a few texts say little, so they are pooled with this many average ones
_FEWEST_RESTAURANTS, _LARGE_GROUP = 4, 30


@dataclass(frozen=True)
class Topics:
    described: list[Topic]  # largest first, with their shares of all reviews
    in_reviews: Floats  # reviews x topics; a row sums to 1, or to 0 if it has no known term
    in_sentences: Floats  # the same, for sentences
    fits: Floats  # sentences x topics: how well a sentence shows a topic


def fit(corpus: Corpus, count: int | None, seed: int) -> Topics:
    idf = _idf(corpus)
    reviews, sentences = _tf_idf(corpus.by_review, idf), _tf_idf(corpus.by_sentence, idf)
    distinct = _distinct_rows(reviews)
    # A review covers many things. Among few reviews, what merely shared one would become a topic.
    is_few = len(corpus.reviews) < _MANY_REVIEWS
    texts = sentences[np.isin(corpus.review_of, distinct)] if is_few else reviews[distinct]
    count = count or int(np.clip(np.sqrt(texts.shape[0]) / 2, 4, _USUAL_MOST))
    nmf = NMF(min(count, *texts.shape), init="nndsvda", max_iter=400, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        nmf.fit(texts)
        in_reviews, in_sentences = _shares(nmf, reviews), _shares(nmf, sentences)
    sizes = in_reviews.sum(axis=0)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    parts = nmf.components_[order]
    described = [
        _described(part, corpus.vocabulary, share)
        for part, share in zip(parts, sizes[order] / sizes.sum(), strict=True)
    ]
    # The root favours a sentence with several of a topic's words over one with only the first.
    fits = sentences @ normalize(np.sqrt(parts)).T
    return Topics(described, in_reviews[:, order], in_sentences[:, order], fits)


def mix(shares: Floats) -> Floats:
    """Of some texts together."""
    total: Floats = shares.sum(axis=0, dtype=np.float64)
    return total / (total.sum() or 1)


class Norms:
    """How much texts usually say about each topic."""

    def __init__(self, shares: Floats) -> None:
        self._mean, self._deviation = shares.mean(axis=0), shares.std(axis=0) + 1e-9

    def distinctive(self, shares: Floats) -> Indices:
        """The topics that these texts say much more about, and more than chance explains."""
        excess = (shares - self._mean).sum(axis=0)
        z = excess / self._deviation / np.sqrt(len(shares) + _PRIOR_TEXTS)
        z[excess < _DISTINCTIVE_EXCESS * len(shares) * self._mean] = 0
        return np.argsort(-z, kind="stable")[: np.count_nonzero(z >= _DISTINCTIVE_Z)]


def best_passages(
    corpus: Corpus, topics: Topics, topic: int, among: Indices, count: int
) -> tuple[Quote, ...]:
    relevant = among[topics.in_sentences[among, topic] > 1 / 3]
    ranked = relevant[np.argsort(-topics.fits[relevant, topic], kind="stable")]
    return first_quotes(((corpus.review_of[n], corpus.sentences[n]) for n in ranked), count)


def kind_of(weights: dict[str, float]) -> Kind:
    """The words vote by weight. "Fresh" or "hot" could describe a drink, so they count for half."""
    votes: dict[Kind, float] = defaultdict(float)
    for term, weight in weights.items():
        known = [word for word in map(stem, term.split()) if word in KIND_OF]
        if known:  # in a pair, the last word is the thing: "lemon tea"
            votes[KIND_OF[known[-1]]] += weight / 2 if known[-1] in QUALITIES else weight
    kind = max(votes, key=votes.__getitem__, default=Kind.GENERAL)
    return kind if votes[kind] >= _KIND_SHARE * sum(weights.values()) else Kind.GENERAL


def _idf(corpus: Corpus) -> Floats:
    """In a large group, a word that is peculiar to a few places is a waiter's name or a street."""
    idf: Floats = np.log1p(len(corpus.reviews) / corpus.by_review.getnnz(axis=0))
    is_widespread = corpus.by_restaurant.getnnz(axis=0) >= _FEWEST_RESTAURANTS
    if len(corpus.restaurants) >= _LARGE_GROUP and is_widespread.mean() > 0.5:
        idf *= is_widespread
    return idf


def _tf_idf(present: Matrix, idf: Floats) -> Matrix:
    """Lengths are pivoted. At unit length, two-word reviews would give topics of one word."""
    weighted = present @ sparse.diags(idf)
    lengths = sparse.linalg.norm(weighted, axis=1)
    return sparse.diags(1 / (lengths + np.median(lengths[lengths > 0]))) @ weighted


def _distinct_rows(texts: Matrix) -> list[int]:
    """One for each set of terms, or an advertisement posted everywhere would be a topic."""
    term_sets = np.split(texts.sorted_indices().indices, texts.indptr[1:-1])
    return list({terms.tobytes(): row for row, terms in enumerate(term_sets)}.values())


def _shares(nmf: NMF, texts: Matrix) -> Floats:
    amounts = nmf.transform(texts) * np.linalg.norm(nmf.components_, axis=1)
    shares: Floats = normalize(amounts, "l1").astype(np.float32)
    return shares


def _described(part: Floats, vocabulary: list[str], share: float) -> Topic:
    top = np.argsort(-part, kind="stable")[:_WORDS]
    weights = {vocabulary[n]: float(part[n]) for n in top if part[n] > part.max() / 100}
    return Topic(name_from(list(weights)), kind_of(weights), tuple(weights), round(float(share), 4))


def name_from(words: list[str]) -> str:
    return ", ".join(words[:_NAMING_WORDS])[:200]
