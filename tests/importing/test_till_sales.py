"""Tills' sales exports, and the ways in which they mislead. All the files are invented."""

import pytest

from tests.importing.advice import totals
from tests.insights.refusals import refused
from tests.support import ROOT

FILES = ROOT / "tests/fixtures/till-files"


def portions(office):
    rows = office.rows("SELECT item, sum(quantity) FROM order_lines GROUP BY item")
    return dict(rows)


def notes(report):
    return " ".join(map(str, report.file.table.notes))


@pytest.mark.parametrize(
    ("name", "currency", "orders", "revenue"),
    [
        ("clover-line-items.csv", "GBP", 2, 1337),
        ("dish-read-as-modifier.csv", "EUR", 3, 4585),
        ("ids-only-orders.csv", "USD", 2, 2325),
        ("lightspeed-transactions.csv", "EUR", 2, 4030),
        ("loyverse-cancelled-refund.csv", "GBP", 2, 880),
        ("loyverse-es-orders.csv", "MXN", 2, 41500),
        ("loyverse-reused-sku-orders.csv", "GBP", 3, 1360),
        ("shopify-orders.csv", "GBP", 2, 1130),
        ("square-voided-suffix.csv", "USD", 2, 2100),
        ("sumup-sales.csv", "GBP", 2, 780),
        ("sumup-sales-de.csv", "EUR", 2, 600),
        ("zettle-sales.csv", "GBP", 2, 1240),
    ],
)
def test_an_export_gives_its_totals_once(office, name, orders, revenue):
    if (menu := FILES / name.replace("orders", "menu")).exists() and menu.name != name:
        office.import_menu(menu.read_bytes())
    for _ in range(2):
        report = office.import_orders((FILES / name).read_bytes())
        assert (totals(office), report.held.count) == ((orders, revenue), 0)


@pytest.mark.parametrize(
    ("name", "currency", "dishes"),
    [
        ("square-voided-suffix.csv", "USD", {"Pepper Stew": 1400, "Millet Bread": 350}),
        (
            "dish-read-as-modifier.csv",
            "EUR",
            {"Plum Soda": 280, "*Chef Special* Trout": 1250, "No Bake Lime Tart": 550}
            | {"Lentil Pie": 975},
        ),
    ],
)
def test_the_menu_from_an_export_has_each_dish_that_was_sold(office, name, dishes):
    office.import_orders((FILES / name).read_bytes())
    assert {item.name: item.price for item in office.menu().items.values()} == dishes


@pytest.mark.parametrize(
    ("name", "price", "is_dish"),
    [("**Pie**", 2, True), ("* Trout", 12.5, True), ("* Bacon", 1, False), ("*Rare", 0, False)],
)
def test_a_star_marks_a_modifier_only_if_it_is_cheap(office, name, price, is_dish):
    office.import_orders(f"Order,Item,Price\n1,Steak,14\n1,{name},{price}\n")
    assert len(portions(office)) == 1 + is_dish


@pytest.mark.parametrize("has_menu", [True, False])
def test_a_reused_sku_stays_with_its_present_dish(office, has_menu):
    if has_menu:
        office.import_menu((FILES / "loyverse-reused-sku-menu.csv").read_bytes())
    report = office.import_orders((FILES / "loyverse-reused-sku-orders.csv").read_bytes())
    assert portions(office) == {"cortado": 3, "10041": 1, "10042": 1}
    assert "Cortado (10041)" in notes(report)


@pytest.mark.parametrize(
    ("sold", "item"),
    [
        ("Cortado,3.20", "cortado"),
        ("Ginger Fizz Can,3.20", "7"),
        ("GNGR FZZ,0.90", "7"),
        ("Root Tonic,1.50", "7"),
    ],
)
def test_another_name_under_a_dishs_id_is_another_dish_only_at_another_price(office, sold, item):
    office.import_menu("SKU,Name,Price\n7,Ginger Fizz,1.60\n")
    office.import_orders(f"Order,SKU,Item,Price\n1,7,{sold}\n")
    assert portions(office) == {item: 1}


def test_a_till_with_its_own_names_and_prices_for_everything_goes_by_ids(office):
    office.import_menu("SKU,Name,Price\n" + "".join(f"{n},Dish {n},4\n" for n in range(1, 7)))
    rows = (f"{n},{n},Qzx{'uvwxyzk'[n]},9\n" for n in range(1, 7))
    office.import_orders("Order,SKU,Item,Price\n" + "".join(rows))
    assert set(portions(office)) == set("123456")


@pytest.mark.parametrize("columns", [(), (("item", "item_id"),)])
def test_ids_alone_need_a_menu_that_has_them(office, columns):
    with refused("only by the ids in item_id.*maitre menu import"):
        office.import_orders((FILES / "ids-only-orders.csv").read_bytes(), columns=columns)


@pytest.mark.parametrize(
    ("name", "columns", "why"),
    [
        ("loyverse-receipts-summary.csv", (), "Receipts by item"),
        ("loyverse-receipts-summary.csv", (("item", "Description"),), "Receipts by item"),
        ("wide-orders.csv", (), "a column for each dish"),
    ],
)
def test_a_report_without_a_row_for_each_item_is_refused_with_its_cause(office, name, columns, why):
    with refused(why):
        office.import_orders((FILES / name).read_bytes(), columns=columns)


@pytest.mark.parametrize(("written", "day"), [("1/2/2021", "01-02"), ("13/2/2021", "02-13")])
def test_toasts_layout_settles_a_date_that_the_file_does_not(office, written, day):
    office.import_orders(
        f"Order #,Order Date,Menu Item,Net Price,Void?\n1,{written} 11:37,Tea,2,\n"
    )
    assert office.rows("SELECT business_day FROM orders") == [(f"2021-{day}",)]


@pytest.mark.parametrize(
    ("prices", "listed"),
    [([3] * 60 + [5, 3, 5, 4, 5] * 10, 300), ([3] * 200 + [4] * 30, 400)],
    ids=["side by side", "a rise"],
)
def test_a_built_menu_has_the_best_selling_of_the_present_prices(office, prices, listed):
    rows = (f"{n},Fries,{price}\n" for n, price in enumerate(prices, 1))
    office.import_orders("Order,Item,Price\n" + "".join(rows))
    assert office.menu().items["fries"].price == listed


def test_what_is_known_of_a_tills_price_does_not_hold_for_another_column(office):
    content, gross = (FILES / "zettle-sales.csv").read_bytes(), (("price", "Price (GBP)"),)
    with refused("may or may not include the discount"):
        office.import_orders(content, columns=gross)
