"""What every method must do, tuned as `maitre diners fit` tunes it."""

import numpy as np
import pytest

from edge.insights.diners import fitting
from edge.insights.diners import model as diners_model
from edge.insights.diners.recommending import Recommender
from edge.insights.diners.settings import FitOptions, Method
from tests.insights.diners.planted import TAGS, cuisine_of, loyal_diners, visits_of

LOG = loyal_diners(rated=True) + "".join(f"tourist-{n},taco-0,4\n" for n in range(20))
FANS = [f"{cuisine}-fan-{n}" for cuisine in ("sushi", "taco", "curry") for n in range(30)]
PERSONAL = [method for method in Method if method is not Method.POPULARITY]
every_method = pytest.mark.parametrize("method", Method)


def fitted(scratch, log):
    return fitting.fit(visits_of(scratch, log, tags=TAGS), FitOptions(top=3)).model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("log"), LOG)


@pytest.fixture(scope="module")
def from_reversed_rows(tmp_path_factory):
    header, *rows = LOG.splitlines(keepends=True)
    return fitted(tmp_path_factory.mktemp("log"), header + "".join(reversed(rows)))


@pytest.mark.parametrize("method", PERSONAL)
@pytest.mark.slow
def test_it_finds_the_rest_of_a_diners_cuisine(model, method):
    lists = Recommender(model, 3, method).ids(FANS)
    right = [
        cuisine_of(place) == cuisine_of(fan)
        for fan, places in zip(FANS, lists, strict=True)
        for place in places
    ]
    assert len(right) == 270
    assert np.mean(right) > 0.95


@pytest.mark.slow
def test_popularity_finds_where_the_tourists_go(model):
    (places,) = Recommender(model, 1, Method.POPULARITY).ids(["nobody"])
    assert places == ["taco-0"]


@every_method
def test_a_long_list_is_every_restaurant_but_those_visited_or_disliked(model, method):
    visited = {row.split(",")[1] for row in LOG.splitlines() if row.startswith("taco-fan-1,")}
    (places,) = Recommender(model, 100, method).ids(["taco-fan-1"])
    assert sorted(places) == sorted(set(model.visits.catalogue.ids) - visited)


@every_method
def test_strangers_get_popular_places(model, method):
    popular = Recommender(model, 6, Method.POPULARITY).ids(["nobody"])
    assert Recommender(model, 6, method).ids(["nobody", ""]) == popular * 2


@every_method
def test_a_short_list_is_the_start_of_a_long_one(model, method):
    short, long = (Recommender(model, top, method).ids(FANS) for top in (2, 9))
    assert short == [places[:2] for places in long]


@every_method
@pytest.mark.slow
def test_it_survives_saving(model, method, tmp_path):
    diners_model.save(tmp_path, model)
    loaded = Recommender(diners_model.load(tmp_path), 6, method)
    assert loaded.explained(FANS) == Recommender(model, 6, method).explained(FANS)


@every_method
@pytest.mark.slow
def test_a_second_fit_is_the_same_whatever_the_order_of_rows(model, from_reversed_rows, method):
    first, second = (m.scorer(method).scores(np.arange(90)) for m in (model, from_reversed_rows))
    assert np.array_equal(first, second)


@every_method
def test_asking_for_reasons_changes_no_list(model, method):
    recommender = Recommender(model, 6, method)
    explained = recommender.explained([*FANS, "nobody"])
    assert [[r.id for r in part] for part in explained] == recommender.ids([*FANS, "nobody"])
    assert all(r.reason for part in explained for r in part)
