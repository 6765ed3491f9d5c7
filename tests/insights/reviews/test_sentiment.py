import random

import numpy as np
import pytest

from edge.insights.reviews import sentiment_fitting, text
from edge.insights.reviews.corpus import Corpus
from edge.insights.reviews.review_file import Review
from edge.insights.reviews.sentiment import Sentiment
from tests.insights.reviews import planted


@pytest.mark.parametrize(
    ("review", "expected"),
    [
        ("Mr. Lee paid 4.50. Worth it!", ["Mr. Lee paid 4.50.", "Worth it!"]),
        ("Food is good.we left...so sad", ["Food is good.", "we left...", "so sad"]),
        ("- Hot fries\n2) Cold tea\n!!!", ["Hot fries", "Cold tea"]),
        ("很好吃。太贵了", ["很好吃。", "太贵了"]),
    ],
)
def test_sentences_end_where_reviewers_end_them(review, expected):
    assert text.sentences(review) == expected


def test_a_negation_ends_with_its_clause():
    marked = " ".join(text.marked_tokens("Wasn\u2019t very hot, but good"))
    assert marked == "wasnt ¬very ¬hot , but good"


@pytest.mark.parametrize("verdict", planted.KIND + planted.UNKIND)
def test_praise_is_learnt_from_stars_alone(analysis, verdict):
    chance = analysis.model.sentiment.probability(f"The noodles were {verdict}")
    assert chance > 0.8 if verdict in planted.KIND else chance < 0.2


def test_a_misspelt_word_is_judged_by_its_letters(analysis):
    probability = analysis.model.sentiment.probability
    assert probability("crispyy") > 0.7 > 0.3 > probability("soggyy")


def test_the_words_behind_visits_include_idioms_and_negations(analysis):
    good, bad = (
        {p.text for p in side[:6]} for side in (analysis.model.words.good, analysis.model.words.bad)
    )
    assert {"crispy", "to die for", "zorbly"} <= good
    assert {"soggy", "quaggy", "not good"} <= bad


def test_nothing_known_is_even_odds_and_certainty_does_not_overflow():
    sentiment = Sentiment({"awful": -1e6})
    assert [sentiment.probability(line) for line in ("", "  ", "好吃", "awful")] == [0.5] * 3 + [0]


def test_copies_and_long_reviews_do_not_flatter_cross_validation():
    """Ratings are random, so only a leak between folds could predict them."""
    dice, reviews = random.Random(0), []
    for _ in range(150):
        word = "".join(dice.choices("bcdfghklmnprstvz", k=8))
        wording, stars = f"Soup {word}. Bread {word}. Tea {word} rice.", dice.choice((1, 5))
        reviews += [Review("A", wording, stars), Review("B", wording.upper(), stars)]
    _, tuning = sentiment_fitting.fit(Corpus(reviews), seed=0)
    assert tuning.good + tuning.bad == 150
    assert max(trial.auc for trial in tuning.trials) < 0.65


def test_probabilities_match_how_often_a_word_is_right():
    dice, reviews = random.Random(0), []
    for number in range(800):
        is_good, is_right = number % 2 == 0, dice.random() < 0.8
        words = dice.sample(" ".join(planted.THEMES.values()).split(), 3)
        wording = " ".join([*words, "zorbly" if is_good == is_right else "quaggy"])
        reviews.append(Review("A", wording, 5 if is_good else 1))
    sentiment, _ = sentiment_fitting.fit(Corpus(reviews), seed=0)
    chances = [sentiment.probability(r.text) for r in reviews if "zorbly" in r.text]
    assert np.mean(chances) == pytest.approx(0.8, abs=0.05)


def test_a_large_file_is_sampled_from_end_to_end(analysis, monkeypatch):
    monkeypatch.setattr(sentiment_fitting, "_MOST_CHARACTERS", 4_000)
    sampled = sentiment_fitting.examples_of(analysis.corpus, seed=0)
    assert len(sampled.is_good) < 80
    for theme in ("sushi", "pizza", "patio"):  # of the first restaurants, and of the last
        assert set(planted.THEMES[theme].split()) & set(sampled.names)
