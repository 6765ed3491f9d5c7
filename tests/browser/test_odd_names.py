"""Users' text stays text on every page."""

import fcntl

from playwright.sync_api import expect

from edge.reviews.model import (
    DishOpinion,
    Insights,
    Kind,
    Neighbour,
    Neighbourhood,
    Profile,
    Quote,
    Reviews,
    Topic,
    encode,
)
from edge.runtime import jobs
from tests.browser.guests import all_sent, close_bills
from tests.browser.pages import CONSOLE, meets_aa, visit
from tests.browser.steps import add, ask_for_bill, press, send_order
from tests.support import maitre

SCRIPT, FORMULA, IMAGE = "<script>alert(1)</script>", "=1+1", '"><img src=x onerror=alert(2)>'


def test_a_dish_named_like_a_script_or_a_formula_stays_text_everywhere(house, office):
    def quoted(text):
        return '"' + text.replace('"', '""') + '"'

    rows = (
        f"{id},{quoted(IMAGE)},{quoted(name)},1,{quoted(name)}\n"
        for id, name in enumerate([SCRIPT, FORMULA, IMAGE], 1)
    )
    content = "ID,Category,Name,Price,Description\n" + "".join(rows)
    office.import_menu(content)
    office.pair(SCRIPT, "tablet")
    maitre("settings", "--name", SCRIPT, "--data", office.folder)
    maitre("rules", "pin", "1", "--data", office.folder)
    topic = Topic(SCRIPT, Kind.FOOD, (IMAGE,), 0.5, (Quote.of(IMAGE),))
    dish = DishOpinion("2", FORMULA, 2, 0.5, (topic,), (Quote.of(f"Good{IMAGE}"),), topic.reviews)
    nearby = {"a": Neighbourhood(SCRIPT, (Neighbour("b", IMAGE, 1, SCRIPT, IMAGE),))}
    said = Insights(reviews=Reviews(Profile(SCRIPT, 2, (topic,), (dish,)), {}), neighbours=nearby)
    maitre("insights", "load", office.file(encode(said)), "--data", office.folder)
    house.serve()

    def stays_text(page, *names):
        for name in names:
            expect(page.get_by_text(name).locator("visible=true").first).to_be_visible()
        assert page.locator("body script, img[src=x]").count() == 0

    till, board, tablet = (
        house.device("till"),
        house.device("board", "board"),
        house.device("tablet"),
    )
    till.locator(".keys").get_by_role("button", name=SCRIPT).click()
    stays_text(till, SCRIPT, FORMULA, IMAGE)
    stays_text(board.locator("#basket"), SCRIPT)
    stays_text(board, FORMULA, IMAGE)
    press(tablet, "See the menu")
    stays_text(tablet, SCRIPT, FORMULA, IMAGE)
    add(tablet, SCRIPT)
    add(tablet, FORMULA)
    send_order(tablet)
    ask_for_bill(tablet)
    press(tablet, "Finish")
    all_sent(tablet)
    close_bills(office, house.url)

    owner = house.console(size="tablet")
    naming = ("/console", "/console/tables", "/console/sold-out", "/console/menu", "/console/order")
    for path in visit(owner, house.url, CONSOLE, "1", office.menu().categories[0].id):
        stays_text(owner.locator("main"), *((SCRIPT, FORMULA) if path in naming else ()))
        stays_text(owner, SCRIPT)
    owner.goto(f"{house.url}/console/reviews")
    press(tablet, "See the menu")
    expect(tablet.locator(".dish-card")).to_have_count(3)
    expect(tablet.locator(".dish-card .quote")).to_have_count(0)
    press(owner, "Show on tablets")
    stays_text(tablet.locator('[data-item="2"]'), f"Good{IMAGE}")
    owner.goto(f"{house.url}/console/sold-out")
    press(owner, SCRIPT)
    expect(owner.get_by_role("status")).to_have_text(f"{SCRIPT} is sold out for today.")
    owner.goto(f"{house.url}/console/import")
    owner.get_by_label("File to import").set_input_files(office.file(content))
    stays_text(owner.locator(".sheet"), SCRIPT)
    stays_text(owner.locator(".columns"), SCRIPT, FORMULA, IMAGE)


def test_a_job_that_waits_is_followed_on_a_phone_and_can_be_cancelled(house, office):
    house.serve()
    owner = house.console()
    with (office.folder / jobs.LOCK).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _, ending = jobs.start(office.folder, SCRIPT, "owner", list)
        owner.goto(f"{house.url}/console/jobs")
        expect(owner.get_by_text("Waiting for another job")).to_be_visible()
        expect(owner.get_by_text(SCRIPT)).to_be_visible()
        meets_aa(owner)
        press(owner, "Cancel")
        expect(owner.get_by_text("Cancelled")).to_be_visible()
    ending.result()
