"""Logistic regression on sentences, each labelled with its review's rating.

It is tuned and calibrated by cross-validation. Features are scaled by their naive Bayes log ratio
(Wang and Manning, "Baselines and Bigrams", 2012), which leaves telling words nearly free and holds
the others close to zero.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from edge.core.errors import BadInput
from edge.insights.reviews import text
from edge.insights.reviews.corpus import Corpus, Indices, Matrix, summed
from edge.insights.reviews.sentiment import VIEWS, Sentiment

GOOD_FROM, BAD_BELOW = 3.75, 2.75  # stars: 4 and 2.5 of five, or 8 and 4 of ten
FOLDS = 5  # and so the fewest good and bad reviews to learn from
_MOST_CHARACTERS = 4_000_000  # bounds time and memory; more is sampled
Floats = NDArray[np.floating]
_STRENGTHS = (0.3, 1.0, 3.0, 10.0)  # scikit-learn's C
_SMOOTHING = 0.25
_LEAST_CALIBRATION = 0.05  # where folds find no signal, every answer is close to a half
# With more features than sentences, the dual problem is the quicker one.
_LINEAR = partial(LogisticRegression, solver="liblinear", dual=True, fit_intercept=False)


@dataclass(frozen=True)
class Examples:
    features: Matrix  # sentences x names
    names: list[str]
    review_of: Indices  # for each sentence
    is_good: NDArray[np.bool]  # for each review


def examples_of(corpus: Corpus, seed: int) -> Examples:
    reviews = _labelled_reviews(corpus, seed)
    is_good = corpus.stars[reviews] >= GOOD_FROM
    if min(good := is_good.sum(), bad := len(reviews) - good) < FOLDS:
        raise BadInput(
            "too_few_ratings",
            "No sentiment was learnt: it takes {fewest} good and {fewest} bad ratings, "
            "and there are {good:,} and {bad:,}.",
            fewest=FOLDS,
            good=int(good),
            bad=int(bad),
        )
    places = np.flatnonzero(np.isin(corpus.review_of, reviews))
    features, names = _features([corpus.sentences[place] for place in places])
    return Examples(features, names, np.searchsorted(reviews, corpus.review_of[places]), is_good)


def _labelled_reviews(corpus: Corpus, seed: int) -> Indices:
    """Plainly good or bad, and one of each wording, so that no copy can straddle two folds."""
    is_plain = (corpus.stars >= GOOD_FROM) | (corpus.stars < BAD_BELOW)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(is_plain))
    distinct = {" ".join(text.words(corpus.reviews[n].text)): n for n in shuffled}
    reviews = np.array(list(distinct.values()), np.intp)
    so_far = np.cumsum([len(corpus.reviews[n].text) for n in reviews])
    return np.sort(reviews[so_far <= _MOST_CHARACTERS])


def _features(sentences: list[str]) -> tuple[Matrix, list[str]]:
    blocks, names = [], []
    for view in VIEWS:
        counter = CountVectorizer(analyzer=view, dtype=np.float32)
        present = counter.fit_transform(sentences)
        # Rare features count towards the length before they go, as unknown ones will in scoring.
        lengths = np.sqrt(np.maximum(present.getnnz(axis=1), 1))
        repeated = present.getnnz(axis=0) >= min(2, present.getnnz(axis=0).max())
        blocks.append(sparse.diags(1 / lengths) @ present[:, repeated])
        names += counter.get_feature_names_out()[repeated].tolist()
    return sparse.hstack(blocks, format="csr"), names


def sentences_of(examples: Examples, reviews: Indices) -> tuple[Matrix, NDArray[np.bool], Floats]:
    """A long review's rating says less about each of its sentences, so they count for less."""
    rows = np.isin(examples.review_of, reviews)
    owners = examples.review_of[rows]
    labels, counts_for = examples.is_good[owners], np.bincount(owners)[owners] ** -0.5
    # Good and bad weigh the same, or in a happy file every sentence would look like praise.
    counts_for *= (counts_for.sum() / 2 / np.bincount(labels, counts_for))[labels.astype(int)]
    return examples.features[rows], labels, counts_for


class Trial(Struct, frozen=True):
    c: float
    auc: float  # on held-out sentences, as a mean over the folds
    standard_error: float


class Tuning(Struct, frozen=True):
    good: int
    bad: int
    trials: list[Trial]
    chosen: Trial


class HeldOut(NamedTuple):
    scores: Floats  # strengths x sentences
    labels: NDArray[np.bool]
    counts_for: Floats


def fit(corpus: Corpus, seed: int) -> tuple[Sentiment, Tuning]:
    examples = examples_of(corpus, seed)
    folds = _cross_validate(examples, seed)
    trials = _trials(folds)
    chosen = _most_cautious(trials)
    (weights,) = _weights(examples, np.arange(len(examples.is_good)), (chosen.c,), seed)
    weights *= _calibration(folds, trials.index(chosen))
    good = int(examples.is_good.sum())
    model = Sentiment(dict(zip(examples.names, weights.astype(np.float32).tolist(), strict=True)))
    return model, Tuning(good, len(examples.is_good) - good, trials, chosen)


def _cross_validate(examples: Examples, seed: int) -> list[HeldOut]:
    """Folds are made of whole reviews."""
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    folds = []
    for training, held_out in splitter.split(examples.is_good, examples.is_good):
        features, labels, counts_for = sentences_of(examples, held_out)
        fits = np.array(_weights(examples, training, _STRENGTHS, seed))
        folds.append(HeldOut((features @ fits.T).T, labels, counts_for))
    return folds


def _trials(folds: list[HeldOut]) -> list[Trial]:
    aucs = [[roc_auc_score(y, s, sample_weight=w) for s in scores] for scores, y, w in folds]
    means, errors = np.mean(aucs, axis=0), np.std(aucs, axis=0, ddof=1) / np.sqrt(FOLDS)
    return list(map(Trial, _STRENGTHS, means.tolist(), errors.tolist()))


def _calibration(folds: list[HeldOut], trial: int) -> float:
    """The factor that makes held-out scores true log odds. Regularisation leaves them timid."""
    scores, labels, counts_for = (np.hstack(part) for part in zip(*folds, strict=True))
    spread = scores[trial].std() or 1
    model = LogisticRegression(fit_intercept=False)
    model.fit(scores[trial, :, None] / spread, labels, counts_for)
    return float(max(model.coef_.item() / spread, _LEAST_CALIBRATION))


def _most_cautious(trials: list[Trial]) -> Trial:
    """The most regularised that is within a standard error of the best."""
    best = max(trials, key=lambda trial: trial.auc)
    return next(trial for trial in trials if trial.auc >= best.auc - best.standard_error)


def _weights(
    examples: Examples, reviews: Indices, strengths: tuple[float, ...], seed: int
) -> list[Floats]:
    features, labels, counts_for = sentences_of(examples, reviews)
    scale = _log_ratios(examples, reviews)
    scaled = features @ sparse.diags(scale)
    models = (_LINEAR(C=c, tol=0.1, max_iter=2_000, random_state=seed) for c in strengths)
    return [model.fit(scaled, labels, counts_for).coef_[0] * scale for model in models]


def _log_ratios(examples: Examples, reviews: Indices) -> Floats:
    present = summed(examples.features, examples.review_of, len(examples.is_good))[reviews]
    is_good = examples.is_good[reviews]
    good, bad = (present[side].getnnz(axis=0) + _SMOOTHING for side in (is_good, ~is_good))
    ratios: Floats = np.abs(np.log(good / good.sum()) - np.log(bad / bad.sum()))
    return ratios
