import pytest

from edge.insights.reviews import topics
from edge.insights.reviews.corpus import Corpus
from edge.insights.reviews.review_file import Review
from tests.insights.reviews import planted

KINDS = {"sushi": "food", "pizza": "food", "patio": "ambience"}


def theme_of(topic):
    lead = topic.words[0].split()[0]
    return next((name for name, words in planted.THEMES.items() if lead in words.split()), None)


@pytest.mark.parametrize("theme", planted.THEMES)
def test_each_planted_theme_is_a_topic_of_its_kind(analysis, theme):
    found = [topic for topic in analysis.profiles.group.topics if theme_of(topic) == theme]
    assert {topic.kind for topic in found} == {KINDS.get(theme, theme)}
    assert set(" ".join(found[0].words[:3]).split()) <= set(planted.THEMES[theme].split())


def test_whole_reviews_give_the_themes_too():
    found = topics.fit(Corpus(planted.reviews(each=300)), 14, seed=0).described
    assert set(map(theme_of, found)) >= set(planted.THEMES)


@pytest.mark.parametrize("name", planted.PLACES)
def test_a_restaurant_is_set_apart_by_its_own_themes_in_its_own_words(analysis, name):
    own = [review.text for review in planted.reviews() if review.restaurant == name]
    first, *_ = found = analysis.profiles.restaurants[name].topics
    assert theme_of(first) in planted.PLACES[name][1]
    assert set(map(theme_of, found)).isdisjoint({"service", "value"})
    assert first.reviews
    assert all(any(quote.text in text for text in own) for quote in first.reviews)


def test_an_advertisement_posted_everywhere_is_no_topic():
    spam = [Review(f"Place {n}", "Download coupons, vouchers and codes.") for n in range(25)]
    found = topics.fit(Corpus([*planted.reviews(), *spam]), 7, seed=0).described
    assert not any("vouchers" in " ".join(topic.words[:3]) for topic in found)


def test_words_of_no_known_kind_are_not_forced_into_one():
    assert topics.kind_of({"elm": 5, "street": 4, "pizza": 1}) == "general"
    assert topics.kind_of({"lemon tea": 2, "fresh": 3}) == "drinks"
