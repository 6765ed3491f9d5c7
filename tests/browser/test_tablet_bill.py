"""The tablet shows the appliance's bill, and each party has only its own."""

import re
import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from edge.menu.model.menu import Item
from tests.browser.guests import (
    BURGER,
    EXTRAS,
    Diner,
    all_sent,
    avoid,
    cut_off,
    enter,
    order,
    pick,
    seated,
    skip_to_news,
)
from tests.browser.pages import meets_aa
from tests.browser.steps import dishes, press
from tests.support import eventually


@pytest.fixture
def tablet(seat):
    return seated(seat())


def states(tablet):
    return tablet.locator("#bill-lines .heading .state")


def expect_a_fresh_start(tablet):
    expect(tablet.get_by_role("button", name="Allergies", exact=True)).to_be_visible()
    expect(tablet.locator("#whose-here")).to_be_hidden()
    seated(tablet)
    expect(dishes(tablet).get_by_text("Skewers")).to_be_visible()
    expect(tablet.get_by_role("button", name="Bill", exact=True)).to_be_hidden()


def test_a_guest_asks_for_no_onions_and_sees_what_the_staff_do_to_the_bill(tablet, diner):
    pick(tablet, "Cola")
    order(tablet, "Burger", "No onions", "Bacon", note="Cut in half")
    bill = diner.bill(tablet, 2)
    cola, burger = bill["lines"]
    assert (burger["options"], burger["note"], burger["price"]) == (
        ["extras.no-onions", "extras.bacon"],
        "Cut in half",
        1350,
    )
    path, (ticket,) = f"/v1/bills/{bill['id']}", diner.tickets(tablet)
    diner.call("PUT", f"/v1/tickets/{ticket['serial']}/state", {"state": "seen"})
    diner.call("POST", f"{path}/lines/{cola['id']}/void", {"reason": "Changed their mind"})
    spoken = [{"item": "creme", "quantity": 1}, {"item": "steak", "quantity": 1}]
    added = diner.call("POST", "/v1/bills", {"id": "said", "bill": bill["id"], "lines": spoken})
    diner.call("POST", f"{path}/lines/{added['lines'][2]['id']}/comp", {"reason": "Birthday"})
    diner.call("PATCH", path, {"service_rate": 1000})
    skip_to_news(tablet)
    enter(tablet, "Bill")
    expect(tablet.locator("#bill-sums p")).to_have_text(
        ["Subtotal £52.50", "Service charge £5.25", "Total £57.75"]
    )
    expect(states(tablet)).to_have_text(["Seen by our staff", "Sent"])
    expect(tablet.locator("#bill-lines li")).to_contain_text(
        ["ColaCancelled", "No onions, Bacon“Cut in half”£13.50", "On the house£0.00", "Steak£39.00"]
    )


def test_the_next_party_inherits_neither_bill_nor_filter_and_the_last_may_give_stars(tablet, diner):
    avoid(tablet, "Peanuts")
    order(tablet, "Steak")
    diner.close(tablet)
    skip_to_news(tablet)
    expect(tablet.locator("#just-paid")).to_be_visible()
    tablet.reload()
    enter(tablet, "Just paid?")
    assert not re.search("Peanuts|Steak|39", tablet.locator("body").inner_text())
    tablet.get_by_role("radiogroup", name="Food").get_by_label("4 / 5").check()
    tablet.clock.fast_forward("01:00")
    expect_a_fresh_start(tablet)
    all_sent(tablet)
    assert diner.sessions(tablet, "revenue, food_stars") == [(3900, 4)]


def test_a_party_that_left_without_finish_is_not_taken_for_the_next(tablet, diner):
    avoid(tablet, "Peanuts")
    order(tablet, "Steak")
    skip_to_news(tablet)
    expect(tablet.locator("#bill-total")).to_have_text("£39.00")
    for answer in ("Yes, carry on", "No, we are new"):
        tablet.clock.fast_forward("16:00")
        expect(tablet.locator("#whose")).to_contain_text("open bill of £39.00. Is it yours?")
        enter(tablet, answer)
    expect_a_fresh_start(tablet)
    order(tablet, "Cola")
    all_sent(tablet)
    assert [bill["total"] for bill in diner.bills(tablet)] == [3900, 240]


def test_an_allergy_kept_after_a_visit_ended_by_itself_goes_when_its_bill_is_closed(tablet, diner):
    avoid(tablet, "Peanuts")
    order(tablet, "Steak")
    all_sent(tablet)
    tablet.clock.fast_forward("04:00:00")
    expect(tablet.locator("#earlier")).to_be_visible()
    diner.close(tablet)
    skip_to_news(tablet)
    expect_a_fresh_start(tablet)


def test_a_replacement_carries_on_with_the_dead_tablets_bill_and_allergy(tablet, seat, diner):
    avoid(tablet, "Peanuts")
    order(tablet, "Steak")
    all_sent(tablet)
    tablet.close()
    spare = seat(replaces=tablet)
    expect(spare.locator("#whose-here")).to_contain_text("open bill of £39.00")
    seated(spare)
    expect(spare.locator("#whose")).to_be_visible()
    spare.keyboard.press("Escape")
    spare.get_by_role("button", name="Yes, carry on").press("Enter")
    expect(spare.get_by_role("button", name="Avoiding: Peanuts")).to_be_visible()
    order(spare, "Cola")
    skip_to_news(spare)
    expect(spare.locator("#bill-total")).to_have_text("£41.40")
    enter(spare, "Bill", "Ask for the bill")
    spare.get_by_role("radiogroup", name="Food").get_by_label("5 / 5").check()
    enter(spare, "Finish")
    all_sent(spare)
    diner.close(spare, 2)
    assert diner.sessions(spare, "revenue, food_stars") == [(4140, 5)]


def test_a_moved_party_frees_its_tablet_and_new_guests_can_refuse_its_bill(tablet, seat, diner):
    order(tablet, "Steak")
    there = seat()
    diner.call("PATCH", f"/v1/bills/{diner.bill(tablet)['id']}", {"table": there.table})
    skip_to_news(tablet)
    expect(tablet.locator("#begin")).to_be_visible()
    expect(tablet.locator("#just-paid")).to_be_hidden()
    skip_to_news(there)
    press(there, "No, we are new")
    with there.expect_response("**/v1/table"):
        there.reload()
    expect_a_fresh_start(there)


def test_a_round_that_misses_its_bill_is_told_and_is_on_no_other(tablet, diner):
    order(tablet, "Steak")
    all_sent(tablet)
    cut_off(tablet)
    diner.close(tablet)
    order(tablet, "Cola")
    tablet.unroute_all()
    skip_to_news(tablet)
    expect(tablet.locator("#missed-bill")).to_contain_text("came after the bill was closed")
    expect_a_fresh_start(tablet)
    all_sent(tablet)
    expect(tablet.locator("#missed-bill")).to_be_hidden()
    assert (diner.bills(tablet), diner.sessions(tablet, "revenue")) == ([], [(3900,)])


def test_a_waiting_round_stands_beside_the_bill_and_never_on_it_twice(tablet, diner):
    cut_off(tablet, "tickets")
    order(tablet, "Steak")
    tablet.reload()
    expect(states(tablet)).to_have_text(["Waiting to be sent"])
    expect(tablet.locator("#bill-sums")).to_have_text("Not on the bill yet £39.00")
    tablet.route("**/v1/tickets", lambda route: (route.fetch(), route.abort()))
    skip_to_news(tablet)
    expect(tablet.locator("#bill-sums")).to_have_text("Total £39.00")
    expect(states(tablet)).to_have_text(["Sent"])
    tablet.unroute_all(behavior="wait")


@pytest.mark.parametrize("fault", ["lost", "slow"])
def test_a_guest_is_sent_to_the_staff_only_with_a_round_that_is_marked_late(tablet, diner, fault):
    held = []
    tablet.route("**/v1/tickets", lambda r: r.abort() if fault == "lost" else held.append(r))
    tablet.clock.pause_at(tablet.evaluate("Date.now()") / 1000 + 1)
    order(tablet, "Cola")
    tablet.clock.run_for(1900)
    assert "tell one of them" not in tablet.locator("#offline").text_content()
    tablet.clock.run_for(900)
    expect(tablet.locator("#offline")).to_contain_text("tell one of them")
    for route in held:
        route.continue_()
    tablet.unroute_all()
    tablet.clock.resume()
    all_sent(tablet)
    assert [ticket["was_late"] for ticket in diner.tickets(tablet)] == [True]


def test_a_price_change_leaves_a_seated_party_and_its_basket_alone(tablet, seat, diner):
    pick(tablet, "Burger", "Bacon")
    dearer = replace(EXTRAS, choices=tuple(replace(c, price=c.price * 2) for c in EXTRAS.choices))
    diner.change(burger=replace(BURGER, name="Big burger", price=2000, options=(dearer,)))
    skip_to_news(tablet)
    expect(dishes(tablet).get_by_text("Big burger")).to_be_visible()
    expect(tablet.locator('#categories [data-item="burger"] .price')).to_have_text("£12.00")
    order(tablet, "Big burger", "Bacon")
    skip_to_news(tablet)
    expect(tablet.locator("#bill-total")).to_have_text("£27.00")
    expect(tablet.locator("#order-note")).to_have_text("")
    expect(seated(seat()).locator('[data-item="burger"] .price')).to_have_text("£20.00")


def test_a_party_that_sat_down_offline_is_told_of_a_new_price(seat, diner):
    tablet = seat()
    cut_off(tablet, "sequence?*")
    pick(seated(tablet), "Cola")
    diner.change(cola=Item("cola", "Cola", 300))
    skip_to_news(tablet)
    expect(tablet.locator("#toast")).to_have_text("The price has changed: Cola")
    expect(tablet.get_by_role("button", name="Your order · 1 · £3.00")).to_be_visible()


def test_an_allergy_told_after_ordering_looks_at_the_options_even_offline(tablet, diner):
    pick(tablet, "Wings", "Hot")
    order(tablet, "Burger", "Satay sauce")
    cut_off(tablet)
    avoid(tablet, "Peanuts")
    expect(tablet.locator("#warning")).to_contain_text("not be safe for you: Burger. Please")
    tablet.unroute_all()
    skip_to_news(tablet)
    all_sent(tablet)
    told = next(ticket for ticket in diner.tickets(tablet) if ticket["kind"] == "allergy")
    assert [line["item"] for line in told["lines"]] == ["burger"]


def test_a_refused_round_is_told_and_counts_nowhere(tablet, diner):
    tablet.route("**/v1/tickets", lambda route: route.fulfill(status=422), times=1)
    order(tablet, "Steak")
    expect(tablet.locator("#offline")).to_contain_text("could not be sent")
    expect(states(tablet)).to_have_text(["Could not be sent"])
    expect(tablet.locator("#bill-sums")).to_have_text("")
    tablet.clock.fast_forward("04:00:00")
    assert eventually(lambda: tablet.title() and diner.sessions(tablet, "revenue")) == [(0,)]


def test_a_party_that_waits_long_for_its_bill_can_still_add_to_it(tablet, diner):
    order(tablet, "Steak")
    enter(tablet, "Bill", "Ask for the bill")
    tablet.clock.fast_forward("10:00")
    enter(tablet, "Back to the menu")
    order(tablet, "Cola")
    assert diner.bill(tablet, 2)["total"] == 4140


def test_options_categories_and_the_question_meet_wcag_aa(tablet):
    order(tablet, "Cola")
    pick(tablet, "Meal", "Bacon")
    expect(tablet.locator(".unmet")).to_be_visible()
    meets_aa(tablet, within="#dish")
    tablet.keyboard.press("Escape")
    enter(tablet, "All categories")
    meets_aa(tablet, within="#contents")
    tablet.clock.fast_forward("16:00")
    expect(tablet.locator("#whose")).to_be_visible()
    meets_aa(tablet, within="#whose")


def test_a_waiter_is_called_until_one_has_come(tablet, diner):
    enter(tablet, "Call a waiter")
    expect(tablet.locator("#toast")).to_have_text("Waiter called")
    (call,) = diner.tickets(tablet)
    assert call["kind"] == "call"
    diner.call("PUT", f"/v1/tickets/{call['serial']}", {"done": True})
    skip_to_news(tablet)
    expect(tablet.locator("#call")).to_have_text("Call a waiter")


def test_an_allergy_told_to_a_waiter_joins_the_filter_once_and_the_guests_are_told(tablet, diner):
    pick(tablet, "Burger", "Satay sauce")
    with tablet.expect_response("**/v1/table?*"):  # by which the appliance knows who sits there
        skip_to_news(tablet)
    diner.tell_a_waiter(tablet, "peanut")
    skip_to_news(tablet)
    expect(tablet.locator("#noted")).to_contain_text("noted an allergy at your table: Peanuts")
    expect(tablet.locator("#toast")).to_contain_text("your allergies: Burger (Satay sauce)")
    expect(dishes(tablet).get_by_text("Skewers")).to_have_count(0)
    expect(tablet.get_by_role("button", name="Bill", exact=True)).to_be_hidden()
    enter(tablet, "Done")
    expect(tablet.locator("#noted")).to_be_hidden()
    enter(tablet, "Avoiding: Peanuts")
    tablet.get_by_label("Peanuts").press("Space")
    enter(tablet, "Done")
    order(tablet, "Skewers", "Peanut dip")
    skip_to_news(tablet)
    expect(tablet.locator("#bill-total")).to_have_text("£8.60")
    expect(dishes(tablet).get_by_text("Skewers")).to_be_visible()
    assert diner.tickets(tablet)[-1]["lines"][0]["risks"][0]["allergen"] == "peanut"


def test_guests_who_told_a_waiter_before_they_began_are_asked_about_the_allergy(seat, diner):
    diner.tell_a_waiter(tablet := seat(), "peanut")
    skip_to_news(tablet)
    expect(tablet.locator("#whose-here")).to_contain_text("this table: Peanuts. Is it yours?")
    enter(tablet, "Yes, carry on")
    expect(tablet.locator("#browsing .filtering")).to_have_text("Avoiding: Peanuts")


def test_a_meal_begun_with_version_0_1_0_is_billed_whole_with_the_session_last(seat, diner):
    cola = {"item": "cola", "quantity": 1, "price": 240, "choices": []}
    steak = cola | {"item": "steak", "price": 3900}
    sent = {"id": "t1", "kind": "order", "lines": [cola], "exclude": []}
    waiting = {"kind": "tickets", "record": sent | {"id": "t2", "lines": [steak]}}
    waiting["since"] = time.time() * 1000
    visit = {"id": "old", "sequence": None, "tickets": ["t1", "t2"], "elapsed": 60, "touchedAt": 60}
    visit |= {"ordered": [cola | {"name": "Cola"}, steak], "basket": [cola | {"name": "Cola"}]}
    tablet = seat()
    Diner(None, diner.url, tablet.address.split("=")[1]).call("POST", "/v1/tickets", sent)
    tablet.goto(f"{diner.url}/healthz")
    tablet.evaluate(
        """([visit, waiting]) => {
            localStorage["maitre.tablet.visit"] = JSON.stringify(visit);
            localStorage["maitre.tablet.outbox"] = JSON.stringify([waiting]);
        }""",
        [visit, waiting],
    )
    cut_off(tablet, "tickets")
    tablet.goto(tablet.address)
    expect(states(tablet)).to_have_text(["Sent", "Waiting to be sent"])
    order(tablet, "Cola")
    enter(tablet, "Bill", "Ask for the bill", "Finish")
    for _ in range(3):
        with tablet.expect_event("requestfailed"):
            tablet.clock.fast_forward(750)
    assert diner.sessions(tablet, "id") == []
    tablet.unroute_all()
    skip_to_news(tablet)
    assert eventually(lambda: tablet.title() and diner.sessions(tablet, "id")) == [("old",)]
    assert diner.bill(tablet, 3)["total"] == 4620
    diner.close(tablet, 3)
    assert diner.sessions(tablet, "revenue") == [(4620,)]
