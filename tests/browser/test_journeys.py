import re

import pytest
from playwright.sync_api import expect

from edge.db import Db
from tests.browser.guests import all_sent, close_bills, cut_off
from tests.browser.steps import add, ask_for_bill, dishes, press, send_order
from tests.support import MEALS, PASSWORD, BackOffice, eventually, maitre

SESSIONS = "SELECT revenue, arm NOT NULL, food_stars, drinks_stars FROM sessions"

# In the same spot, and dated a quarter of a second after the first however slow this machine is.
SECOND_TAP = """() => {
    const [timeStamp, clientX, clientY] = at;
    const how = {clientX, clientY, detail: 1, bubbles: true, cancelable: true};
    const tap = new MouseEvent("click", how);
    Object.defineProperty(tap, "timeStamp", {value: timeStamp + 250});
    document.querySelector(".ticket button").dispatchEvent(tap);
}"""


@pytest.fixture
def open_house(house, office):
    office.import_menu(MEALS)
    office.add_login("bar", "staff")
    house.serve()
    return house


def test_from_first_run_through_pairing_to_an_order_its_bill_and_its_stars(unset, screen, tmp_path):
    url, code = unset
    owner = screen(url, "phone", timezone_id="Europe/Berlin")
    owner.get_by_label("One-time code").fill("0000")
    press(owner, "Continue")
    expect(owner.get_by_role("alert")).to_contain_text("not the code")
    owner.get_by_label("One-time code").fill(code)
    press(owner, "Continue")
    expect(owner.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    for label, typed in (("Password", PASSWORD), ("same again", PASSWORD), ("name", "Kettle")):
        owner.get_by_label(label).first.fill(typed)
    owner.get_by_label("Currency").select_option("EUR")
    press(owner, "Continue")
    (menu := tmp_path / "menu.csv").write_text(MEALS)
    owner.get_by_label("File to import").set_input_files(menu)
    expect(owner.locator("main")).to_contain_text("9 items with 10 variations")
    press(owner, "Use this menu")
    expect(owner.get_by_role("status")).to_contain_text("The menu is saved")
    # The other suggestions are partly drawn at random.
    maitre("rules", "pair", "Burger meal", "Satay", "--data", tmp_path / "empty")

    owner.get_by_role("link", name="More").click()
    owner.get_by_role("main").get_by_role("link", name="Devices").click()
    owner.get_by_label("Name", exact=True).fill("Table 4")
    press(owner, "Get a pairing code")
    tablet = screen(f"{url}/tablet")
    tablet.get_by_label("Pairing code").fill(owner.locator("#code").inner_text())
    press(tablet, "Pair")
    expect(tablet.get_by_role("heading", name="Kettle")).to_be_visible()

    owner.get_by_role("link", name="Tables").click()
    tablet.get_by_label("2", exact=True).check()
    press(tablet, "See the menu")
    dishes(tablet).get_by_text("Burger meal").click()
    tablet.get_by_label("Slaw").check()
    press(tablet, "One more")
    tablet.locator("#add").click()
    press(tablet, "Your order")
    offer = tablet.locator("#suggestions .name")
    expect(offer).to_have_count(3)
    expect(offer.first).to_have_text("Satay")
    offer.first.click()
    tablet.locator("#add").click()
    press(tablet, "Send order · €25.00")
    expect(owner.locator(".ticket")).to_contain_text(
        [re.compile(r"Table 4.*2 . Burger meal\s*Burger, Slaw, Cola", re.S)]
    )
    owner.get_by_role("button", name="Done").press("Enter")
    ask_for_bill(tablet)
    expect(owner.locator(".ticket")).to_contain_text([re.compile(r"Wants the bill.*€25\.00", re.S)])
    for aspect, stars in (("Food", 5), ("Drinks", 4), ("Service", 3), ("Menu", 2)):
        tablet.get_by_role("radiogroup", name=aspect).get_by_label(f"{stars} / 5").check()
    with tablet.expect_response("**/v1/sessions") as upload:
        press(tablet, "Finish")
    (sent,) = upload.value.request.post_data_json["sessions"]
    assert (sent["covers"], sent["feedback"]) == (
        2,
        {"food": 5, "drinks": 4, "service": 3, "menu": 2},
    )
    assert upload.value.json()["results"] == [{"id": sent["id"], "status": "stored"}]
    expect(tablet.get_by_role("button", name="See the menu")).to_be_visible()
    with Db(tmp_path / "empty") as db:
        close_bills(BackOffice(db, tmp_path), url)
    owner.get_by_role("link", name="Today").click()
    expect(owner.locator("main")).to_contain_text("1 table, €25.00 on average")

    owner.goto(f"{url}/console/devices")
    press(owner, "Revoke Table 4")
    expect(tablet.get_by_role("heading", name="Pair this screen")).to_be_visible()


def test_a_scanned_code_pairs_a_board_to_its_lane(open_house, screen):
    owner = open_house.console()
    owner.goto(f"{open_house.url}/console/devices")
    owner.get_by_label("Name", exact=True).fill("Second lane")
    owner.get_by_label("It is").select_option("board")
    owner.get_by_label("Drive-thru lane").fill("2")
    press(owner, "Get a pairing code")
    board = screen(f"{open_house.url}/pair#{owner.locator('#code').inner_text()}", "board")
    press(board, "Pair")
    expect(board.locator("#suggestions li")).to_have_count(3)
    assert board.url.endswith("/board?lane=2")


def test_a_tablet_carries_on_with_the_appliance_gone_and_uploads_once_it_is_back(
    open_house, office
):
    tablet = open_house.device("tablet")
    press(tablet, "See the menu")
    add(tablet, "Satay")
    served = dishes(tablet).all_inner_texts()
    eventually(lambda: tablet.evaluate("!!navigator.serviceWorker.controller"))
    open_house.stop()

    tablet.reload()
    expect(dishes(tablet)).to_have_text(served)
    send_order(tablet)
    expect(tablet.locator("#offline")).to_contain_text("has not reached our staff")
    ask_for_bill(tablet)
    expect(tablet.locator("#bill-state")).to_be_empty()
    tablet.get_by_role("radiogroup", name="Food").get_by_label("4 / 5").check()
    press(tablet, "Finish")
    press(tablet, "Allergies")
    tablet.get_by_label("Milk").check()
    press(tablet, "Done")
    press(tablet, "See the menu")
    expect(dishes(tablet)).to_have_text(["Satay", "Fries", "Fries (Large)", "Slaw", "Cola"])
    add(tablet, "Cola")
    send_order(tablet)
    ask_for_bill(tablet)
    press(tablet, "Finish")
    tablet.reload()

    open_house.serve()
    all_sent(tablet)
    close_bills(office, open_house.url)
    assert office.rows(SESSIONS) == [(700, 1, 4, None), (400, 0, None, None)]
    assert office.rows("SELECT kind FROM tickets") == [("order",), ("bill",)] * 2


def test_without_a_service_worker_a_lost_answer_and_a_reload_lose_and_double_nothing(
    open_house, office
):
    tablet = open_house.device("tablet", service_workers="block")
    press(tablet, "See the menu")
    add(tablet, "Wrap")
    tablet.route("**/v1/tickets", lambda route: (route.fetch(), route.abort()))
    cut_off(tablet, "table?*")
    send_order(tablet)
    add(tablet, "Cola")
    expect(tablet.locator("#offline")).to_contain_text("has not reached our staff")
    tablet.unroute_all(behavior="wait")
    tablet.reload()
    expect(tablet.get_by_role("button", name="Your order · 1 · £4.00")).to_be_visible()
    all_sent(tablet)
    assert office.rows("SELECT count(*) FROM tickets") == [(1,)]


def test_a_table_that_is_left_closes_by_itself_at_its_last_touch(open_house, office):
    tablet = open_house.device("tablet")
    tablet.clock.install()
    tablet.reload()
    press(tablet, "See the menu")
    add(tablet, "Wrap")
    tablet.clock.fast_forward("20:00")
    send_order(tablet)
    tablet.clock.fast_forward("14:00:00")
    expect(tablet.get_by_role("button", name="See the menu")).to_be_visible()
    all_sent(tablet)
    close_bills(office, open_house.url)
    ((revenue, seconds),) = office.rows("SELECT revenue, duration_s FROM sessions")
    assert (revenue, round(seconds / 60)) == (800, 20)


def test_two_taps_take_a_dish_off_an_open_tablet_and_board_within_two_seconds(open_house):
    tablet, board = open_house.device("tablet"), open_house.device("board", "board")
    staff = open_house.console("bar")
    staff.get_by_role("link", name="Tables").click()
    press(tablet, "See the menu")
    add(tablet, "Wrap meal")
    on_board, on_tablet = (
        board.locator("#suggestions").get_by_text("Wrap meal"),
        dishes(tablet).get_by_text("Wrap meal"),
    )
    expect(on_board).to_be_visible()

    staff.get_by_role("link", name="Sold out").click()
    with staff.expect_response(lambda response: response.request.method == "POST"):
        press(staff, "Wrap meal")
    marked_at = staff.evaluate("Date.now()")
    for gone in (on_tablet, on_board):
        expect(gone).to_have_count(
            0, timeout=max(marked_at + 2000 - staff.evaluate("Date.now()"), 1)
        )
    expect(tablet.locator("#toast")).to_contain_text("cannot offer this now: Wrap meal")
    expect(tablet.get_by_role("button", name="Your order", exact=True)).to_be_visible()
    staff.get_by_role("button", name="Wrap meal").first.press("Enter")
    expect(on_tablet).to_be_visible()


def test_the_cashier_fills_the_board_which_holds_still_and_greets_while_it_is_alone(
    open_house, office
):
    till, board = open_house.device("till"), open_house.device("board", "board")
    for dish in ("Satay", "Satay", "Cola"):
        till.locator(".keys").get_by_role("button", name=dish).click()
    expect(board.locator("#basket li")).to_have_text(["2Satay£14.00", "1Cola£4.00"])
    expect(board.locator("#suggestions li")).to_have_count(3)
    board.evaluate(
        """() => {
            window.changes = 0;
            const all = {subtree: true, childList: true, attributes: true, characterData: true};
            new MutationObserver((some) => (changes += some.length)).observe(document.body, all);
        }"""
    )
    for _ in range(4):
        board.wait_for_event("response")
    assert board.evaluate("changes") == 0

    open_house.stop()
    expect(board.get_by_text("Please order when you are ready")).to_be_visible()
    expect(board.locator("#offers")).to_be_hidden()
    open_house.serve()
    expect(board.locator("#total")).to_have_text("£18.00")
    expect(board.locator("#total")).to_be_visible()
    press(till, "Finish order")
    expect(board.locator("#basket li")).to_have_count(0)
    assert office.rows("SELECT revenue, lane FROM orders JOIN cars USING (number)") == [(1800, "1")]


def test_a_double_tap_on_done_clears_one_request_and_an_allergy_told_late_is_one(
    open_house, office
):
    tablet, staff = open_house.device("tablet"), open_house.console("bar")
    press(tablet, "See the menu")
    for dish in ("Satay", "Cola"):
        add(tablet, dish)
        send_order(tablet)
    press(tablet, "Allergies")
    tablet.get_by_label("Peanuts").check()
    press(tablet, "Done")
    expect(tablet.locator("#warning")).to_contain_text("may not be safe for you: Satay")
    staff.get_by_role("link", name="Tables").click()
    expect(staff.locator(".ticket.allergy")).to_contain_text(
        re.compile("Avoids peanut.*Satay", re.S)
    )
    expect(staff).to_have_title(re.compile(r"\(3\) Tables"))

    staff.wait_for_timeout(900)  # a tap on what has only just appeared is dropped
    box = staff.get_by_role("button", name="Done").first.bounding_box()
    staff.evaluate("addEventListener('click', (e) => (window.at = [e.timeStamp, e.x, e.y]), true)")
    staff.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(staff.locator(".ticket")).to_have_count(2)
    staff.evaluate(SECOND_TAP)
    assert staff.locator("[aria-busy]").count() == 0
    assert office.rows("SELECT count(*) FROM tickets WHERE done_at NOT NULL") == [(1,)]


def test_nothing_of_one_party_is_left_for_the_next_and_an_older_tab_gives_way(open_house, office):
    tablet = open_house.device("tablet")
    for choice in ("Slaw", None):
        press(tablet, "See the menu")
        dishes(tablet).get_by_text("Burger meal").click()
        expect(tablet.get_by_label("Fries")).to_be_checked()
        if choice:
            tablet.get_by_label(choice).check()
        tablet.locator("#add").click()
        send_order(tablet)
        for name in ("Your order", "New guests?", "Start again"):
            tablet.get_by_role("button", name=name).press("Enter")
    kinds = [("order",), ("bill",)] * 2
    eventually(lambda: office.rows("SELECT kind FROM tickets") == kinds)
    tablet.context.new_page().goto(tablet.url)
    expect(tablet.get_by_role("button", name="open in another tab")).to_be_visible()


def test_a_long_basket_says_how_much_of_it_is_out_of_sight(house, office):
    office.import_menu("Name,Price\n" + "".join(f"Dish {n},1\n" for n in range(30)))
    house.serve()
    till, board = house.device("till"), house.device("board", "phone")
    for number in range(20):
        till.locator(".keys").get_by_text(f"Dish {number}", exact=True).click()
    expect(board.locator("#total")).to_have_text("£20.00")
    shown = board.locator("#basket li:visible")
    expect(board.locator("#earlier")).to_have_text(f"and {20 - shown.count()} more")
    expect(shown.last).to_be_in_viewport(ratio=0.9)
