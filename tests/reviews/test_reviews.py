"""Insights in the appliance. No stranger's words reach a guest unless a manager chose them."""

import io

import pytest

from edge import sample
from edge.reviews import model as reviews_model
from edge.reviews.model import (
    DishOpinion,
    Insights,
    Kind,
    Neighbour,
    Neighbourhood,
    Profile,
    Quote,
    Reviews,
    Topic,
)
from tests.support import maitre, words_in
from tests.web.console.forms import Form

JUICY, CRISP, SOGGY = (Quote.of(text) for text in ("So juicy.", "Very crisp.", "Soggy again."))
WAITING = Topic("wait, slow", Kind.SERVICE, ("wait", "slow"), 0.2, (Quote.of("We waited."),))
BURGER = DishOpinion("burgers", "Burgers", 40, 0.9, praise=(JUICY,))
FRIES = DishOpinion("fry", "fries", 20, 0.25, (WAITING,), (CRISP,), (SOGGY,))


def reviews(*dishes):
    branches = {"7": Profile("High Street", 60, (WAITING,), dishes), "8": Profile("Harbour", 9)}
    return Insights(reviews=Reviews(Profile("All restaurants", 69), branches))


def load(owner, found, restaurant="high street"):
    data = found if isinstance(found, bytes) else reviews_model.encode(found)
    return owner.post("/console/reviews", file=(io.BytesIO(data), "i.json"), restaurant=restaurant)


def quotes(tablet):
    items = (item for c in tablet.get("/v1/menu")["categories"] for item in c["items"])
    return {item["id"]: item["quote"] for item in items if "quote" in item}


def test_each_dish_has_its_topics_and_complaints_the_worst_first(owner, tablet):
    page = words_in(load(owner, reviews(BURGER, FRIES, DishOpinion("pie", "Pie", 90, 0.1))))
    expected = [
        "We waited.",
        "Fries In 20 reviews",
        "Service: wait, slow",
        "Soggy",
        "Burger",
        "Pie",
    ]
    assert sorted(expected, key=page.index) == expected
    assert page.count("Not on the menu") == 1
    assert quotes(tablet) == {}


def test_a_quote_shows_from_its_approval_until_it_is_taken_down(owner, tablet):
    load(owner, reviews(BURGER, FRIES))
    etag = tablet.http.get("/v1/menu").headers["ETag"]
    owner.submit("/console/reviews/quote", item="burger", quote=JUICY.id)
    assert tablet.http.get("/v1/menu", headers={"If-None-Match": etag}).status_code == 200
    assert "Burger: tablets show “So juicy.”" in owner.text("/console/changes")
    assert "So juicy." in words_in(load(owner, reviews(FRIES), restaurant=""))
    assert quotes(tablet) == {"burger": "So juicy."}
    owner.submit("/console/reviews/quote", item="burger")
    assert quotes(tablet) == {}


def test_a_stale_page_does_not_take_down_a_quote_chosen_since(owner, tablet):
    load(owner, reviews(DishOpinion("burger", "Burger", 5, 1, praise=(JUICY, CRISP))))
    owner.submit("/console/reviews/quote", item="burger", quote=JUICY.id)
    stale = Form(owner, "/console/reviews", "/console/reviews/quote", quote="")
    owner.submit("/console/reviews/quote", item="burger", quote=CRISP.id)
    asked = stale.send()
    assert quotes(tablet) == {"burger": "Very crisp."}
    Form(owner, asked, "/console/reviews/quote").send(**{"keep.quote": "mine"})
    assert quotes(tablet) == {}


@pytest.mark.parametrize(("item", "quote"), [("fries", SOGGY), ("fries", JUICY), ("pie", JUICY)])
def test_only_a_dishs_own_praise_can_be_approved(owner, tablet, item, quote):
    load(owner, reviews(BURGER, FRIES))
    assert owner.post("/console/reviews/quote", item=item, quote=quote.id).status_code == 422
    assert quotes(tablet) == {}


def test_another_menus_ids_put_no_praise_under_the_wrong_dish(owner):
    load(owner, reviews(DishOpinion("wrap", "Burger", 5, 1, praise=(JUICY,))))
    assert owner.post("/console/reviews/quote", item="wrap", quote=JUICY.id).status_code == 422
    owner.submit("/console/reviews/quote", item="burger", quote=JUICY.id)


def test_it_never_guesses_which_branch_it_is(stocked):
    def loaded(*options, check=True):
        file = stocked.file(reviews_model.encode(reviews(BURGER)))
        done = maitre("insights", "load", file, *options, "--data", stocked.folder, check=check)
        return done.stdout + done.stderr

    assert "such as: High Street (7), Harbour (8)" in loaded(check=False)
    assert loaded("--restaurant", "Harbor", check=False).endswith("such as: Harbour (8)\n")
    maitre("settings", "--store", "high-street", "--data", stocked.folder)
    assert "60 reviews of High Street" in loaded()
    other = Insights(reviews=Reviews(Profile("All", 1), {"Plover": Profile("Plover", 1)}))
    file = stocked.file(reviews_model.encode(other))
    maitre("insights", "load", file, "--data", stocked.folder, check=False)
    assert "69 reviews of All restaurants" in loaded("--restaurant", "all")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:-9],
        lambda data: data.replace(b"So juicy", b"Go away!"),
        lambda data: data.replace(b'"format":1', b'"format":2'),
        lambda data: b'{"format": 1}',
    ],
)
def test_a_bad_file_is_refused_and_the_last_one_stays(owner, spoil):
    load(owner, reviews(FRIES))
    assert load(owner, spoil(reviews_model.encode(reviews(BURGER)))).status_code in (400, 422)
    assert "Soggy again." in owner.text("/console/reviews")


def test_guests_get_the_other_restaurants_steered_by_those_they_like(owner, tablet):
    def near(name, others):
        cities = {"d": "York"}
        ranked = (Neighbour(id, id.upper(), 0, f"From {name}", cities.get(id)) for id in others)
        return Neighbourhood(name, tuple(ranked))

    def ids(query=""):
        return "".join(one["id"] for one in tablet.get(f"/v1/restaurants?{query}")["restaurants"])

    assert ids() == ""
    load(owner, reviews(FRIES))
    every = {"a": near("High Street", "bcd"), "b": near("B", "dae"), "c": near("C", "a")}
    assert "Soggy again." in words_in(load(owner, Insights(neighbours=every)))
    assert [ids(), ids("top=1"), ids("city=york"), ids("liked=b,unknown")] == [
        "bcd",
        "b",
        "d",
        "dce",
    ]
    first = tablet.get("/v1/restaurants?liked=b")["restaurants"][0]
    assert first == {"id": "d", "name": "D", "reason": "From B", "city": "York"}


def test_reviews_do_not_overrule_visits_and_an_id_may_have_a_comma(owner, tablet):
    def near(*ids):
        return {
            "7": Neighbourhood("High Street", tuple(Neighbour(id, id, 0, "Near") for id in ids))
        }

    load(owner, Insights(neighbours=near("Heron, York", "b", "c")))
    load(owner, Insights(reviews=reviews().reviews, neighbours=near("other")))
    found = tablet.get("/v1/restaurants?liked=Heron, York&liked=c")["restaurants"]
    assert [one["id"] for one in found] == ["b"]


def test_a_real_fit_loads_from_its_folder(heron, tmp_path):
    fit = ("reviews", "fit", sample.REVIEWS, "--menu", sample.MENU, "--out", tmp_path / "fit")
    maitre(*fit)
    maitre("settings", "--name", sample.NAME, "--data", heron.folder)
    said = maitre("insights", "load", tmp_path / "fit", "--data", heron.folder).stdout
    assert "reviews of The Copper Heron" in said
    assert "4 other restaurants" in said
