"""A declared allergy is kept, or asked about, and is never dropped unseen."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import add, ask_for_bill, dishes, press, send_order
from tests.support import MEALS, eventually


def tick_peanuts(tablet, closes=True):
    press(tablet, "Allergies")
    tablet.get_by_label("Peanuts").check()
    if closes:
        press(tablet, "Done")


def expect_satay(tablet, count):
    expect(dishes(tablet).get_by_text("Cola")).to_be_visible()
    assert dishes(tablet).get_by_text("Satay").count() == count


@pytest.fixture
def tablet(shared):
    page = shared.device("tablet", "phone")
    page.clock.install()
    page.reload()
    return page


@pytest.mark.parametrize("closes", [True, False], ids=["done", "list still open"])
def test_a_reload_keeps_the_allergy_ticked_on_the_welcome_screen(tablet, closes):
    tick_peanuts(tablet, closes)
    tablet.reload()
    press(tablet, "See the menu")
    expect_satay(tablet, 0)


def test_an_allergy_ticked_while_see_the_menu_waits_is_kept(tablet):
    held = []
    tablet.route("**/v1/sequence?*", lambda route: held.append(route), times=1)
    press(tablet, "See the menu")
    tablet.clock.pause_at(tablet.evaluate("Date.now()") / 1000 + 1)  # so that it does not give up
    tick_peanuts(tablet)
    assert tablet.locator("#begin").is_visible()
    held[0].continue_()
    expect_satay(tablet, 0)


def test_after_ten_idle_minutes_the_allergy_stays_and_the_next_party_can_clear_it(tablet):
    tick_peanuts(tablet)
    tablet.get_by_label("2", exact=True).check()
    tablet.clock.fast_forward("11:00")
    expect(tablet.get_by_label("2", exact=True)).not_to_be_checked()
    press(tablet, "See the menu")
    expect_satay(tablet, 0)
    expect(tablet.locator("#earlier")).to_contain_text("avoid Peanuts. Is that still right?")
    press(tablet, "No, clear it")
    expect(dishes(tablet).get_by_text("Satay")).to_be_visible()
    expect(tablet.locator("#earlier")).to_be_hidden()


def test_a_visit_that_ends_by_itself_keeps_its_allergy_and_finish_does_not(tablet, shared):
    press(tablet, "See the menu")
    expect_satay(tablet, 1)  # the welcome screen has an Allergies button too, until it goes
    tick_peanuts(tablet)
    tablet.clock.fast_forward("31:00")
    eventually(lambda: shared.rows("id", "sessions"))
    press(tablet, "See the menu")
    expect_satay(tablet, 0)
    press(tablet, "Yes, keep it")
    add(tablet, "Cola")
    send_order(tablet)
    ask_for_bill(tablet)
    tablet.clock.fast_forward("10:00")  # it may still be eating
    press(tablet, "Finish")
    assert shared.rows("excluded", "tickets")[0] == ('["peanut"]',)
    tablet.reload()
    press(tablet, "See the menu")
    expect_satay(tablet, 1)


def test_a_session_that_cannot_be_uploaded_holds_up_no_ticket(tablet, shared):
    tablet.route("**/v1/sessions", lambda route: route.fulfill(status=503))
    for name in ("See the menu", "Your order", "New guests?", "Start again", "See the menu"):
        tablet.get_by_role("button", name=name).press("Enter")
    add(tablet, "Cola")
    send_order(tablet)
    expect(tablet.locator("#toast")).to_contain_text("Our staff have your order")
    assert (shared.rows("kind", "tickets"), shared.rows("id", "sessions")) == ([("order",)], [])


def test_an_order_that_is_held_back_holds_up_no_allergy(tablet, shared):
    def answer(route):
        is_order = route.request.post_data_json["kind"] == "order"
        route.fulfill(status=429) if is_order else route.continue_()

    tablet.route("**/v1/tickets", answer)
    press(tablet, "See the menu")
    add(tablet, "Satay")
    send_order(tablet)
    tick_peanuts(tablet)
    eventually(lambda: tablet.title() and shared.rows("kind", "tickets") == [("allergy",)])
    expect(tablet.locator("#offline")).to_be_visible()


def test_going_back_to_a_dishs_form_takes_off_no_allergen_added_since(house, office):
    office.import_menu(MEALS)
    house.serve()
    owner = house.console()
    owner.goto(f"{house.url}/console/dish?id=satay")
    owner.get_by_label("Price in").fill("9")
    owner.goto(f"{house.url}/healthz")
    office.import_menu(MEALS.replace("peanuts", "peanuts; sesame"))
    eventually(
        lambda: 'sesame" checked' in owner.request.get(f"{house.url}/console/dish?id=satay").text()
    )
    owner.go_back()
    with owner.expect_response(lambda response: response.request.method == "POST"):
        press(owner, "Save")
    assert office.menu().items["satay"].allergens == ("peanut", "sesame")


def test_a_correction_warns_the_staff_with_the_tablet_off_and_the_guest_once_it_is_on(
    house, office
):
    office.import_menu(MEALS)
    house.serve()
    tablet, owner = house.device("tablet"), house.console()
    press(tablet, "See the menu")
    for dish in ("Burger meal", "Cola"):
        add(tablet, dish)
    send_order(tablet)
    tick_peanuts(tablet)
    expect(tablet.get_by_role("button", name="Avoiding: Peanuts")).to_be_visible()
    eventually(lambda: tablet.evaluate("localStorage['maitre.tablet.outbox']") == "[]")
    address = tablet.url
    tablet.goto(f"{house.url}/healthz")

    owner.goto(f"{house.url}/console/menu")
    owner.get_by_role("link", name=re.compile(r"^Fries(?! \()")).first.click()
    owner.get_by_label("Peanut").check()
    with owner.expect_response(lambda response: response.request.method == "POST"):
        press(owner, "Save")
    owner.goto(f"{house.url}/console/tables")
    expect(owner.locator(".ticket.allergy").last).to_contain_text(
        re.compile(r"Table 4.*Allergen warning.*Burger meal\s*Fries: Has peanut", re.S)
    )

    tablet.goto(address)
    expect(tablet.locator("#warning")).to_contain_text("not be safe for you: Burger meal. Please")
    tablet.reload()
    expect(tablet.locator("#at-risk")).to_contain_text("not be safe for you: Burger meal. Please")
