import pytest

from edge.menu.model.allergens import Allergen
from edge.web.console import menu_rows
from tests.support import MEALS, words_in
from tests.web.console.forms import Form
from tests.web.console.grid_steps import add_extras, change, keys

PAGE = "/console/menu/allergens"


@pytest.fixture
def stocked(office):
    office.import_menu(MEALS)
    return office


def tick(form, office, ticks):
    return words_in(form.send(**{keys(office)[id]: codes for id, codes in ticks.items()}))


def allergens(office, id):
    found = (office.menu().items | office.menu().choices)[id].allergens
    return found if found is None else " ".join(found)


def test_none_and_unknown_stay_apart_for_dishes_and_choices(appliance, owner, office):
    add_extras(appliance, "burger", "wrap")
    ticks = {"wrap": ["none"], "satay": [], "extras.cheese": ["milk"], "cola": ["none", "soy"]}
    assert "Check these" not in tick(Form(owner, PAGE, PAGE), office, ticks)
    assert [allergens(office, id) for id in ticks] == ["", None, "milk", "soy"]


def test_saving_an_untouched_grid_changes_nothing(appliance, owner, office):
    form = Form(owner, PAGE, PAGE)
    change(appliance, "wrap", allergens=(Allergen.EGG,))
    before = office.menu()
    assert "Nothing was changed" in words_in(form.send())
    assert office.menu() == before


@pytest.mark.parametrize(
    ("id", "theirs", "mine", "result"),
    [
        ("wrap", ["peanut"], ["none"], "peanut"),
        ("burger", ["gluten", "milk", "sesame"], ["gluten", "egg"], "egg gluten sesame"),
        ("slaw", ["egg", "mustard"], [], "egg mustard"),
        ("slaw", [], ["none"], None),
    ],
)
def test_another_persons_allergen_is_never_lost(owner, office, id, theirs, mine, result):
    form = Form(owner, PAGE, PAGE)
    tick(Form(owner, PAGE, PAGE), office, {id: theirs})
    assert "Check these" in tick(form, office, {id: mine})
    assert allergens(office, id) == result


def test_an_allergen_reaches_the_other_sizes_and_can_be_taken_off_them(owner, office):
    assert "Fries (Large) : milk" in tick(Form(owner, PAGE, PAGE), office, {"fries": ["milk"]})
    assert allergens(office, "fries-large") == "milk"
    tick(Form(owner, PAGE, PAGE), office, {"fries-large": ["none"]})
    assert [allergens(office, id) for id in ("fries", "fries-large")] == ["milk", ""]


def test_none_beside_an_allergen_keeps_the_allergen_and_says_so(owner, office):
    assert "Slaw : egg" in tick(Form(owner, PAGE, PAGE), office, {"slaw": ["egg", "none"]})
    assert allergens(office, "slaw") == "egg"


def test_a_misspelt_allergen_saves_nothing(owner, office):
    refusal = Form(owner, PAGE, PAGE).send(**{keys(office)["slaw"]: ["penut"]})
    assert (refusal.status_code, allergens(office, "slaw")) == (422, "egg")


def test_unknown_ones_are_worked_through_page_by_page(appliance, owner, office, monkeypatch):
    monkeypatch.setattr(menu_rows, "ROWS_A_PAGE", 1)
    add_extras(appliance, "burger")
    last = Form(owner, f"{PAGE}?unknown=true&page=2", PAGE)
    left = tick(last, office, {"extras.cheese": ["milk"]})
    assert ("1 unknown" in left, "Wrap Unknown" in left, "Cheese" in left) == (True, True, False)
    assert allergens(office, "burger") == "gluten milk"
