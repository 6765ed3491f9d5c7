"""From an empty appliance and a till's export to a board that suggests, with no shell."""

import base64

import pytest
from playwright.sync_api import expect

from tests.browser.pages import meets_aa
from tests.browser.steps import press
from tests.support import PASSWORD, REAL_DATA, eventually, maitre, needs_real_data

DROP = """([name, encoded]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(encoded), c => c.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def invented_export():
    """In Toast's layout."""
    meals = [("Texan Burger", "French Fries", "Shake"), ("Veggie Burger", "Onion Rings", "Soda")]
    rows = (
        f"{n + 1},1/2/2021 11:{n:02},{item},Mains,{4 + place}.19,0,{4 + place}.19,1,FALSE\n"
        for n in range(40)
        for place, item in enumerate(meals[n % 2])
    )
    headings = "Order #,Order Date,Menu Item,Menu Group,Gross Price,Discount,Net Price,Qty,Void?\n"
    return (headings + "".join(rows)).encode()


def real_export():
    return (REAL_DATA / "tills/toast-item-selections.csv").read_bytes()


@pytest.mark.parametrize(
    ("export", "orders", "revenue"),
    [
        (invented_export, "40", "$622.80"),
        pytest.param(real_export, "1,006", "$23,448.12", marks=needs_real_data),
    ],
)
def test_a_toast_export_leads_to_a_board_that_suggests(unset, screen, export, orders, revenue):
    url, code = unset
    owner = screen(url, "phone", timezone_id="America/New_York")
    owner.get_by_label("One-time code").fill(code)
    press(owner, "Continue")
    for label, typed in (("Password", PASSWORD), ("same again", PASSWORD), ("name", "Kettle")):
        owner.get_by_label(label).first.fill(typed)
    owner.get_by_label("Currency").select_option("USD")
    press(owner, "Continue")

    expect(owner.get_by_text("Start with an export from your till")).to_be_visible()
    owner.evaluate(DROP, ["ItemSelectionDetails.csv", base64.b64encode(export()).decode()])
    expect(owner.locator(".totals dd")).to_have_text([orders, revenue])
    owner.reload()
    for folded in ("How to read the file", "More columns and settings"):
        owner.get_by_text(folded).click()
    meets_aa(owner)
    press(owner, f"Import {orders} orders")
    expect(owner.get_by_text(f"Added {orders} orders")).to_be_visible(timeout=60_000)
    meets_aa(owner)

    owner.get_by_role("link", name="Pair a board").click()

    def paired(name, use, size):
        owner.get_by_label("Name", exact=True).fill(name)
        owner.get_by_label("It is").select_option(use)
        press(owner, "Get a pairing code")
        link = owner.get_by_role("link", name="Pair this browser").get_attribute("href")
        press(page := screen(url + link, size), "Pair")
        owner.get_by_role("link", name="Done").click()
        return page

    board, till = paired("Lane", "board", "board"), paired("Cashier", "till", "tablet")

    def is_suggested_to_a_new_car():
        """Some cars are the control, and see nothing."""
        press(till, "Texan Burger")
        expect(board.locator("#basket li")).to_have_count(1)
        suggested = board.locator("#suggestions").text_content()
        press(till, "Drove off")
        expect(board.locator("#basket li")).to_have_count(0)
        return "Often ordered with Texan Burger" in suggested

    eventually(is_suggested_to_a_new_car, 90)


def test_a_backup_is_restored_on_the_first_run_page(unset, screen, stocked, tmp_path):
    maitre("backup", "--out", backup := tmp_path / "backup.zip", "--data", stocked.folder)
    (cut := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:999])
    url, code = unset
    owner = screen(url, "phone")
    owner.get_by_label("One-time code").fill(code)
    press(owner, "Continue")
    owner.get_by_text("Restore a backup instead").click()
    form = owner.locator("details")
    for label in ("New password", "same again"):
        form.get_by_label(label).fill(PASSWORD)
    form.get_by_label("The backup").set_input_files(cut)
    form.get_by_role("button", name="Restore").click()
    expect(form.get_by_role("alert")).to_contain_text("cut short")
    meets_aa(owner)
    form.get_by_label("The backup").set_input_files(backup)
    form.get_by_role("button", name="Restore").click()
    expect(owner.get_by_role("heading", name="Today", exact=True)).to_be_visible()
    owner.goto(f"{url}/console/menu")
    expect(owner.get_by_text("Burger").first).to_be_visible()
