import pytest

from edge.core.names import slug
from edge.insights.reviews import dishes, snippets, text
from edge.insights.reviews.dishes import DishNames
from edge.insights.reviews.review_file import MenuDish
from tests.insights.reviews import planted

MENU = """Large Fries|Fries|Sweet Potato Fries|Cheeseburger|Steak|Fish & Chips|Crème Brûlée (GF)
Vanilla Shake|Apple Crumble|Chicken Wrap|Bean Wrap|Chef's Pie 12 oz|Brownie|Chicken 65"""
DISHES = [MenuDish(slug(name), name) for name in MENU.replace("\n", "|").split("|")]
NAMES = DishNames(DISHES, shortened=True)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The FRIES, then large fries", ["fries", "large-fries"]),
        ("Sweet potato fries!", ["sweet-potato-fries"]),
        ("Two cheese burgers and brownies", ["cheeseburger", "brownie"]),
        ("fish and chips", ["fish-chips"]),
        ("the creme brulee", ["creme-brulee-gf"]),
        ("the chefs pie", ["chef-s-pie-12-oz"]),
        ("chicken 65", ["chicken-65"]),
        ("We shared the crumble", ["apple-crumble"]),
        ("steak fries, shake", ["steak", "fries", "vanilla-shake"]),
        ("a chocolate shake", []),
        ("a steak sandwich", []),
        ("the wrap", []),
        ("a mistake at the steakhouse", []),
    ],
)
def test_a_dish_is_known_however_it_is_written(sentence, expected):
    assert [DISHES[mention.dish].item for mention in NAMES.find(text.tokens(sentence))] == expected


@pytest.fixture
def said_of_steak(analysis):
    def said_of_steak(*texts, stars=None):
        corpus = planted.corpus_with(*texts, stars=stars)
        found = snippets.remarks(corpus, NAMES, analysis.model.sentiment)
        remarks = [remark for remark in found if DISHES[remark.dish].item == "steak"]
        quotes = (side(corpus, remarks, 5) for side in (snippets.praise, snippets.complaints))
        return *([quote.text for quote in side] for side in quotes), snippets.praise_share(remarks)

    return said_of_steak


def test_a_sentence_about_one_dish_beats_a_warmer_one_about_two(said_of_steak):
    both, alone = "The steak and fries were crispy, zorbly, to die for.", "The steak was good."
    assert said_of_steak(both, alone, "The steak was soggy.") == (
        [alone, both],
        ["The steak was soggy."],
        0.667,
    )


def test_a_dish_gets_no_credit_for_anothers_praise(said_of_steak):
    praise, _, share = said_of_steak("Fries were crispy and to die for, but the steak was soggy.")
    assert (praise, share) == ([], 0)


def test_kind_words_in_a_bad_review_are_not_quoted(said_of_steak):
    assert said_of_steak("The steak was to die for.", stars=1)[0] == []


def test_contact_details_garble_and_repeats_are_not_quoted(said_of_steak):
    endings = ("", " indeed", ", call 020 7946 0000", ", ann@example.org", " \ufffd", " and")
    praise, _, _ = said_of_steak(*(f"The steak was crispy and zorbly{end}" for end in endings))
    assert len(praise) == 1
    assert praise[0].endswith(("zorbly", "indeed"))


def test_a_review_has_one_vote(said_of_steak):
    gushing = "The steak was good. The steak was crispy. The steak was zorbly."
    assert said_of_steak(gushing, "The steak was soggy.")[2] == 0.5


def test_dishes_are_found_with_no_menu():
    corpus = planted.corpus_with(
        "You must try the flumph.",
        "We ordered the flumph, and had the pleasure of the chicken.",
        "The lamb curry arrived cold, and I ordered twice.",
        "Stale lamb curry; I ordered twice, and had the pleasure of the chicken.",
    )
    found = {dish.item for dish in dishes.find_dishes(corpus)}
    assert {"flumph", "lamb-curry", "dumplings"} <= found
    assert found.isdisjoint({"pleasure", "twice", "chicken", "waiter", "wasabi"})
