"""Option groups in the console, with no script."""

import pytest

from tests.support import MEALS, words_in
from tests.web.console.forms import Form
from tests.web.console.menu_steps import confirm, edit, form_on

SPICE = {"name": "Spice", "+0/name": "Mild", "+1/name": "Hot", "+1/price": "0.5"}


@pytest.fixture
def stocked(office):
    office.import_menu(MEALS)
    return office


@pytest.fixture
def spice(owner):
    """Gives a function that opens the page of a group that both sizes of fries have."""
    form_on(owner, "options/group", dish="fries").send(**SPICE, rest_free="true")
    return lambda: form_on(owner, "options/group", group="spice")


def choices(office):
    return [(c.name, c.price, c.allergens) for c in office.menu().groups["spice"].choices]


def having(office, group="spice"):
    return {id for id, i in office.menu().items.items() if group in [g.id for g in i.options]}


def test_one_tick_says_that_no_choice_adds_an_allergen(spice, owner, stocked):
    assert choices(stocked) == [("Mild", 0, ()), ("Hot", 50, ())]
    assert "Guests must choose one. On 2 dishes" in owner.text("/console/options")
    assert "changes 2 dishes: Fries," in owner.text("/console/options/group?group=spice")


def test_choices_with_unknown_allergens_are_said_to_hide_the_dish(owner, tablet):
    form_on(owner, "options/group", dish="cola").send(**SPICE)
    said = owner.text("/console/options/group?group=spice")
    assert "do not see those, or any dish with this group" in said
    assert "cola" not in tablet.poll(exclude="egg")[1].get("drinks", [])


def test_any_number_goes_on_meaning_all_when_a_choice_is_added(spice, stocked):
    spice().send(how_many="any")
    spice().send(**{"+0/name": "Medium", "place.+0": "2"})
    group = stocked.menu().groups["spice"]
    assert ([c.name for c in group.choices], group.min, group.max) == (
        ["Mild", "Medium", "Hot"],
        0,
        3,
    )


def test_two_peoples_changes_to_one_group_both_stay(spice, stocked):
    stale = spice()
    spice().send(**{"spice.hot/allergens": "mustard", "+0/name": "Wild"})
    stale.send(**{"spice.hot/allergens": "soy", "spice.hot/price": "1", "+0/name": "Plain"})
    assert sorted(choices(stocked)) == [
        *(("Hot", 100, ("mustard", "soy")), ("Mild", 0, ())),
        *(("Plain", 0, None), ("Wild", 0, None)),
    ]


def test_a_clash_over_a_price_holds_up_no_allergen_and_adds_no_choice_twice(spice, owner, stocked):
    stale = spice()
    spice().send(**{"spice.hot/price": "0.7"})
    asked = stale.send(**{"spice.hot/price": "1", "spice.hot/allergens": "soy", "+0/name": "Wild"})
    assert "Hot: price When you opened the page: £0.50 Saved since: £0.70" in words_in(asked)
    assert choices(stocked)[1:] == [("Hot", 70, ("soy",)), ("Wild", 0, None)]
    Form(owner, asked, "/console/options/group").send(**{"keep.choices/spice.hot/price": "mine"})
    assert choices(stocked)[1:] == [("Hot", 100, ("soy",)), ("Wild", 0, None)]


def test_a_stale_page_does_not_bring_back_a_removed_choice(spice, stocked):
    stale = spice()
    spice().send(removed="spice.mild")
    stale.send(name="Heat")
    assert choices(stocked) == [("Hot", 50, ())]


def test_selling_out_the_last_choice_says_first_which_dishes_go(spice, owner, tablet):
    assert "Saved for 2 dishes" in words_in(spice().send(sold_out="spice.hot"))
    asked = spice().send(sold_out=["spice.hot", "spice.mild"])
    assert "Fries (it needs that choice)" in words_in(asked)
    assert "fries" in tablet.poll("1")[1]["sides"]
    assert "so these dishes are off" in words_in(confirm(owner, asked, "options/group"))
    assert "fries" not in tablet.poll("2")[1]["sides"]
    spice().send(sold_out=[])
    assert "fries" in tablet.poll("3")[1]["sides"]


def test_a_group_goes_to_a_dish_or_a_whole_category_and_comes_off_again(spice, owner, stocked):
    stale = form_on(owner, "options/dishes", group="spice")
    edit(owner, "cola", options="spice")
    stale.send(whole="mains")
    assert having(stocked) == {"fries", "fries-large", "cola", "burger", "wrap", "satay"}
    form_on(owner, "options/dishes", group="spice").send(whole=[])
    edit(owner, "fries", options=[])
    assert having(stocked) == {"cola"}
    form_on(owner, "options/remove", page="options/group", group="spice").send()
    assert stocked.menu().groups == {}


def test_a_shared_group_can_be_changed_for_one_dish_alone(spice, owner, stocked):
    edit(owner, "cola", options="spice")
    page = form_on(owner, "options/copy", page="options/group", group="spice", dish="cola").send()
    Form(owner, page, "/console/options/group").send(name="Ice")
    items = stocked.menu().items
    assert [items[id].options[0].name for id in ("cola", "fries")] == ["Ice", "Spice"]


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"items": []}, "at least one dish"),
        ({"items": "fries"}, "called 'Spice' already"),
        ({"+0/name": "", "+1/name": "", "+1/price": ""}, "at least one choice"),
        ({"+1/name": ""}, "Give each choice a name"),
        ({"+1/name": "mild"}, "there twice"),
        ({"how_many": "other", "min": "3"}, "has only 2"),
        ({"how_many": "other", "min": "2", "max": "1"}, "not below the fewest"),
        ({"place.+0": "first"}, "is not a place"),
        ({"name (new)": "Piment"}, "Choose the language"),
    ],
)
def test_a_slip_in_a_new_group_is_explained_and_adds_nothing(spice, owner, stocked, slip, message):
    before = stocked.menu()
    assert message in words_in(form_on(owner, "options/group", dish="slaw").send(**SPICE | slip))
    assert stocked.menu() == before


def test_a_group_made_from_a_dish_says_which_allergens_are_left_unknown(owner):
    choices = {"+0/name": "Mild", "+0/free_of_all": "true", "+1/name": "Hot"}
    page = form_on(owner, "options/group", dish="burger").send(name="Heat", **choices)
    assert "Allergens are unknown for Hot." in words_in(page)
