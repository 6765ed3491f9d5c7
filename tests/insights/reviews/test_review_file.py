import pytest

from edge import sample
from edge.core.money import Currency
from edge.importing.catalogue import Catalogue
from edge.importing.menu.menu_file import read_menu
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.insights.reviews import review_file
from edge.insights.reviews.places import Restaurant
from edge.insights.reviews.review_file import REVIEW_LENGTH, Review, read_dishes, read_reviews
from edge.menu.model.menu import NO_MENU
from tests.insights.refusals import refused
from tests.insights.reviews.planted import write
from tests.support import REAL_DATA, needs_real_data, workbook


@pytest.fixture
def read(tmp_path):
    def read(headings, *rows, out_of=None, **options):
        path = write(tmp_path / "reviews.csv", rows, headings.split(","))
        return read_reviews(path, Options(**options), out_of)

    return read


@pytest.fixture
def stars(read):
    def stars(*cells, out_of=None):
        rows = [(f"Visit {number}", cell) for number, cell in enumerate(cells)]
        return [review.stars for review in read("text,rating", *rows, out_of=out_of).reviews]

    return stars


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("1", "3.5", "4,5", "5.0", "", "N/A"), [1, 3.5, 4.5, 5, None, None]),
        (("1 star", "4 stars", "Rated 2.0", "FIVE", "3-star"), [1, 4, 2, 5, 3]),
        (("1", "10", "5.5"), [1, 5, 3]),
        (("4/5", "1/10", "10 out of 10", "50%", "2.0 of 5 bubbles"), [4, 1, 5, 3, 2]),
        (("★★☆☆☆", "⭐️⭐️⭐️⭐️"), [2, 4]),
        (("0", "100", "75"), [1, 5, 4]),
        (("0", "1"), [1, 5]),
        (("0", "1", "2"), [1, 3, 5]),
        (("0", "5", "2"), [None, 5, 2]),
        (("1", "2"), [1, 2]),
        (("Positive", "negative"), [5, 1]),
        (("4", "Like", "2"), [4, None, 2]),
        (("4", "-1", "2"), [4, None, 2]),
        (("4", "2019", "2"), [4, None, 2]),
    ],
)
def test_ratings_on_any_scale_become_stars(stars, cells, expected):
    assert stars(*cells) == expected


def test_one_slip_does_not_turn_five_stars_into_half_marks(stars):
    with refused(r"row 22: the rating is 10.*--out-of 10"):
        stars(*["5"] * 20, "10")
    assert stars("1", "1", out_of=10) == [1, 1]
    assert stars("4", out_of=4) == [5]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(("A", "B", "C"), "'A' is not a rating"), (("6/5",), "over 5"), (("250",), "over 100")],
)
def test_ratings_that_make_no_sense_are_refused(stars, cells, cause):
    with refused(f"row 2: rating .*{cause}"):
        stars(*cells)


def test_a_reviewers_name_is_never_kept(read):
    file = read("Name,Reviewer,Comment,Stars", ("Ann", "Ann Lee", "Nice", "4"))
    assert file.reviews == [Review("restaurant", "Nice", 4)]
    assert sorted(file.table.unread) == ["Name", "Reviewer"]


def test_unknown_headings_can_be_named(read):
    with refused("--column review=HEADING"):
        read("Wo,Was", ("Koi", "Gut"))
    file = read("Wo,Was", ("Koi", "Gut"), columns=(("restaurant", "Wo"), ("review", "Was")))
    assert file.reviews == [Review("Koi", "Gut")]


def test_repeated_and_empty_rows_are_counted_and_dropped(read):
    rows = [("Koi", "Nice"), ("koi ", "Nice"), ("Umi", "Nice"), ("Umi", "..."), ("Umi", "null")]
    file = read("restaurant,review", *rows)
    assert [review.restaurant for review in file.reviews] == ["Koi", "Umi"]
    assert sorted(file.table.skipped.values()) == [1, 2]


def test_branches_of_one_name_stay_apart(read):
    rows = [("Koi", "1 Elm St, Austin, TX 78750"), ("Koi", "2 Oak St, Miami Beach, FL 33139")]
    file = read("review,restaurant,address", *(("Nice", *row) for row in rows))
    assert [place.city for place in file.restaurants.values()] == ["Austin", "Miami Beach"]


def test_a_city_typed_another_way_is_no_new_branch(read):
    file = read("review,restaurant,city", ("Nice", "Koi", "St Ives"), ("Fine", "Koi", "st. ives"))
    assert list(file.restaurants) == ["Koi"]


def test_an_id_is_kept_as_written(read):
    file = read("business_id,business name,city,text", ("007", "Koi", "Leeds", "Nice"))
    assert file.restaurants == {"007": Restaurant("007", "Koi", "Leeds")}


def test_text_keeps_its_lines_and_loses_its_debris(read):
    file = read("review title,review", ("Wow", "Fish &amp; chips\r\n\r\nI\x1b'd<br>go &not"))
    assert file.reviews[0].text == "Wow\nFish & chips\nI'd\ngo &not"


def test_a_long_review_is_cut_and_a_huge_one_refused(read):
    assert len(read("review", ["a" * 50_000]).reviews[0].text) == REVIEW_LENGTH
    with refused("a line is over"):
        read("review", ["a" * 500_000])


@pytest.mark.parametrize("limit", ["MOST_REVIEWS", "MOST_BYTES"])
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(review_file, limit, 2)
    with refused("over the limit"):
        read("review", ["One"], ["Two"], ["Three"])


def test_a_workbook_is_read(tmp_path):
    (path := tmp_path / "reviews.xlsx").write_bytes(workbook([["Review", "Rating"], ["Nice", 4.5]]))
    assert read_reviews(path).reviews == [Review("restaurant", "Nice", 4.5)]


def test_dishes_get_the_ids_that_an_appliance_gives_them(tmp_path):
    rows = [("Fries", "Large", "", "4"), ("Fries", "Regular", "", "3"), ("Cola", "", "007", "2")]
    for path in (sample.MENU, write(tmp_path / "menu.csv", rows, ("Name", "Size", "SKU", "Price"))):
        file = read_menu(path, Currency.named("GBP"), Catalogue(NO_MENU, {}), NO_OPTIONS)
        assert {d.item for d in read_dishes(path, NO_OPTIONS)} == {*file.menu.items}


def test_a_list_of_dishes_needs_no_prices(tmp_path):
    path = write(tmp_path / "menu.csv", [["Pad Thai"]], ["Dish"])
    assert read_dishes(path, NO_OPTIONS) == [("pad-thai", "Pad Thai")]


@needs_real_data
@pytest.mark.parametrize(
    ("name", "rows", "restaurants"),
    [("hyderabad.csv", 10_000, 100), ("burger-chain-us.csv", 33_396, 40)],
)
@pytest.mark.slow
def test_every_row_of_a_real_file_is_accounted_for(name, rows, restaurants):
    file = read_reviews(REAL_DATA / "reviews" / name)
    assert len(file.reviews) + file.table.skipped.total() == rows
    assert len(file.restaurants) == restaurants
    assert {1, 5} <= {review.stars for review in file.reviews}


@pytest.mark.parametrize("place", ["Address", "Location", "City"])
def test_where_guests_live_makes_no_restaurant(read, place):
    rows = [("Heron", f"Guest {n}", f"{n} Acacia Road", f"Visit {n}") for n in range(9)]
    named = read(f"Restaurant,Guest name,{place},Comments", *rows)
    unnamed = read(f"Other,Author,{place},Comments", *rows)
    assert [list(found.restaurants) for found in (named, unnamed)] == [["Heron"], ["restaurant"]]


def test_branches_are_still_told_apart_beside_their_reviewers(read):
    rows = [(f"Guest {n}", ("York", "Hull")[n % 2], f"Visit {n}") for n in range(9)]
    assert list(read("Author,Location,Comments", *rows).restaurants) == ["York", "Hull"]


def test_a_bare_name_is_the_restaurants_only_if_it_follows_the_id(read):
    rows = [("x1", f"Guest {n}", "Heron", f"Visit {n}") for n in range(3)]
    assert read("placeId,name,title,text", *rows).restaurants["x1"].name == "Heron"
    assert read("placeId,name,other,text", *rows).restaurants["x1"].name == "x1"


def test_no_mark_can_turn_a_quote_round(read):
    assert read("text", ["Good \u202edoof"]).reviews[0].text == "Good doof"
