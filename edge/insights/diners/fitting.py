"""From a log to a tuned model. Settings are chosen one at a time, and then the default method.

Precision@K on one split is mostly noise: a few dozen hits decide it, and the best of many
candidates is then only the luckiest. So:

- the merit of a list is the mean of Precision@k for every k up to five times K;
- it is summed over several folds, with every candidate on the same ones;
- a candidate wins only if, diner by diner, its gain is clear of its noise.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from edge.core.errors import BadInput
from edge.insights.diners import holdout
from edge.insights.diners.holdout import Split
from edge.insights.diners.model import JOINED, LEARNERS, DinersModel, Learner, fit_parts
from edge.insights.diners.ranking import HISTORY_FROM
from edge.insights.diners.settings import LONGEST_LIST, FitOptions, Hyperparameters, Method
from edge.insights.diners.visits import Visits

Merits = NDArray[np.float64]  # for each diner, summed over the folds
_CLEAR = 2  # standard errors
_MOST_PAIRS = 200_000  # a larger log is tuned on a sample of its diners
_SPARSE = 0.005  # visits for each possible pair of diner and restaurant
_EASED = (
    *("jaccard_prior", "als_prior", "machine_prior"),
    *("als_alpha", "als_penalty", "machine_alpha", "machine_penalty"),
)
_PRIORS = (0, 0.2, 0.5, 3, 10)
_PENALTIES = (0.05, 0.15, 0.35, 0.65)
_ALPHAS = (2, 10, 40)
Progress = Callable[[str], object]  # is given each step's name
T = TypeVar("T")


class Fold(NamedTuple):
    model: DinersModel  # fitted on the split's training part
    split: Split


def precision(folds: list[Fold], method: Method, top: int) -> Merits:
    merits, depth = np.zeros(folds[0].model.visits.shape[0]), min(5 * top, LONGEST_LIST)
    for model, split in folds:
        found = split.hits_in(split.lists(model.scorer(method), depth)).cumsum(axis=1)
        merits[split.diners] += (found / np.arange(1, depth + 1)).mean(axis=1)
    return merits


def rating_accuracy(folds: list[Fold]) -> Merits:
    merits = np.zeros(folds[0].model.visits.shape[0])
    for model, split in folds:
        rated = split.hidden.only(split.hidden.rated)
        guesses = model.parts[Method.RATINGS].predict(rated.diners, rated.restaurants)
        merits -= np.bincount(rated.diners, (guesses - rated.ratings) ** 2, len(merits))
    return merits


def clearly_best(candidates: Iterator[tuple[T, Merits]]) -> T:
    """The first, unless others clearly beat it; then the best of those."""
    winner, standard = next(candidates)
    record = 0.0
    for candidate, merits in candidates:
        gains = merits - standard
        if gains.sum() > max(record, _CLEAR * gains.std() * len(gains) ** 0.5):
            winner, record = candidate, gains.sum()
    return winner


class Fit(NamedTuple):
    model: DinersModel
    validation: list[Fold]


def fit(
    visits: Visits,
    options: FitOptions,
    progress: Progress = lambda step: None,
    also: Method | None = None,
    final: Mapping[Method, Learner] = LEARNERS,
) -> Fit:
    """`also` is fitted even where it is not expected to help. `final` learns from the whole log."""
    learners = _learners_for(visits, options.method, also)
    if options.method is Method.RATINGS and Method.RATINGS not in learners:
        raise BadInput("log_has_no_ratings", "the log has no ratings")
    # `implicit` has threads of its own, and BLAS's would make results depend on the core count.
    with threadpool_limits(1, "blas"):
        settings, default, folds = tune(visits, learners, options, progress)
        progress("the whole log")
        parts = {method: final[method](visits, settings, options.seed) for method in learners}
    return Fit(DinersModel(visits, settings, parts, options.method or default), folds)


_GRIDS: dict[Method, dict[str, Sequence[float]]] = {
    Method.JACCARD: {"jaccard_prior": _PRIORS, "jaccard_shrinkage": (2, 20, 500)},
    Method.ALS: {
        "als_penalty": _PENALTIES,
        "als_alpha": _ALPHAS,
        "als_factors": (4, 24, 128),
        "als_prior": _PRIORS,
    },
    Method.MACHINE: {
        "machine_penalty": _PENALTIES,
        "machine_traits": (0.2, 0.5, 1),
        "machine_alpha": _ALPHAS,
        "machine_factors": (8, 64),
        "machine_prior": _PRIORS,
    },
    Method.RATINGS: {
        "ratings_damping": (1, 5, 20),
        "ratings_penalty": (0.15, 0.3, 0.6, 1),
        "ratings_prior": _PRIORS,
    },
    Method.ENSEMBLE: dict.fromkeys(HISTORY_FROM, (0, 0.25, 0.55, 0.75, 1)),
    Method.MIXTURE: {"mixture_share": (0, 0.1, 0.3, 0.6, 0.9)},
}


def _learners_for(visits: Visits, *wanted: Method | None) -> list[Method]:
    """Without traits or context the machine is a slower ALS, so it is fitted only if wanted."""
    learners = [Method.JACCARD, Method.ALS]
    if visits.has_features or Method.MACHINE in wanted:
        learners.append(Method.MACHINE)
    return [*learners, Method.RATINGS] if visits.rated.any() else learners


def start(visits: Visits, options: FitOptions) -> Hyperparameters:
    """A small log cannot show which settings are best, so the start has to be near them."""
    possible = np.count_nonzero(visits.history) * np.count_nonzero(visits.popularity)
    caution = np.clip(np.sqrt(_SPARSE * possible / max(visits.counts.sum(), 1)), 0.25, 1)
    usual = asdict(options.settings)
    eased = {n: round(float(caution * usual[n]), 2) for n in _EASED if n not in options.fixed}
    return replace(options.settings, **eased)


def tune(
    visits: Visits, learners: list[Method], options: FitOptions, progress: Progress
) -> tuple[Hyperparameters, Method, list[Fold]]:
    """The settings, the default method, and folds fitted with those: none for too thin a log."""
    settings = start(visits, options)
    splits = holdout.for_validation(_sample(visits, options.seed), options.seed)
    if not splits:  # no diner links two restaurants, so only their traits can
        return settings, Method.MACHINE if visits.catalogue.traits else Method.POPULARITY, []
    folds = [Fold(DinersModel(split.training, settings, {}), split) for split in splits]
    folds = _refitted(folds, settings, learners, options.seed)
    settled = options.fixed if visits.catalogue.traits else options.fixed | {"machine_traits"}
    for method in (*learners, *JOINED):
        for name in (name for name in _GRIDS[method] if name not in settled):
            progress(name)
            folds = clearly_best(_candidates(folds, method, name, options))
    favourite = Method.MACHINE if visits.has_features else Method.MIXTURE
    methods = sorted(folds[0].model.methods, key=lambda method: method is not favourite)
    default = clearly_best((m, precision(folds, m, options.top)) for m in methods)
    return folds[0].model.settings, default, folds


def _candidates(
    folds: list[Fold], method: Method, name: str, options: FitOptions
) -> Iterator[tuple[list[Fold], Merits]]:
    """The folds as they are, and then with each other value of one setting."""
    learners = [] if name.endswith("_prior") or method in JOINED else [method]

    def judged(candidate: list[Fold]) -> tuple[list[Fold], Merits]:
        if learners == [Method.RATINGS]:
            return candidate, rating_accuracy(candidate)
        return candidate, precision(candidate, method, options.top)

    yield judged(folds)
    settings = folds[0].model.settings
    for value in _GRIDS[method][name]:
        if value != getattr(settings, name):
            changed = replace(settings, **{name: value})
            yield judged(_refitted(folds, changed, learners, options.seed))


def _refitted(
    folds: list[Fold], settings: Hyperparameters, learners: list[Method], seed: int
) -> list[Fold]:
    def refit(model: DinersModel) -> DinersModel:
        fresh = fit_parts(model.visits, settings, learners, seed)
        return DinersModel(model.visits, settings, {**model.parts, **fresh})

    return [Fold(refit(model), split) for model, split in folds]


def _sample(visits: Visits, seed: int) -> Visits:
    if len(visits) <= _MOST_PAIRS:
        return visits
    lots = np.random.default_rng(seed).random(visits.shape[0])
    return visits.of_diners(lots < _MOST_PAIRS / len(visits))
