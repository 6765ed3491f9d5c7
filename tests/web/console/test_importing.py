"""Importing a file with no shell. All rows are invented."""

import fcntl
import io
import os
import re
import zipfile
from pathlib import Path

import pytest

from edge.cli.messages import TEMPLATES
from edge.importing.uploads import staging
from edge.runtime import jobs
from edge.web.console import import_questions, messages
from tests.importing.advice import totals
from tests.support import bytes_in, words_in, workbook
from tests.web.console.forms import Form
from tests.web.console.import_steps import START, Upload, drop

pytestmark = pytest.mark.slow

FILES = Path(__file__).parents[2] / "fixtures" / "till-files"
SALES = """\
Order,Date,Item,Qty,Line total,Customer
1,2026-07-13 19:30,Pie,2,18.00,Ada Quill
1,2026-07-13 19:30,Ale,1,4.00,Ada Quill
2,2026-07-14 12:00,Pie,1,9.00,
1,2026-07-14 13:00,Pie,-1,-9.00,
"""


@pytest.fixture
def owner(start):
    """Of a restaurant with no menu."""
    return start().person("manager")


def test_sales_are_previewed_then_imported_with_a_menu_and_can_be_undone(owner, office):
    upload = drop(owner, SALES, "../july.csv")
    for phrase in (
        *("Orders 2", "Net sales £22.00", "After 1 refund of £9.00", "13 July 2026 to 14 July"),
        *("Mon 13 Jul 1 £22.00", "2 items will make one", "Price Line total", "Not read Customer"),
    ):
        assert phrase in upload.said
    assert (totals(office), office.menu().items) == ((0, 0), {})

    assert "Added 2 orders and 1 refund" in upload.start().said
    assert (totals(office)[1], list(office.menu().items)) == (2200, ["pie", "ale"])
    assert "Added 2 orders" in upload.reload().said
    assert b"Quill" not in bytes_in(office.folder.rglob("*"))

    assert "july.csv" in owner.text("/console/sales/imports")
    Form(owner, "/console/sales/imports", "/console/sales/imports/undo").send()
    assert totals(office) == (0, 0)


@pytest.mark.parametrize(
    ("currency", "menu", "file", "shown"),
    [
        ("GBP", None, "loyverse-cancelled-refund.csv", (2, 880)),
        ("USD", None, "square-voided-suffix.csv", (2, 2100)),
        ("GBP", "loyverse-reused-sku-menu.csv", "loyverse-reused-sku-orders.csv", (3, 1360)),
        ("EUR", None, "dish-read-as-modifier.csv", (3, 4585)),
        ("MXN", None, "loyverse-es-orders.csv", (2, 41500)),
        ("USD", "ids-only-menu.csv", "ids-only-orders.csv", (2, 2325)),
    ],
)
def test_tills_sales_need_no_answer(owner, office, menu, file, shown):
    if menu:
        drop(owner, FILES / menu).start()
    upload = drop(owner, FILES / file)
    assert re.search(rf"Orders {shown[0]} Net sales \D+{shown[1] / 100:.2f}", upload.said)
    upload.start()
    assert totals(office) == shown


@pytest.mark.parametrize(
    ("currency", "file", "prices"),
    [
        ("EUR", "loyverse-es-not-for-sale-menu.csv", [210]),
        ("EUR", "loyverse-html-description-menu.csv", [540]),
        ("EUR", "loyverse-same-name-menu.csv", [230, 510]),
        ("GBP", "loyverse-two-options-menu.csv", [250, 250, 400]),
        ("USD", "toast-menu-export.csv", [425, 800]),
        ("USD", "toast-menu-export-twins.csv", [300, 425, 800]),
        ("MXN", "loyverse-es-variants-menu.csv", [2500, 9000, 15000]),
        ("USD", "clover-inventory.xlsx", [325, 750]),
        ("EUR", "archived-choice-menu.csv", [300, 1100, 1250]),
    ],
)
def test_tills_menus_need_no_answer(owner, office, file, prices):
    upload = drop(owner, FILES / file)
    assert not office.menu().items
    assert "The menu is saved" in upload.start().said
    assert sorted(item.price for item in office.menu().items.values()) == prices


@pytest.mark.parametrize(
    ("file", "why"),
    [("loyverse-receipts-summary.csv", "Receipts by item"), ("wide-orders.csv", "for each dish")],
)
def test_a_file_that_cannot_be_read_says_which_to_export(owner, file, why):
    upload = drop(owner, FILES / file)
    assert why in upload.said
    assert START not in upload.page.text


@pytest.mark.parametrize(
    ("content", "reply", "shown"),
    [
        ("Order,Date,Item,Price\n1,03/04/2026,Pie,9", "The day is first: 31/12/2030", "3 April"),
        ("Order,Date,Item,Price\n1,03/04/2026,Pie,9", "The month is first: 12/31/2030", "4 March"),
        ("Order,Date,Item,Price\n1,3 listopad 2026,Pie,9", "Polish", "3 November"),
        ("Order,Item,Price\n1,Pie,9\n2,Ale,oops\n3,Pie,9", "Leave those rows out", "£18.00"),
        ("Order,Item,Price,Zq\n1,Pie,9,ok\n2,Pie,9,Void", "Yes, it marks such rows", "sales £9.00"),
        ("Order,Item,Price,Zq\n1,Pie,9,ok\n2,Pie,9,Void", "No, ignore it", "sales £18.00"),
        ("Order,Item,Sold for amount\n1,Pie,9.50", "Yes, it is the price", "sales £9.50"),
        ("Order,Item,Price,Discount\n1,Pie,9,2", "Take it off each line", "sales £7.00"),
        ("Order,Item,Price,Price\n1,Pie,9,2", "Column 4", "sales £2.00"),
        ("Order,Item,Price,Location\n1,Pie,9,Quay\n2,Ale,4,Hill", "Hill", "sales £4.00"),
        ("Name,Price\nPie,9\nAle,oops", "Leave those rows out", "1 item in"),
        ("Name,Price,Show\nPie,9,Y\nAle,4,N", "Yes there means for sale", "1 item in"),
        ("Name,Price,Hide\nPie,9,N\nAle,4,Y", "Yes there means not for sale", "1 item in"),
        ("Name,Price,Hidden\nPie,9,Mondays", "Ignore such marks", "1 item in"),
        ("Baka;Kostnaður;Verð\nPie;3,10;9,00", "Use these columns", "Pie £9.00"),
        ("Date,Temperature\n2026-07-13,75", "It is in Fahrenheit and inches", "23.9"),
        (workbook(*[[["Name", "Price"], ["Pie", n]] for n in (8, 9)]), "Sheet 2", "Pie £9.00"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "workbook",
)
def test_one_tap_answers_a_question(owner, office, content, reply, shown):
    upload = drop(owner, content)
    assert not re.search(f"--|{office.folder}", upload.said)
    assert shown in upload.reply(reply).said
    assert START in upload.page.text


def test_whatever_a_flag_mends_in_a_command_the_console_can_mend_too():
    codes = list(TEMPLATES)
    of_files = codes[: codes.index("which_restaurant")]
    with_flags = {code for code in of_files if "--" in TEMPLATES[code]}
    offered = {*import_questions._REPLIES, *import_questions._ONE_OF_ITS_NAMES}
    assert with_flags - offered - messages.PHRASEBOOK.templates.keys() == {
        *("ambiguous_date_words", "proposed_column", "missing_too"),  # parts of others' replies
        "unknown_column_field",  # the form has only the known ones
        # Notes on what was worked out, which the form can change.
        *("values_kept", "dishes_spared", "clashes_open", "price_kind", "row_order", "tax_added"),
    }


def test_corrections_hold_for_the_next_file_with_those_headings(owner, office):
    def export(day, paid):
        rows = f"Bon;Jour;Article;Prix;Encaissé\n{day};0{day}/07/2026;Crème;9,00;{paid}\n"
        return rows.encode("cp1252")

    first = drop(owner, export(1, "4,50"))
    assert "text encoding below" in first.said
    first.correct(encoding="cp1252")
    first.correct(column_price="Encaissé", column_date="Jour", dates="day-first")
    assert "Net sales £4.50 1 July 2026" in first.said
    first.start()

    second = drop(owner, export(2, "5,00"))
    assert "as you said for an earlier file" in second.said
    assert "Net sales £5.00 2 July 2026" in second.said
    assert "Net sales £9.00" in second.correct(column_price="").said
    assert "as you said" not in drop(owner, SALES).said
    assert list(office.menu().items) == ["creme"]


def test_a_second_column_tells_two_tills_orders_apart(owner):
    upload = drop(owner, "Order,Register,Item,Price\n1,A,Pie,9\n1,B,Ale,4")
    assert "Choose the column that tells them apart" in upload.said
    assert "Import 2 orders" in upload.correct(column_order=["", "Register"]).said


def test_proposed_columns_are_marked_on_the_first_rows(owner):
    assert "Name Baka Price Verð" in drop(owner, "Baka;Kostnaður;Verð\nPie;3,10;9,00").said


def test_a_file_of_another_kind_than_it_seems_can_be_read_as_that(owner, office):
    upload = drop(owner, "Order,Item,Price\n1,Pie,9\n2,Ale,4")
    assert "Import 2 orders" in upload.said
    upload.correct(kind="menu").start()
    assert (list(office.menu().items), totals(office)) == (["pie", "ale"], (0, 0))


def test_a_yes_to_a_preview_that_someone_has_changed_imports_nothing(owner, office):
    upload = drop(owner, SALES)
    stale = upload.form()
    upload.correct(prices="unit")
    assert "Check it again" in words_in(stale.send())
    assert totals(office) == (0, 0)


def test_a_second_tap_imports_nothing_more(owner, office):
    upload = drop(owner, SALES)
    again = upload.form()
    upload.start()
    assert "Added 2 orders" in words_in(again.send())
    assert office.rows("SELECT count(*) FROM imports") == [(1,)]
    assert owner.post(START, key="../..").status_code == 404


def test_a_large_file_is_read_by_a_job_which_can_be_cancelled_and_started_again(owner, office):
    rows = "".join(f"{n},Pie,9.00,{'x' * 1000}\n" for n in range(2200))
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sales.csv", "Order,Item,Price,Note\n" + rows)
    with (office.folder / jobs.LOCK).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        page = owner.post("/console/import", file=(io.BytesIO(packed.getvalue()), "big.zip"))
        assert "Waiting for another job" in words_in(page)
        upload = Upload(owner, Form(owner, page, "/console/import/stop").send())
    assert "stopped before the end" in upload.said
    assert "big.zip" in owner.text("/console/import")
    upload = Upload(owner, Form(owner, upload.page, "/console/import/answers").send())
    assert "Orders 2,200 Net sales £19,800.00" in upload.said


def test_files_that_nobody_came_back_to_go(owner, office):
    first, *_, last = (drop(owner, SALES, f"{n}.csv") for n in range(staging.KEPT + 1))
    assert "no longer here" in first.reload().said
    Form(owner, last.page, "/console/import/drop").send()
    old, *recent = staging.waiting(office.folder)
    os.utime(old.folder, (0, 0))
    staging.prune(office.folder)
    assert staging.waiting(office.folder) == recent
    assert len(recent) == staging.KEPT - 2
