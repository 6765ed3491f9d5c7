"""A keyboard is enough."""

from playwright.sync_api import expect

from tests.browser.guests import all_sent, close_bills
from tests.browser.steps import dishes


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
