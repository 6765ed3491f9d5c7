import json
from dataclasses import replace

import pytest

from edge import sample
from edge.core.errors import BadInput
from edge.importing.tabular.options import NO_OPTIONS
from edge.insights.reviews.review_file import read_dishes
from edge.reviews import model as reviews_model

SAMPLE = sample.MENU.with_name(reviews_model.FILE_NAME).read_bytes()


def test_a_quotes_id_never_changes():
    assert reviews_model.Quote.of("abc").id == "ba7816bf8f01cfea"


def test_other_words_cannot_pass_under_an_approved_id():
    with pytest.raises(BadInput, match="the id is not that of the text"):
        reviews_model.decode(SAMPLE.replace(b"fries were", b"rats were"))


def test_a_newer_format_is_named_as_the_cause():
    with pytest.raises(BadInput, match="format 2"):
        reviews_model.decode(json.dumps({"format": 2, "reviews": "anything"}).encode())


def test_what_would_not_load_is_not_written():
    too_long = reviews_model.Neighbourhood("x" * 201, ())
    with pytest.raises(BadInput, match="name"):
        reviews_model.encode(reviews_model.Insights(neighbours={"a": too_long}))


def test_a_group_too_large_for_the_file_loses_restaurants_and_says_so(analysis, monkeypatch):
    room = len(reviews_model.encode(analysis.insights)) - 1
    monkeypatch.setattr("edge.reviews.model.FILE_BYTES", room)
    trimmed = replace(analysis)
    assert len(reviews_model.encode(trimmed.insights)) <= room
    assert "room for the 5 most reviewed" in " ".join(map(str, trimmed.summary()))


def test_the_demos_insights_are_about_its_menu():
    found = reviews_model.decode(SAMPLE)
    home = found.reviews.restaurants["the-copper-heron"]
    assert home.name == sample.NAME
    assert {d.item for d in home.dishes} <= {d.item for d in read_dishes(sample.MENU, NO_OPTIONS)}
    assert all(dish.praise for dish in home.dishes[:10])
    assert found.neighbours["the-copper-heron"].others[0].name == "The Iron Plover"
