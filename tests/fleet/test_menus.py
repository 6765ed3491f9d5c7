"""Head office's menu, rules and experiments at its stores, through a real broker."""

import json
from datetime import timedelta

import pytest

from edge import sample
from edge.core import clock
from edge.experiments import service as experiments
from edge.experiments.model.arms import MenuExperiment, MenuShares
from edge.fleet import signing
from edge.fleet.member.download import Download
from edge.fleet.office import drafting
from edge.fleet.office.drafting import LEFT_OUT, Place
from edge.fleet.office.rollout import Stage
from edge.menu import editing
from edge.menu.model.edits import dishes
from edge.menu.model.rules import CategoryEdit, ItemEdit, Pin, Until
from tests.fleet.chain import SAMPLE, Shop, refused, run
from tests.support import eventually

MENU = """Category,Name,Price,Allergens
Mains,Burger,12.00,gluten
Mains,Wrap,8.00,none
Sides,Fries,3.00,none
"""
OWN = MENU.replace("12.00", "11.00").encode()


def costing(burger):
    return MENU.replace("12.00", burger)


def prices(shop):
    return {id: item.price for id, item in shop.menu().items.items()}


def failure(shop, method, path, **body):
    answer = shop.client.http.open(path, method=method, data=json.dumps(body))
    assert answer.status_code == 422, answer.text
    return answer.text


@pytest.fixture
def shop(chain):
    shop = chain.shop("a", menu=OWN).start()
    chain.send_menu(MENU)
    shop.comes_to_charge("burger", 1200)
    return shop


def test_a_first_menu_replaces_the_files_dishes_and_keeps_all_that_is_the_stores_own(chain):
    shop = chain.shop(
        "a", menu=b"Category,ID,Name,Price,Allergens\nOld,7,Burger,9,soy\nOld,8,Stew,6,\n"
    ).start()
    shop.client.call("POST", "/v1/items", {"name": "Pie", "category": "Specials", "price": 700})
    shop.client.upload("orders", {"id": "1", "lines": [{"item": "7", "quantity": 1}]})
    shop.client.set_available("7", False)

    assert "this is the first menu" in chain.send_menu(MENU)
    shop.comes_to_charge("burger", 1200)
    assert prices(shop) == {"burger": 1200, "wrap": 800, "fries": 300, "pie": 700}
    assert shop.menu().allergens["burger"] == {"gluten", "soy"}
    assert shop.appliance.config.current.availability().sold_out == {"burger"}
    assert shop.rows("SELECT item FROM order_lines") == [("burger",)]
    assert shop.rows("SELECT who FROM changes ORDER BY serial DESC")[0] == ("Head office",)


def test_a_store_that_has_only_joined_gets_the_menu_with_its_photos_and_options(chain, monkeypatch):
    shop, fetched, take = chain.shop("a", menu=OWN), [], Download.take
    chain.send_menu(sample.MENU)
    monkeypatch.setattr(
        Download,
        "take",
        lambda d, link, m: (
            fetched.append(len(m.payload) * ("/chunks/" in m.topic)) or take(d, link, m)
        ),
    )
    shop.start().comes_to_charge("cheeseburger", 820)
    assert shop.menu().categories == chain.edit(lambda editor: editor.menu.categories)
    photo = shop.menu().items["cheeseburger"].photo
    assert shop.client.http.get(f"/v1/photos/{photo}").data.startswith(b"\xff\xd8")

    at_first = sum(fetched)
    chain.edit(lambda e: editing.save(e, dishes.change(e.menu, "cheeseburger", price=850)))
    assert "Cheeseburger, price: GBP 8.20 -> GBP 8.50" in chain.send_menu()
    shop.comes_to_charge("cheeseburger", 850)
    assert sum(fetched) - at_first < at_first / 50


def test_a_store_is_refused_what_head_office_holds_and_is_free_again_when_it_leaves(chain, shop):
    assert "head office sets the price of Burger" in failure(
        shop, "PATCH", "/v1/items/burger", price=1
    )
    assert "sets the allergens of Burger" in failure(
        shop, "PATCH", "/v1/items/burger", allergens=[]
    )
    assert "mark it sold out instead" in failure(shop, "DELETE", "/v1/items/wrap")
    with refused("head office sets the price of Wrap"):
        shop.import_menu(MENU.replace("8.00", "9.00"))
    shop.client.patch("/v1/items/burger", allergens=["gluten", "egg"], description="Ours", cost=300)
    chain.send_menu(costing("12.50"))
    shop.comes_to_charge("burger", 1250)
    burger = shop.menu().items["burger"]
    assert (burger.allergens, burger.description, burger.cost) == (("egg", "gluten"), "Ours", 300)

    shop.run("fleet", "leave")
    assert shop.client.patch("/v1/items/burger", price=1)["price"] == 1


def test_rules_and_experiments_go_down_and_a_store_keeps_its_own_while_they_are_open(chain, shop):
    def rules():
        return shop.appliance.config.current.rules

    def shares():
        return shop.appliance.periods.current.menu.experiment.arms.in_use()

    def start(editor, **arms):
        experiments.start(
            editor.tx, "owner", MenuExperiment(MenuShares(**arms)).settled(), editor.now
        )

    assert shop.rows("SELECT count(*) FROM periods") == [(3,)]  # the first menu started none
    shop.appliance.edit("chef", lambda e: e.edit_item("wrap", ItemEdit(pin=Pin(1))))
    chain.edit(
        lambda e: (
            e.edit_category("sides", CategoryEdit(hours=("11:00-23:00",))),
            start(e, owner=1, choice=1),
        )
    )
    chain.edit(lambda e: e.sell_out("fries", Until.FURTHER_NOTICE))
    chain.send_menu()
    eventually(lambda: shares() == {"owner": 0.5, "choice": 0.5} and rules().categories)
    assert list(rules().items) == ["wrap"]

    shop.client.put("/v1/experiments/menu", arms={"owner": 1})
    chain.edit(lambda e: start(e, owner=1, choice=3))
    chain.send_menu(costing("12.10"))
    shop.comes_to_charge("burger", 1210)
    assert shares() == {"owner": 1}

    chain.edit(lambda e: drafting.set_open_settings(e, frozenset()))
    chain.send_menu()
    eventually(lambda: shares() == {"owner": 0.25, "choice": 0.75} and not rules().items)
    assert "head office sets" in failure(shop, "PUT", "/v1/experiments/menu", arms={"owner": 1})
    with refused("head office sets the rules of Wrap"):
        shop.appliance.edit("chef", lambda e: e.edit_item("wrap", ItemEdit(pin=Pin(1))))
    shop.client.set_available("wrap", False)


def test_regions_and_stores_have_their_own_prices_and_can_be_sent_to_alone(chain):
    shops = [chain.shop(id, menu=OWN) for id in "abc"]
    for shop in shops[:2]:
        shop.run("settings", "--region", "North East")
    a, b, c = (shop.start() for shop in shops)
    chain.send_menu(MENU)
    for shop in shops:
        chain.hears(shop.id, "release 1 serving")
    chain.edit(
        lambda e: drafting.vary(
            e, Place("region", "north-east"), {"burger": 1300, "wrap": LEFT_OUT}
        )
    )
    chain.edit(lambda e: drafting.vary(e, Place("store", "b"), {"burger": 1400}))
    said = chain.send_menu(MENU.replace("3.00", "3.50"), "--region", "north east")
    assert "Wrap, in region north-east, price: as usual -> left out" in said
    assert "for a, b." in said
    b.comes_to_charge("burger", 1400)
    a.comes_to_charge("burger", 1300)
    assert (prices(a), prices(c)["fries"]) == ({"burger": 1300, "fries": 350}, 300)

    chain.send_menu(None, "--stores", "c")
    c.comes_to_charge("fries", 350)
    assert prices(c)["burger"] == 1200
    with refused("the regions are: north-east"):
        chain.send_menu(None, "--region", "south")


def test_a_menu_starts_on_its_business_day_with_no_broker_and_its_allergens_at_once(
    chain, shop, monkeypatch
):
    late, settings = chain.shop("b", menu=OWN), shop.appliance.settings
    day = settings.business_day(clock.now()) + timedelta(days=20)
    chain.send_menu(costing("13.00").replace("8.00,none", "8.00,egg"), "--from", day)
    late.start().comes_to_charge("burger", 1200)  # what it missed runs meanwhile
    chain.hears("a", f"release 2 ready: it starts on {day}")
    assert (prices(shop)["burger"], shop.menu().allergens["wrap"]) == (1200, {"egg"})

    chain.broker.kill()
    late.stop()
    for early_s, price in ((3600, 1200), (-1, 1300)):
        shop.stop()
        moment = settings.start_of(day) - timedelta(seconds=early_s)
        monkeypatch.setattr("edge.core.clock.now", lambda moment=moment: moment)
        shop.start().appliance.fleet.start_due_menu()
        assert prices(shop)["burger"] == price


def test_a_menu_for_now_says_that_it_calls_off_the_one_that_waits(chain, shop):
    day = clock.now().date() + timedelta(days=5)
    chain.send_menu(costing("13.00"), "--from", day)
    said = chain.send_menu(None)
    assert "GBP 12.00 -> GBP 13.00" in said
    assert f"was to start on {day}" in said
    chain.hears("a", "release 3 serving")
    with refused("has passed"):
        chain.send_menu(None, "--from", "2020-01-01")


def test_a_rollback_of_the_menu_and_a_new_key_leave_the_model_alone(chain, shop, trusting):
    shop.stop()
    other = chain.shop("b").start()
    chain.send_menu(sample.MENU, "--stores", "b")
    chain.publish(SAMPLE, ["b"])
    other.comes_to_serve(SAMPLE)
    chain.send_menu(costing("15.00"), "--overwrite", "--stores", "a")
    signing.generate(new := chain.folder / "new")
    chain.run("rotate", "--key", chain.keys / "signing.key", "--to", new / "signing.key")
    shop.start().comes_to_charge("burger", 1500)

    assert "release 5, menu" in chain.run("rollback", "--menu", "--key", new / "signing.key")
    shop.comes_to_charge("burger", 1200)
    assert chain.view("b").running.model == SAMPLE.id
    assert "cheeseburger" in prices(other)


def test_a_staged_menu_that_a_store_refuses_reaches_no_other(chain, shop):
    other = chain.shop("b", menu=OWN).start()
    for id in "ab":
        chain.hears(id, "release 1 serving")
    shop.client.call(
        "POST",
        "/v1/items",
        {
            "name": "Pie",
            "category": "Mains",
            "price": 1,
            "options": [
                {
                    "name": "Top",
                    "min": 0,
                    "max": 1,
                    "choices": [{"id": "soup", "name": "Soup", "price": 0}],
                }
            ],
        },
    )
    with refused("release 2 halted, because it failed at a: .*has the id 'soup'.*rollback --menu"):
        chain.send_menu(costing("13.00") + "Sides,Soup,4.00,none\n", "--first", "a", "--soak", 0)
    assert [prices(each)["burger"] for each in (shop, other)] == [1200, 1200]

    chain.send_menu(costing("13.00"), "--first", "a", "--soak", 0)
    other.comes_to_charge("burger", 1300)
    assert [release.stage for release in chain.releases()] == [Stage.OPEN, Stage.HALTED, Stage.OPEN]


def test_the_broker_holds_only_the_current_parts_and_gets_back_any_that_it_loses(chain):
    shop = chain.shop("a", menu=OWN)
    chain.send_menu(sample.MENU)
    photos = [topic for topic, data in chain.broker.retained().items() if data[:2] == b"\xff\xd8"]
    chain.broker.put({photos[0]: b""})
    with chain.collecting():
        shop.start().comes_to_charge("cheeseburger", 820)
    chain.send_menu(MENU, "--overwrite")
    assert len(chain.broker.retained("maitre/v1/all/chunks/#")) == 5  # with the photo of Fries


def test_a_restored_store_takes_the_latest_menu_again(chain, shop, tmp_path):
    shop.run_job("backup", "--out", backup := tmp_path / "backup.zip")
    chain.send_menu(costing("13.00"))
    shop.comes_to_charge("burger", 1300)
    shop.stop()
    shop.run_job("restore", backup, "--replace")
    shop = Shop(chain, "a", shop.folder)
    assert prices(shop)["burger"] == 1200
    shop.start().comes_to_charge("burger", 1300)


def test_head_office_stays_head_office_once_it_has_a_menu(chain, shop):
    chain.hears("a", "release 1 serving")
    assert "(head office, 1 store)" in run("status", "--data", chain.office.folder)


def test_a_clash_with_the_consoles_edit_sends_nothing(chain, shop):
    chain.edit(lambda e: editing.save(e, dishes.change(e.menu, "burger", price=1500)))
    with refused("nothing was sent"):
        chain.send_menu(costing("13.00"))
    assert len(chain.releases()) == 1
    chain.send_menu(costing("13.00"), "--clashes", "file")
    shop.comes_to_charge("burger", 1300)


def test_a_store_in_another_currency_gets_only_the_dishes_that_have_a_price_in_it(chain):
    with refused("give the menu's with --currency"):
        chain.send_menu(MENU)
    chain.send_menu(
        MENU.replace("Allergens", "Allergens,Cost").replace("gluten", "gluten,4"),
        "--currency",
        "eur",
    )
    shop = chain.shop("a", menu=OWN).start()
    chain.hears("a", "refused: its prices are like EUR 0.00, and this store's like GBP 0.00")
    assert prices(shop)["burger"] == 1100

    pounds = shop.appliance.settings.currency
    chain.edit(lambda e: drafting.vary(e, Place("store", "a"), {"burger": 1050}, pounds))
    assert "At a, these have no price in its currency: Wrap" in chain.send_menu()
    shop.comes_to_charge("burger", 1050)
    assert [(item.id, item.cost) for item in shop.menu().items.values()] == [("burger", None)]
