"""A menu file changes only what it changes."""

import csv
import io
import json
import random
import re
import shutil

import pytest

from edge.db import Db
from tests.support import MEALS, MENU, ROOT, BackOffice, picture, words_in, workbook
from tests.web.console.forms import Form
from tests.web.console.import_steps import drop
from tests.web.console.menu_steps import edit, edit_soup, is_edited, preview, run, upload

SQUARE = """Token,Item Name,Variation Name,SKU,Description,Categories,Price
T1,Soup,Regular,,,Mains,5.00
T2,Fries,Regular,,Salted,Sides,3.00
T3,Fries,Large,,Salted,Sides,4.00
"""


@pytest.fixture
def command(office):
    return lambda content, *flags: run(office, "menu", "import", office.file(content), *flags)


def download(owner):
    text = owner.http.get("/console/menu.csv").data.decode("utf-8-sig")
    return {row["ID"]: row for row in csv.DictReader(io.StringIO(text))}


def saved(rows, without="", **changed):
    """As CSV, with new cells for some dishes. None deletes a row."""
    rows = [
        rows.get(id, {}) | cells
        for id in rows | changed
        if (cells := changed.get(id, {})) is not None
    ]
    headings = [heading for heading in rows[0] if heading != without]
    writer = csv.DictWriter(text := io.StringIO(), headings, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def resaved(text):
    """A workbook, with numbers as numbers, and the rows and columns moved about."""
    header, *rows = (row[::-1] for row in csv.reader(io.StringIO(text)))
    rows = [[float(c) if re.fullmatch(r"\d+\.\d+", c) else c for c in row] for row in rows]
    return workbook([header, *rows[::-1]])


@pytest.mark.parametrize("without", ["", "Menu version"], ids=["marked", "as 0.1.0 wrote it"])
@pytest.mark.parametrize("save", [str, resaved])
def test_console_edits_survive_an_older_download(owner, stocked, without, save):
    edit(owner, "wrap", price="8.50")
    rows = download(owner)
    edit_soup(owner)
    edit(owner, "wrap", price="9")
    said, accept = preview(owner, save(saved(rows, without, burger={"Price": "13.00"})))
    accept.send()
    items = stocked.menu().items
    assert is_edited(items["soup"])
    assert (items["burger"].price, items["wrap"].price) == (1300, 900)
    for phrase in ("Burger price £12.00 £13.00", "Soup price £6.50 £5.00", "Soup allergens celery"):
        assert phrase in said
    assert "Choose what to keep" not in said


def test_an_export_that_comes_back_with_its_photos_changes_nothing(owner, office, tmp_path):
    office.import_menu(MEALS)
    edit(owner, "fries", description="Salted", photo=(io.BytesIO(picture((9, 9))), "a.jpg"))
    run(office, "export", "--out", tmp_path / "out")
    edit(owner, "fries", photo=(io.BytesIO(picture((20, 9))), "b.jpg"))
    before = office.menu()
    assert "The menu is unchanged" in run(office, "menu", "import", tmp_path / "out" / "menu.csv")
    assert office.menu() == before


def test_an_unchanged_square_library_wipes_nothing(office, start, command):
    command(SQUARE)
    owner = start().person("manager")
    edit(owner, "T1", price="6.50", description="Hot")
    pie = {"Category": "Mains", "Name": "Pie", "Price": "9"}
    upload(owner, saved(download(owner), pie=pie, T3={"Description": "A lot"}))
    before = office.menu()
    assert "The menu is unchanged" in command(SQUARE)
    assert office.menu() == before
    command(SQUARE.replace("4.00", "4.20"))
    items = office.menu().items
    assert list(items) == ["T1", "pie", "T2", "T3"]
    assert (items["T1"].description, items["T3"].description) == ("Hot", "A lot")
    assert (items["T1"].price, items["T3"].price) == (650, 420)


def test_a_sheet_of_other_columns_in_between_is_not_undone_by_empty_cells(office, command):
    command("Name,Price,Description,Allergens\nSoup,5,,none\n")
    command("Name,Price,Description,Allergens,Cost\nSoup,5,Hot,celery,1\n")
    for _ in "12":
        said = command("Name,Price,Description,Allergens\nSoup,5,,none\n")
        soup = office.menu().items["soup"]
        assert (soup.description, soup.allergens) == ("Hot", ("celery",))
        assert "Soup, allergens: celery (the file has none)" in said


def test_a_dish_added_or_taken_off_since_the_download_stays_so(owner, stocked):
    rows = download(owner)
    stocked.import_menu(MENU.replace("Mains,Wrap,8.00", "Mains,Pie,9.00"))
    upload(owner, saved(rows, steak=None, tea={"Category": "Extras", "Name": "Tea", "Price": "2"}))
    expected = ["burger", "pie", "salad", "soup", "fries", "cola", "shake", "tea"]
    assert list(stocked.menu().items) == expected


def test_one_download_can_be_edited_again_and_two_do_not_undo_each_other(owner, stocked):
    mine, theirs = download(owner), download(owner)
    upload(owner, saved(mine, soup={"Price": "6"}, wrap={"Price": "9"}))
    upload(owner, saved(theirs, cola={"Price": "1"}))
    upload(owner, saved(mine, wrap={"Price": "9.50"}))
    assert [stocked.menu().items[id].price for id in ("soup", "wrap", "cola")] == [500, 950, 100]


def test_a_program_that_exports_edits_and_imports_can_go_to_and_fro(stocked, command, tmp_path):
    for n, price in enumerate((600, 500, 600, 500)):
        run(stocked, "export", "--out", out := tmp_path / str(n))
        text = (out / "menu.csv").read_text("utf-8-sig")
        command(re.sub(r"Soup,,[\d.]+", f"Soup,,{price / 100}", text))
        assert stocked.menu().items["soup"].price == price


def test_a_program_that_writes_a_downloads_columns_can_go_back_to_a_price(owner, stocked, command):
    rows = download(owner)
    for price in (6, 5, 7, 6):
        command(saved(rows, "Menu version", soup={"Price": price}))
        assert stocked.menu().items["soup"].price == 100 * price


def test_two_exports_of_one_menu_do_not_undo_each_other(stocked, command, tmp_path):
    for name in "ab":
        run(stocked, "export", "--out", tmp_path / name)
    for name, old, new in (("a", "Soup,,5", "Soup,,6"), ("b", "Cola,,4", "Cola,,1")):
        command((tmp_path / name / "menu.csv").read_text("utf-8-sig").replace(old, new))
    assert [stocked.menu().items[id].price for id in ("soup", "cola")] == [600, 100]


def test_two_copies_without_a_version_clash_until_that_is_settled(owner, stocked, command):
    def listed():
        items = stocked.menu().items
        return items["soup"].price, items["cola"].price, "pie" in items, "wrap" in items

    rows, pie = download(owner), {"Category": "Mains", "Name": "Pie", "Price": "9"}
    command(saved(rows, "Menu version", soup={"Price": "6"}, pie=pie, wrap=None))
    theirs = saved(rows, "Menu version", cola={"Price": "1"})
    for _ in range(2):
        assert command(theirs).count("may only be out of date") == 3
        assert listed() == (600, 100, True, False)
    command(theirs, "--clashes", "file")
    assert listed() == (500, 100, False, True)


@pytest.mark.parametrize("changed", [{}, {"cola": {"Price": "1"}}], ids=["untouched", "edited"])
def test_an_older_copy_after_a_newer_one_undoes_no_console_edit(owner, stocked, command, changed):
    older = download(owner)
    edit(owner, "soup", price="6.50")
    command(saved(download(owner), "Menu version", **changed))
    command(saved(older, "Menu version"))
    assert stocked.menu().items["soup"].price == 650


def test_a_download_cut_to_a_few_columns_undoes_no_later_file(office, start, command):
    command(MEALS)
    rows = download(start().person("manager")).items()
    command(MEALS.replace("Cola,,4.00,,none", "Cola,,4.40,,sulphite"))
    few = ("Category", "ID", "Name", "Size", "Price", "Allergens")
    command(saved({id: {name: row[name] for name in few} for id, row in rows}))
    cola = office.menu().items["cola"]
    assert (cola.price, cola.allergens) == (440, ("sulphite",))


@pytest.mark.parametrize(
    "rows",
    ["Sides,Chips,,3,none", "Sides,Frise,,3.50,none", "Snacks,Fries,Small,2,none"],
    ids=["same price", "like name", "split into sizes"],
)
def test_an_allergen_from_the_console_passes_to_the_row_that_replaces_its_dish(
    office, start, command, rows
):
    heading = "Category,Name,Size,Price,Allergens\n"
    command(heading + "Sides,Fries,,3,none")
    edit(start().person("manager"), "fries", allergens="peanut")
    changed = f"{heading}Sides,Slaw,,2,none\n{rows}"
    assert "The dish that it replaces has peanut added" in command(changed)
    command(changed)
    assert [item.allergens for item in office.menu().items.values()] == [(), ("peanut",)]


def test_an_old_download_does_not_bring_old_ids_back(owner, office):
    office.import_menu("Name,Price\nSoup,5\nTea,2\n")
    rows = download(owner)
    office.import_menu("SKU,Name,Price\nS1,Soup,5\nT1,Tea,2\n")
    for price in (6, 7):
        upload(owner, saved(rows, soup={"Price": price}))
        prices = {id: item.price for id, item in office.menu().items.items()}
        assert prices == {"S1": 100 * price, "T1": 200}


@pytest.mark.parametrize(("answers", "price"), [({}, 600), ({"clash.soup price": "file"}, 700)])
def test_a_clash_is_shown_with_both_values_and_asked_once(owner, stocked, answers, price):
    edit(owner, "soup", price="6")
    said, accept = preview(owner, content := MENU.replace("Soup,5.00", "Soup,7.00"))
    assert re.search("Soup , price Both have changed from £5.00.*£6.00.*the file: £7.00", said)
    accept.send(**answers)
    assert stocked.menu().items["soup"].price == price
    assert "Choose what to keep" not in preview(owner, content)[0]


def test_a_clash_at_the_command_line_comes_up_until_it_is_settled(owner, stocked, command):
    edit(owner, "soup", price="6")
    content, before = MENU.replace("5.00", "7.00"), stocked.dump()
    said = command(content, "--dry-run")
    assert "Soup, price: GBP 6.00 (the file has GBP 7.00). Both have changed from GBP 5.00" in said
    assert "Shake, price: GBP 5.00 -> GBP 7.00" in said
    assert stocked.dump() == before
    for _ in "12":
        assert "Clashes" in command(content)
        assert stocked.menu().items["soup"].price == 600
    command(content, "--clashes", "file")
    assert stocked.menu().items["soup"].price == 700


def test_a_dish_that_two_files_add_at_two_prices_is_a_clash(owner, stocked, command):
    upload(owner, saved(download(owner), pie={"Category": "Mains", "Name": "Pie", "Price": "9"}))
    for flags, price in (((), 900), (("--clashes", "file"), 800)):
        command(MENU + "Mains,Pie,8\n", *flags)
        assert stocked.menu().items["pie"].price == price


@pytest.mark.parametrize(
    ("cell", "left"),
    [("none", {"milk", "sesame"}), ("", {"milk", "sesame"}), ("egg", {"egg", "milk", "sesame"})],
)
def test_a_clash_drops_no_allergen(start, office, command, cell, left):
    command("Name,Price,Allergens\nBun,2,milk\n")
    edit(start().person("manager"), "bun", allergens=["milk", "sesame"])
    for _ in "12":
        command(f"Name,Price,Allergens\nBun,2,{cell}\n")
        assert office.menu().allergens["bun"] == left


def test_a_dish_that_comes_back_has_the_allergens_entered_in_the_console(start, office, command):
    command(content := "Name,Price,Allergens\nTea,2,none\nBun,2,none\n")
    edit(start().person("manager"), "bun", allergens="sesame", free_of_all=[])
    command("Name,Price\nTea,2\n")
    command(content)
    assert office.menu().allergens["bun"] == {"sesame"}


def test_overwriting_is_a_choice_that_names_what_is_lost(owner, stocked, command):
    rows = download(owner)
    edit_soup(owner)
    command(content := saved(rows))
    assert is_edited(stocked.menu().items["soup"])
    upload = drop(owner, content).correct(overwrite="true")
    assert "Soup description Hot none" in upload.said
    upload.start()
    soup = stocked.menu().items["soup"]
    assert (soup.price, soup.description, soup.photo) == (500, None, None)
    edit(owner, "soup", price="6")
    assert "Soup, price: GBP 6.00 -> GBP 5.00" in command(content, "--overwrite")


def test_an_edit_between_the_preview_and_the_yes_is_not_lost(owner, stocked):
    _, accept = preview(owner, MENU.replace("Soup,5.00", "Soup,7.00"))
    edit(owner, "soup", price="6")
    again = accept.send()
    assert stocked.menu().items["soup"].price == 600
    assert "The menu has changed since that preview" in words_in(again)
    edit(owner, "cola", description="Cold")  # which this file has no bearing on
    Form(owner, again, "/console/import/start").send(**{"clash.soup price": "file"})
    items = stocked.menu().items
    assert (items["soup"].price, items["cola"].description) == (700, "Cold")


def test_edits_to_a_menu_that_sales_built_survive_its_first_file(office, start, command):
    office.import_orders("Order,Item,Price\n1,Soup,5\n1,Tea,2\n2,Gone,1\n")
    edit(start().person("manager"), "soup", price="6")
    command("Name,Price\nSoup,5\nTea,3\n")
    assert {id: item.price for id, item in office.menu().items.items()} == {"soup": 600, "tea": 300}


def test_console_edits_are_still_there_when_a_seasonal_dish_returns(start, office, command):
    command(summer := "Name,Price,Description\nTea,2,\nSoup,5,Cold\n")
    edit(start().person("manager"), "soup", price="6", description="Chilled")
    command("Name,Price,Description\nTea,2,\nStew,7,Hot\n")
    command(summer)
    items = office.menu().items
    assert list(items) == ["tea", "soup"]
    assert (items["soup"].price, items["soup"].description) == (600, "Chilled")


def test_with_no_edit_in_between_the_menu_is_the_file_in_its_order(office):
    dice = random.Random(0)
    for _ in range(25):
        names = dice.sample("abcdefgh", dice.randint(1, 8))
        rows = [
            (dice.choice("XYZ"), name, dice.randint(1, 3), dice.choice(["", "p", "q"]))
            for name in names
        ]
        office.import_menu(
            "Category,Name,Price,Description\n"
            + "".join(",".join(map(str, row)) + "\n" for row in rows)
        )
        firsts = [row[0] for row in rows]
        assert [
            (c.name, item.name, item.price // 100, item.description or "")
            for c in office.menu().categories
            for item in c.items
        ] == sorted(rows, key=lambda row: firsts.index(row[0]))


class TestUpgradedFromFormat8:
    """In the console of that release, the soup got a price, a description, celery and a photo."""

    FIXTURE = ROOT / "tests" / "fixtures" / "release-0.1.0"

    @pytest.fixture
    def office(self, tmp_path):
        with Db(shutil.copytree(self.FIXTURE / "data", tmp_path / "data")) as db:
            with db.write() as tx:
                tx.execute("DELETE FROM fleet_notes")  # so that it calls no broker
            yield BackOffice(db, tmp_path)

    @pytest.fixture
    def rows(self):
        with (self.FIXTURE / "export" / "menu.csv").open(encoding="utf-8-sig") as file:
            return {row["ID"]: row for row in csv.DictReader(file)}

    @pytest.mark.parametrize("without", ["", "Currency"], ids=["an export", "the first file"])
    def test_a_file_from_before_those_edits_does_not_undo_them(
        self, office, rows, command, without
    ):
        soup, first = (
            office.menu().items["tomato-soup"],
            json.loads(office.rows("SELECT categories FROM menus")[0][0]),
        )
        then = next(i for c in first for i in c["items"] if i["id"] == soup.id)
        cells = {"Price": then["price"] / 100, "Description": then["description"], "Photo": ""}
        cells["Allergens"] = (
            "" if then["allergens"] is None else ", ".join(then["allergens"]) or "none"
        )
        said = command(saved(rows, without, satay={"Price": "7.50"}, **{soup.id: cells}))
        assert office.menu().items[soup.id] == soup
        assert office.menu().items["satay"].price == 750
        assert "Clashes" not in said

    def test_its_export_undoes_no_later_edit(self, office, rows, command, start):
        edit(start().person("manager"), "satay", price="8", description="Hot")
        command(saved(rows, **{"tomato-soup": {"Price": "5.90"}}))
        items = office.menu().items
        assert (items["satay"].price, items["satay"].description) == (800, "Hot")
        assert (items["tomato-soup"].price, items["tomato-soup"].description) == (590, "With basil")
