import hashlib

import numpy as np
import pytest

from edge.insights.diners import evaluation, fitting, holdout
from edge.insights.diners.evaluation import Bootstrap, interval
from edge.insights.diners.settings import TITLES, FitOptions, Hyperparameters, Method
from edge.insights.diners.visit_file import read_visits
from edge.insights.diners.visits import RestaurantCatalogue, Visits
from tests.insights.diners.planted import aimless_diners, loyal_diners, visits_of
from tests.support import REAL_DATA, needs_real_data

pytestmark = pytest.mark.slow


def evaluated(visits, top):
    return evaluation.on_test_splits(visits, FitOptions(top), 1, lambda step: None)


def test_a_test_split_hides_the_fifth_with_the_lowest_digests(tmp_path):
    rows = [f"many,{n}\n" for n in range(14)] * 2 + [f"few,{n}\n" for n in range(4)]
    visits = visits_of(tmp_path, "diner,restaurant\n" + "".join(rows))
    split = holdout.for_testing(visits, 3)
    ids = sorted(map(str, range(14)), key=lambda n: hashlib.sha256(f"3|many|{n}".encode()).digest())
    assert {visits.catalogue.ids[r] for r in split.hidden.restaurants} == set(ids[:2])
    assert (len(split.hidden), len(split.training)) == (2, 16)


def test_every_method_is_in_the_table_and_the_planted_ones_beat_the_baselines(tmp_path):
    results = evaluated(visits_of(tmp_path, loyal_diners(rated=True)), top=4)
    rows = {row.name: row for row in results.rankings}
    assert list(rows) == [*TITLES.values(), evaluation.DEFAULT]
    assert rows.pop("Popularity").over_popularity.high == 0
    assert all(row.over_popularity.low > 0 for row in rows.values())
    mean, _, factorised = results.rating_errors
    assert mean.rmse.estimate == pytest.approx(1.94, abs=0.1)  # five 5s to three 1s
    assert factorised.under_the_mean.low > 0.3


def test_with_nothing_to_learn_no_method_beats_chance(tmp_path):
    """It would if a hidden visit reached training."""
    results = evaluated(visits_of(tmp_path, aimless_diners()), top=6)
    assert all(row.precision.low < 100 / 56 for row in results.rankings)


def test_tuning_never_sees_a_hidden_visit(tmp_path, monkeypatch):
    def pairs(part):
        return set(zip(part.diners, part.restaurants, strict=True))

    visits, tuned_on, tune = visits_of(tmp_path, aimless_diners(40, 20)), [], fitting.tune
    monkeypatch.setattr(fitting, "tune", lambda v, *rest: tuned_on.append(v) or tune(v, *rest))

    evaluated(visits, top=6)
    hidden = pairs(holdout.for_testing(visits, 0).hidden)
    assert [pairs(seen) for seen in tuned_on] == [pairs(visits) - hidden]
    assert hidden


def test_tuning_does_not_chase_noise(tmp_path):
    visits = visits_of(tmp_path, aimless_diners())
    start = fitting.start(visits, FitOptions())
    end = fitting.fit(visits, FitOptions()).model.settings
    assert sum(getattr(start, n) != getattr(end, n) for n in Hyperparameters.__struct_fields__) <= 1


def test_tuning_mends_a_bad_start_but_leaves_what_was_fixed(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_MOST_PAIRS", 400)  # so that it tunes on a sample
    start = Hyperparameters(als_prior=1000, jaccard_prior=1000)
    options = FitOptions(3, settings=start, fixed=frozenset({"jaccard_prior"}))
    model, folds = fitting.fit(visits_of(tmp_path, loyal_diners(60)), options)
    assert model.settings.als_prior < 10
    assert model.settings.jaccard_prior == 1000
    assert model.default is not Method.POPULARITY
    assert folds[0].model.visits.shape[0] < model.visits.shape[0] == 180


def test_repeating_a_diner_in_more_splits_does_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=400)
    once = interval(Bootstrap(np.arange(400)).means(values))
    five_times = interval(Bootstrap(np.tile(np.arange(400), 5)).means(np.tile(values, 5)))
    assert once.high - once.low == pytest.approx(2 * 1.96 / 20, rel=0.15)
    assert (five_times.low, five_times.high) == pytest.approx((once.low, once.high))


@needs_real_data
def test_the_new_york_splits_test_the_stated_number_of_diners():
    file = read_visits(REAL_DATA / "visits/new-york-visits.csv")
    visits = Visits.of(file, RestaurantCatalogue.of(file.restaurants.values, {}))
    assert len(holdout.for_testing(visits, 0).diners) == 1_045
