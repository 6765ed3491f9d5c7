"""One till's sales, however a till or a spreadsheet saves them."""

import csv
import io
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.core import limits
from edge.core.settings import Settings
from edge.importing.catalogue import Catalogue
from edge.importing.orders.sales_file import read_sales
from edge.importing.tabular import sources
from edge.importing.tabular.options import NO_OPTIONS, DateOrder, DecimalMark, Discounts
from edge.menu.model.menu import NO_MENU
from edge.sales.model.records import Line
from tests.insights.refusals import refused
from tests.support import MENU, workbook

HEADINGS = ["Order Number", "Order Date", "Item Name", "Quantity", "Price"]
SALES = [
    (7, datetime(2026, 7, 13, 19, 30), "Käsespätzle, large", 2, 12.5),
    (7, datetime(2026, 7, 13, 19, 30), "Cola", 1, 4),
    (8, datetime(2026, 8, 2, 0, 50), "Käsespätzle, large", 1, 12.5),
    (9, datetime(2026, 8, 3, 9, 5), "Banquet", 1, 1250),
]
EXPECTED = [
    ("7", "2026-07-13 18:30", [Line("kasespatzle-large", 2, 2500), Line("cola", 1, 400)]),
    ("8", "2026-08-01 23:50", [Line("kasespatzle-large", 1, 1250)]),
    ("9", "2026-08-03 08:05", [Line("banquet", 1, 125000)]),
]


def swapped(text):
    return text.translate(str.maketrans(".,", ",."))


PRICES = [
    *("{:.2f}".format, "{:g}".format, "£{:,.2f}".format, "{:.2f} GBP".format, "{:.5E}".format),
    *(lambda price: swapped(f"{price:,.2f} £"), lambda price: swapped(f"{price:g}")),
]
DATES = [
    *("{:%Y-%m-%d %H:%M:%S}", "{:%d/%m/%Y %H:%M}", "{:%-m/%-d/%y %-I:%M %p}", "{:%d.%m.%Y %H.%M}"),
    *("{:%Y-%m-%dT%H:%M}+01:00", "{:%d %b %Y %H:%M}", "{:%A, %B %-d, %Y %-I:%M%p}"),
]


def read(content):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "sales")).write_bytes(content)
        known, restaurant = Catalogue(NO_MENU, {}), Settings.new("GBP", "Europe/London")
        with sources.opened(path, NO_OPTIONS) as source:
            orders = read_sales(source, restaurant, known, NO_OPTIONS).orders
        return [(o.number, f"{o.at:%Y-%m-%d %H:%M}", list(o.lines)) for o in orders]


@settings(max_examples=150)
@given(
    separator=st.sampled_from([",", ";", "\t", "|", "xlsx"]),
    price=st.sampled_from(PRICES),
    date=st.sampled_from(DATES),
    quantity=st.sampled_from(["{}", "{}.0", "{},00", "{}.000", "{}x"]),
    number=st.sampled_from(["{}", "#{:04}", "{}.0", '="00{}"', "'00{}"]),
    case=st.sampled_from([str, str.upper, str.lower, lambda text: text.replace(" ", "_")]),
    pad=st.sampled_from(["{}", " {} ", "\u00a0{}\u200b"]),
    above=st.sampled_from([[], [["Sales, by item"], ["Date", "1 July"], []], [["sep=;"]]]),
    below=st.sampled_from([[], [[], ["Total", "", "", "5", "1291.50"], ["Printed on Monday"]]]),
    columns=st.permutations(range(5)),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(["", "\ufeff"]),
    gaps=st.booleans(),
)
@pytest.mark.slow
def test_any_mix_of_ordinary_ways_reads_as_the_clean_file(
    separator, price, date, quantity, number, case, pad, above, below, columns, ending, mark, gaps
):
    rows = [list(map(case, HEADINGS))]
    for id, at, name, count, each in SALES:
        rows.append([number.format(id), date.format(at), name, quantity.format(count), price(each)])
        rows += [[""] * 5] * gaps
    rows = [*above, *([pad.format(row[c]) for c in columns] for row in rows), *below]
    if separator == "xlsx":
        assert read(workbook(rows)) == EXPECTED
    else:
        csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(
            rows
        )
        assert read((mark + text.getvalue()).encode()) == EXPECTED


def test_a_workbooks_own_dates_and_numbers():
    assert read(workbook([HEADINGS, *SALES])) == EXPECTED
    apart = [(id, at.date(), at.time(), *rest) for id, at, *rest in SALES]
    assert read(workbook([["Order", "Date", "Time", *HEADINGS[2:]], *apart])) == EXPECTED


@pytest.mark.parametrize("cell", ["46216.8125", '"46216,8125"', "1783967400", "1783967400000"])
def test_dates_that_have_turned_into_numbers(cell):
    assert read(f"Order,Item,Date\n7,Tea,{cell}\n".encode())[0][1] == "2026-07-13 18:30"


def test_an_orders_number_and_date_may_stand_on_its_first_row_alone():
    rows = [list(sale) for sale in SALES]
    rows[1][:2] = None, None
    assert read(workbook([HEADINGS, *rows])) == EXPECTED


def test_the_only_sheet_that_fits_is_read_and_of_two_one_must_be_named(office):
    may, june = ([["Order", "Item"], [number, "Tea"]] for number in (1, 2))
    assert office.import_orders(workbook([["Notes"], ["Busy month"]], may)).added == 1
    both = workbook([["Order", "Item"], [3, "Tea"]], june)
    with refused(r"'Sheet 1', 'Sheet 2' could all be meant; pass --sheet"):
        office.import_orders(both)
    for sheet in ("sheet 1", "Sheet 2"):
        office.import_orders(both, sheet=sheet)
    assert office.rows("SELECT id FROM orders") == [("1",), ("3",), ("2",)]


def test_dates_that_a_spreadsheet_half_converted_are_not_believed(office):
    rows = [["Order", "Item", "Date"], [1, "Tea", datetime(2026, 12, 7)], [2, "Tea", "13/07/2026"]]
    with refused(r"row 3: .* wrong way round"):
        office.import_orders(workbook(rows))


def test_a_workbook_that_understates_its_size_is_read_whole(office):
    rows, patched = [["Name", "Price"], ["Tea", 1.125], ["Bun", 2]], io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(rows))) as old, zipfile.ZipFile(patched, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"A1:B3", b"A1:B2").replace(b"1.125", b"1.5"))
    assert len(office.import_menu(patched.getvalue()).after.items) == 2
    with refused("more decimals"):  # and not a thousand and more
        office.import_menu(workbook(rows))


def test_a_damaged_workbook_is_named(office):
    openpyxl.Workbook().save(data := io.BytesIO())
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", MENU)
    for content in (data.getvalue()[:900], other.getvalue()):
        with refused(r"file\.csv: .*xlsx"):
            office.import_menu(content)


@pytest.mark.parametrize(
    ("content", "flag", "options", "revenue"),
    [
        (
            "Order,Item,Price\n1,Tea,1.250",
            "--decimal-mark",
            {"decimal_mark": DecimalMark.COMMA},
            125000,
        ),
        ("Order,Item,Date\n1,Soup,03/04/2026", "--dates", {"dates": DateOrder.DAY_FIRST}, 500),
        ("Order,Item,Price\n1,Soup,500", "--minor-units", {"minor_units": True}, 500),
        (
            "Order,Item,Price,Discount\n1,Tea,2,0.50",
            "--discounts",
            {"discounts": Discounts.PER_LINE},
            150,
        ),
        (
            "Order,Item,Price,Discount\n1,Tea,2,10%",
            "--discounts",
            {"discounts": Discounts.PER_LINE},
            180,
        ),
        (
            "Order,Item,Price,Discount\n1,Tea,2,0.50",
            "--discounts",
            {"discounts": Discounts.INCLUDED},
            200,
        ),
        (
            "Order,Item,Date,Time Zone\n1,Soup,2026-07-13,Mars",
            "--timezone",
            {"timezone": "UTC"},
            500,
        ),
        (
            "Order,Item,Price,Discount\n1,Tea,8,2\n1,Bun,3,2",
            "per-order",
            {"discounts": Discounts.PER_ORDER},
            900,
        ),
        (
            "Ref,What\n1,Soup",
            "--column order=",
            {"columns": (("order", "ref"), ("item", "2"))},
            500,
        ),
        (
            "Order,Item,Net qty\n1,Soup,2",
            "--column quantity=",
            {"columns": (("quantity", "Net qty"),)},
            1000,
        ),
        (
            "Order,Item,Net qty\n1,Soup,2",
            "--column quantity=",
            {"columns": (("quantity", ""),)},
            500,
        ),
        (
            "Order,Item,Price,Price\n1,Tea,2,3",
            "--column price=4",
            {"columns": (("price", "4"),)},
            300,
        ),
        (
            "Till,Order,Item\nA,1,Soup\nB,1,Soup",
            "--column order=",
            {"columns": (("order", "Till"), ("order", "Order"))},
            1000,
        ),
        (
            "Order,Date,Item\n5E+17,2026-07-13 12:00,Soup\n5E+17,2026-07-13 12:05,Soup",
            "--column order=Date",
            {"columns": (("order", "Date"), ("date", "Date"))},
            1000,
        ),
        (
            "1;Soup;4,50",
            "--no-header",
            {"no_header": True, "columns": (("order", "1"), ("item", "2"), ("price", "3"))},
            450,
        ),
    ],
)
def test_where_a_file_is_ambiguous_the_flag_that_is_named_settles_it(
    stocked, content, flag, options, revenue
):
    with refused(flag):
        stocked.import_orders(content)
    stocked.import_orders(content, **options)
    assert stocked.import_orders(content).added == 0  # it remembers the flags
    assert stocked.rows("SELECT sum(revenue) FROM orders") == [(revenue,)]


@pytest.mark.parametrize("limit", ["FILE_LINES", "FILE_BYTES", "LINE_LENGTH", "FILE_ITEMS"])
def test_a_file_past_a_limit_is_refused(office, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with refused("over"):
        office.import_orders("Order,Item\n1,Tea\n2,Bun\n3,Pie\n")


def test_a_workbook_is_measured_unpacked(office, monkeypatch):
    content = workbook([["Order", "Item"], *([1, "Tea"] for _ in range(400))])
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 2 * len(content))
    with refused("unpacked"):
        office.import_orders(content)


def test_merged_cells_and_number_formats_mean_what_they_show(office):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["Order", "SKU", "Item", "Gross Sales", "Discount", "Void"])
    for row in ([1, 7, "Tea", 20, 0.5], [2, 7, "Tea", 20, 0, "yes"], [None, 8, "Bun", 3]):
        sheet.append(row)
    sheet.merge_cells("A3:A4")
    sheet.merge_cells("F3:F4")
    sheet["B2"].number_format, sheet["E2"].number_format = "000", "0%"
    book.save(data := io.BytesIO())
    office.import_orders(data.getvalue())
    assert office.rows("SELECT item, amount FROM order_lines") == [("007", 1000)]
    sheet["D2"].number_format = "#,##0.00 [$€-407]"
    book.save(data := io.BytesIO())
    with refused("not in this restaurant's GBP"):
        office.import_orders(data.getvalue())
