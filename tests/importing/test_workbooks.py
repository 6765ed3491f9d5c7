"""Workbooks, zips and encodings."""

import io
import zipfile

import openpyxl
import pytest

from edge.core import limits
from edge.importing.tabular import sources
from edge.importing.tabular.options import Options
from tests.insights.refusals import refused
from tests.support import ROOT, workbook

FILES = ROOT / "tests/fixtures/till-files"
MENU = "Name;Price\nCrème brûlée;6,25\nTea;2,00\n"
PRICES = {"Crème brûlée": 625, "Tea": 200}


def prices(report):
    return {item.name: item.price for item in report.after.items.values()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def patched(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_decides_the_encoding(tmp_path, encoding):
    (path := tmp_path / "menu.csv").write_bytes('\ufeff"Name";Price\n上海;6\n'.encode(encoding))
    for options in (Options(), Options(encoding="cp1252")):
        with sources.opened(path, options) as source:
            assert [row for _, row in source.rows(";", 0)] == [["Name", "Price"], ["上海", "6"]]


@pytest.mark.parametrize("name", ["orders.xls", "orders.ods"])
def test_older_workbooks(office, name):
    assert office.import_orders((FILES / name).read_bytes()).sales.revenue == 1250 + 225 + 750
    assert office.rows("SELECT id, business_day FROM orders") == [
        ("17", "2026-07-13"),
        ("18", "2026-07-14"),
    ]


def test_an_old_workbooks_percentages_are_not_taken_for_money(office):
    with refused("Discount may hold percentages"):
        office.import_orders((FILES / "percent-discount-orders.xls").read_bytes())


def test_a_zip_gives_the_one_table_that_fits(office):
    litter = {"__MACOSX/._menu.csv": b"\xff\x00", "logo.png": b"\x89", "staff.csv": "Who\nAnn\n"}
    report = office.import_menu(zipped(litter | {"export/menu.csv": MENU.encode("utf-16")}))
    assert prices(report) == PRICES


def test_of_two_tables_in_a_zip_one_must_be_named(office):
    both = zipped({"a/food.csv": MENU, "bar.xlsx": workbook([["Name", "Price"], ["Ale", 5]])})
    with refused("'a/food.csv', 'bar.xlsx: Sheet 1' could all be meant; pass --sheet"):
        office.import_menu(both)
    assert prices(office.import_menu(both, sheet="food.csv")) == PRICES
    assert prices(office.import_menu(both, sheet="bar.xlsx: Sheet 1")) == {"Ale": 500}


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (zipped({"menu.csv": "Name,Price\nTea,2,50\n"}), "row 2: more cells"),
        (zipped({"menu.pdf": "%PDF"}), "holds no CSV"),
        (zipped({"menu.csv": MENU})[:-30], "incomplete zip"),
        (zipped({"menu.csv": MENU}, zipfile.ZIP_STORED).replace(b"Tea", b"Tee"), "is damaged"),
        (zipped({"menu.csv": MENU}, zipfile.ZIP_BZIP2), "unpack it"),
        (zipped({"menu.csv": MENU + " " * 2**21}), "1 MiB unpacked"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "not a workbook, or a damaged one"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_or_workbook_is_named(office, monkeypatch, content, error):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    with refused(error):
        office.import_menu(content)


def test_a_tiny_workbook_cannot_claim_all_memory(office):
    content = workbook([["Name", "Price"], ["Tea", 2], ["far"]])
    for corner in (b'r="XFD1048576"', b'r="XFD6000"'):
        with refused("MiB of memory for a sheet; delete any stray cells"):
            office.import_menu(patched(content, b'r="A3"', corner))


def test_only_a_formula_without_its_result_gets_the_advice_about_formulas(office):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["Name", "Price"], ["Tea", "=1+1"], ["Total", "=SUM(B2)"]):
        sheet.append(row)
    book.save(data := io.BytesIO())
    with refused("row 2: Price holds a formula without its result"):
        office.import_menu(data.getvalue())
    with refused("row 2: Price is empty$"):
        office.import_menu(workbook([["Category", "Name", "Price"], ["Drinks", "Tea"]]))
    computed = patched(data.getvalue(), b"1+1</f><v />", b"1+1</f><v>2</v>")
    assert prices(office.import_menu(computed)) == {"Tea": 200}


def test_a_table_keeps_its_place_and_a_hidden_sheet_is_read_only_by_name(office):
    old, new = (book := openpyxl.Workbook()).active, book.create_sheet("New")
    for sheet, price in ((old, 1), (new, "#N/A")):
        sheet["C3"], sheet["D3"], sheet["C4"], sheet["D4"] = "Name", "Price", "Tea", price
    old.sheet_state, book.active = "hidden", new
    book.save(data := io.BytesIO())
    with refused("row 4: Price '#N/A'"):
        office.import_menu(data.getvalue())
    report = office.import_menu(data.getvalue(), sheet="Sheet", columns=(("price", "4"),))
    assert prices(report) == {"Tea": 100}
