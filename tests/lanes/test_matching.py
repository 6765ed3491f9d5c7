"""A line is matched only where there is no doubt. Guesses are proposals, for a manager."""

import pytest

from edge.lanes.model.lines import Label, TillLine
from edge.lanes.model.matching import Mapped, Matcher, MenuIndex
from edge.lanes.model.proposals import Proposer
from edge.menu.model.menu import Category, Item, Menu

NAMES = {
    "1042": "Double Cheeseburger",
    "007": "Crème brûlée",
    "cheeseburger": "Cheeseburger",
    "dbl-smash": "Double Smash",
    "fries": "Fries",
    "fries-large": "Fries (Large)",
    "fries-small": "Fries (Small)",
    "fish": "Fish & Chips",
    "hot-dog": "Joe's Hot Dog",
    "coke-16": "Coke (16 oz)",
    "nuggets-6": "Chicken Nuggets (6 pieces)",
    "nuggets-20": "Chicken Nuggets (20 pieces)",
    "half": "1/2 Chicken",
    "soup": "Soup",
    "soup-2": "Soup",
    "milk": "Chocolate Milk",
    "blt": "Bacon Lettuce and Tomato",
    "shake": "Strawberry Milk Shake",
    "sandwich": "Spicy Chicken Sandwich",
    "ramen": "ラーメン",
}
MENU = Menu(1, (Category("all", "All", tuple(Item(*named, 500) for named in NAMES.items())),))
INDEX = MenuIndex(MENU)


def matched(*mapped, **line):
    return Matcher(INDEX, mapped).match(TillLine(**line)).item


@pytest.mark.parametrize(
    ("name", "item"),
    [
        ("CREME  BRULEE   \0", "007"),
        ("LG FRIES", "fries-large"),
        ("Large fries", "fries-large"),
        ("FRIES L", "fries-large"),
        ("Fries - Sm", "fries-small"),
        ("REG FRIES", "fries"),
        ("FISH N CHIPS", "fish"),
        ("JOES HOTDOG", "hot-dog"),
        ("16OZ COKE", "coke-16"),
        ("6PC CHICKEN NUGGETS", "nuggets-6"),
        ("ﾗｰﾒﾝ", "ramen"),
        ("MED FRIES", None),
        ("Coke", None),
        ("12 Chicken", None),
        ("SOUP", None),
        ("Milk Chocolate", None),
        ("Cheesburger", None),
        ("***", None),
    ],
)
def test_a_name_matches_however_it_is_written_but_is_never_guessed(name, item):
    assert matched(name=name) == item


def test_a_plu_matches_padded_and_settles_a_shared_name_but_not_a_contradiction():
    assert matched(plu="001042", name="DBL CHZ") == matched(plu=1042) == "1042"
    assert {matched(plu=plu) for plu in ("1,042", "1 042", "1.042", "1042.0")} == {"1042"}
    assert matched(plu="7") == matched(item="0007") == "007"
    assert matched(plu="soup-2", name="Soup") == "soup-2"
    assert matched(plu="9999", name="Fries") == matched(plu="0000", name="Fries") == "fries"
    assert matched(plu="1042", name="Fries") is None
    assert matched(item="1042", name="Fries") == "1042"


def test_a_plu_decides_where_the_till_has_only_cut_its_dishs_name_short():
    assert matched(plu="1042", name="CHEESEBURGER ") == "1042"
    assert matched(plu="fries-large", name="FRIES") == "fries-large"
    assert matched(plu="fries-large", name="SM FRIES") is None
    assert matched(plu="cheeseburger", name="Double Cheeseburger") is None


def test_a_mapping_holds_for_its_product_and_not_for_the_next_one_with_its_plu():
    special = Mapped(Label("0500", "LTO SHK"), "shake")
    assert matched(special, plu="500", name="lto  shk") == "shake"
    assert matched(special, plu="500") == matched(special, name="LTO SHK") == "shake"
    assert matched(special, plu="500", name="LTO PIE") is None
    assert matched(Mapped(Label("500", ""), "shake"), plu="500", name="ANY") == "shake"
    assert matched(Mapped(Label("500", ""), "shake"), item="0500") == "shake"
    assert matched(Mapped(Label("500", ""), "shake"), item=" ") is None
    assert matched(Mapped(Label("", "Fries"), None), name="Fries") is None
    assert matched(Mapped(Label("", "Fries"), "gone"), name="Fries") == "fries"


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("DBL CHZBRGR", "1042"),
        ("DBL CHZ BRGR", "1042"),
        ("CHZBRGR", "cheeseburger"),
        ("LG FRY", "fries-large"),
        ("20PC NUG", "nuggets-20"),
        ("SPCY CHKN SAND", "sandwich"),
        ("STRAW MLKSHK", "shake"),
        ("B.L.T", "blt"),
        ("Cheesburgar", "cheeseburger"),
        ("GIFT VOUCHER", None),
    ],
)
def test_the_first_proposal_reads_a_tills_abbreviation(name, first):
    assert next(iter(Proposer(MENU).propose(name, None)), None) == first
