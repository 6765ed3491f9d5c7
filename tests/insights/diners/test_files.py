import json

import numpy as np
import pytest

from edge.importing.tabular.options import NO_OPTIONS
from edge.insights.diners import visit_file
from edge.insights.diners.restaurant_files import RestaurantFiles
from edge.insights.diners.visit_file import LogOptions, read_visits
from tests.insights.diners.planted import visits_of, written
from tests.insights.refusals import refused

LOG = "diner,restaurant\nu,a\nu,b\nv,c\n"


def counts(visits):
    pairs = zip(visits.diners, visits.restaurants, visits.counts, strict=True)
    return {f"{visits.diner_ids[d]} {visits.catalogue.ids[r]}": count for d, r, count in pairs}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "text",
    [
        "diner,restaurant\nu,007\nu,007\nu,7\n",
        "\ufeffVisits in May\n\nVenue ID;Customer;Visits\n007;u;2\n7;u;\n7;v;0\n;v;1\n",
        "user_name,user_id,restaurant_name,business_id\nA,u,X,007\nA,u,X,007\nB,u,X,7\n",
        "guest,place,type\nu,007,thai\nu,007,thai\nu,7,pub\nNULL,7,pub\n",
        lines({"user": {"id": "u"}, "venue": 7}, {"venue": "007", "user": {"id": "u"}, "count": 2}),
    ],
)
def test_many_ways_to_say_the_same(tmp_path, text):
    assert counts(visits_of(tmp_path, text)) == {"u 007": 2, "u 7": 1}


def test_searches_count_for_less_and_dislikes_for_nothing(tmp_path):
    events = [("a", "Search"), ("a", "check-in"), ("b", "search"), ("c", "no_show"), ("d", "visit")]
    log = [{"diner": "u", "restaurant": place, "event": event} for place, event in events]
    log += [
        {"diner": "u", "restaurant": place, "event": "rating", "rating": stars}
        for place, stars in (("d", 1.5), ("e", 5))
    ]
    assert counts(visits_of(tmp_path, lines(*log))) == {
        "u a": 1.25,
        "u b": 0.25,
        "u d": 0,
        "u e": 1,
    }


@pytest.mark.parametrize(
    ("ratings", "liked"), [("012", "011"), ("135", "011"), ("445", "111"), ("011", "011")]
)
def test_the_lower_half_of_any_scale_is_a_dislike(tmp_path, ratings, liked):
    rows = "".join(f"u,{place},{rating}\n" for place, rating in enumerate(ratings))
    visits = visits_of(tmp_path, "diner,restaurant,rating\n" + rows)
    assert visits.counts.tolist() == [int(flag) for flag in liked]


def test_numbers_are_read_as_spreadsheets_write_them(tmp_path):
    rows = "u;a;1,200;4,5\nu;b;1 200;4.5E+00\nu;c;2,0;4 stars\nu;d;n/a;3/5\n"
    file = read_visits(written(tmp_path, "diner;restaurant;count;rating\n" + rows))
    assert file.weights.tolist() == [1200, 1200, 2, 1]
    assert file.ratings.tolist() == [4.5, 4.5, 4, 3]


def test_a_rating_is_read_as_in_a_file_of_reviews_but_may_be_negative(tmp_path):
    rows = "u,a,★★★★\nu,b,Three stars\nu,c,-2\n"
    file = read_visits(written(tmp_path, "diner,restaurant,rating\n" + rows))
    assert file.ratings.tolist() == [4, 3, -2]


def test_an_event_of_ones_own_can_be_given_a_weight(tmp_path):
    path = written(tmp_path, "diner,restaurant,event\nu,a,Wait list\n")
    assert read_visits(path, log=LogOptions(events={"waitlist": 0.5})).weights.tolist() == [0.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,restaurant\nu,a\n", "no diner column .* --column diner="),
        ("diner,restaurant\n", "no usable rows"),
        ("diner,restaurant,event\nu,a,poke\n", "row 2: event 'poke' .* --event"),
        ("diner,restaurant,count\nu,a,-1\n", "row 2: count '-1' is not a count"),
        ("diner,restaurant,count\nu,a,1.200\n", "a decimal or a thousands mark"),
        ("diner,restaurant,rating\nu,a,good\n", "row 2: rating 'good' is not a rating"),
        ("diner,restaurant,rating\n" + "u,a,4\n" * 30 + "u,b,55\n", "highest rating is 55"),
        ("diner,restaurant\n5E+17,a\n", "a spreadsheet has rounded"),
        (
            "diner,restaurant,meal\n" + "".join(f"u,a,{n}\n" for n in range(201)),
            "meal has over 200",
        ),
        (lines({"diner": "u", "restaurant": "a"}) + '\n{"diner": ', "row 3: JSON Lines needs"),
        ('[{"diner": "u", "restaurant": "a"}]', "row 1: JSON Lines needs one whole object"),
        ('{"diner": "u", "restaurant": ' + "[" * 5000 + "]" * 5000 + "}", "row 1: JSON Lines"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_log_is_refused_with_its_cause(tmp_path, text, message):
    with refused(message):
        visits_of(tmp_path, text)


def test_a_log_past_the_limit_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(visit_file, "MOST_ROWS", 2)
    with refused("over the limit of 3 lines"):
        visits_of(tmp_path, LOG)


def test_details_tags_and_topics_become_shared_traits(tmp_path):
    catalogue = visits_of(
        tmp_path,
        LOG,
        details="id,name,city,cuisine\na,Ana's,León,Thai\nb,,leon,?\nnew,Newt,?,thai\n",
        tags='restaurant,tags\na,"Patio, rare"\nb,"[\'patio\']"\nunheard-of,patio\n',
        topics="restaurant,topic,weight\nb,'=wine,0.1\nc,'=wine,0.4\n",
    ).catalogue
    assert (catalogue.ids, catalogue.names) == (["a", "b", "c", "new"], ["Ana's", "b", "c", "Newt"])
    common = [catalogue.in_common(*pair) for pair in ((0, 1), (1, 2), (0, 3), (0, 2))]
    assert common == ["in Leon, patio", "=wine", "thai", ""]
    assert np.linalg.norm(catalogue.profiles.toarray(), axis=1) == pytest.approx(1)


@pytest.mark.parametrize("kind", ["details", "tags", "topics"])
def test_a_file_about_other_restaurants_is_refused(tmp_path, kind):
    with refused(r"such as 'x', is a restaurant of the log, such as 'a'"):
        visits_of(tmp_path, LOG, **{kind: "restaurant,tags,topic,weight\nx,patio,wine,1\n"})


@pytest.mark.parametrize(
    "text",
    [
        "diner,restaurant,Status\nu,a,Confirmed\nu,b,Finished\nu,c,No Show\nv,c,\nv,a,Cancelled\n",
        "Customer ID,Location,Item\nu,a,Fries\nu,b,Fries\nv,c,Cola\n",
        "diner,restaurant,rating\nu,a,0\nu,b,5\nv,c,4\n",
    ],
)
def test_an_ordinary_export_reads_as_the_plain_log(tmp_path, text):
    assert counts(visits_of(tmp_path, text)) == {"u a": 1, "u b": 1, "v c": 1}


def test_typed_names_are_one_whatever_their_case_but_ids_are_not(tmp_path):
    text = "email,restaurant\nA@x.example,The Wren\na@x.example,the wren\nq,aB\nq,Ab\n"
    assert counts(visits_of(tmp_path, text)) == {"A@x.example The Wren": 2, "q aB": 1, "q Ab": 1}


def test_ratings_on_two_scales_are_refused(tmp_path):
    with refused("out of 10 and 5"):
        visits_of(tmp_path, "diner,restaurant,rating\nu,a,4/5\nu,b,9/10\n")


def test_topics_by_name_meet_a_log_by_id(tmp_path):
    (topics := tmp_path / "topics.csv").write_text("restaurant,topic,weight\nThe Wren,fish,0.5\n")
    (log := tmp_path / "log.csv").write_text("diner,restaurant\nu,the-wren\n")
    (files := RestaurantFiles(read_visits(log), NO_OPTIONS)).read_topics(topics)
    assert files.details["the-wren"].traits == {("topic", "fish"): 0.5}
