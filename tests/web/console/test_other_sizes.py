"""An allergen that is corrected for one size of a dish."""

import pytest

from tests.support import MEALS, words_in
from tests.web.console.forms import Form
from tests.web.console.menu_steps import edit, preview

WITH_PEANUT = MEALS.replace("Regular,3.00,,none", "Regular,3.00,,peanut")


@pytest.fixture
def stocked(office):
    office.import_menu(MEALS)
    return office


def safe_sides(tablet, session):
    return set(tablet.poll(session, exclude="peanut")[1]["sides"])


def test_peanut_in_fries_hides_the_large_ones_until_someone_says_otherwise(owner, tablet):
    page = edit(owner, "fries", allergens="peanut", free_of_all=[])
    assert safe_sides(tablet, "1") == {"slaw", "shake"}
    assert "Fries (Large) Peanut" in words_in(page)
    Form(owner, page, "/console/dish/sizes").send()
    assert safe_sides(tablet, "2") == {"slaw", "shake"}
    Form(owner, page, "/console/dish/sizes").send(has=[])
    assert safe_sides(tablet, "3") == {"slaw", "shake", "fries-large"}


def test_an_allergen_taken_off_one_size_stays_on_the_others_and_is_asked_about(owner, stocked):
    edit(owner, "fries-large", allergens=["peanut", "egg"], free_of_all=[])
    page = edit(owner, "fries-large", allergens="egg")
    assert stocked.menu().allergens["fries"] == {"peanut", "egg"}
    Form(owner, page, "/console/dish/sizes").send(has=[])
    assert stocked.menu().allergens["fries"] == {"egg"}


def test_someone_who_changed_only_a_price_is_not_asked_about_allergens(owner):
    stale = Form(owner, "/console/dish?id=fries-large", "/console/dish")
    edit(owner, "fries", allergens="peanut", free_of_all=[])
    assert "other sizes" not in words_in(stale.send(price="4.50"))


def test_a_size_with_unknown_allergens_does_not_become_known(appliance, owner, stocked):
    stocked.import_menu("Name,Price,Allergens\nChips,3,none\nLarge chips,4,\nSmall chips,2,none\n")
    appliance.snapshots.refresh()
    edit(owner, "chips", allergens="peanut", free_of_all=[])
    assert list(stocked.menu().allergens.values()) == [{"peanut"}, None, {"peanut"}]


def test_peanut_that_comes_by_file_covers_the_other_sizes_too(stocked):
    for _ in "12":
        stocked.import_menu(WITH_PEANUT)
        assert stocked.menu().allergens["fries-large"] == {"peanut"}


def test_the_preview_asks_about_the_other_sizes(owner, stocked):
    said, accept = preview(owner, WITH_PEANUT)
    assert "Fries (Large) , allergens Another size has peanut added" in said
    accept.send(**{"clash.fries-large sizes": "file"})
    stocked.import_menu(WITH_PEANUT)
    assert [stocked.menu().allergens[id] for id in ("fries", "fries-large")] == [{"peanut"}, set()]


def test_a_new_size_in_a_file_that_is_behind_gets_the_corrected_allergen(owner, stocked):
    edit(owner, "fries", allergens="peanut", free_of_all=[])
    stocked.import_menu(MEALS + "Sides,Fries,Small,2.00,,none\n")
    assert stocked.menu().allergens["fries-small"] == {"peanut"}
