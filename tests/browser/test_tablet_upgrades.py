"""A meal or a larger size in place of what is in the basket."""

import re
from dataclasses import replace

from playwright.sync_api import expect

from edge.menu.model.menu import Category
from tests.browser.guests import FRIES, MENU, avoid, enter, pick, seated
from tests.browser.pages import meets_aa

LARGE = replace(FRIES, id="large", name="Large Fries", price=450, allergens=("egg",))


def offer(tablet, item, *replaces):
    """The appliance's answer is fixed, so that the page must see by itself what has gone stale."""
    answer = {"items": [{"id": item, "replaces": replaces}]}
    tablet.route("**/v1/suggestions", lambda route: route.fulfill(json=answer))


def test_an_upgrade_takes_over_an_unsent_line_with_its_options_and_note(diner, seat):
    diner.serve((*MENU, Category("more", "More", (LARGE,))))
    tablet = seated(seat())
    cards, lines = tablet.locator("#suggestions .dish-card"), tablet.locator("#basket li")
    offer(tablet, "meal", "burger")
    for _ in range(2):
        pick(tablet, "Burger", "Bacon", note="Well done")
    enter(tablet, "Your order")
    expect(cards).to_contain_text(["Make it a mealMeal+£3.00"])
    cards.press("Enter")
    expect(tablet.locator("#dish-instead")).to_have_text("Instead of: Burger")
    meets_aa(tablet, "#dish")
    enter(tablet, "Swap · +£3.00")
    expect(tablet.locator("#dish .unmet")).to_contain_text("Spice")  # the fries' question
    tablet.locator("#dish").get_by_label("Mild").check()
    enter(tablet, "Swap")
    expect(lines).to_have_count(2)
    enter(tablet, "Send order · £30.00")
    burger, meal = diner.bill(tablet, 2)["lines"]
    assert (burger["quantity"], meal["item"], meal["price"]) == (1, "meal", 1650)
    assert meal["note"] == "Well done"

    with tablet.expect_request("**/v1/suggestions") as asked:
        enter(tablet, "Your order")
    assert asked.value.post_data_json["sent"] == ["burger", "meal"]
    expect(cards).to_have_count(0)

    tablet.keyboard.press("Escape")
    offer(tablet, "large", "fries")
    pick(tablet, "Fries", "Hot")
    enter(tablet, "Your order")
    expect(cards).to_contain_text(re.compile("Go largerLarge Fries.*[+]£1.50"))
    tablet.keyboard.press("Escape")
    avoid(tablet, "Egg")
    enter(tablet, "Your order")
    expect(lines).to_have_count(1)
    expect(cards).to_have_count(0)
