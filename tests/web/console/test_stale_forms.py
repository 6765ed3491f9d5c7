"""Two people have the same form open."""

import io

import pytest

from tests.support import picture, words_in
from tests.web.console.forms import Form


def dish(owner, id="soup"):
    return Form(owner, f"/console/dish?id={id}", "/console/dish")


def test_a_form_opened_before_sesame_was_added_does_not_remove_it(owner, stocked, manager):
    stale = dish(owner)
    dish(owner).send(allergens="sesame", description="Hot", hours="Mon", position="2")
    assert "It also has sesame, added meanwhile" in words_in(stale.send(price="6"))
    soup = stocked.menu().items["soup"]
    assert (soup.price, soup.allergens, soup.description) == (600, ("sesame",), "Hot")
    rules = manager.get("/v1/rules")["items"]["soup"]
    assert (rules["hours"], rules["pin"]["position"]) == (["Mon 00:00-24:00"], 2)


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        (["milk", "egg", "sesame"], ["milk", "egg", "soy"], ("egg", "milk", "sesame", "soy")),
        (["milk", "egg", "sesame"], ["milk"], ("milk", "sesame")),
        (["milk"], ["milk", "egg", "soy"], ("milk", "soy")),
        (["milk", "egg", "sesame"], "none", ("sesame",)),
    ],
)
def test_two_peoples_ticks_and_unticks_both_count(owner, stocked, first, second, left):
    dish(owner).send(allergens=["milk", "egg"])
    one, other = dish(owner), dish(owner)
    one.send(allergens=first)
    other.send(
        **{"allergens": [], "free_of_all": "true"} if second == "none" else {"allergens": second}
    )
    assert stocked.menu().items["soup"].allergens == left


def test_a_form_that_does_not_say_what_it_showed_takes_no_allergen_off(owner, stocked):
    dish(owner).send(allergens="sesame")
    owner.submit("/console/dish", id="soup", price="6", allergens="egg")
    assert stocked.menu().items["soup"].allergens == ("egg", "sesame")


@pytest.mark.parametrize(("choice", "price"), [({}, 600), ({"keep.price": "mine"}, 700)])
def test_two_prices_for_one_dish_are_a_clash_that_holds_up_no_allergen(
    owner, stocked, choice, price
):
    stale = dish(owner)
    dish(owner).send(price="6")
    asked = stale.send(price="7", allergens="peanut")
    assert "opened the page: £5.00 Saved since: £6.00 Yours: £7.00" in words_in(asked)
    soup = stocked.menu().items["soup"]
    assert (soup.price, soup.allergens) == (600, ("peanut",))
    assert "Saved." in words_in(Form(owner, asked, "/console/dish").send(**choice))
    soup = stocked.menu().items["soup"]
    assert (soup.price, soup.allergens) == (price, ("peanut",))


def test_a_third_change_during_the_question_is_asked_about_too(owner, stocked):
    stale = dish(owner)
    dish(owner).send(price="6")
    question = Form(owner, stale.send(price="7"), "/console/dish")
    dish(owner).send(price="8")
    assert "Saved since: £8.00 Yours: £7.00" in words_in(question.send(**{"keep.price": "mine"}))
    assert stocked.menu().items["soup"].price == 800


def test_a_photo_that_clashes_need_not_be_sent_again(owner, stocked):
    stale = dish(owner)
    dish(owner).send(photo=(io.BytesIO(picture((9, 9))), "a.jpg"))
    first = stocked.menu().items["soup"].photo
    asked = stale.send(photo=(io.BytesIO(picture((20, 9))), "b.jpg"))
    assert stocked.menu().items["soup"].photo == first
    Form(owner, asked, "/console/dish").send(**{"keep.photo": "mine"})
    assert stocked.menu().items["soup"].photo not in (first, None)


def test_a_stale_category_form_leaves_hours_set_since(owner, manager):
    stale = Form(owner, "/console/category?id=mains", "/console/category")
    manager.patch("/v1/rules/categories/mains", hours=["Fri"])
    stale.send(fixed="true")
    rules = manager.get("/v1/rules")["categories"]["mains"]
    assert rules == {"fixed": True, "hours": ["Fri 00:00-24:00"]}


def test_stale_settings_neither_rename_the_restaurant_nor_let_a_site_back_in(owner, appliance):
    def settings():
        return Form(owner, "/console/settings", "/console/settings")

    settings().send(origins="https://a.example")
    stale = settings()
    settings().send(name="The Heron", origins="")
    stale.send(origins="https://a.example\r\nhttps://b.example")
    name, origins = appliance.settings.name, appliance.access.current.origins
    assert (name, origins) == ("The Heron", ("https://b.example",))
