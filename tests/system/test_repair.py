"""What a repair saves from a damaged file, and what it says of the rest."""

import random
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace
from unittest import mock

import pytest

from edge.core.settings import Settings
from edge.db import Db, integrity
from edge.system import first_run
from edge.system.backup import repair
from edge.system.backup.tasks import SpareCopier
from tests.db.test_release_0_1_0 import FIXTURE, is_all_sold
from tests.fleet.chain import run
from tests.support import MENU, BackOffice, line, order, session
from tests.system.boxes import box_on, pages_of, token_of, zero

SOLD = ("sessions", "session_lines", "orders", "order_lines")


@pytest.fixture(scope="module")
def busy_day(tmp_path_factory):
    """300 sessions and 300 orders, two revisions and a tick-off, after the spare's history."""
    first_run.create(folder := tmp_path_factory.mktemp("day") / "data", Settings.new("GBP", "UTC"))
    with box_on(folder) as box:
        box.import_menu()
        tablet, till = box.new_device("T1", "tablet"), box.new_device("Till", "board")
        staff = box.new_device("Pass", "staff")
        tablet.upload("sessions", session("early"))
        till.upload("orders", order("early"))
        tablet.call("POST", "/v1/tickets", {"id": "a", "kind": "bill", "lines": []})
    with mock.patch.object(SpareCopier, "_renew", return_value=False), box_on(folder) as box:
        tablet, till, staff = (box.device(token_of(one)) for one in (tablet, till, staff))
        staff.put("/v1/tickets/1", done=True)
        tablet.upload("sessions", session("early", lines=[], revision=1))
        till.upload("orders", order("early", [], revision=1))
        for some in (range(start, start + 100) for start in (0, 100, 200)):
            lines = [line("burger"), line("cola", 2)]
            tablet.upload("sessions", *(session(str(id), lines=lines) for id in some))
            till.upload("orders", *(order(str(id), ["wrap", "fries"]) for id in some))
    return folder


@pytest.fixture
def folder(busy_day, tmp_path):
    return shutil.copytree(busy_day, tmp_path / "data")


def rows(folder, *tables):
    with closing(sqlite3.connect(folder / "maitre.db")) as tx:
        return [tx.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


def repaired(folder):
    repair.repair_database(folder)
    integrity.require_sound(folder / "maitre.db")
    (notice,) = repair.notices(folder)
    return notice


@pytest.mark.parametrize("table", ["sessions", "orders", "sqlite_schema", "devices"])
def test_a_zeroed_root_page_loses_no_record(folder, table):
    before = rows(folder, *SOLD, "tickets")
    zero(folder, pages_of(folder, table))
    notice = repaired(folder)
    assert rows(folder, *SOLD, "tickets") == before
    assert "; 0 records were lost" in notice


def test_a_record_that_lost_a_line_with_the_root_keeps_its_total(folder):
    before = rows(folder, "sessions", "orders")
    zero(folder, [*pages_of(folder, "session_lines"), *pages_of(folder, "order_lines")])
    notice = repaired(folder)
    assert rows(folder, "sessions", "orders") == before
    sessions, orders = rows(folder, "session_lines", "order_lines")
    assert [sum(row[4] for row in one) for one in (sessions, orders)] == [600_000, 330_000]
    stand_ins = sum(row[2] == "lost-in-a-repair" for row in sessions + orders)
    assert 0 < stand_ins < 10
    assert f"{stand_ins} records lost a line" in notice


@pytest.mark.parametrize("table", ["sessions", "orders"])
def test_the_notice_counts_the_records_on_a_lost_page(folder, table):
    zero(folder, pages_of(folder, table, "pagetype = 'leaf'")[3:4])
    notice = repaired(folder)
    lost = 301 - len(*rows(folder, table))
    assert 0 < lost < 40
    assert f"; {lost} records were lost" in notice


def test_with_nothing_left_the_loss_is_counted_and_served_tickets_stay_served(folder):
    zero(folder)
    notice = repaired(folder)
    assert rows(folder, "tickets WHERE done_at IS NULL") == [[]]
    assert "about 602 records were lost" in notice  # two of them revisions


def test_what_is_only_in_the_log_is_saved_from_under_a_zeroed_root(folder, tmp_path):
    with Db(folder) as db:
        BackOffice(db, tmp_path).pair("New", "tablet")
        with db.write() as tx:
            tx.execute("UPDATE sessions SET covers = 4 WHERE id = '150'")
        killed = shutil.copytree(folder, tmp_path / "killed", ignore=lambda *_: ["maitre.db-shm"])
    zero(killed, [1, *pages_of(folder, "sessions")])
    repaired(killed)
    assert rows(killed, *SOLD, "devices") == rows(folder, *SOLD, "devices")


@pytest.mark.slow
def test_any_few_lost_pages_leave_a_sound_database_with_no_invented_sale(busy_day, tmp_path):
    dice, (sessions, orders) = random.Random(1), rows(busy_day, "sessions", "orders")
    earlier = rows(busy_day / "spare", "sessions", "orders")
    count = (busy_day / "maitre.db").stat().st_size // 4096
    for number, size in enumerate((3, 10, 30, 60)):
        folder = shutil.copytree(busy_day, tmp_path / str(number))
        zero(folder, dice.sample(range(1, count + 1), size))
        repaired(folder)
        found = rows(folder, "sessions", "orders")
        assert {*found[0]} <= {*sessions, *earlier[0]}
        assert {*found[1]} <= {*orders, *earlier[1]}
        assert len({row[1] for row in found[1]}) == len(found[1])


def test_a_database_of_the_last_release_is_repaired_and_then_migrated(tmp_path):
    folder = shutil.copytree(FIXTURE / "data", tmp_path / "data")
    with closing(sqlite3.connect(folder / "spare" / "maitre.db")) as tx:
        tx.executescript("DELETE FROM orders; DELETE FROM order_lines")
    zero(folder, pages_of(folder, "orders"))
    repaired(folder)
    assert is_all_sold(folder)


def test_changes_made_while_nothing_serves_reach_the_spare_copy(stocked):
    stolen, folder = stocked.pair("T1", "tablet"), stocked.folder
    SpareCopier(stocked.db).run()
    menu = stocked.file(MENU.replace("Price", "Price,Allergens").replace("12.00", "12.00,sesame"))
    stocked.db.close()
    run("device", "revoke", "T1", "--data", folder)
    run("menu", "import", menu, "--data", folder)
    zero(folder)
    with box_on(folder) as box:
        assert (box.lets_in(stolen), box.menu().allergens["burger"]) == (False, {"sesame"})


def test_a_spare_copy_with_no_room_to_be_renewed_still_follows_revocations(folder, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=2**20))
    with Db(folder) as db:  # a copy of another file, as after any repair
        stolen = (office := BackOffice(db, None)).pair("T2", "tablet")
        (keeper := SpareCopier(db)).run()
        office.pair("T1", "tablet")
        keeper.run()
    before = rows(folder, "devices")
    zero(folder)
    with box_on(folder) as box:
        assert (rows(folder, "devices"), box.lets_in(stolen)) == (before, True)


def test_a_spare_copy_that_could_not_follow_revives_no_token_and_asks_for_a_review(stocked):
    stolen, folder = stocked.pair("T1", "tablet"), stocked.folder
    stocked.add_login("owner", "manager")
    SpareCopier(stocked.db).run()
    stocked.db.close()
    stale = (folder / "spare" / "maitre.db").read_bytes()
    run("device", "revoke", "T1", "--data", folder)
    (folder / "spare" / "maitre.db").write_bytes(stale)
    zero(folder)
    with box_on(folder) as box:
        assert not box.lets_in(stolen)
        assert "Review the devices, logins and allergens" in box.signed_in().text("/console")
