"""What a restore keeps of the database that it replaces, and what it asks for without one."""

import re
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from edge.core.settings import now
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, BoardShares
from edge.system.backup import swapping, taking
from tests.fleet.chain import run
from tests.support import MEALS, MENU, PASSWORD, eventually, line, maitre, order, session
from tests.system.boxes import box_on, pages_of, token_of, zero
from tests.web.console.forms import Form

COLA = [line("cola", price=100)]


@pytest.fixture
def folder(stocked):
    stocked.add_login("owner", "manager")
    stocked.db.close()
    return stocked.folder


def back_up(folder, name="backup.zip"):
    """Not by the command, which forks, and so must not run beside an appliance's threads."""
    return taking.to_file(folder, folder.with_name(name)).path


def restore(source, folder):
    return run("restore", source, "--replace", "--data", folder)


def dine(tablet, id, lines=COLA, **more):
    record = session(id, tablet.poll(id)[0], lines, **more)
    assert tablet.upload("sessions", record) == ["stored"]
    return record


def test_a_revoked_token_stays_revoked_and_a_new_one_works(folder):
    with box_on(folder) as box:
        stolen, replaced, kept = (box.pair(name, "tablet") for name in ("T1", "T2", "T3"))
        backup = back_up(folder)
        run("device", "revoke", "T1", "--data", folder)
        again, new = box.pair("T2", "tablet"), box.pair("T4", "tablet")
    said = restore(backup, folder)
    with box_on(folder) as box:
        let_in = [box.lets_in(token) for token in (stolen, replaced, kept, again, new)]
    assert let_in == [False, False, True, True, True]
    assert "the revocation of T1\n  the pairing of T2, T4" in said


@pytest.mark.slow
def test_a_removed_manager_and_an_old_password_stay_out(folder):
    with box_on(folder) as box:
        for name in ("sam", "kim"):
            box.add_login(name, "manager")
        owner, sam, kim, kims_phone = map(box.signed_in, ("owner", "sam", "kim", "kim"))
        backup, phone = back_up(folder), box.browser(like=kims_phone)
        owner.submit("/console/logins/remove", name="sam")
        kims_phone.submit("/sign-out")
        owner.submit("/console/password", old=PASSWORD, password="new words 1", again="new words 1")
    said = restore(backup, folder)
    with box_on(folder) as box:
        assert [box.knows(one) for one in (sam, phone, kim, owner)] == [False, False, True, True]
        for name in ("owner", "sam"):
            assert box.browser().post("/sign-in", name=name, password=PASSWORD).status_code == 422
        assert "To review" not in box.browser(like=owner).text("/console")
    assert "the removal of the login sam\n  the new password of owner" in said


def test_a_newer_backup_ends_what_an_older_one_had_let_back_in(folder, tmp_path):
    with box_on(folder) as box:
        stolen = box.pair("T1", "tablet")
        box.add_login("sam", "manager")
        older = back_up(folder, "older.zip")
        run("device", "revoke", "T1", "--data", folder)
        box.signed_in().submit("/console/logins/remove", name="sam")
    restore(older, card := tmp_path / "card")
    restore(back_up(folder), card)
    with box_on(card) as box:
        assert not box.lets_in(stolen)
        assert box.rows("SELECT name FROM logins") == [("owner",)]


def test_an_allergen_added_since_stays_and_the_rest_of_the_menu_goes_back(folder):
    with box_on(folder) as box:
        box.import_menu(MEALS)
        backup = back_up(folder)
        box.import_menu(MEALS.replace("12.00", "99.00").replace("Wrap + Fries", "Wrap + Satay"))
        box.set_allergens("burger", "sesame")
        box.set_allergens("wrap", "egg")
    said = restore(backup, folder)
    with box_on(folder) as box:
        menu = box.menu()
        assert "burger" not in str(box.new_device("T", "tablet").poll(exclude="sesame")[1])
    assert menu.items["burger"].price == 1200
    assert menu.allergens["burger"] == {"gluten", "milk", "sesame"}
    assert menu.allergens["wrap-meal"] == {"egg", "peanut"}
    assert "sesame in Burger" in said


def test_an_allergen_added_to_a_choice_since_stays_even_if_the_choice_has_gone(folder):
    def offer(box, **choices):
        listed = [{"name": name, "allergens": has} for name, has in choices.items()]
        options = [{"name": "Dip", "choices": listed}]
        box.new_device("office", "manager").patch("/v1/items/fries", options=options)

    with box_on(folder) as box:
        box.import_menu(MEALS)
        offer(box, Mayo=[], Pesto=[])
        backup = back_up(folder)
        offer(box, Mayo=["egg"], Pesto=["tree nut"])
        offer(box, Mayo=["egg"])
    said = restore(backup, folder)
    with box_on(folder) as box:
        assert [c.allergens for c in box.menu().choices.values()] == [("egg",), ("tree_nut",)]
    assert "egg in Mayo (Dip)" in said


def test_a_dish_with_a_new_id_keeps_its_allergens_and_its_sales(folder):
    with box_on(folder) as box:
        box.import_orders(export := "Order,Date,Item,Price\n1,2020-01-01,Burger,12")
        backup = back_up(folder)
        rows = (f"{number},{row}" for number, row in enumerate(MENU.splitlines()[1:], 100))
        box.import_menu("\n".join(["Id,Category,Name,Price", *rows]))
        box.set_allergens("100", "sesame")
        dine(box.new_device("T", "tablet"), "1", [line("100")])
        box.import_orders(f"{export}\n2,2020-01-01,Burger,12")
    restore(backup, folder)
    with box_on(folder) as box:
        assert box.menu().allergens["burger"] == {"sesame"}
        assert box.rows("SELECT item, amount FROM session_lines") == [("burger", 1200)]
        assert box.rows("SELECT item, amount FROM order_lines") == [("burger", 1200)] * 2
        assert box.rows("SELECT 1 FROM order_copies WHERE doubt NOT NULL") == []
        assert box.rows("SELECT 1 FROM orders WHERE by_manager NOT NULL") == []


def test_acknowledged_sales_stay_with_their_revisions_and_what_was_shown(folder):
    with box_on(folder) as box:
        tablet, till = box.new_device("T1", "tablet"), box.new_device("Till", "board")
        first = dine(tablet, "1")
        till.upload("orders", order("1", ["burger", "cola"]))
        backup = back_up(folder)
        box.import_menu(MENU.replace("12.00", "13.00"))
        with box.db.write() as tx:
            experiments_sql.start(tx, BoardExperiment(BoardShares(model=1, popular=1)))
        later = box.new_device("T2", "tablet")
        sent = [first | {"revision": 1, "lines": []}, dine(tablet, "2", [line("burger")])]
        tablet.upload("sessions", sent[0])
        seated = later.poll("open")[0]
        till.suggest("burger", order="2")
        till.upload("orders", order("1", ["cola"], revision=1), order("2", ["wrap"]))
    said = restore(backup, folder)
    with box_on(folder) as box:
        assert box.device(token_of(tablet)).upload("sessions", *sent) == ["duplicate"] * 2
        record = session("open", seated, [line("burger")])
        assert box.device(token_of(later)).upload("sessions", record) == ["stored"]
        assert (box.totals("sessions")[1], box.totals("orders")) == (2 * 1300, (2, 400 + 800))
        assert box.rows("SELECT count(arm) FROM sessions") == [(3,)]
        assert box.rows("SELECT number, period FROM cars") == [("2", 4)]
        assert box.rows("SELECT kind FROM superseded ORDER BY 1") == [("order",), ("session",)]
        assert box.menu().items["burger"].price == 1200
        assert box.rows("PRAGMA foreign_key_check") == []
    assert "2 sessions uploaded or corrected\n  2 orders" in said


def test_a_managers_void_stays(folder):
    with box_on(folder) as box:
        dine(box.new_device("T1", "tablet"), "1")
        box.import_orders("Order,Date,Item,Price\n9,2020-01-01,Steak,25")
        backup, owner = back_up(folder), box.signed_in()
        for page in ("session?device=1&id=1", "order?number=9&day=2020-01-01"):
            Form(owner, f"/console/sales/{page}", "/console/sales/void").send(reason="A test")
        assert box.totals("sessions") == box.totals("orders") == (0, 0)
    restore(backup, folder)
    with box_on(folder) as box:
        assert box.totals("sessions") == box.totals("orders") == (0, 0)


def test_later_imports_stay_with_their_voids_and_an_undone_one_stays_out(folder):
    with box_on(folder) as box:
        box.import_orders("Order,Date,Item,Price\n1,2019-01-01,Steak,999")
        backup = back_up(folder)
        maitre("imports", "undo", "1", "--data", folder)
        box.import_orders("Order,Date,Item,Price\n8,2020-01-01,Soup,5\n9,2020-01-01,Steak,25")
        page = "/console/sales/order?number=9&day=2020-01-01"
        Form(box.signed_in(), page, "/console/sales/void").send(reason="A test")
    said = restore(backup, folder)
    with box_on(folder) as box:
        assert box.totals("orders") == (1, 500)
    assert re.search(r"the undoing of \S+\n  the import of ", said)
    restore(shutil.copytree(folder, later := folder.with_name("later")), folder)
    restore(backup, card := folder.with_name("card"))
    restore(later, card)
    for place in (folder, card):
        with box_on(place) as box:
            assert box.totals("orders") == (1, 500)


@pytest.mark.parametrize("is_held_in_the_backup", [True, False])
def test_decisions_on_held_back_orders_stay(folder, is_held_in_the_backup):
    with box_on(folder) as box:
        hours, backup = range(10, 14), back_up(folder)
        sent = (order(str(n), ["cola"], at=f"2026-03-02T{n}:00:00") for n in hours)
        box.new_device("Till", "board").upload("orders", *sent)
        rows = (f"{n},2026-03-02 {n}:00,Burger,{n}" for n in hours)
        box.import_orders("\n".join(["Order,Date,Item,Price", *rows]))
        if is_held_in_the_backup:
            backup = back_up(folder)
        waiting = box.rows("SELECT serial FROM order_copies WHERE doubt NOT NULL ORDER BY number")
        for (serial,), decision in zip(waiting, ("keep", "replace", "add"), strict=False):
            run("imports", "held", str(serial), "--decide", decision, "--data", folder)
    restore(backup, folder)
    with box_on(folder) as box:
        status = box.new_device("Office", "manager").get("/v1/status")
    assert status["orders"] == {"count": 5, "revenue": 3 * 400 + 1100 + 1200}
    assert status["held"] == {"count": 1, "revenue": 1300}


def test_a_served_ticket_does_not_wait_again_and_a_new_one_is_not_lost(folder):
    with box_on(folder) as box:
        tablet, staff = box.new_device("T1", "tablet"), box.new_device("Pass", "staff")
        tablet.call("POST", "/v1/tickets", {"id": "a", "kind": "bill", "lines": []})
        backup = back_up(folder)
        staff.put("/v1/tickets/1", done=True)
        tablet.call(
            "POST",
            "/v1/tickets",
            {"id": "b", "kind": "allergy", "lines": [], "exclude": ["peanut"]},
        )
    restore(backup, folder)
    with box_on(folder) as box:
        listed = box.device(token_of(staff)).get("/v1/tickets")["tickets"]
    assert [ticket["kind"] for ticket in listed if not ticket["done"]] == ["allergy"]


def test_a_box_whose_clock_is_ahead_goes_on_correcting_it(folder, monkeypatch):
    monkeypatch.setattr("edge.core.clock.is_synchronised", lambda: False)
    backup, true_time = back_up(folder), now() - timedelta(days=3)
    with box_on(folder) as box:
        till = box.new_device("Till", "board")
        for device in (till, box.new_device("Other till", "board")):
            device.upload("orders", order("1", at=f"{true_time}"), sent_at=f"{true_time}")
        eventually(lambda: box.rows("SELECT 1 FROM restaurant WHERE clock_behind_s < 0"))
    restore(backup, folder)
    with box_on(folder) as box:
        box.device(token_of(till)).upload("orders", order("2"))
        [(at,)] = box.rows("SELECT at FROM orders WHERE id = '2'")
    assert abs(datetime.fromisoformat(at) - true_time) < timedelta(hours=1)


@pytest.mark.slow
def test_two_copies_that_diverged_keep_the_sales_of_both(folder, tmp_path):
    with box_on(folder) as box:
        token = box.pair("T1", "tablet")
    other = shutil.copytree(folder, tmp_path / "other")
    for place, name, price in ((folder, "Here", 100), (other, "There", 2000)):
        with box_on(place) as box:
            box.import_menu(MENU.replace("4.00", f"{price / 100}"))
            dine(box.new_device(name, "tablet"), "own", [line("cola")])
            dine(box.device(token), "same", [line("cola")])
    restore(back_up(other), folder)
    with box_on(folder) as box:
        sold = box.rows("SELECT name, revenue FROM sessions JOIN devices ON devices.id = device")
        shown = box.rows(
            """SELECT count(DISTINCT menu) FROM sessions JOIN sequences
               ON sequences.id = sequence_id AND session = sessions.id GROUP BY revenue"""
        )
        assert box.rows("SELECT count(DISTINCT menu), count(*) FROM sequences") == [(2, 4)]
    assert sorted(sold) == [("Here", 100), ("T1", 100), ("T1", 2000), ("There", 2000)]
    assert shown == [(1,), (1,)]


def test_an_upload_that_arrives_just_before_the_swap_is_kept(folder, monkeypatch):
    with box_on(folder) as box:
        backup, exclusively = back_up(folder), swapping.exclusively

        def upload_and_lock(place):
            dine(box.new_device("Late", "tablet"), "1")
            box.new_device("Till", "board").upload("orders", order("1"))
            return exclusively(place)

        with monkeypatch.context() as patch:
            patch.setattr(swapping, "exclusively", upload_and_lock)
            restore(backup, folder)
    with box_on(folder) as box:
        assert (box.totals("sessions"), box.totals("orders")) == ((1, 100), (1, 1200))


def test_undoing_a_restore_loses_no_sale_from_before_or_after_it(folder):
    with box_on(folder) as box:
        backup = back_up(folder)
        box.import_menu(MENU.replace("12.00", "13.00"))
        box.import_orders("Order,Date,Item,Price\n9,2020-01-01,Steak,25")
        dine(tablet := box.new_device("T1", "tablet"), "before")
    restore(backup, folder)
    with box_on(folder) as box:
        dine(box.device(token_of(tablet)), "after")
    restore(folder / "set-aside-1", folder)
    with box_on(folder) as box:
        assert (box.totals("sessions"), box.totals("orders")) == ((2, 200), (1, 2500))
        assert box.menu().items["burger"].price == 1300


@pytest.mark.parametrize("has_spare", [True, False])
def test_a_restore_over_a_damaged_database_keeps_what_can_be_read(folder, has_spare):
    with box_on(folder) as box:
        stolen, backup = box.pair("T1", "tablet"), back_up(folder)
        run("device", "revoke", "T1", "--data", folder)
        dine(box.new_device("T2", "tablet"), "1")
    if not has_spare:
        shutil.rmtree(folder / "spare")
    zero(folder, pages_of(folder, "sessions_by_time"))
    restore(backup, folder)
    with box_on(folder) as box:
        assert (box.lets_in(stolen), box.totals("sessions")) == (False, (1, 100))


def test_another_restaurants_sales_and_devices_are_never_mixed_in(folder, tmp_path):
    run("init", "--currency", "JPY", "--timezone", "Asia/Tokyo", "--data", other := tmp_path / "b")
    with box_on(folder) as box:
        dine(tablet := box.new_device("T1", "tablet"), "1")
    said = restore(back_up(other), folder)
    with box_on(folder) as box:
        assert (box.lets_in(token_of(tablet)), box.totals("sessions")) == (False, (0, 0))
    assert "Nothing was kept of the database that was here, since it is another" in said


def test_a_failed_upgrade_goes_back_over_a_database_that_it_cannot_read(folder):
    backup = back_up(folder)
    with closing(sqlite3.connect(folder / "maitre.db")) as tx, tx:
        tx.execute("UPDATE _sqlite_migrations SET name = 'format_99' WHERE name = 'format_1'")
    assert "since a newer Maitre wrote it" in restore(backup, folder)
    with box_on(folder) as box:
        assert "burger" in box.menu().items


@pytest.mark.slow
def test_a_blank_card_ends_all_sign_ins_and_asks_for_a_review_until_it_is_confirmed(
    folder, tmp_path
):
    with box_on(folder) as box:
        token, before = box.pair("Table 7", "tablet"), box.signed_in()
        box.set_allergens("burger", "sesame")
    said = restore(back_up(folder), card := tmp_path / "card")
    with box_on(card) as box:
        assert (box.knows(before), box.lets_in(token)) == (False, True)
        assert "Review the devices, logins and allergens" in box.signed_in().text("/console")
    restore(back_up(folder), card)
    with box_on(card) as box:
        page = (owner := box.signed_in()).text("/console/review")
        assert all(words in page for words in ("Table 7", "owner", "Burger Sesame"))
        Form(owner, "/console/review", "/console/review").send()
        assert "Review the" not in owner.text("/console") + owner.text("/console/health")
    assert "Everyone is signed out" in said
