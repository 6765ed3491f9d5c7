"""Each model against its formula, and what only that model can do."""

import random
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array

from edge.insights.diners import als, fitting, jaccard, ratings
from edge.insights.diners import model as diners_model
from edge.insights.diners.model import DinersModel, fit_parts
from edge.insights.diners.publishing import publish
from edge.insights.diners.ranking import Ensemble, Factors, Popularity
from edge.insights.diners.recommending import Recommender
from edge.insights.diners.settings import FitOptions, Hyperparameters, Method
from tests.insights.diners.planted import PLACES, TAGS, cuisine_of, loyal_diners, visits_of


def log_of(**histories):
    rows = (f"{diner},{place}\n" for diner, places in histories.items() for place in places)
    return "diner,restaurant\n" + "".join(rows)


def untuned(visits, *learners, **settings):
    chosen = fitting.start(visits, FitOptions(settings=Hyperparameters(**settings)))
    return DinersModel(visits, chosen, fit_parts(visits, chosen, learners, 0), learners[0])


def test_jaccard_is_shared_over_either_plus_shrinkage(tmp_path):
    visits = visits_of(tmp_path, log_of(u="abb", v="ab", w="a", x="bc"))
    expected = [[0, 2 / (4 + 6), 0], [2 / (4 + 6), 0, 1 / (3 + 6)], [0, 1 / (3 + 6), 0]]
    assert jaccard.similarity(visits, 6).toarray() == pytest.approx(np.array(expected))


def test_a_walk_in_id_that_goes_everywhere_links_nothing(tmp_path):
    visits = visits_of(tmp_path, log_of(walk_in=range(1_001), u=[1, 2]))
    assert jaccard.similarity(visits, 0).nnz == 2


def test_als_solves_for_a_confidence_of_one_plus_alpha_times_count(tmp_path):
    visits = visits_of(tmp_path, log_of(u="aaab", v="abcc", w="cd", x="dddda"))
    fitted = als.fit(visits, factors=2, alpha=2, penalty=0.1, seed=0)
    counts = visits.matrix(visits.counts).toarray()
    ridge = 0.1 * als.noise_level(csr_array((counts > 0) * (1 + 2 * counts))) * np.eye(2)
    for vector, column in zip(fitted.restaurants, counts.T, strict=True):
        weighted = fitted.diners.T * (1 + 2 * column)
        exact = np.linalg.solve(weighted @ fitted.diners + ridge, weighted @ (column > 0))
        assert vector == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("background", [0, 1])
def test_the_solver_ends_where_the_dense_loss_is_flat(background):
    chance = np.random.default_rng(0)
    of_rows = csr_array(np.hstack([np.eye(6), np.ones((6, 1))]).astype(np.float32))
    of_columns = csr_array(np.hstack([np.eye(5), chance.random((5, 2))]).astype(np.float32))
    targets = (chance.random((6, 5)) < 0.5).astype(np.float32)
    rows, columns = targets.nonzero()
    cells = rows, columns, targets[rows, columns], 5 * targets[rows, columns]
    u, v = als.solve(als.Problem(of_rows, of_columns, *cells, background, penalty=1), 2, seed=0)
    p, q = of_rows @ u, of_columns @ v
    misses = np.where(targets, 5, background) * (p @ q.T - targets)
    assert np.abs(p @ q.T).max() > 0.5
    assert np.abs(of_columns.T @ misses.T @ p + v).max() < 0.05


@pytest.mark.parametrize("method", [Method.ALS, Method.MACHINE, Method.RATINGS])
def test_a_penalty_that_leaves_no_vectors_falls_back_on_the_prior(tmp_path, method):
    visits = visits_of(tmp_path, "diner,restaurant,rating\nu,a,5\nv,b,4\nv,c,5\nw,c,5\n")
    model = untuned(visits, method, **{f"{method}_penalty": 1000})
    assert np.isfinite(model.scorer(method).scores(np.arange(3))).all()
    assert Recommender(model, 2).ids(["u"]) == [["c", "b"]]


def test_the_ensemble_weighs_inverse_ranks_by_length_of_history(tmp_path):
    visits = visits_of(tmp_path, log_of(brief="d", longer="def", other="abc"))
    first, second = (Popularity(np.array(n)) for n in ([9, 8, 7, 0, 0, 0], [8, 7, 9, 0, 0, 0]))
    settings = Hyperparameters(blend_short=0.8, blend_medium=0.1)
    scores = Ensemble(first, second, visits, settings).scores(np.array([0, 1]))
    for row, a in zip(scores, (0.8, 0.1), strict=True):
        assert row[:3] == pytest.approx([a + (1 - a) / 2, a / 2 + (1 - a) / 3, a / 3 + (1 - a)])


def test_ratings_are_predicted_by_taste_and_within_their_scale(tmp_path):
    visits = visits_of(tmp_path, loyal_diners(rated=True))
    hidden = np.arange(len(visits)) % 11 == 0
    fitted, test = (
        ratings.fit(visits.only(~hidden), Hyperparameters(ratings_penalty=0.3), 0),
        visits.only(hidden),
    )
    guesses = fitted.predict(test.diners, test.restaurants)
    assert (
        np.abs(guesses - test.ratings).mean() < np.abs(fitted.scale[1] - test.ratings).mean() / 1.5
    )
    assert 1 <= guesses.min() < guesses.max() <= 5


@pytest.mark.parametrize("source", ["tags", "topics"])
def test_the_machine_places_a_restaurant_that_nobody_has_visited(tmp_path, source):
    files = {
        "tags": TAGS + "sushi-new,sushi\ntaco-new,taco\n",
        "topics": "restaurant,topic,weight\n"
        + "".join(f"{p},{c},0.3\n" for c, part in PLACES.items() for p in (*part, f"{c}-new")),
    }
    details = "id\nsushi-0\nsushi-new\ntaco-new\n"
    visits = visits_of(tmp_path, loyal_diners(), details, **{source: files[source]})
    recommender = Recommender(untuned(visits, Method.MACHINE), 30)
    sushi, taco = recommender.explained(["sushi-fan-0", "taco-fan-0"])
    assert (sushi[3].id, taco[3].id) == ("sushi-new", "taco-new")
    assert sushi[3].reason.endswith(": sushi")


def test_the_machine_answers_differently_at_lunch_and_at_dinner(tmp_path):
    chance, meals = random.Random(0), {"Lunch": "taco", "Dinner": "sushi"}
    log = "diner,restaurant,Meal\n" + "".join(
        f"d{diner},{place},{meal}\n"
        for diner in range(60)
        for meal, cuisine in meals.items()
        for place in chance.sample(PLACES[cuisine], 2)
    )
    diners_model.save(tmp_path / "model", untuned(visits_of(tmp_path, log), Method.MACHINE))
    model = diners_model.load(tmp_path / "model")
    for meal, cuisine in meals.items():
        lists = Recommender(model, 3, context={"meal": meal}).ids(["d0", "d1", "nobody"])
        assert {cuisine_of(place) for places in lists for place in places} == {cuisine}


def test_factors_from_elsewhere_make_a_whole_model_folder(tmp_path):
    visits = visits_of(tmp_path, log_of(u="a", v="bc"))
    factors = Factors(np.float32([[1], [1]]), np.float32([[0], [1], [9]]))
    model = DinersModel(visits, Hyperparameters(), {Method.ALS: factors}, Method.ALS)
    publish(tmp_path / "model", model, None, [], str)
    assert Recommender(diners_model.load(tmp_path / "model"), 2).ids(["u"]) == [["c", "b"]]


@pytest.mark.slow
def test_no_matrix_of_all_restaurants_is_ever_dense(tmp_path):
    count = 9_000
    visits = visits_of(tmp_path, log_of(**{f"d{n}": (n, n + 1) for n in range(count)}))
    tracemalloc.start()
    model = untuned(visits, Method.JACCARD, Method.ALS, als_factors=4)
    lists = Recommender(model, 2).ids(visits.diner_ids)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert lists[visits.diner_ids.index("d50")] == ["49", "52"]
    assert peak < count**2  # a dense one takes 4 bytes a cell
