"""Waiters on their phones, with real tablets and a kitchen's screen."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from edge.importing import export
from edge.importing.tabular import writing
from tests.bills.room import COOKED, EXTRAS, MENU
from tests.browser.guests import Diner, avoid, order, pick, seated
from tests.browser.pages import meets_aa
from tests.browser.steps import ask_for_bill, dishes, press
from tests.browser.test_kitchen import centre, pass_time, stop_time
from tests.browser.test_odd_names import IMAGE, SCRIPT
from tests.support import line


@pytest.fixture
def room(house, office):
    """Its manager's token also stands in for the tablet of a table named like a script."""
    office.import_menu(MENU)
    office.add_login("priya", "staff")
    token = office.pair(SCRIPT, "manager")
    house.serve()
    room = Diner(office, house.url, token)
    room.call("PATCH", "/v1/items/burger", {"options": [EXTRAS]})
    room.call("PATCH", "/v1/items/slaw", {"options": [COOKED]})
    return room


@pytest.fixture
def waiter(house, room):
    return house.console("priya")


def use(page, name, role="button"):
    """By keyboard, since a tap on what has only just appeared is dropped."""
    page.get_by_role(role, name=name).locator("visible=true").first.press("Enter")


def void(waiter, dish, reason):
    waiter.locator("summary", has_text=dish).press("Enter")
    use(waiter, reason)


def speak(room, table, *items):
    room.call("POST", "/v1/bills", {"id": table, "table": table, "lines": list(map(line, items))})


def test_a_swapped_drink_is_voided_and_every_screen_and_the_export_agree(house, office, waiter):
    tablet, owner = seated(house.device("tablet")), house.console(size="tablet")
    owner.goto(f"{house.url}/console/kitchen")
    pick(tablet, "Beer")
    order(tablet, "Burger", "No onions")
    order(tablet, "Cola")
    expect(waiter.locator(".ticket")).to_contain_text(["No onions", "Cola"])
    use(waiter, "£19.00", "link")
    void(waiter, "Beer", "Changed their mind")

    expect(waiter.locator("#total")).to_have_text("£14.40")
    expect(waiter.locator("#log")).to_contain_text(re.compile("priya.*Voided 1 . Beer"))
    expect(owner.locator(".order", has_text="Beer")).to_contain_text("Void: Changed their mind")
    expect(owner.locator(".order", has_text="Burger")).to_contain_text("No onions")
    press(tablet, "Bill", exact=True)
    expect(tablet.locator("#bill-lines li")).to_contain_text(["BeerCancelled", "No onions", "Cola"])
    expect(tablet.locator("#bill-sums")).to_contain_text("Total £14.40")

    use(waiter, "Close at £14.40")
    expect(waiter.get_by_role("status")).to_have_text("Closed at £14.40.")
    owner.goto(f"{house.url}/console")
    expect(owner.locator(".figure").first).to_have_text("£14.40")
    with office.db.read() as tx:
        writing.write(text := io.StringIO(), export.Export(tx, None, None).tables()["sessions"])
    rows = csv.DictReader(text.getvalue().splitlines())
    sold = [(row["Item"], row["Revenue"], "No onions" in row["Options"]) for row in rows]
    assert sold == [("Burger", "12.00", True), ("Cola", "2.40", False)]


def test_seeing_to_a_request_for_the_bill_leaves_nothing_for_the_next_party(house, room, waiter):
    tablet = seated(house.device("tablet"))
    avoid(tablet, "Peanuts")
    order(tablet, "Steak")
    ask_for_bill(tablet)
    request = waiter.locator(".ticket.bill")
    expect(request).to_contain_text("£25.00")
    assert request.get_by_role("button").count() == 0
    use(waiter, "Open the bill", "link")
    use(waiter, "Close at £25.00")

    expect(waiter.get_by_role("status")).to_contain_text("Closed")
    use(tablet, "Finish")  # a party that is giving stars may end that
    expect(dishes(seated(tablet)).get_by_text("Satay")).to_be_visible()
    order(tablet, "Cola")
    use(waiter, "Back to the tables", "link")
    expect(waiter.locator(".tile")).to_contain_text(["£2.40"])
    assert "Avoids" not in waiter.locator(".ticket", has_text="Cola").inner_text()
    assert [bill["total"] for bill in room.call("GET", "/v1/bills")["bills"]] == [240]


def test_two_waiters_at_one_spot_clear_one_order_and_it_can_be_undone(house, room, waiter, office):
    speak(room, "Window", "steak")
    speak(room, "Corner", "satay")
    for page in (waiter, second := house.console("priya")):
        stop_time(page)
    spot = centre(waiter.locator("#tick-1"))
    assert spot == centre(second.locator("#tick-1"))
    waiter.mouse.click(*spot)
    for page in (second, waiter):
        expect(page.locator(".ticket.gone")).to_contain_text("Window")
        pass_time(page, 1.3)
        page.mouse.click(*spot)
        pass_time(page, 4)
    expect(second.locator(".ticket")).to_contain_text(["Corner"])
    expect(second.locator(".ticket")).to_have_count(1)
    assert office.rows("SELECT serial FROM tickets WHERE done_at NOT NULL") == [(1,)]
    use(waiter, "Undo Window")
    expect(second.locator(".ticket", has_text="Window")).to_be_visible()


def test_a_tile_keeps_its_place_while_cards_come_above_it(room, waiter):
    speak(room, "Window", "steak")
    stop_time(waiter)
    spot = centre(tile := waiter.locator(".tile", has_text="Table 4"))
    waiter.mouse.move(*spot)
    waiter.mouse.down()
    for number in range(30):
        speak(room, f"Terrace {number}", "cola")
    expect(waiter.locator("#tally")).to_contain_text("31 waiting")
    assert centre(tile) == spot
    pass_time(waiter, 11)  # the finger counts as lifted
    expect(waiter.locator(".ticket")).to_have_count(31)

    tile.evaluate("tile => tile.scrollIntoView({block: 'center'})")
    spot = centre(tile)
    room.call("POST", "/v1/tickets", {"id": "a", "kind": "call", "session": "a"})
    expect(waiter.locator(".ticket").first).to_contain_text("Calls a waiter")
    assert centre(tile) == pytest.approx(spot, abs=1)


def test_a_spoken_round_survives_a_reload_and_a_lost_answer_and_each_page_meets_aa(
    house, room, waiter
):
    def check():
        meets_aa(waiter)
        assert waiter.locator("body script, img[src=x]").count() == 0

    waiter.set_viewport_size({"width": 390, "height": 2000})  # so that Send covers no dish
    speak(room, "Corner", "cola")
    room.call("POST", "/v1/tickets", {"id": "a", "kind": "call", "session": "a"})
    waiter.get_by_label("name or number").fill(IMAGE)
    use(waiter, "Go")
    expect(waiter.get_by_role("heading", level=1)).to_have_text(IMAGE)
    check()
    use(waiter, "Take an order", "link")
    waiter.get_by_text("Note an allergy").click()
    waiter.get_by_label("Egg").check()
    waiter.get_by_label("Find a dish").fill("meal burg")
    expect(waiter.locator(".pick:visible")).to_have_count(1)
    use(waiter, "Add Burger meal")
    waiter.get_by_label("Note for the kitchen").fill(SCRIPT)
    expect(waiter.get_by_label("Rare")).to_be_hidden()
    waiter.get_by_label("Slaw Has egg").check()
    waiter.get_by_label("Rare").check()
    check()
    use(waiter, "Add to the order")
    expect(waiter.locator(".draft")).to_contain_text("Slaw: Has egg")
    waiter.reload()
    check()

    waiter.route("**/order", lambda route: (route.fetch(max_redirects=0), route.abort()), times=1)
    use(waiter, "Send 1 dish · £15.00")
    expect(waiter.get_by_role("alert").last).to_contain_text("did not answer")
    use(waiter, "Send 1 dish")
    expect(waiter.locator("#total")).to_have_text("£15.00")
    for summary in ("#lines summary", "#service"):
        waiter.locator(summary).press("Enter")
    room.call("PATCH", "/v1/bills/2", {"split": {"payers": 3}})
    expect(waiter.locator("#log")).to_contain_text("Split it")
    expect(waiter.locator("details[open]")).to_have_count(2)  # a change closes no form in use
    check()
    waiter.emulate_media(media="print")
    assert re.fullmatch(
        r".* 1 . Burger meal Burger, Slaw, Cola Rare £15.00 Total £15.00 Guest.*receipt.",
        " ".join(waiter.locator("body").inner_text().split()),
    )
    waiter.emulate_media(media="screen")
    use(waiter, "Split", "link")
    use(waiter, "2")
    expect(waiter.locator("#shares b")).to_have_text(["£7.50", "£7.50"])
    check()
    for path in ("/bill/move?number=2", ""):
        waiter.goto(f"{house.url}/console/tables{path}")
        check()
