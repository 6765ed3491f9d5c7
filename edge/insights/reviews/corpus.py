"""Reviews cut into sentences and terms, once, for every model to share."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gensim.models.phrases import Phrases
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from edge.core.errors import BadInput
from edge.insights.reviews import text
from edge.insights.reviews.review_file import Review
from edge.insights.reviews.word_lists import is_stop_word

Matrix = Any  # SciPy's sparse matrices have no types
Indices = NDArray[np.intp]

FEWEST_REVIEWS = 10
_FEWEST_TERMS = 4
_ENGLISH_STOP_SHARE = 0.25  # English reviews have about twice that
_MOST_TERMS = 20_000
_PAIR_COUNT, _PAIR_NPMI = 5, 0.55


class Corpus:
    """A term is a word or a fixed pair ("ice cream"), no stop word, in its commonest spelling."""

    def __init__(self, reviews: Sequence[Review]) -> None:
        if len(reviews) < FEWEST_REVIEWS:
            raise BadInput(
                "too_few_reviews",
                "it takes {fewest} different reviews, and there are {count}",
                fewest=FEWEST_REVIEWS,
                count=len(reviews),
            )
        self.reviews = reviews
        cut = [text.sentences(review.text) for review in reviews]
        self.sentences = [sentence for sentences in cut for sentence in sentences]
        self.review_of = np.repeat(np.arange(len(reviews)), list(map(len, cut)))
        ids = dict.fromkeys(review.restaurant for review in reviews)
        self.restaurants = {id: number for number, id in enumerate(ids)}
        self.restaurant_of = np.array([self.restaurants[review.restaurant] for review in reviews])
        self.stars = np.array([review.stars or np.nan for review in reviews])
        self.terms = _terms(self.sentences)  # for each sentence
        self.vocabulary = self._vocabulary()

    @cached_property
    def by_sentence(self) -> Matrix:
        """Sentences x vocabulary: 1 where the term occurs. So is `by_review`."""
        counter = CountVectorizer(
            analyzer=list, vocabulary=self.vocabulary, binary=True, dtype=np.float32
        )
        return counter.transform(self.terms)

    @cached_property
    def by_review(self) -> Matrix:
        return summed(self.by_sentence, self.review_of, len(self.reviews)).sign()

    @cached_property
    def by_restaurant(self) -> Matrix:
        """Restaurants x vocabulary: how many of its reviews use the term."""
        return summed(self.by_review, self.restaurant_of, len(self.restaurants))

    @cached_property
    def review_terms(self) -> list[list[str]]:
        joined: list[list[str]] = [[] for _ in self.reviews]
        for review, terms in zip(self.review_of, self.terms, strict=True):
            joined[review] += terms
        return joined

    @cached_property
    def is_english(self) -> bool:
        sample = self.sentences[:: len(self.sentences) // 1_000 + 1]
        words = [word for sentence in sample for word in text.words(sentence)]
        return sum(map(is_stop_word, words)) >= _ENGLISH_STOP_SHARE * len(words)

    def _vocabulary(self) -> list[str]:
        counts = Counter(term for terms in self.review_terms for term in dict.fromkeys(terms))
        fewest = 2 if len(self.reviews) < 2_000 else 5
        common = [term for term, count in counts.most_common(_MOST_TERMS) if count >= fewest]
        if len(common) < _FEWEST_TERMS:
            raise BadInput(
                "too_few_terms", "the reviews have too few words in common to find topics"
            )
        return common


def summed(rows: Matrix, groups: Indices, count: int) -> Matrix:
    """Row `g` of the result is the sum of the rows whose group is `g`."""
    ones = np.ones(len(groups), np.float32)
    return sparse.csr_matrix((ones, (groups, np.arange(len(groups)))), (count, len(groups))) @ rows


def members(groups: Indices, count: int) -> list[Indices]:
    """For each group, the places that belong to it."""
    ends = np.cumsum(np.bincount(groups, minlength=count))
    return np.split(np.argsort(groups, kind="stable"), ends[:-1])


def _terms(sentences: list[str]) -> list[list[str]]:
    runs = [list(_runs(sentence)) for sentence in sentences]
    spelling: dict[str, str] = {}
    for word, _ in Counter(w for own_runs in runs for run in own_runs for w in run).most_common():
        spelling.setdefault(text.stem(word), word)

    def respelt(own_runs: Iterable[list[str]]) -> Iterator[list[str]]:
        return ([spelling[text.stem(word)] for word in run] for run in own_runs)

    every_run = (run for own_runs in runs for run in respelt(own_runs))
    pairs = Phrases(every_run, _PAIR_COUNT, _PAIR_NPMI, delimiter=" ", scoring="npmi").freeze()
    return [[term for run in respelt(own_runs) for term in pairs[run]] for own_runs in runs]


def _runs(sentence: str) -> Iterator[list[str]]:
    """Stretches of words with no stop word or punctuation between them."""
    run: list[str] = []
    for token in (*text.tokens(sentence), "."):
        if token[0].isalpha() and not is_stop_word(token):
            run.append(sys.intern(token))
        elif run:
            yield run
            run = []
