import pytest

from edge.core.errors import NotFound
from edge.insights.reviews import vectors
from edge.insights.reviews.corpus import Corpus
from edge.insights.reviews.naming import choose
from edge.insights.reviews.places import Restaurant
from edge.insights.reviews.review_file import Review
from tests.insights.reviews import planted


@pytest.fixture
def likeness(analysis):
    return analysis.model.likeness


def like(likeness, name, top=1, **options):
    return [other.id for other in likeness.similar(likeness.place_of(name), top, **options)]


def test_words_of_one_theme_are_neighbours(likeness):
    cosines = likeness.term_vectors @ likeness.term_vectors[likeness.vocabulary.index("wasabi")]
    nearest = {likeness.vocabulary[n] for n in cosines.argsort()[-6:]}
    assert nearest == set(planted.THEMES["sushi"].split())


def test_a_restaurant_is_like_those_of_its_cuisine_and_never_itself(likeness):
    assert set(like(likeness, "Koi", 2)) == {"Nami", "Umi"}
    assert like(likeness, "Forno") == ["Vesuvio"]


def test_like_this_one_in_another_city(likeness):
    assert like(likeness, "Koi", among=likeness.in_city("york")) == ["Umi"]
    away = like(likeness, "Koi", 9, among=likeness.elsewhere(likeness.place_of("Koi")))
    assert set(away) == {"Umi", "Zen Court", "Vesuvio", "Tonic"}


def test_like_this_one_plus_or_minus_patio(likeness):
    assert like(likeness, "Koi", 9, plus=["Patios"]) == ["Zen Court", "Tonic"]
    assert like(likeness, "Zen Court", minus=["patio"])[0] in ("Koi", "Nami", "Umi")
    assert like(likeness, "Zen Court", minus=["sushi"]) == ["Tonic"]


def test_a_reason_names_what_two_share_and_never_a_complaint(analysis):
    shared = analysis.neighbours["Koi"].others[0].reason.removeprefix("Reviews of both mention ")
    assert set(shared.rstrip(".").split(", ")) <= set(planted.THEMES["sushi"].split())
    reasons = " ".join(o.reason for near in analysis.neighbours.values() for o in near.others)
    assert "soggy" not in reasons
    assert "quaggy" not in reasons


def test_what_is_not_known_is_refused_with_a_hint(likeness):
    with pytest.raises(NotFound, match="try patio"):
        like(likeness, "Koi", plus=["pattio"])
    with pytest.raises(NotFound, match="Hull, Leeds, York"):
        likeness.in_city("Paris")


def test_a_name_may_be_shortened_until_it_could_mean_two():
    names = {"1": "Café Koi", "2": "Café Koi Express"}
    assert [choose(text, names, "place") for text in ("2", "cafe koi", "express")] == [*"212"]
    with pytest.raises(NotFound, match="could be '1', '2'"):
        choose("koi", names, "place")


def test_with_no_ratings_a_reason_still_holds_no_complaint():
    places = {id: Restaurant(id, id) for id in "abc"}
    text = {"a": "Cockroaches, restroom, pizza.", "c": "Sushi, ramen, wasabi."}
    reviews = [Review(id, text.get(id, text["a"]) + " x" * n) for id in places for n in range(9)]
    reason = vectors.fit(Corpus(reviews), places, 0).similar(0, 1)[0].reason
    assert reason == "Reviews of both mention pizza."
