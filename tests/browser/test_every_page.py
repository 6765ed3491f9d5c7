"""What must hold on every page: text stays text, contrast meets AA, and a keyboard is enough."""

import fcntl

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from edge import sample
from edge.importing.menu.service import import_menu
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
from edge.suggesting import sql as suggesting_sql
from edge.web.http.routes import ROUTES
from tests.browser.guests import all_sent, close_bills
from tests.browser.steps import add, ask_for_bill, dishes, press, send_order
from tests.support import maitre

SCRIPT, FORMULA, IMAGE = "<script>alert(1)</script>", "=1+1", '"><img src=x onerror=alert(2)>'
CONSOLE = [
    page.rule
    for page in ROUTES
    if page.method == "GET"
    and page.rule.startswith("/console")
    and not page.rule.endswith(("photo", ".csv", ".json"))
]
WCAG_AA = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"],
    "resultTypes": ["violations"],  # a rule that passes lists one element, not all of them
}


def visit_console(owner, url, dish, category):
    for path in CONSOLE:
        assert (
            owner.goto(f"{url}{path}?id={category if 'category' in path else dish}").status == 200
        )
        yield path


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
    for path in visit_console(owner, house.url, "1", office.menu().categories[0].id):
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
    owner.goto(f"{house.url}/console/menu/upload")
    owner.get_by_label("Menu file").set_input_files(office.file(content))
    press(owner, "Preview")
    stays_text(owner.locator(".columns"), SCRIPT, FORMULA, IMAGE)


@pytest.fixture
def heron_house(house, office, sample_bundle):
    import_menu(office.db, sample.MENU, who="owner")
    suggesting_sql.install(office.db, sample_bundle.id, sample_bundle.data)
    maitre(
        "insights", "load", sample.INSIGHTS, "--restaurant", sample.NAME, "--data", office.folder
    )
    maitre("rules", "sold-out", "slaw", "--data", office.folder)
    house.serve()
    return house


def test_a_job_that_waits_is_followed_on_a_phone_and_can_be_cancelled(house, office):
    house.serve()
    owner = house.console()
    with (office.folder / jobs.LOCK).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _, ending = jobs.start(office.folder, SCRIPT, "owner", list)
        owner.goto(f"{house.url}/console/jobs")
        expect(owner.get_by_text("Waiting for another job")).to_be_visible()
        expect(owner.get_by_text(SCRIPT)).to_be_visible()
        assert Axe().run(owner, options=WCAG_AA).response["violations"] == []
        assert owner.evaluate("document.documentElement.scrollWidth <= innerWidth")
        press(owner, "Cancel")
        expect(owner.get_by_text("Cancelled")).to_be_visible()
    ending.result()


def test_every_page_meets_wcag_aa_and_fits_a_phone(heron_house, screen):
    def check(page):
        found = Axe().run(page, options=WCAG_AA).response
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found["violations"]] == []
        assert "color-contrast" in [rule["id"] for rule in found["passes"]]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    tablet = heron_house.device("tablet", "phone")
    steps = [
        *("Allergies", "Done", "See the menu", "Fries", "Add", "Your order", "Send order"),
        *("Bill", "Ask for the bill", "Finish"),
    ]
    for name in steps:
        tablet.get_by_role("button", name=name).locator("visible=true").last.click()
        check(tablet)
    till, board = heron_house.device("till", "phone"), heron_house.device("board", "board")
    press(till, "Cola")
    expect(board.locator("#basket li")).to_have_count(1)
    owner = heron_house.console()
    for page in (
        till,
        board,
        *(screen(heron_house.url + path, "phone") for path in ("/", "/setup", "/pair", "/x")),
    ):
        check(page)
    for _ in visit_console(owner, heron_house.url, "fries", "sides"):
        check(owner)


def tab_to(page, text):
    label = "(focused) => (focused.tabIndex < 0 ? '' : (focused.ariaLabel ?? focused.innerText))"
    for _ in range(80):
        if text in page.evaluate(f"({label})(document.activeElement)"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"the keyboard never reached {text}")


def test_a_keyboard_is_enough_to_order_in_french_and_to_sell_out(heron_house, office):
    tablet = heron_house.device("tablet")
    expect(tablet.get_by_role("button", name="Français")).to_be_visible()
    for text in ("Français", "Voir la carte"):
        tab_to(tablet, text)
    expect(dishes(tablet).get_by_text("Citronnade")).to_be_attached()
    for text in (
        "Boissons",
        "Citronnade",
        "Ajouter",
        "Votre commande",
        "Commander",
        "Addition",
        "Demander",
    ):
        tab_to(tablet, text)
    for key in ("Tab", "Space", "ArrowRight", "ArrowRight"):
        tablet.keyboard.press(key)
    tab_to(tablet, "Terminer")
    all_sent(tablet)
    close_bills(office, heron_house.url)
    assert office.rows("SELECT revenue, food_stars FROM sessions") == [(280, 3)]

    owner = heron_house.console(size="tablet")
    with owner.expect_navigation():
        tab_to(owner, "Sold out")
    tab_to(owner, "Porridge")
    expect(owner.locator(":focus")).to_have_attribute("aria-pressed", "true")
