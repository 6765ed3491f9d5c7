"""Refunds, voids, modifiers and variations, and exports that overlap. All rows are invented."""

import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge.cli.messages import worded
from edge.importing.tabular.options import RowOrder
from tests.importing.advice import totals
from tests.support import MEALS, bytes_in

HEADER = "Order,Date,Item,Qty,Line total,Status\n"
SALE = "17,2026-07-13 19:30,Burger,2,24.00,\n17,2026-07-13 19:30,Cola,1,4.00,\n"
REFUND = "17,2026-07-14 12:00,Burger,-1,-12.00,\n"
SQUARE = """\
Date,Time,Time Zone,Category,Item,Qty,Price Point Name,SKU,Modifiers Applied,Gross Sales,Discounts,\
Net Sales,Transaction ID,Event Type,Location,Customer Name,Token,Card Brand,PAN Suffix
2026-07-13,14:30:00,Eastern Time (US & Canada),None,Latte,1.0,Large,,Oat Milk,£5.00,£0.00,£5.00,\
Ta,Payment,Quay,Ada Quill,K2,Visa,4417
2026-07-13,14:31:00,Eastern Time (US & Canada),None,latte,2.0,Regular,,,£7.00,-£1.00,£6.00,\
Tb,Payment,Quay,,K1,,
2026-07-13,14:32:00,Eastern Time (US & Canada),None,Latte,1.0,Regular,,,£3.50,£0.00,£3.50,\
Tc,Payment,Quay,,K1,,
2026-07-13,14:33:00,Eastern Time (US & Canada),None,Latte,1.0,Large,,,£4.50,£0.00,£4.50,\
Td,Payment,Market,,K2,,
2026-07-13,14:34:00,Eastern Time (US & Canada),None,Custom Amount,1.0,,,,£9.00,£0.00,£9.00,\
Te,Payment,Quay,,,,
2026-07-13,14:40:00,Eastern Time (US & Canada),None,Latte,-1.0,Large,,,-£5.00,£0.00,-£5.00,\
Tf,Refund,Quay,Ada Quill,K2,Visa,4417
"""


def lines(office):
    return office.rows("SELECT item, quantity, amount FROM order_lines ORDER BY serial, line")


def test_squares_export_gives_a_menu_of_sizes_at_their_prices_without_extras(office):
    office.import_orders(SQUARE)
    assert totals(office) == (6, 2300)
    assert office.rows("SELECT min(at) FROM orders") == [("2026-07-13T18:30:00+00:00",)]
    items = office.menu().items.values()
    assert [(i.id, i.name, i.size, i.price) for i in items] == [
        ("K1", "Latte", "Regular", 350),
        ("K2", "Latte (Large)", "Large", 450),
    ]


def test_no_customer_name_or_card_detail_is_kept(office):
    office.import_orders(SQUARE)
    office.import_orders("Order,Item,Name,Token\n1,Tea,Ada Quill,tok_4417\n")
    kept = bytes_in(office.folder.iterdir())
    assert b"Latte" in kept
    assert [word for word in (b"Quill", b"Visa", b"tok_4417") if word in kept] == []


def test_one_location_can_be_chosen_afterwards(office):
    assert "--location" in " ".join(map(worded, office.import_orders(SQUARE).file.table.notes))
    office.import_orders(SQUARE, location="market")
    assert totals(office) == (1, 450)


def test_sizes_that_the_menu_does_not_list_count_as_the_dish(stocked):
    stocked.import_orders("Order,Item,Size\n1,Fries,Large\n")
    assert lines(stocked) == [("fries", 1, 300)]


@pytest.mark.parametrize(
    "refund",
    [
        "-1,-12.00,",
        "-1,12.00,",
        "1,-12.00,",
        "1,(£12.00),",
        "1,12.00-,",
        "1,12.00,Refund",
        "-1,-12.00,Refunded",
    ],
)
def test_a_refund_however_it_is_written_comes_off_once(stocked, refund):
    for _ in range(2):
        stocked.import_orders(f"{HEADER}{SALE}17,2026-07-14 12:00,Burger,{refund}\n")
        assert totals(stocked) == (1, 1600)


@pytest.mark.parametrize("files", list(itertools.permutations([SALE, SALE + REFUND, REFUND])))
def test_overlapping_exports_agree_in_any_order(stocked, files):
    for rows in files:
        stocked.import_orders(HEADER + rows)
    assert totals(stocked) == (1, 1600)


def test_a_refund_is_not_mistaken_for_the_next_days_order_of_its_number(stocked):
    stocked.import_orders(f"{HEADER}{SALE}{REFUND}17,2026-07-14 20:00,Soup,1,5.00,\n")
    assert totals(stocked) == (2, 2100)


@pytest.mark.parametrize(
    "rows",
    [
        "17,2026-07-13 19:30,Soup,1,5.00,Void\n",
        "17,2026-07-13 19:30,Soup,1,,Void\n",
        "17,2026-07-13 19:30,Soup,1,5.00,\n17,2026-07-13 19:31,Soup,-1,-5.00,Void\n",
        "17,2026-07-13 19:30,Soup,1,5.00,Void\n17,2026-07-13 19:31,Soup,-1,-5.00,Void\n",
        "17,2026-07-13 19:31,Soup,-1,-5.00,Void\n",
        "18,2026-07-13 19:30,Soup,1,5.00,Refunded\n19,2026-07-13 19:31,Soup,-1,-5.00,Refunded\n",
    ],
)
def test_a_void_however_it_is_written_earns_nothing(stocked, rows):
    stocked.import_orders(HEADER + SALE + rows)
    assert totals(stocked) == (1, 2800)


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (SALE.replace("4.00,\n", "4.00,Void\n").replace("24.00,Void", "24.00,"), (1, 2400)),
        (SALE.replace(",\n", ",Void\n"), (0, 0)),
        (SALE + "17,2026-07-13 19:50,Soup,1,5.00,\n", (1, 3300)),
    ],
    ids=["a line voided", "all voided", "added to"],
)
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_the_later_of_two_exports_wins(stocked, later, expected, step):
    reports = [stocked.import_orders(HEADER + rows) for rows in (SALE, later)[::step]]
    assert (totals(stocked), reports[1].held.count) == (expected, 0)


@pytest.mark.parametrize(
    "rows",
    [
        "Burger,12.00,\n1,No onions,0,\n1,+ Bacon,1.50,",
        "Burger,12.00,\n1,Well done,,Modifier\n1,Bacon,1.50,Modifier",
        "Burger,14.00,\n1,Without bun,-0.50,Modifier\n1,Extra napkins,0,",
    ],
)
def test_no_onions_is_not_an_item_and_what_a_modifier_costs_goes_to_its_dish(office, rows):
    office.import_orders(f"Order,Item,Price,Type\n1,{rows}\n1,Extra Pita,1.00,\n")
    assert lines(office) == [("burger", 1, 1350), ("extra-pita", 1, 100)]
    assert list(office.menu().items) == ["burger", "extra-pita"]


@pytest.mark.parametrize(
    "content",
    [
        "Order,Item,Price\n1,Burger meal,9.00\n1,Burger,0\n1,Slaw,0\n1,Cola,\n",
        "Order,Item\n1,Burger meal\n1,Burger\n1,Slaw\n1,Cola\n",
        "Order,Item,Price,Parent\n1,Burger meal,0,\n1,Burger,6,A\n1,Slaw,1,A\n1,Cola,2,A\n",
    ],
)
def test_a_meal_at_900_with_three_parts_is_900(office, content):
    office.import_menu(MEALS)
    office.import_orders(content)
    assert lines(office) == [("burger-meal", 1, 900)]


def test_a_part_that_was_paid_for_beside_its_meal_is_a_sale(office):
    office.import_menu(MEALS)
    office.import_orders("Order,Item,Price\n1,Burger meal,9.00\n1,Cola,4.00\n")
    assert totals(office) == (1, 1300)


@pytest.mark.parametrize("row", ["Student deal,-1.00", "Discount,1.00"])
def test_a_discount_row_is_shared_out_to_the_cent(office, row):
    office.import_orders(f"Order,Item,Price\n1,Tea,1\n1,Bun,1\n1,Pie,1\n1,{row}\n")
    assert lines(office) == [("tea", 1, 67), ("bun", 1, 67), ("pie", 1, 66)]
    assert {item.price for item in office.menu().items.values()} == {100}


@pytest.mark.parametrize(
    ("columns", "revenue"),
    [
        ("Qty,Gross Sales,Discounts\n1,Tea,2,6.00,-1.00", 500),
        ("Qty,Price,Discount,Total\n1,Tea,2,3.00,1.00,5.00", 500),
        ("Qty,Price,Discount,Total\n1,Tea,2,2.50,1.00,5.00", 500),
        ("Qty,Price,Tax,Total\n1,Tea,2,2.50,0.40,5.40", 500),
        ("Qty,Unit price,Total\n1,Tea,3,1.67,5.00", 500),
        ("Qty,Unit price\n1,Tea,0.25,20.00", 500),
        ("Qty,price_cents\n1,Tea,2,250", 500),
        ("Qty,Price,VAT\n1,Tea,2,2.50,20%", 500),
    ],
)
def test_revenue_is_after_discounts(office, columns, revenue):
    office.import_orders(f"Order,Item,{columns}\n")
    assert totals(office) == (1, revenue)


@pytest.mark.parametrize(("rate", "inside"), [(0.2, True), (0.0825, False)])
def test_tax_counts_only_as_far_as_the_menus_prices_include_it(office, rate, inside):
    prices = [350, 295, 1250, 420, 799, 1095]
    net = [round(price / (1 + rate)) if inside else price for price in prices]
    tax = [price - n if inside else round(n * rate) for price, n in zip(prices, net, strict=True)]
    rows = (f"{n},Dish {n},{n / 100},{t / 100}\n" for n, t in zip(net, tax, strict=True))
    office.import_orders("Order,Item,Net Sales,Tax\n" + "".join(rows))
    assert totals(office) == (6, sum(prices))


def test_ids_that_a_spreadsheet_rounded_give_way_to_what_is_left(stocked):
    rows = "5E+17,1,5E+17,Burger\n5E+17,2,5.00001E+17,Cola\n"
    stocked.import_orders(f"Order Id,Receipt,Item Id,Menu Item\n{rows}")
    assert stocked.rows("SELECT id, revenue FROM orders") == [("1", 1200), ("2", 400)]


def test_a_dry_run_reports_the_same_and_stores_nothing(office):
    before = office.dump()
    trial = office.import_orders(SQUARE, dry_run=True)
    office.import_menu(MEALS, dry_run=True)
    assert office.dump() == before
    real = office.import_orders(SQUARE)
    assert (trial.added, trial.added_revenue, trial.built_menu) == (5, 2300, True)
    assert (real.added, real.added_revenue, real.built_menu) == (5, 2300, True)


EXTRAS = {"+ Bacon": 100, "Student deal": -200, "Pie": 800}
NUMBERS = itertools.count(1)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    extras=st.lists(st.sampled_from(list(EXTRAS)), unique=True),
    negates=st.sampled_from(["quantity and amount", "amount"]),
    own_number=st.booleans(),
    day=st.sampled_from([13, 14]),
)
@pytest.mark.slow
def test_a_refund_of_a_whole_order_cancels_it_with_its_modifiers_and_discounts(
    stocked, extras, negates, own_number, day
):
    number, rows = (
        f"N{next(NUMBERS)}",
        [("Burger", 1200), *((name, EXTRAS[name]) for name in extras)],
    )
    back, quantity = number + "R" * own_number, 1 if negates == "amount" else -1
    sale = [f"{number},2026-07-13 12:00,{name},1,{amount / 100},\n" for name, amount in rows]
    refund = [f"{back},2026-07-{day} 13:00,{n},{quantity},{-a / 100},\n" for n, a in rows]
    report = stocked.import_orders(HEADER + "".join(sale + refund))
    assert (report.net_revenue, totals(stocked)[1]) == (0, 0)


@pytest.mark.parametrize("number", ["17", "R1"])
@pytest.mark.parametrize(
    "files", [["{sale}{refund}"], ["{sale}", "{refund}"], ["{refund}", "{sale}"]]
)
def test_a_sale_marked_refunded_and_its_refund_come_off_once(stocked, files, number):
    sale = "17,2026-07-13 19:30,Burger,1,12.00,Refunded\n18,2026-07-13 19:40,Cola,1,4.00,\n"
    refund = f"{number},2026-07-14 12:00,Burger,-1,-12.00,Refund\n"
    for rows in files * 2:
        stocked.import_orders(HEADER + rows.format(sale=sale, refund=refund))
    assert totals(stocked) == (1, 400)


def test_reading_a_file_anew_leaves_a_later_files_void_alone(stocked):
    stocked.import_orders(HEADER + SALE)
    stocked.import_orders(HEADER + SALE.replace("24.00,", "24.00,Void"))
    stocked.import_orders(HEADER + SALE, row_order=RowOrder.SORTED)
    assert totals(stocked) == (1, 400)


def test_an_export_with_the_old_ids_still_fits_after_they_change(office):
    office.import_menu("Name,Price\nTea,2\n")
    office.import_menu("SKU,Name,Price\n7,Tea,2\n")
    office.import_orders("Order,Item id,Item\n1,tea,Tea\n")
    assert lines(office) == [("7", 1, 200)]


@pytest.mark.parametrize(
    "rows",
    [
        "1,paid,Tea,2\n1,,Bun,3\n2,Cancelled by customer,Tea,2\n2,,Bun,3",
        "1,,Tea,2\n,,Bun,3\n,,Day total,5\n2,wc-cancelled,Tea,2",
        "1,,Tea,2\n1,,Bun,3\n1 Total,,,5\n,,,5",
        "1,,Tea,2\n1,,Bun,3\n\n,,Cash,1\n,,Card,4",
        "1,,Tea,2\n1,,Bun,3\n1,,VAT 20%,1\n1,,Service charge 12.5%,1\n1,,Gift Card £25,25",
        "1,,Tea,2\n1,,Bun,3\n2,,Tea,2\n3,Void,Tea,-2",
    ],
)
def test_what_is_no_sale_is_neither_revenue_nor_a_dish(office, rows):
    office.import_orders(f"Order,Status,Item,Price\n{rows}\n")
    assert (totals(office)[1], set(office.menu().items)) == (500, {"tea", "bun"})
