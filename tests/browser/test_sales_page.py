"""A manager puts a sale right from a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import meets_aa
from tests.browser.steps import press
from tests.browser.test_odd_names import IMAGE, SCRIPT
from tests.support import MENU, PASSWORD


@pytest.mark.parametrize("has_scripts", [True, False])
def test_an_order_is_found_corrected_voided_and_put_back(house, office, screen, has_scripts):
    office.import_menu(f"{MENU}Extras,{SCRIPT},1.00\n")
    rows = (f"17,2026-03-01 12:00,{dish},2,{price}\n" for dish, price in (("Soup", 5), (SCRIPT, 1)))
    office.import_orders("Order,Date,Item,Quantity,Unit price\n" + "".join(rows))
    house.serve()
    page = screen(house.url, "phone", java_script_enabled=has_scripts)
    page.get_by_label("Name").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")

    def check(text):
        expect(page.locator("main")).to_contain_text(text)
        assert page.locator("body script, img[src=x]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if has_scripts:
            meets_aa(page)

    for link in ("More", "Sales"):
        page.get_by_role("link", name=link, exact=True).click()
    page.get_by_label("Find a sale").fill("soup")
    press(page, "Search")
    check(SCRIPT)
    page.get_by_role("link", name="Order 17").click()
    page.get_by_text("Correct it").click()
    page.get_by_label("Quantity of Soup").fill("1")
    page.get_by_label("Add a dish").select_option("cola")
    check("£12.00")
    press(page, "Save the correction")
    expect(page.locator(".total")).to_contain_text("£11.00")
    page.get_by_text("Void it").click()
    page.get_by_label("Reason").fill(IMAGE)
    press(page, "Void this record")
    check(f"Voided by owner: {IMAGE}")
    page.reload()
    press(page, "Put it back")
    expect(page.get_by_role("status")).to_have_text("Put back.")
    assert office.rows("SELECT revenue, abandoned FROM orders") == [(1100, 0)]
