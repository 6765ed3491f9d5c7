"""Adding, changing, ordering and removing dishes, sizes, meals and categories, with no script."""

import re
from datetime import date

import pytest

from tests.support import MEALS, set_clock, words_in
from tests.web.console.forms import Form
from tests.web.console.menu_steps import confirm, edit, form_on, undo


@pytest.fixture
def stocked(office):
    office.import_menu(MEALS)
    return office


def ids(office, category):
    return [item.id for c in office.menu().categories if c.id == category for item in c.items]


def test_a_dish_is_added_renamed_costed_moved_and_removed(owner, stocked):
    form_on(owner, "dish/new", category="mains").send(name="Pie", price="9.5", allergens="gluten")
    assert ids(stocked, "mains")[-1] == "pie"
    french = {"language": "fr", "name (new)": "Tourte", "description (new)": "Chaude"}
    more = {"category": "+", "new_category": "Pies", "also_in": "sides", "diets": "halal"}
    edit(owner, "pie", name="Game pie", cost="3.10", kcal="640", **more, **french)
    pie = stocked.menu().items["pie"]
    assert (pie.name, pie.price, pie.cost, pie.kcal) == ("Game pie", 950, 310, 640)
    assert (pie.allergens, pie.diets) == (("gluten",), ("halal",))
    assert [(t.language, t.name, t.description) for t in pie.translations] == [
        ("fr", "Tourte", "Chaude")
    ]
    assert [dish.category for dish in stocked.menu().listings if dish.item == "pie"] == [
        "sides",
        "pies",
    ]
    removed = form_on(owner, "dish/remove", id="pie").send()
    assert "pie" not in stocked.menu().items
    undo(owner, removed)
    assert stocked.menu().items["pie"] == pie


@pytest.mark.slow
def test_saving_any_page_as_it_stands_changes_nothing(heron, start):
    owner = start().person("manager")
    menu, before = heron.menu(), heron.rows("SELECT count(*) FROM changes")
    for id in ("fries", "fries-large", "burger-meal", "steak-frites"):
        edit(owner, id)
    form_on(owner, "dish/parts", id="burger-meal").send()
    form_on(owner, "menu/order").send()
    for page in ("category", "category/order"):
        form_on(owner, page, id="sides").send()
    for page in ("options/group", "options/dishes"):
        for id in menu.groups:
            form_on(owner, page, group=id).send()
    assert (heron.menu(), heron.rows("SELECT count(*) FROM changes")) == (menu, before)


def test_undo_takes_back_a_price_and_the_hours_that_were_saved_with_it(owner, stocked, manager):
    undo(owner, edit(owner, "satay", price="8", hours="Mon"))
    assert (stocked.menu().items["satay"].price, manager.get("/v1/rules")["items"]) == (700, {})


def test_a_size_and_a_copy_start_with_the_dishs_allergens(owner, stocked):
    form_on(owner, "dish/size", id="satay").send(size="Large", price="9", own_size="Small")
    form_on(owner, "dish/copy", id="satay").send(name="Tofu satay")
    mains = stocked.menu().categories[1].items[2:]
    assert [(item.name, item.price) for item in mains] == [
        *(("Satay (Small)", 700), ("Satay (Large)", 900)),
        *(("Tofu satay (Small)", 700), ("Tofu satay (Large)", 900)),
    ]
    assert {item.allergens for item in mains} == {("peanut",)}
    form_on(owner, "dish/size-order", id="satay").send(**{"place.satay": "2"})
    assert ids(stocked, "mains")[:4] == ["burger", "wrap", "satay-large", "satay"]


def test_a_meal_is_made_of_dishes_or_whole_categories(owner, stocked):
    parts = {"part.0": "satay", "part.2": "all of drinks"}
    form_on(owner, "dish/new", kind="meal", category="meals").send(name="Set", price="9", **parts)
    assert stocked.menu().items["set"].parts == (("satay",), ("cola", "shake"))
    form_on(owner, "dish/parts", id="set").send(**{"part.1": "cola", "part.2": "slaw"})
    assert stocked.menu().items["set"].parts == (("satay",), ("cola",), ("slaw",))


def test_a_meal_that_loses_all_its_parts_keeps_their_allergens(owner, stocked):
    edit(owner, "burger-meal", free_of_all="true")
    form_on(owner, "dish/parts", id="burger-meal").send(**{f"part.{n}": [] for n in range(3)})
    assert stocked.menu().allergens["burger-meal"] == {"gluten", "milk", "egg"}


def test_removing_says_first_which_meals_it_breaks_and_which_it_narrows(owner, stocked):
    said = owner.text("/console/dish/remove?id=fries")
    assert "another part: Wrap meal." in said
    assert "will offer less: Burger meal." in said
    form = form_on(owner, "dish/remove", id="fries")
    assert [form.send().status_code for _ in "12"] == [200, 404]
    assert "fries-large" in stocked.menu().items


def test_removing_a_category_spares_a_dish_that_was_added_meanwhile(owner, stocked):
    stale = form_on(owner, "category/remove", id="drinks")
    form_on(owner, "dish/new", category="drinks").send(name="Tea", price="2")
    assert "Tea was added meanwhile" in words_in(stale.send())
    form_on(owner, "category/remove", id="drinks").send()
    assert stocked.menu().items.keys() & {"tea", "cola", "shake"} == {"shake"}


def test_a_renamed_category_keeps_the_rules_that_its_page_does_not_show(owner, stocked, manager):
    manager.patch("/v1/rules/categories/drinks", station="kitchen")
    page = form_on(owner, "category", id="drinks").send(name="Bar", role="drink", fixed="true")
    assert "Saved." in words_in(page)
    assert manager.get("/v1/rules")["categories"] == {"bar": {"fixed": True, "station": "kitchen"}}
    assert stocked.menu().categories[-1].role == "drink"
    form_on(owner, "category/new", copy="bar").send(name="Late bar")
    form_on(owner, "category/new").send(name="Puddings")
    assert [len(c.items) for c in stocked.menu().categories[-3:]] == [2, 2, 0]


def test_two_people_who_reorder_one_list_both_have_their_way(owner, stocked):
    stale = form_on(owner, "menu/order")
    form_on(owner, "menu/order").send(**{"place.drinks": "1"})
    form_on(owner, "category/new").send(name="Puddings")
    stale.send(**{"place.meals": "4"})
    order = [category.id for category in stocked.menu().categories]
    assert order.index("drinks") < order.index("mains") < order.index("sides")
    assert order.index("sides") < order.index("meals") < order.index("puddings")


def test_two_peoples_translations_of_one_dish_both_stay(owner, stocked):
    stale = form_on(owner, "dish", id="slaw")
    edit(owner, "slaw", **{"language": "de", "name (new)": "Krautsalat"})
    stale.send(**{"language": "fr", "name (new)": "Salade de chou"})
    assert [t.language for t in stocked.menu().items["slaw"].translations] == ["de", "fr"]


def test_a_special_ends_by_itself_and_a_page_left_open_does_not_revive_it(
    stocked, start, monkeypatch
):
    def at(time):
        set_clock(monkeypatch, f"2030-05-04T{time}+01:00")
        return (appliance := start()).person("manager"), appliance.device("tablet")

    owner, tablet = at("00:30")  # still Friday's business day
    form_on(owner, "dish/new", kind="special").send(name="Bream", price="18")
    assert stocked.menu().items["bream"].last_day == date(2030, 5, 3)
    assert next(iter(tablet.poll("1")[1].items())) == ("specials", ["bream"])
    stale = form_on(owner, "dish", id="bream").fields
    owner, tablet = at("12:00")
    del stale["csrf"]
    assert "Special Ended" in owner.submit("/console/dish", **stale | {"price": "19"})
    assert not tablet.poll("2")[1].get("specials")
    form_on(owner, "dish/special", page="menu").send()
    assert tablet.poll("3")[1]["specials"] == ["bream"]


def test_hours_that_take_off_other_dishes_wait_for_a_yes_but_an_allergen_does_not(
    owner, stocked, manager
):
    asked = edit(owner, "fries", hours="Mon", allergens="peanut")
    for other in ("Wrap meal (a meal that needs it)", "Fries (Large) (another size)"):
        assert other in words_in(asked)
    assert manager.get("/v1/rules")["items"] == {}
    edit(owner, "fries", allergens=["peanut", "soy"])
    confirm(owner, asked, "dish")
    assert manager.get("/v1/rules")["items"]["fries"]["hours"] == ["Mon 00:00-24:00"]
    assert stocked.menu().items["fries"].allergens == ("peanut", "soy")


def test_a_categorys_hours_say_which_meals_go_with_it(owner, manager):
    asked = form_on(owner, "category", id="drinks").send(hours="Mon")
    assert ("Burger meal" in words_in(asked), manager.get("/v1/rules")["categories"]) == (True, {})
    confirm(owner, asked, "category")
    assert manager.get("/v1/rules")["categories"]["drinks"]["hours"] == ["Mon 00:00-24:00"]


def test_ending_a_dish_that_a_meal_needs_is_asked_about(owner, stocked):
    asked = edit(owner, "wrap", ends="day", last_day="2199-01-01")
    assert ("Wrap meal" in words_in(asked), stocked.menu().items["wrap"].last_day) == (True, None)
    page = confirm(owner, asked, "dish")
    asked = Form(owner, page, "/console/dish/special").send()
    assert "Once Wrap has ended, guests cannot order: Wrap meal" in words_in(asked)
    assert "Wrap has ended." in words_in(confirm(owner, asked, "dish/special"))


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"name": "burger"}, "on the menu already"),
        ({"name": " "}, "cannot be empty"),
        ({"price": ""}, "not a price"),
        ({"category": "+"}, "name a new one"),
        ({"category": "gone"}, "o category"),
        ({"ends": "day"}, "Choose its last day"),
        ({"ends": "day", "last_day": "2020-01-02"}, "2 January 2020 has passed"),
        ({"allergens": "egg", "free_of_all": "true"}, "either"),
        ({"kind": "meal"}, "Choose the dishes"),
    ],
)
def test_a_slip_in_a_new_dish_is_explained_and_adds_nothing(owner, stocked, slip, message):
    before = stocked.menu()
    form = form_on(owner, "dish/new", category="mains")
    assert message in words_in(form.send(**{"name": "Pie", "price": "9"} | slip))
    assert stocked.menu() == before


def test_a_special_that_comes_back_is_pointed_to_and_says_if_it_is_still_sold_out(owner):
    def add():
        return form_on(owner, "dish/new", kind="special").send(name="Bream", price="18")

    add()
    owner.submit("/console/sold-out", id="bream", until="further_notice")
    owner.submit("/console/dish/special", id="bream")
    assert "Bream was a special before" in words_in(add())
    said = owner.submit("/console/dish/special", id="bream", again="true")
    assert "Guests cannot order it yet: sold out." in said


def test_the_sold_out_page_is_sent_again_only_when_it_has_changed(owner, monkeypatch):
    def poll(seen):
        version = re.search('data-version="(.*?)"', seen.text)[1]
        return owner.http.get("/console/sold-out", headers={"X-Version": version})

    monkeypatch.setattr("edge.web.console.live._REDRAW_S", float("inf"))
    page = owner.http.get("/console/sold-out")
    for until in ("next_day", "further_notice", ""):
        assert poll(page).status_code == 204
        owner.submit("/console/sold-out", id="satay", until=until)
        assert (page := poll(page)).status_code == 200
    edit(owner, "satay", name="Skewers")
    assert "Skewers" in poll(page).text


@pytest.mark.parametrize(
    ("category", "first"), [("House specials", "specials"), ("Today's specials", "meals")]
)
def test_a_first_special_is_not_lost_among_lasting_dishes(owner, stocked, category, first):
    form_on(owner, "category/new").send(name=category)
    form_on(owner, "dish/new", kind="special").send(name="Bream", price="18")
    assert stocked.menu().categories[0].id == first
