"""Each record reaches head office once, as it last stood, and only with the owner's consent."""

import json
import sqlite3
import time
from contextlib import closing
from datetime import timedelta

import msgspec
import pytest

from edge.core.errors import BadInput
from edge.core.settings import now
from edge.fleet import topics
from edge.fleet.link import Link
from edge.fleet.office import baskets, collected
from edge.fleet.office.database import Office
from edge.fleet.records import Batch, Record, SessionRecord, StoreProfile
from edge.fleet.topics import Leaf
from edge.sales.sql.outbox import Kind
from tests.fleet.chain import SAMPLE, Shop, run
from tests.support import (
    MENU,
    PASSWORD,
    Browser,
    bytes_in,
    copy_folder,
    eventually,
    line,
    maitre,
    order,
    session,
)

EXPORT = "Order,Date,Item,Price\n1,2026-03-01 12:00,Burger,12.00\n1,2026-03-01 12:00,Pie,3.00\n"
PROFILE = StoreProfile("GBP", 2, "Europe/London", 4, None, None)


def drained(shop):
    eventually(lambda: shop.waiting == 0)


def test_nothing_but_health_goes_up_until_the_owner_switches_it_on(chain):
    shop = chain.shop("a", menu=MENU).start()
    shop.add_login("owner", "manager")
    (owner := Browser(shop.app)).submit("/sign-in", name="owner", password=PASSWORD)
    with chain.collecting():
        shop.client.upload("orders", order("1"))
        eventually(lambda: "Connected to head office as a" in owner.text("/console/health"))
        assert "stay here" in owner.text("/console/health")
        assert eventually(lambda: chain.view("a")).orders == shop.waiting == 0
        assert "go to head office" in owner.submit("/console/share", on="true")
        eventually(lambda: chain.view("a").orders == 1)
        drained(shop)
        owner.submit("/console/share")
        shop.client.upload("orders", order("2"))
        assert shop.waiting == 0


def test_a_record_waits_for_head_office_and_not_just_for_the_broker(chain):
    shop = chain.shop("a", "--share", menu=MENU).start()
    shop.client.upload("orders", order("1"))
    waiting = shop.waiting
    eventually(lambda: "is `maitre fleet collect` running?" in chain.run("status"))
    assert shop.waiting == waiting > 0
    with chain.collecting():
        drained(shop)
    assert [one.id for one in chain.orders_of("a")] == ["1"]


def test_corrections_replace_and_undone_imports_go(chain):
    shop = chain.shop("a", "--share", menu=MENU).start()
    with chain.collecting():
        shop.import_orders(EXPORT)
        shop.client.upload("orders", order("7", ["burger", "cola"]))
        shop.client.upload("sessions", session("s"))
        drained(shop)
        assert sorted(one.revenue for one in chain.orders_of("a")) == [1500, 1600]
        shop.client.upload("orders", order("7", ["cola"], revision=2))
        shop.client.upload("sessions", session("s", lines=[line("soup")], revision=2))
        drained(shop)
        shop.run("fleet", "share", "off")
        shop.run_job(
            "imports", "undo", json.loads(shop.run_job("imports", "list", "--json"))[0]["id"]
        )
        shop.run("fleet", "share", "on")
        drained(shop)
    assert [one.revenue for one in chain.orders_of("a")] == [400]
    with chain.office.read() as tx:
        (stored,) = collected.newest_first(tx, "a", Kind.SESSION, SessionRecord)
    assert [line.item for line in stored.lines] == ["soup"]


def test_head_office_trains_on_what_the_stores_would(chain):
    shops = [chain.shop(id, "--share", menu=MENU).start() for id in "ab"]
    shops[1].run("settings", "--region", "north")
    with chain.collecting():
        for number, shop in enumerate(shops):
            shop.import_orders(EXPORT)
            at = f"2026-03-0{number + 2}T23:30"
            shop.client.upload("orders", order("2", ["wrap", "cola"], at=at, weather="rain"))
            shop.client.upload("orders", order("3", abandoned=True))
            drained(shop)
            shop.import_menu("Category,Id,Name,Price\nMains,B1,Burger,12\nMains,W1,Wrap,8\n")
            drained(shop)
    there, here = (
        baskets.in_folders(*f)
        for f in ([shops[0].folder, [shops[1].folder]], [chain.office.folder])
    )
    assert list(here.baskets) == list(there.baskets)
    assert len(here.baskets) == 4
    assert here.menu.items.keys() == there.menu.items.keys() == {"B1", "W1"}
    with pytest.raises(BadInput, match="'a' is given twice"):
        baskets.in_folders(chain.office.folder, [shops[0].folder])


def test_a_batch_that_comes_again_cannot_undo_a_later_one(chain):
    old, new = (
        Batch(id, number, PROFILE, (Record("order", "k", msgspec.Raw(id.encode())),))
        for number, id in ((1, "1"), (2, "2"))
    )
    with chain.office.write() as tx:
        receipts = [collected.take(tx, "a", batch) for batch in (old, new, old, new)]
        assert [tuple(row) for row in tx.execute("SELECT key, body FROM records")] == [("k", b"2")]
    assert [(one.is_stored, one.last_number) for one in receipts[1:]] == [
        (True, 1),
        *[(False, 2)] * 2,
    ]


def test_a_store_put_back_to_an_older_backup_loses_no_new_record(chain):
    shop = chain.shop("a", "--share", menu=MENU)
    with (
        shop.db.read() as tx,
        closing(sqlite3.connect(":memory:")) as backup,
        chain.collecting(),
    ):
        tx.conn.backup(backup)
        shop.start().client.upload("orders", order("1"))
        drained(shop)
        shop.stop()
        with closing(sqlite3.connect(shop.folder / "maitre.db")) as live:
            backup.backup(live)
        shop.start().client.upload("orders", order("2"))
        drained(shop)
    assert sorted(one.id for one in chain.orders_of("a")) == ["1", "2"]


def test_nonsense_from_one_store_stops_nothing(chain):
    shop = chain.shop("a", "--share", menu=MENU).start()
    with chain.collecting():
        drained(shop)  # so head office is listening
        health = eventually(lambda: chain.broker.retained(topics.of("a", Leaf.HEALTH)))
        said = json.loads(*health.values())
        said["vitals"] |= {"software": "\x1b[2J\n1", "clock": "9999-12-31T23:59:59-23:00"}
        said["vitals"] |= {"last_upload": "0001-01-01T00:00:00+23:00"}
        odd = [Record(kind, "k", msgspec.Raw(b"[[]]")) for kind in (*Kind, "new")]
        with Link(chain.broker.as_user("b"), "b") as link:
            for leaf in (Leaf.HEALTH, Leaf.PRESENCE, Leaf.RECORDS):
                for payload in (b"", b"\xff", b"[" * 100_000, b"{}", b'{"number": 1e999}'):
                    link.publish(topics.of("b", leaf), payload)
            link.publish(topics.of("b", Leaf.HEALTH), json.dumps(said).encode(), retain=True)
            link.publish(
                topics.of("b", Leaf.RECORDS), msgspec.json.encode(Batch("x", 1, PROFILE, odd))
            )
            link.flush()
        shop.client.upload("orders", order("1"))
        eventually(lambda: chain.orders_of("a") and chain.view("b").orders)
    assert "\x1b" not in (table := chain.run("status"))
    assert " [2J 1" in table
    assert baskets.in_folders(chain.office.folder).stores == {"a"}


def test_stores_verdicts_are_pooled(chain):
    shops = [chain.shop(id, "--share", menu=MENU).start() for id in "ab"]
    for shop in shops:
        shop.client.put("/v1/experiments/board", arms={"none": 1, "popular": 1})
        for start in range(0, 300, 100):
            cars = [
                (str(n), shop.client.suggest(order=str(n))[1]) for n in range(start, start + 100)
            ]
            sold = (order(id, ["steak", *["cola"] * bool(shown)]) for id, shown in cars)
            shop.client.upload("orders", *sold)
    with chain.collecting():
        for shop in shops:
            drained(shop)
    (pooled,) = json.loads(chain.run("status", "--json"))["verdicts"]
    assert pooled["percent"]["estimate"] == pytest.approx(100 * 4 / 25, abs=0.2)
    assert "`popular`: better than no suggestions; order value +1" in (table := chain.run("status"))
    assert "on 600 cars in 2 stores" in table


def test_a_restored_copy_stays_off_the_broker_until_it_joins_and_then_the_old_box_does(chain):
    old = chain.shop("a", "--share", menu=MENU).start()
    eventually(lambda: (view := chain.view("a")) and view.online)
    old.stop()
    new = Shop(chain, "a", copy_folder(old.folder, chain.folder / "restored")).start()
    old.start()
    assert new.appliance.fleet.agent is None
    assert "copied or moved" in new.run("status")

    new.join()
    eventually(lambda: old.appliance.fleet.membership.is_ousted)
    assert old.start().appliance.fleet.agent is None
    assert "another box has since joined" in old.run("status")
    with chain.collecting():
        old.client.upload("orders", order("old"))
        new.client.upload("orders", order("new"))
        drained(new)
    assert ([one.id for one in chain.orders_of("a")], chain.view("a").online) == (["new"], True)


def test_the_box_that_joined_last_keeps_the_id_whichever_starts_first(chain):
    old, new = chain.shop("a"), chain.shop("a", name="new").start()
    eventually(lambda: (view := chain.view("a")) and view.online)
    old.start()
    eventually(lambda: old.appliance.fleet.membership.is_ousted)
    assert not new.appliance.fleet.membership.is_ousted


def test_under_a_new_id_no_sale_is_sent_twice(chain):
    shop = chain.shop("a", "--share", menu=MENU).start()
    with chain.collecting():
        shop.client.upload("orders", order("1"))
        drained(shop)
        shop.id = "b"
        with pytest.raises(BadInput, match="this is store a, and not b"):
            shop.join("--share")
        shop.join("--share", "--take-over")
        shop.start().client.upload("orders", order("2"))
        shop.run("fleet", "share", "on")
        drained(shop)
    assert [[one.id for one in chain.orders_of(id)] for id in "ab"] == [["1"], ["2"]]
    assert baskets.in_folders(chain.office.folder).stores == {"a", "b"}


def test_under_a_new_id_a_change_to_an_older_sale_does_not_send_it_again(chain):
    shop = chain.shop("a", "--share", menu=MENU).start()
    with chain.collecting():
        shop.import_orders("Order,Item,Price\n7,Soup,5\n")
        shop.client.upload("orders", order("1", ["burger", "cola"]), order("2"))
        shop.client.upload("sessions", session("s"))
        drained(shop)
    shop.client.upload("orders", order("unsent"))
    shop.stop()
    shop.id = "b"
    shop.join("--share", "--take-over")
    with chain.collecting():
        for revision in (1, 2):
            shop.start().client.upload(
                "orders", *(order(id, ["cola"], revision=revision) for id in ("1", "unsent"))
            )
            shop.client.upload("sessions", session("s", lines=[line("soup")], revision=revision))
        shop.import_orders("Order,Date,Item,Price\n7,2026-01-05 12:00,Soup,5\n")
        shop.import_menu("SKU,Name,Price\n41,Burger,12\n42,Cola,4\n")
        shop.run("fleet", "share", "on")
        drained(shop)
    assert [(one.id, one.revenue) for one in chain.orders_of("b")] == [("unsent", 400)]
    with chain.office.read() as tx:
        assert list(collected.newest_first(tx, "b", Kind.SESSION, SessionRecord)) == []


def test_head_office_follows_a_decision_and_its_undoing(chain):
    shop = chain.shop("a", "--share", menu=MENU).start()
    with chain.collecting():
        shop.client.upload("orders", order("7", at="2026-01-05T12:00"))
        shop.import_orders("Order,Date,Item,Price\n7,2026-01-05 19:00,Soup,5\n")
        seen = []
        for command in (["held"], ["held", "--all", "--decide", "add"], ["undo", "1"]):
            shop.run_job("imports", *command)
            drained(shop)
            seen.append(sorted(one.revenue for one in chain.orders_of("a")))
    assert seen == [[1200], [500, 1200], [1200]]


def test_a_slow_head_office_gets_no_batch_twice(chain, monkeypatch):
    shop, take, batches = chain.shop("a", "--share", menu=MENU), collected.take, []

    def slowly(tx, store, batch):
        if batch.records:
            batches.append(batch)
            time.sleep(1.5)  # several times the store's patience
        return take(tx, store, batch)

    monkeypatch.setattr(collected, "take", slowly)
    with chain.collecting():
        drained(shop.start())
    assert len(batches) == 1


def test_an_id_that_is_in_use_is_not_taken_by_mistake(chain):
    chain.shop("a").start()
    eventually(lambda: (view := chain.view("a")) and view.online)
    with pytest.raises(BadInput, match="another box is online as store a"):
        chain.shop("a", name="elsewhere")


def test_what_was_collected_into_the_wrong_folder_is_sent_again(chain):
    shop, right = chain.shop("a", "--share", menu=MENU).start(), chain.office
    wrong = chain.cleanup.enter_context(Office(chain.folder / "wrong"))
    for number, chain.office in enumerate((right, wrong, right)):
        with chain.collecting():
            shop.client.upload("orders", order(str(number)))
            drained(shop)
    assert sorted(one.id for one in chain.orders_of("a")) == ["0", "1", "2"]


def test_a_closed_store_is_forgotten_and_its_sales_only_on_request(chain, monkeypatch):
    shop = chain.shop("a", "--share", menu=MENU).start()
    with chain.collecting():
        shop.client.upload("orders", order("1"))
        drained(shop)
    shop.stop()
    monkeypatch.setattr("edge.fleet.office.collected.now", lambda: now() + timedelta(minutes=1))
    monkeypatch.setattr("edge.cli.fleet_status.now", lambda: now() + timedelta(hours=9))
    assert "| heard 9 hr ago " in chain.run("status")
    run("fleet", "forget", "a", "--data", chain.office.folder)
    assert (chain.view("a"), len(chain.orders_of("a"))) == (None, 1)
    run("fleet", "forget", "a", "--sales", "--data", chain.office.folder)
    assert chain.orders_of("a") == []


def test_after_leaving_nothing_connects(chain):
    shop = chain.shop("a", "--share").start()
    eventually(lambda: (view := chain.view("a")) and view.online)
    chain.publish(SAMPLE)
    chain.hears("a", "serving")
    shop.run("fleet", "leave")
    eventually(lambda: not chain.view("a").online)
    assert [str(report) for report in chain.view("a").health.releases] == ["release 1 serving"]
    assert shop.appliance.fleet.agent is shop.appliance.fleet.waiting() is None
    assert "p@ss" not in "".join(shop.dump())
    with pytest.raises(BadInput, match="in no fleet"):
        shop.run("fleet", "share", "on")


def restored(chain, old, how):
    old.run_job("backup", "--out", chain.folder / "backup.zip")
    key = "--recovery-key-file", old.folder / "recovery-key"
    maitre("restore", chain.folder / "backup.zip", how, *key, "--data", chain.folder / "restored")
    return chain.folder / "restored"


def test_a_box_restored_as_the_replacement_takes_over_and_the_old_one_steps_back(chain):
    old = chain.shop("a", "--share", menu=MENU).start()
    with chain.collecting():
        old.client.upload("orders", order("old"))
        drained(old)
        new = Shop(chain, "a", restored(chain, old, "--replace")).start()
        eventually(lambda: old.appliance.fleet.membership.is_ousted)
        new.client.upload("orders", order("new"))
        drained(new)
    assert sorted(one.id for one in chain.orders_of("a")) == ["new", "old"]
    assert "accepts store a" in new.run("doctor")


def test_a_new_store_from_a_backup_leaves_the_old_ones_identity_and_sales_alone(chain):
    old = chain.shop("a", menu=MENU).start()
    old.client.upload("orders", order("old"))
    new = Shop(chain, "b", restored(chain, old, "--new-store")).start()
    assert new.appliance.fleet.membership is None
    assert b"p@ss/word" not in bytes_in([new.db.path])
    new.client.upload("orders", order("new"))
    new.join("--share")
    with chain.collecting():
        drained(new)
    assert [one.id for one in chain.orders_of("b")] == ["new"]
    assert not old.appliance.fleet.membership.is_ousted
