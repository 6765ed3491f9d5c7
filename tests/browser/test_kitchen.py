"""A station's screen in Chromium: it follows the tables, and keeps still under a finger."""

from contextlib import closing
from itertools import count

import pytest
from playwright.sync_api import expect

from firmware_sim.link import Link
from firmware_sim.printer import StandInPrinter
from tests.browser.pages import meets_aa
from tests.browser.test_odd_names import SCRIPT
from tests.support import MEALS, line

COUNT_CHIMES = """
    window.chimes = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function () { window.chimes++; start.call(this); };"""


@pytest.fixture
def cook(house, office):
    """A kitchen's screen with three rounds on it. `send` adds a ticket."""
    office.import_menu(MEALS)
    token, ids = office.pair("Table 7", "manager"), count(1)
    house.serve()
    with closing(Link(house.url, token)) as link:

        def send(*lines, **more):
            body = {"id": str(next(ids)), "kind": "order", "session": "a", "lines": lines}
            link.send("POST", "/v1/tickets", body | more)

        for dish in ("burger", "wrap", "satay"):
            send(line(dish))
        page = house.console(size="tablet")
        page.add_init_script(COUNT_CHIMES)
        page.goto(f"{house.url}/console/kitchen")
        page.send, page.call = send, link.send
        yield page


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def stop_time(page):
    """The page goes on polling, but holds and pauses end only by `pass_time`."""
    page.add_init_script("window.time = 60_000; performance.now = () => window.time;")
    page.reload()


def pass_time(page, seconds):
    page.evaluate(f"window.time += {seconds * 1000}")


def names(page):
    return page.locator(".order:not(.gone) .dish-name")


def test_two_cooks_at_one_spot_clear_one_card_and_it_can_be_put_back(cook, office):
    stop_time(cook)
    spot = centre(cook.locator("#served-1-kitchen"))
    cook.mouse.click(*spot)
    expect(cook.locator(".order.gone")).to_contain_text("Burger")
    pass_time(cook, 1.3)
    cook.mouse.click(*spot)
    # And a third, at the very moment when the next card slides into that spot.
    cook.evaluate(
        """([x, y]) => new MutationObserver((_, watch) => {
            if (document.querySelector("[data-key='1-kitchen'].order")) return;
            watch.disconnect();
            const tap = new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1 });
            document.elementFromPoint(x, y).dispatchEvent(tap);
        }).observe(document.getElementById("cards"), { childList: true })""",
        spot,
    )
    pass_time(cook, 4)
    expect(cook.get_by_role("status")).to_contain_text("The list has just moved")
    assert office.rows("SELECT serial FROM tickets WHERE done_at NOT NULL") == [(1,)]
    cook.get_by_role("button", name="Put back").press("Enter")
    pass_time(cook, 2)
    expect(names(cook)).to_have_text(["Burger", "Wrap", "Satay"])


def test_no_card_moves_under_a_finger_though_new_ones_appear_and_chime(cook):
    stop_time(cook)
    spot = centre(seen := cook.locator("#seen-2-kitchen"))
    cook.mouse.click(400, 30)  # a browser plays no sound before that
    cook.mouse.move(*spot)
    cook.mouse.down()
    cook.send(line("slaw") | {"note": SCRIPT})
    cook.send(kind="allergy", exclude=["sesame"])
    expect(cook.locator(".note")).to_have_text(SCRIPT)
    expect(cook.locator(".order.warning").first).to_be_attached()
    assert centre(seen) == spot
    cook.mouse.up()
    pass_time(cook, 2)
    expect(seen).to_have_attribute("aria-disabled", "true")
    expect(cook.locator(".order").first).to_contain_text("Allergy warning")
    assert cook.evaluate("chimes") >= 1


def test_alerts_meet_wcag_aa_and_a_lost_appliance_is_said_until_it_is_back(cook, house):
    with StandInPrinter() as printer:
        printer.paper_lines = 0
        setup = {"name": SCRIPT, "host": printer.host, "port": printer.port}
        cook.call("POST", "/v1/printers", setup | {"stations": ["kitchen"]})
        cook.send(line("satay") | {"note": "Hot"}, exclude=["peanut"], waited_s=700)
        cook.call("POST", "/v1/bills/1/lines/1-1/void", {"reason": "Wrong table"})
        cook.set_viewport_size({"width": 390, "height": 844})
        expect(cook.locator(".print-alert b")).to_contain_text([SCRIPT])
        expect(cook.get_by_text("Void: Wrong table")).to_be_visible()
        meets_aa(cook)
        cook.get_by_role("button", name="Do not print").press("Enter")
        expect(cook.locator(".print-alert")).to_have_count(0)
    cook.context.set_offline(True)
    expect(cook.get_by_text("The appliance is not answering")).to_be_in_viewport()
    cook.send(line("slaw"))
    cook.context.set_offline(False)
    expect(names(cook).last).to_have_text("Slaw")
    expect(cook.locator("#stale")).to_be_hidden()
