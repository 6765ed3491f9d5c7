"""Exporting a menu and importing it changes nothing."""

import csv
import io
import os
import re

import pytest

from edge.db import Db
from edge.importing.menu import download
from edge.importing.menu.service import Choices, import_menu
from edge.importing.tabular import writing
from edge.menu import pictures
from edge.menu.sql import menus, photos
from tests.importing.random_menus import Dice
from tests.support import BackOffice, maitre, picture, workbook

PHOTO = pictures.prepared(picture((9, 9)))


def exported(office):
    with office.db.read() as tx:
        writing.write(text := io.StringIO(), download.current_rows(tx))
    return text.getvalue()


def as_workbook(text):
    return workbook(list(csv.reader(io.StringIO(text))))


@pytest.mark.slow
@pytest.mark.parametrize(("currency", "save"), [("GBP", str), ("KWD", str), ("JPY", as_workbook)])
def test_a_random_menu_comes_back_whole_here_and_in_a_new_restaurant(
    office, new_folder, tmp_path, currency, save
):
    (beside := tmp_path / pictures.exported_name(PHOTO.id)).parent.mkdir()
    beside.write_bytes(PHOTO.jpeg)
    for seed in range(20):
        menu = Dice(f"{currency} {seed}").menu([PHOTO.id])
        with office.db.write() as tx:
            photos.put(tx, *PHOTO)
            menus.publish(tx, menu.categories)
        before, path = office.menu(), office.file(save(text := exported(office)))
        for choices in (Choices(), Choices(overwrite=True)):
            report = import_menu(office.db, path, choices=choices, who="owner")
            assert (office.menu(), report.clashes, report.kept) == (before, [], []), seed
        with Db(new_folder(tmp_path / str(seed), currency)) as db:
            import_menu(db, path, who="owner")
            assert BackOffice(db, tmp_path).menu().categories == menu.categories, seed
        cells = (cell for row in csv.reader(io.StringIO(text)) for cell in row)
        assert not [cell for cell in cells if re.search(r"(^|[;\n])\s*[=+@-]", cell)], seed


def test_what_a_client_pasted_into_the_api_comes_back_as_the_api_kept_it(office, start):
    manager, pasted = start().device("manager"), "\u200fCafe\u0301 cr\u00adème"
    words = {"name": pasted, "translations": {"en-gb": {"name": pasted}}}
    group = words | {"min": 0, "max": 1, "choices": [words | {"price": 0}]}
    more = {"category": pasted, "price": 1, "description": "a\r\nb\u200b", "options": [group]}
    assert manager.call("POST", "/v1/items", words | more)["name"] == "Café crème"
    before, path = office.menu(), office.file(exported(office))
    assert import_menu(office.db, path, choices=Choices(overwrite=True), who="").after == before


def test_a_plain_dish_beside_a_sized_namesake_is_not_changed_by_its_download(office, start):
    manager = start().device("manager")
    for more in ({"category": "Mains", "size": "Main"}, {"category": "Starters"}):
        manager.call("POST", "/v1/items", {"name": "Tikka", "price": 1} | more)
    report = import_menu(office.db, office.file(exported(office)), who="owner")
    assert (report.details, report.kept) == ([], [])


@pytest.mark.slow
def test_a_locale_that_lacks_a_files_letters_stops_no_import(office, tmp_path):
    (tmp_path / "café.jpg").write_bytes(PHOTO.jpeg)
    path = office.file("Name,Price,Cost,Photo\n寿司,3,4,café.jpg\n")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "latin-1"}
    maitre("menu", "import", path, "--data", office.folder, fresh=True, env=os.environ | locale)
    assert office.menu().items["寿司"].photo


def test_the_download_from_before_the_first_menu_is_a_form_to_fill_in(office):
    blank = exported(office)
    assert office.import_menu(blank).after.categories == ()
    office.import_menu("Name,Price\nTea,2\n")
    office.import_menu(blank + "Mains,,Soup,,5\n")
    assert office.menu().items.keys() == {"tea", "soup"}
