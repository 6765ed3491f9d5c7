"""The Undo button beside the console's message."""

from playwright.sync_api import expect

from tests.support import MENU


def test_a_change_is_undone_and_redone_by_keyboard(stocked, house):
    stocked.import_menu(MENU.replace("12.00", "120.00"))
    house.serve()
    owner = house.console()
    owner.goto(f"{house.url}/console/changes")
    owner.get_by_role("link", name="Undo this").first.press("Enter")
    owner.get_by_role("button", name="Undo this change").press("Enter")
    expect(owner.locator("#notice")).to_contain_text("Undid: Imported")
    assert stocked.menu().items["burger"].price == 1200
    owner.locator("#undo").press("Enter")
    expect(owner.locator("#notice")).to_contain_text("Redid: Imported")
    assert stocked.menu().items["burger"].price == 12000

    owner.goto(f"{house.url}/console/dish?id=burger")
    owner.get_by_label("Price in GBP").fill("13")
    owner.keyboard.press("Enter")
    expect(owner.locator("#notice")).to_have_text("Saved.")
    owner.keyboard.press("Control+z")
    expect(owner.get_by_label("Price in GBP")).to_have_value("120.00")
    assert stocked.menu().items["burger"].price == 12000
