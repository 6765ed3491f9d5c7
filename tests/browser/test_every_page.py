"""Every page meets WCAG AA, and fits a phone."""

from playwright.sync_api import expect

from tests.browser.pages import OTHER_PAGES, meets_aa, visit
from tests.browser.steps import press


def test_every_screen_meets_wcag_aa_and_fits_a_phone(heron_house, screen):
    tablet = heron_house.device("tablet", "phone")
    steps = [
        *("Allergies", "Done", "See the menu", "Fries", "Add", "Your order", "Send order"),
        *("Bill", "Ask for the bill", "Finish"),
    ]
    for name in steps:
        tablet.get_by_role("button", name=name).locator("visible=true").last.click()
        meets_aa(tablet)
    till, board = heron_house.device("till", "phone"), heron_house.device("board", "board")
    press(till, "Cola")
    expect(board.locator("#basket li")).to_have_count(1)
    for page in (
        till,
        board,
        *(screen(heron_house.url + path, "phone") for path in ("/", "/setup", "/pair", "/x")),
    ):
        meets_aa(page)


def test_every_page_of_the_console_meets_wcag_aa_and_fits_a_phone(heron_house):
    """Those of the menu are in test_every_menu_page.py, so that another worker can take them."""
    owner = heron_house.console()
    for _ in visit(owner, heron_house.url, OTHER_PAGES, "fries", "sides"):
        meets_aa(owner)
