"""The pages on which the menu is kept meet WCAG AA, and fit the narrowest phone."""

from tests.browser.pages import MENU_PAGES, meets_aa, visit


def test_every_page_of_the_menu_meets_wcag_aa_and_fits_a_small_phone(heron_house):
    owner = heron_house.console(size="small phone")
    for _ in visit(owner, heron_house.url, MENU_PAGES, "fries", "sides"):
        meets_aa(owner)
