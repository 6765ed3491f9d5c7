import random

import pytest

from edge.importing.tabular.options import DateOrder, PriceKind, RowOrder
from tests.insights.refusals import refused

HEADER = "Order Number,Order Date,Item Name,Quantity,Price\n"
ORDERS = HEADER + (
    "1,13/07/2026 19:30,Burger,2,12.00\n"
    "2,14/07/2026 00:50,Burger,1,12.00\n"
    "1,13/07/2026 19:30,Cola,1,4.00\n"
    "1,13/07/2026 19:30,Cola,1,4.00\n"
    "1,14/07/2026 12:00,Soup,1,5.00\n"
)
STORED = "SELECT id, business_day, at, revenue FROM orders ORDER BY serial"
PRICES = {f"dish {letter}": 100 + (7 * n) % 12 * 50 for n, letter in enumerate("abcdefghijkl")}


def test_rows_are_gathered_by_number_and_business_day_and_equal_rows_both_count(stocked):
    stocked.import_orders(ORDERS)
    assert stocked.rows(STORED) == [
        ("1", "2026-07-13", "2026-07-13T18:30:00+00:00", 3200),
        ("2", "2026-07-13", "2026-07-13T23:50:00+00:00", 1200),
        ("1", "2026-07-14", "2026-07-14T11:00:00+00:00", 500),
    ]


@pytest.mark.parametrize("content", [ORDERS, "Order,Item\n1,Tea\n2,Tea\n3,Bun\n"])
def test_importing_twice_adds_nothing(office, content):
    office.import_orders(content)
    before = office.rows("SELECT * FROM orders"), office.rows("SELECT * FROM menus")
    report = office.import_orders(content)
    assert (report.added, report.already_stored) == (0, 3)
    assert (office.rows("SELECT * FROM orders"), office.rows("SELECT * FROM menus")) == before


@pytest.mark.parametrize("number", ["16118.0", '"16,118"', "16.118", "16 118", "#0016118"])
def test_a_number_that_a_spreadsheet_formatted_is_the_same_order(office, number):
    office.import_orders("Order,Item\n16118,Tea\n")
    assert office.import_orders(f"Order,Item\n{number},Tea\n").already_stored == 1


def test_another_order_under_a_stored_number_is_reported_not_swapped_in(stocked):
    stocked.import_orders(ORDERS)
    assert stocked.import_orders(ORDERS.replace("Soup", "Wrap")).held.count == 1
    assert stocked.import_orders(ORDERS.replace("5.00", "4.50")).held.count == 1
    assert stocked.rows("SELECT count(*) FROM order_lines WHERE item = 'wrap'") == [(0,)]


def test_with_no_menu_one_is_built_and_an_existing_one_is_left_alone(office):
    assert office.import_orders(ORDERS).built_menu
    report = office.import_orders(HEADER + "9,20/07/2026 12:00,Pie,1,6\n")
    assert (report.built_menu, report.not_on_menu) == (False, ["Pie"])
    prices = office.rows(
        "SELECT value ->> 'id', value ->> 'price' FROM menus, json_each(categories, '$[0].items')"
    )
    assert prices == [("burger", 1200), ("cola", 400), ("soup", 500)]


@pytest.mark.parametrize(
    "cell",
    [
        "13/07/2026 19:30",
        "7/13/2026 7:30 PM",
        "13.07.26 19:30:00",
        "2026-07-13 19:30",
        "2026/7/13 19:30",
        "2026-07-13T18:30:00Z",
        "2026-07-13 14:30:00 -0400",
        "2026-07-13 18:30 UTC",
        '"Mon, 13 July 2026 7:30pm"',
        "13-Jul-2026 19:30",
        "2026-07-13 20:30 GMT+2",
        "2026-07-13 19:30 BST",
        "13.07.2026 19.30",
        "2026-07-13,19.30.00",
        "13/07/2026,19:30",
        "2026-07-13 00:00:00,7:30 PM",
    ],
)
def test_date_spellings(office, cell):
    office.import_orders(f"Order,Item,Date,Time\n1,Tea,{cell}\n")
    assert office.rows("SELECT at FROM orders") == [("2026-07-13T18:30:00+00:00",)]


def test_a_date_without_a_time_is_that_business_day(office):
    office.import_orders("Order,Date,Item\n1,2026-07-13,Tea\n")
    assert office.rows("SELECT business_day, at FROM orders") == [("2026-07-13", None)]


def test_day_or_month_first_comes_from_the_whole_column_or_is_asked(office):
    ambiguous = "Order,Date,Item\n1,03/08/2026,Tea\n"
    with refused(r"row 2: .*--dates"):
        office.import_orders(ambiguous)
    office.import_orders(ambiguous + "2,03/20/2026,Tea\n")
    assert [day for _, day, _, _ in office.rows(STORED)] == ["2026-03-08", "2026-03-20"]


def test_the_other_date_flag_moves_a_files_orders_and_repeating_it_does_nothing(office):
    ambiguous = "Order,Date,Item\n1,03/08/2026,Tea\n"
    office.import_orders(ambiguous, dates=DateOrder.MONTH_FIRST)
    office.import_orders(ambiguous, dates=DateOrder.DAY_FIRST)
    assert office.import_orders(ambiguous, dates=DateOrder.DAY_FIRST).added == 0
    assert office.rows("SELECT business_day FROM orders") == [("2026-08-03",)]


def test_a_heading_that_says_utc_is_believed(office):
    office.import_orders("Order,Item,Date (UTC)\n1,Tea,2026-07-13 18:30\n")
    assert office.rows("SELECT at FROM orders") == [("2026-07-13T18:30:00+00:00",)]


def test_an_order_under_way_when_the_day_turns_is_one_order(stocked):
    stocked.import_orders(HEADER + "1,2026-01-10 04:02,Cola,1,4\n1,2026-01-10 03:58,Soup,1,5\n")
    assert stocked.rows(STORED) == [("1", "2026-01-09", "2026-01-10T03:58:00+00:00", 900)]


def test_a_corrected_reading_corrects_the_menu_that_it_built(office):
    for prices in (None, PriceKind.TOTAL):
        office.import_orders("Order,Item,Qty,Price\n1,Pie,2,16\n", prices=prices)
    assert office.rows("SELECT price FROM items") == [(800,)]


def test_placeholder_ids_join_nothing_and_joined_spellings_are_reported(office):
    rows = "1,0,Tea\n2,0,Pie\n3,N/A,Pie+\n4,,Crème\n5,,Creme\n"
    file = office.import_orders(f"Order,PLU,Item\n{rows}").file
    assert {item.id for _, item in file.items} == {"tea", "pie", "pie-plus", "creme"}
    assert file.spellings == [["Crème", "Creme"]]


@pytest.mark.parametrize(
    ("heading", "rows", "revenue"),
    [
        ("item_price", "1,Tea,1,2.00\n2,Tea,3,6.00", 800),
        ("item_price", "1,Tea,1,2.00\n2,Tea,3,2.00", 800),
        ("Price", "1,Burger,2,24.00", 2400),  # the menu shows what one costs
        ("Price", "1,Tea,3,2.00", 600),
        ("Line total", "1,Tea,3,10.00", 1000),
        ("Net sales", "1,Tea,1,2.00\n2,Tea,2,2.00", 400),  # two for one
        ("Unit price,Discount amount,Net amount", "1,Tea,2,8,4,12", 1200),
        ("Price,Total", "1,Tea,2,3,6\n1,Bun,1,2,2", 800),
        ("Price,Total", "1,Tea,2,3,9.50\n1,Bun,1,2,9.50", 800),  # the order's, with delivery
        ("Price", "1,Tea,1,2\n1,Tip,1,1\n1,Total,1,3", 200),
        ("Price,Status", "1,Tea,1,2,Completed\n2,Tea,1,2,Cancelled\n3,Tea,1,2,Refunded", 200),
    ],
)
def test_unit_price_is_told_from_line_total(stocked, heading, rows, revenue):
    stocked.import_orders(f"Order,Item,Qty,{heading}\n{rows}\n")
    assert stocked.rows("SELECT sum(revenue) FROM orders") == [(revenue,)]


def test_without_prices_the_menus_are_used(stocked):
    stocked.import_orders("Order,Item,Qty\n1,Burger,2\n1,Mystery,1\n")
    assert stocked.rows("SELECT revenue FROM orders") == [(2400,)]


def test_placeholders_and_voids_are_skipped_and_counted(office):
    report = office.import_orders("Order,Item,Void?\n1,Tea,FALSE\n1,NONE,\n2,NONE,\n3,Bun,TRUE\n")
    assert (report.added, report.file.table.skipped) == (1, {"no item": 2, "void": 1})


def history(arrange):
    dice = random.Random(0)
    baskets = (arrange(dice.sample(list(PRICES), dice.randint(1, 5))) for _ in range(400))
    rows = (
        f"{n},{item},{PRICES[item] / 100}\n" for n, items in enumerate(baskets) for item in items
    )
    return "Order,Item,Price\n" + "".join(rows)


@pytest.mark.parametrize(
    ("arrange", "found", "evidence"),
    [
        (list, RowOrder.ADDED, "follow no"),
        (sorted, RowOrder.SORTED, "by name"),
        (lambda items: sorted(items, key=PRICES.get), RowOrder.SORTED, "by price"),
        (lambda items: sorted(items, key=PRICES.get, reverse=True), RowOrder.SORTED, "by price"),
        (
            lambda items: sorted(items, key=lambda i: "hcjafldkbgie".index(i[-1])),
            RowOrder.SORTED,
            "same order",
        ),
    ],
)
def test_sorted_rows_are_not_taken_for_the_order_of_adding(office, arrange, found, evidence):
    assert evidence in str(office.import_orders(history(arrange)).file.table.notes[-1])
    assert office.rows("SELECT DISTINCT in_adding_order FROM orders") == [(found == "added",)]


def test_rows_sorted_by_item_number_are_found_out(office):
    rows = "1,9,Tea\n1,10,Bun\n1,11,Jam\n2,2,Pie\n2,10,Bun\n2,30,Ale\n3,9,Tea\n3,11,Jam\n3,30,Ale\n"
    assert "by id" in str(office.import_orders(f"Order,SKU,Item\n{rows}").file.table.notes[-1])


def test_a_flag_overrides_and_corrects_an_earlier_import(stocked):
    stocked.import_orders(ORDERS, row_order=RowOrder.SORTED)
    report = stocked.import_orders(ORDERS, row_order=RowOrder.ADDED, prices=PriceKind.TOTAL)
    assert (report.undone, report.added) == (3, 3)
    found = stocked.rows("SELECT count(*), sum(revenue), min(in_adding_order) FROM orders")
    assert found == [(3, 3700, 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ORDERS + "3,31/02/2026 12:00,Tea,1,1\n", "row 7: Order Date .* is not a date"),
        (ORDERS + "3,07/15/2026 12:00,Tea,1,1\n", "row 7: .* no month 15"),
        (ORDERS + "3,19:30,Tea,1,1\n", "row 7: .* is not a date"),
        (ORDERS + "3,4621,Tea,1,1\n", "row 7: .* is not a date"),
        (ORDERS + "3,,Tea,1,1\n", "row 7: Order Date is empty"),
        (ORDERS + ",15/07/2026 12:00,Tea,1,1\n", "row 7: Order Number is empty"),
        (ORDERS + "5E+17,15/07/2026 12:00,Tea,1,1\n", "row 7: .* spreadsheet has rounded"),
        (ORDERS + "3,15/07/2026 12:00,Tea,two,1\n", "row 7: Quantity 'two' is not a number"),
        (ORDERS + "3,15/07/2026 12:00,Tea,1,\n", "row 7: Price is empty"),
        (ORDERS + "3,15/07/2026 12:00,Te", "row 7: Quantity is empty"),
        (ORDERS + "3,15/07/2026 12:00,Burger,2,24\n", "--prices unit or --prices total"),
        ("Order,Item,Net Qty\n1,Tea,2\n", "if 'Net Qty' is it"),
        ("Order,Item,Sale Value Amount\n1,Tea,2\n", "if 'Sale Value Amount' is it"),
        ("Order,Item,Price,Discount\n1,Tea,2,0.50\n", "row 2: .* include the discount"),
        ("Order,Item,Qty,Price,Total\n1,Tea,2,8,12\n", "row 2: Total does not follow from Price"),
        ("Order,Item,Price,Currency\n1,Tea,2,EUR\n", "row 2: Currency 'EUR' is not in"),
        ("Order,Item,Receipt type\n1,Tea,Partly refunded\n", "row 2: .* how much was refunded"),
        ("Till,Order,Item\nA,1,Tea\nB,1,Bun\n", "row 3: .* differ in Till"),
        (ORDERS + "1,14/07/2026 21:00,Tea,1,1\n", "row 7: .* are hours apart"),
        (ORDERS + "3,15/07/2026 12:00 EST,Tea,1,1\n", "row 7: .* names the zone 'EST'"),
        ("Order,Date,Item\n1,26/07/13,Tea\n2,26/07/14,Tea\n", "row 2: .* may begin with the year"),
        ("Order,Item,Total\n1,Tea,5\n1,Bun,5\n2,Tea,7\n2,Pie,7\n", "the order's total"),
        ("Order,Item\n" + "1,Tea\n" * 501, "row 502: order 1 is over the limit"),
        ("Order,Item\n" + "".join(f"{n},d{n}\n" for n in range(2001)), "limit of 2000"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_is_named_with_its_row_and_nothing_is_stored(office, content, message):
    with refused(rf"file\.csv.*{message}"):
        office.import_orders(content)
    for table in ("orders", "menus", "items"):
        assert office.rows(f"SELECT * FROM {table}") == []
