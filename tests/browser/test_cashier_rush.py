"""The cashier's page in a rush: options, meals, tax, two lanes and second taps."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.browser.guests import BURGER
from tests.browser.pages import meets_aa
from tests.browser.steps import press
from tests.support import eventually


@pytest.fixture
def till(diner, screen, request):
    """At a lane of its own, which `till.lane()` gives as its board would get it."""

    def lane(name=None):
        till.title()  # so that the page's routes are answered meanwhile
        return diner.call("GET", f"/v1/lanes/{name or own}?upgrades=true")

    own = request.node.name[5:25]
    (token,) = diner.call("POST", "/v1/devices", {"role": "board", "names": [own]})["tokens"]
    till = screen(f"{diner.url}/till?lane={own}#token={token}", service_workers="block")
    till.lane, till.own = lane, own
    yield till
    diner.call("PUT", "/v1/tax", {"rate": 0})


def ring_up(till, dish):
    till.locator("#categories").get_by_role("button", name=dish).click()


def board_shows(till, total, lane=None):
    view = eventually(lambda: (view := till.lane(lane))["total"] == total and view)
    return [(line["quantity"], line["name"], line["options"]) for line in view["lines"]], view[
        "tax"
    ]


def sales(diner, till):
    own = f"device = (SELECT id FROM devices WHERE name = '{till.own}')"
    return diner.office.rows(f"SELECT lane, revenue FROM orders WHERE {own} ORDER BY serial")


def test_the_board_has_the_cashiers_total_through_options_tax_and_a_new_price(till, diner):
    diner.call("PUT", "/v1/tax", {"rate": 8875})
    ring_up(till, "Burger")
    ring_up(till, "Burger")
    till.locator("#basket .what").click()
    till.get_by_label("Bacon").check()
    press(till, "Swap")
    ring_up(till, "Meal")
    till.locator("#dish").get_by_label("Wings").check()
    till.locator("#add").click()
    expect(till.locator(".unmet")).to_contain_text("Spice")
    meets_aa(till, "#dish")
    till.get_by_label("Hot").check()
    till.locator("#add").press("Enter")
    diner.change(burger=replace(BURGER, price=1400))
    expect(till.locator("#categories")).to_contain_text("£14.00")
    ring_up(till, "Burger")

    expect(till.locator("#total")).to_have_text("£59.34")  # 54.50 and 4.836875
    meal = (1, "Meal", ["Wings", "Fries", "Hot"])
    lines = [(1, "Burger", []), (1, "Burger", ["Bacon"]), meal, (1, "Burger", [])]
    assert board_shows(till, 5934) == (lines, 484)
    diner.call("PUT", "/v1/tax", {"rate": 20_000, "is_included": True})
    expect(till.locator(".total")).to_have_text("Total includes £9.08 tax £54.50")
    assert board_shows(till, 5450) == (lines, None)
    diner.call("PUT", "/v1/tax", {"rate": 8875})
    board_shows(till, 5934)
    press(till, "Finish order")
    assert eventually(lambda: sales(diner, till)) == [(till.own, 5450)]
    picked = "SELECT options, parts FROM order_lines WHERE item = 'meal' ORDER BY serial DESC"
    assert all(id in str(diner.office.rows(picked)[0]) for id in ("spice.hot", "wings", "fries"))


def test_one_screen_works_two_lanes_and_clears_its_search_for_the_next_car(till, diner):
    search = till.get_by_label("Find a dish")
    search.fill("brulee cr")
    search.press("Enter")
    press(till, "Lane 2")
    expect(search).to_be_empty()
    ring_up(till, "Cola")
    till.reload()
    expect(till.locator("#total")).to_have_text("£2.40")
    assert board_shows(till, 600)[0] == [(1, "Crème brûlée", [])]
    assert board_shows(till, 240, "2")[0] == [(1, "Cola", [])]
    search.fill("ste")
    ring_up(till, "Steak")
    press(till, "Finish order")
    expect(search).to_be_empty()
    press(till, f"Lane {till.own}")
    expect(till.locator("#total")).to_have_text("£6.00")
    assert eventually(lambda: sales(diner, till)) == [("2", 4140)]


def test_two_cashiers_at_one_lane_keep_their_own_orders(till, diner, screen):
    (token,) = diner.call("POST", "/v1/devices", {"role": "board", "names": ["Second"]})["tokens"]
    other = screen(f"{diner.url}/till?lane={till.own}#token={token}", service_workers="block")
    ring_up(till, "Cola")
    board_shows(till, 240)
    ring_up(other, "Steak")
    expect(till.locator("#offline")).to_contain_text("another till's car")
    board_shows(till, 3900)
    press(other, "Finish order")
    board_shows(till, 240)
    till.get_by_label("Find a dish").fill("zzz")
    expect(till.locator("#no-menu")).to_contain_text("has that name")
    press(till, "Finish order")
    assert eventually(lambda: sales(diner, till)) == [(till.own, 240)]


def test_a_second_tap_on_a_suggestion_rings_up_no_other_dish_and_a_meal_replaces_its_parts(till):
    def answer(route):
        """The suggestions are fixed here, since a car's arm depends on its random id."""
        view = route.fetch().json()
        meal = [{"id": "meal", "replaces": ["burger"]}] if "burger" in view["basket"] else []
        others = [{"id": id} for id in ("cola", "creme", "steak") if id not in view["basket"]]
        route.fulfill(json=view | {"suggestions": {"items": [*others[:2], *meal]}})

    till.route("**/v1/lanes/*", answer)
    keys = till.locator("#suggestions button")
    ring_up(till, "Burger")
    expect(keys).to_contain_text(["Cola", "Crème", "Make it a meal, +£3.00"])
    spot = keys.first.bounding_box()
    for _ in range(2):
        till.mouse.click(spot["x"] + 20, spot["y"] + 20)
        expect(keys).to_contain_text(["Cola", "Crème", "Steak", "Meal"])
    keys.last.click()
    till.get_by_label("Mild").check()
    press(till, "Swap")
    assert board_shows(till, 1980)[0] == [(1, "Meal", ["Burger", "Fries", "Mild"]), (2, "Cola", [])]
    till.unroute_all(behavior="ignoreErrors")


def test_a_page_that_is_cut_off_leaves_the_board_soon_and_loses_no_order(till, diner):
    with till.expect_request(lambda request: request.method == "PUT") as told:
        ring_up(till, "Cola")
    assert told.value.post_data_json["valid_for_s"] == 10
    till.context.set_offline(True)
    ring_up(till, "Steak")
    press(till, "Finish order")
    expect(till.locator("#offline")).to_contain_text("Orders kept for later: 1")
    till.context.set_offline(False)
    assert eventually(lambda: sales(diner, till)) == [(till.own, 4140)]
    eventually(lambda: till.lane()["order"] is None)
