"""Every method's figures on hidden restaurants, with 95% intervals that resample whole diners."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from edge.core.errors import BadInput
from edge.experiments.model.intervals import Range
from edge.insights.diners import fitting, holdout
from edge.insights.diners.fitting import Fold, Progress
from edge.insights.diners.holdout import LEAST_TEST_HISTORY, Split
from edge.insights.diners.model import DinersModel
from edge.insights.diners.ranking import NOTHING
from edge.insights.diners.settings import TITLES, FitOptions, Method
from edge.insights.diners.visits import Indices, Visits

Numbers = NDArray[np.float64]
_RESAMPLES = 1_000
DEFAULT = "Default, as validation chose"
MEAN, BIASES = "The mean rating", "Diner and restaurant biases"


class Bootstrap:
    """A diner is in several splits, which are not independent, so their rows go together."""

    def __init__(self, diner_of_row: Indices) -> None:
        _, self._owners, self._rows = np.unique(
            diner_of_row, return_inverse=True, return_counts=True
        )
        self.count = len(self._rows)

    def means(self, values: Numbers) -> Numbers:
        """The mean, and then that of each resample. Every call draws the same diners."""
        totals, random = np.bincount(self._owners, values), np.random.default_rng(0)
        draws = (random.integers(self.count, size=self.count) for _ in range(_RESAMPLES))
        return np.array([values.mean(), *(totals[d].sum() / self._rows[d].sum() for d in draws)])


def interval(means: Numbers) -> Range:
    """At 95%, from what `Bootstrap.means` gives, or from any function of such arrays."""
    return Range(float(means[0]), *map(float, np.percentile(means[1:], [2.5, 97.5])))


class RankingQuality(Struct, frozen=True):
    """In percent."""

    name: str
    precision: Range
    over_popularity: Range  # in points, paired
    recall: Range
    coverage: float  # of the restaurants, those that somebody was recommended


class RatingError(Struct, frozen=True):
    name: str
    rmse: Range
    under_the_mean: Range  # how much lower the RMSE is, paired
    mae: Range


class Results(Struct, frozen=True):
    top: int
    diners: int
    defaults: list[Method]  # for each split
    rankings: list[RankingQuality]
    rating_errors: list[RatingError]


class _Lists(NamedTuple):
    hits: Indices  # for each diner
    coverage: float


class Scoreboard:
    """Sums for each diner over any number of splits, so that no split's model need be kept."""

    def __init__(self, top: int) -> None:
        self._top = top
        self._defaults: list[Method] = []
        self._asked: list[Indices] = []
        self._wanted: list[Indices] = []
        self._raters: list[Indices] = []
        self._lists: dict[str, list[_Lists]] = {}
        self._errors: dict[str, list[Numbers]] = {}

    def add(self, model: DinersModel, split: Split, with_default: bool = False) -> None:
        self._defaults.append(model.default)
        self._asked.append(split.diners)
        self._wanted.append(split.hidden.history[split.diners])
        found = {TITLES[method]: self._recommend(model, method, split) for method in model.methods}
        if with_default:
            found[DEFAULT] = found[TITLES[model.default]]
        for name, lists in found.items():
            self._lists.setdefault(name, []).append(lists)
        if Method.RATINGS in model.parts and split.hidden.rated.any():
            self._add_errors(model, split.hidden.only(split.hidden.rated))

    def results(self) -> Results:
        diners = Bootstrap(np.concatenate(self._asked))
        whole = [name for name, found in self._lists.items() if len(found) == len(self._asked)]
        rankings = [self._ranking(name, diners) for name in whole]
        errors = [self._rating_error(name) for name in self._errors]
        return Results(self._top, diners.count, self._defaults, rankings, errors)

    def _recommend(self, model: DinersModel, method: Method, split: Split) -> _Lists:
        lists = split.lists(model.scorer(method), self._top)
        coverage = len(np.unique(lists[lists != NOTHING])) / model.visits.shape[1]
        return _Lists(split.hits_in(lists).sum(axis=1), coverage)

    def _add_errors(self, model: DinersModel, rated: Visits) -> None:
        ratings, pairs = model.parts[Method.RATINGS], (rated.diners, rated.restaurants)
        guesses = {
            MEAN: ratings.scale[1],
            BIASES: ratings.predict(*pairs, tastes=False),
            TITLES[Method.RATINGS]: ratings.predict(*pairs),
        }
        self._raters.append(rated.diners)
        for name, guess in guesses.items():
            self._errors.setdefault(name, []).append(guess - rated.ratings)

    def _ranking(self, name: str, diners: Bootstrap) -> RankingQuality:
        ours, popular = (
            100.0 * np.concatenate([lists.hits for lists in self._lists[key]])
            for key in (name, TITLES[Method.POPULARITY])
        )
        recall = ours / np.concatenate(self._wanted).clip(1)
        figures = ours / self._top, (ours - popular) / self._top, recall
        precision, gain, recalled = (interval(diners.means(figure)) for figure in figures)
        coverage = 100 * float(np.mean([lists.coverage for lists in self._lists[name]]))
        return RankingQuality(name, precision, gain, recalled, coverage)

    def _rating_error(self, name: str) -> RatingError:
        raters = Bootstrap(np.concatenate(self._raters))
        ours, plain = (np.concatenate(self._errors[key]) for key in (name, MEAN))
        rmse, of_mean = np.sqrt(raters.means(ours**2)), np.sqrt(raters.means(plain**2))
        mae = raters.means(np.abs(ours))
        return RatingError(name, interval(rmse), interval(of_mean - rmse), interval(mae))


def on_test_splits(visits: Visits, options: FitOptions, count: int, progress: Progress) -> Results:
    """Each split gets a fit of its own, tuning included, that never sees what is hidden."""
    board = Scoreboard(options.top)
    for number in range(count):
        split = holdout.for_testing(visits, number)
        if len(split.diners) < 2:
            raise BadInput(
                "too_little_to_evaluate",
                "too little to evaluate: it takes two diners with {fewest} or more "
                "restaurants each, and the log has {count}",
                fewest=LEAST_TEST_HISTORY,
                count=len(split.diners),
            )
        model = fitting.fit(split.training, options, progress, also=Method.MACHINE).model
        board.add(model, split, with_default=True)
    return board.results()


def on_folds(folds: list[Fold], top: int) -> Results | None:
    """Lists are cut to a quarter of the restaurants: six of a group's five would never miss."""
    if not folds:
        return None
    board = Scoreboard(min(top, max(folds[0].model.visits.shape[1] // 4, 1)))
    for model, split in folds:
        board.add(model, split)
    return board.results()
