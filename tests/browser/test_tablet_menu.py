"""Finding a dish on the tablet, picking its options, and keeping the basket true."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from edge.menu.model.menu import Category, Item
from tests.browser.guests import (
    BURGER,
    EXTRAS,
    FRIES,
    SPICE,
    avoid,
    cut_off,
    enter,
    open_dish,
    pick,
    seated,
    skip_to_news,
)
from tests.browser.steps import dishes


def long_menu(per_category):
    def items(course):
        return tuple(Item(f"d{course}-{n}", f"Dish {course}-{n}", 100) for n in range(per_category))

    return tuple(Category(f"c{n}", f"Course {n}", items(n)) for n in range(31))


@pytest.fixture
def tablet(seat):
    return seated(seat())


def basket(tablet):
    return tablet.locator("#basket .what")


def test_a_required_group_is_asked_and_nothing_that_costs_money_is_picked_for_the_guest(tablet):
    open_dish(tablet, "Skewers")
    expect(tablet.get_by_label("Peanut dip")).not_to_be_checked()
    enter(tablet, "Add · £8.00")
    expect(tablet.locator(".unmet legend")).to_have_text("Dip Choose 1")
    expect(tablet.get_by_label("Peanut dip")).to_be_focused()
    tablet.get_by_label("Peanut dip").check()
    tablet.get_by_role("button", name="Add · £8.60").press("Enter")
    expect(tablet.get_by_role("button", name="Your order · 1 · £8.60")).to_be_visible()


def test_a_group_takes_no_more_than_its_maximum_and_different_lines_stay_apart(tablet):
    open_dish(tablet, "Burger")
    for choice in ("Relish", "Bacon"):
        tablet.get_by_label(choice).check()
    expect(tablet.get_by_label("No onions")).to_be_disabled()
    enter(tablet, "Add · £14.00")
    pick(tablet, "Burger", "Bacon", "Relish")
    pick(tablet, "Burger", note="  well   done ")
    pick(tablet, "Burger")
    enter(tablet, "Your order")
    expect(basket(tablet)).to_have_text(["BurgerBacon, Relish", "Burger“well done”", "Burger"])
    expect(tablet.locator("#basket output")).to_have_text(["2", "1", "1"])
    expect(tablet.locator("#send")).to_have_text("Send order · £52.00")


def test_a_meal_asks_the_groups_of_its_picked_parts_and_a_shared_one_once(tablet):
    expect(tablet.locator('[data-item="meal"] .kcal')).to_have_text("750\u20131,000 kcal")
    open_dish(tablet, "Meal")
    expect(tablet.locator(".group legend bdi")).to_have_text(["Extras", "Spice"])
    for choice in ("Bacon", "Hot", "Wings"):
        tablet.get_by_label(choice).check()
    expect(tablet.locator(".group legend bdi")).to_have_text(["Spice"])
    expect(tablet.locator("#dish .kcal")).to_have_text("750 kcal")
    enter(tablet, "Add · £15.00")
    expect(basket(tablet)).to_have_text(["MealWings, Fries, Hot"])


def test_a_size_gives_its_own_calories_and_then_those_of_all_sizes(seat, diner):
    large = replace(
        FRIES, id="large", name="Fries (Large)", size="Large", size_of="Fries", kcal=520
    )
    diner.serve((Category("sides", "Sides", (FRIES, large)),))
    (tablet := seated(seat())).locator('[data-item="large"]').press("Enter")
    expect(tablet.locator('[data-item="large"] .kcal')).to_have_text("520 kcal")
    expect(tablet.locator("#dish .kcal")).to_have_text("520 kcal · All sizes: 300\u2013520 kcal")


def test_with_no_connection_an_allergy_still_covers_choices(tablet):
    pick(tablet, "Burger", "Satay sauce")
    pick(tablet, "Burger", "Bacon")
    cut_off(tablet)
    tablet.reload()
    avoid(tablet, "Peanuts")
    expect(tablet.locator("#toast")).to_contain_text("your allergies: Burger (Satay sauce)")
    expect(basket(tablet)).to_have_text(["BurgerBacon"])
    expect(dishes(tablet).get_by_text("Skewers")).to_have_count(0)
    open_dish(tablet, "Burger")
    expect(tablet.locator(".choice bdi")).to_have_text(["No onions", "Bacon"])


def test_a_line_that_the_menu_can_no_longer_make_is_taken_out_by_name(tablet, diner):
    pick(tablet, "Burger", "Bacon")
    pick(tablet, "Burger", "No onions")
    pick(tablet, "Steak")
    pick(tablet, "Cola")
    open_dish(tablet, "Crème brûlée")
    fewer = replace(EXTRAS, choices=EXTRAS.choices[:1], max=1)
    spiced = Item("steak", "Steak", 3900, options=(SPICE,))
    diner.change(burger=replace(BURGER, options=(fewer,)), steak=spiced, cola=None, creme=None)
    skip_to_news(tablet)
    expect(tablet.locator("#toast")).to_contain_text("cannot offer this now: Crème brûlée")
    tablet.reload()
    enter(tablet, "Your order")
    expect(tablet.locator("#order-note")).to_contain_text("this now: Burger (Bacon), Steak, Cola")
    expect(basket(tablet)).to_have_text(["BurgerNo onions"])


def test_a_choice_that_sells_out_leaves_the_basket_and_the_open_dish(tablet, diner):
    pick(tablet, "Burger", "Bacon")
    open_dish(tablet, "Burger")
    tablet.get_by_label("Bacon").check()
    diner.call("PUT", path := "/v1/choices/extras.bacon/availability", {"available": False})
    try:
        skip_to_news(tablet)
        expect(tablet.locator("#dish-change")).to_contain_text("cannot offer this now: Bacon")
        expect(tablet.get_by_role("checkbox", name="Bacon Sold out")).to_be_disabled()
        expect(tablet.locator("#add")).to_have_text("Add · £12.00")
        expect(tablet.locator("#order-note")).to_contain_text("this now: Burger (Bacon)")
        expect(basket(tablet)).to_have_count(0)
    finally:
        diner.call("PUT", path, {"available": True})


def test_a_double_tap_on_minus_takes_off_one_dish_and_plus_brings_it_back(tablet):
    for dish in ("Steak", "Cola"):
        pick(tablet, dish)
    enter(tablet, "Your order")
    tablet.get_by_role("button", name="One less: Steak").dblclick()
    expect(tablet.locator("#basket output")).to_have_text(["0", "1"])
    expect(tablet.locator("#send")).to_have_text("Send order · £2.40")
    enter(tablet, "One more: Steak")
    expect(tablet.locator("#send")).to_have_text("Send order · £41.40")


def test_search_goes_by_any_language_and_category_and_minds_no_accent(tablet):
    for typed, found in (
        ("BRULEE creme", ["Crème brûlée"]),
        ("sussgetrank", ["Cola"]),
        ("اجنحه", ["Wings"]),
        ("side", ["Fries"]),
        ("sushi", []),
    ):
        tablet.get_by_label("Search").fill(typed)
        expect(dishes(tablet).locator("visible=true")).to_have_text(found)
    expect(tablet.get_by_text("No dish matches")).to_be_visible()


def test_with_248_dishes_any_is_two_taps_away_and_send_stays_in_view_with_13_lines(seat, diner):
    diner.serve(long_menu(8))
    tablet = seated(seat())
    expect(dishes(tablet)).to_have_count(248)
    expect(tablet.locator("#diets")).to_be_hidden()
    enter(tablet, "All categories")
    tablet.locator("#contents").get_by_role("button", name="Course 29").click()
    expect(tablet.get_by_text("Dish 29-0")).to_be_in_viewport()
    expect(tablet.locator('#rail [aria-current="true"] bdi')).to_have_text("Course 29")
    tablet.get_by_label("Search").fill("7-3")
    expect(dishes(tablet).get_by_text("Dish 17-3")).to_be_visible()
    tablet.evaluate(
        """() => [...document.querySelectorAll("[data-item]")].slice(0, 13).forEach((card) => {
            card.click();
            document.getElementById("add").click();
        })"""
    )
    enter(tablet, "Your order")
    expect(basket(tablet)).to_have_count(13)
    expect(basket(tablet).last).not_to_be_in_viewport()
    expect(tablet.locator("#send")).to_be_in_viewport(ratio=1)


def test_a_jump_lands_on_its_category_in_a_menu_too_long_to_lay_out_whole(seat, diner):
    diner.serve(long_menu(40))
    tablet = seated(seat())
    for course in ("Course 20", "Course 5"):
        tablet.locator("#rail").get_by_role("button", name=course).press("Enter")
        tablet.evaluate("new Promise((f) => requestAnimationFrame(() => requestAnimationFrame(f)))")
        expect(tablet.locator("#categories h2", has_text=course)).to_be_in_viewport()


def test_what_a_diet_hid_is_uploaded_and_the_next_party_has_no_diet_or_search(tablet):
    expect(tablet.locator("#diets label")).to_have_text(["Vegetarian", "Vegan", "Halal"])
    tablet.get_by_label("Vegetarian").check()
    assert sorted(dishes(tablet).all_inner_texts()) == ["Crème brûlée", "Fries"]
    expect(tablet.locator("#diet-note")).to_contain_text("describes the dish without extras")
    tablet.get_by_label("Search").fill("fries")
    with tablet.expect_request("**/v1/sessions") as upload:
        enter(tablet, "Your order", "New guests?", "Start again", "See the menu")
    hidden = upload.value.post_data_json["sessions"][0]["hidden"]
    assert sorted(hidden) == ["burger", "cola", "meal", "skewers", "steak", "wings"]
    expect(dishes(tablet).locator("visible=true")).to_have_count(8)


def test_a_right_to_left_language_mirrors_the_page(seat):
    def left(selector):
        return tablet.locator(selector).first.bounding_box()["x"]

    tablet = seat("tablet")
    tablet.locator('#languages [lang="ar"]').press("Enter")
    tablet.locator("#begin:enabled").press("Enter")
    for burger, then in (("برغر", "he"), ("המבורגר", "en")):
        open_dish(tablet, burger)
        assert left("#rail") > left("#dishes")
        assert left("#dish .close") < left("#dish-title")
        assert left(".choice .aside") < left(".choice bdi") < left(".choice input")
        expect(tablet.locator("#add")).to_have_text(re.compile(r"^\u2068[^A-Z]+\u2069 · .*12\.00"))
        tablet.keyboard.press("Escape")
        tablet.locator("#language").select_option(then)
    assert left("#rail") < left("#dishes")


def test_no_language_lacks_a_phrase_a_filling_or_an_allergen(seat):
    shapes = seat().evaluate(
        """async () => {
            const { WORDS, ALLERGENS } = await import(new URL("words.js", document.scripts[0].src));
            return Object.entries(WORDS).map(([tag, words]) => [
                ALLERGENS[tag].split(", ").length,
                Object.keys(words).sort().map((key) => key + words[key].split("{}").length),
            ]);
        }"""
    )
    assert shapes == [[14, shapes[0][1]]] * 7
