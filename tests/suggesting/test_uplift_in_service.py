"""The `uplift` arm through the API: its log, and how its learner follows the sales."""

import json
import threading

import pytest

from edge.app.appliance import Appliance
from edge.core.settings import Settings, now
from edge.db import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, BoardShares
from edge.impressions.sql import exposures, pruning
from edge.menu.service import Editor
from edge.sales.booking.bulk import undo_import
from edge.sales.correcting import Correction
from edge.sales.sql import orders
from edge.suggesting import uplift_learner
from edge.suggesting.model.ranker import FallbackRanker
from edge.suggesting.model.uplift.slates import Chooser
from edge.suggesting.service import Ask
from edge.system import first_run
from tests.support import REAL_DATA, eventually, line, needs_real_data, order, session

MENU = """Category,Name,Size,Price,Parts
Burgers,Burger,,8.00,
Burgers,Wrap,,7.00,
Meals,Burger meal,,11.00,Burger + Fries + Cola
Sides,Fries,,3.00,
Sides,Fries,Large,4.00,
Sides,Slaw,,2.50,
Drinks,Cola,,2.00,
Drinks,Tea,,1.80,
Desserts,Pie,,3.00,
"""


def run_arms(office, **shares):
    with office.db.write() as tx:
        experiments_sql.start(tx, BoardExperiment(BoardShares(**shares)).settled())


@pytest.fixture
def shop(office, start):
    office.import_menu(MENU)
    run_arms(office, uplift=1)
    return start()


def ask(device, *basket, order="1", **more):
    return device.call("POST", "/v1/suggestions", {"order": order, "basket": basket} | more)


def record(appliance, item="pie", tablet=None):
    """How often the learner has seen it shown, and taken."""
    appliance.runtime.run_until_idle()
    policy = appliance.suggester.question(Ask(None, (), tablet=tablet)).policy
    return policy.record.get(item, (0, 0))


@pytest.fixture
def pinned(shop):
    shop.device("manager").patch("/v1/rules/items/pie", pin={"suggest": True})
    return shop


def test_a_new_restaurant_compares_uplift_with_nothing(tmp_path):
    first_run.create(tmp_path / "new", Settings.new("GBP", "UTC"))
    with Db(tmp_path / "new") as db, db.read() as tx:
        arms = experiments_sql.current_period(tx, BoardExperiment).experiment.arms
    assert arms.in_use() == {"none": 0.2, "uplift": 0.8}


def test_only_a_client_that_asks_gets_upgrades_and_never_of_what_was_sent(shop):
    board = shop.device("board")

    def offered(**more):
        answers = (ask(board, "burger", "fries", order=str(n), **more) for n in range(30))
        items = [item for answer in answers for item in answer["items"]]
        return {(i["id"], *i.get("replaces", ()), i.get("extra")) for i in items}

    assert {found[1:] for found in offered()} == {(None,)}
    assert "fries-large" not in {found[0] for found in offered()}
    assert ("fries-large", "fries", 100) in offered(upgrades=True)
    assert {found[1:] for found in offered(upgrades=True, sent=["fries", "burger"])} == {(None,)}


def test_the_log_has_each_basket_in_turn_with_what_was_shown(shop, office):
    board, baskets = shop.device("board"), [("wrap", "tea"), ("wrap",), ("burger", "burger")]
    shop.device("manager").patch("/v1/rules/items/burger-meal", pin={"suggest": True})
    answers = [ask(board, *basket, upgrades=True) for basket in baskets * 2][:3]
    board.upload("orders", order("1", ["burger"]))
    with office.db.read() as tx:
        logged = [impression for impression, _ in exposures.between(tx, None, None)]
    assert [one.basket for one in logged] == [("wrap", "tea"), ("wrap",), ("burger",)]
    for one, answer in zip(logged, answers, strict=True):
        assert one.items == tuple(item["id"] for item in answer["items"])
        assert (one.source, len(one.probabilities)) == ("uplift", 3)
    assert logged[2].replaces == tuple(tuple(i.get("replaces", ())) for i in answers[2]["items"])
    assert office.rows("SELECT first_value FROM cars") == [(880,)]


def test_it_follows_a_revision_a_changed_menu_and_a_restart(pinned, office, start):
    board = pinned.device("board")
    for car in "123":
        ask(board, "burger", order=car)
    board.upload("orders", order("1", ["burger", "pie"]), order("2", ["burger"]))
    assert record(pinned) == (2, 1)
    board.upload("orders", order("2", ["burger", "pie"], revision=1))
    assert record(pinned) == (2, 2)
    office.import_menu(MENU.replace("Burgers,Burger,", "Burgers,Dog,,5.00,\nBurgers,Burger,"))
    pinned.snapshots.refresh()
    assert ask(board, "dog", order="4")["source"] == "uplift"
    assert record(pinned) == record(start()) == (2, 2)


def test_orders_that_come_only_by_import_count_until_it_is_undone(pinned, office):
    for car in "12":
        ask(pinned.device("board"), "burger", order=car)
    assert record(pinned) == (0, 0)
    at = pinned.settings.to_local(now()).strftime("%Y-%m-%d %H:%M")
    rows = [f"1,{at},Burger,1", f"1,{at},Pie,1", f"2,{at},Burger,1"]
    office.import_orders("\n".join(["Order,Date,Item,Quantity", *rows]))
    assert record(pinned) == (2, 1)
    undo_import(office.db, 1, who="owner")
    assert record(pinned) == (0, 0)


def test_sales_before_a_mistyped_price_do_not_put_that_item_first(shop, office):
    def first_choice(menu):
        office.import_menu(menu)
        shop.snapshots.refresh()
        shop.runtime.run_until_idle()
        return shop.suggester.question(Ask(None, ["wrap"])).explanations()[0].item

    menu = MENU + "Desserts,Cake,,3.00,\nDesserts,Tart,,3.00,\n"
    assert first_choice(menu) != "pie"
    board, manager = shop.device("board"), shop.device("manager")
    manager.patch("/v1/rules/items/pie", pin={"suggest": True})
    for car in range(40):
        ask(board, "wrap", order=str(car))
    board.upload("orders", *(order(str(n), ["wrap", "pie"][: 1 + n % 2]) for n in range(40)))
    manager.patch("/v1/rules/items/pie", pin=None)
    assert first_choice(menu.replace("Pie,,3.00", "Pie,,300.00")) != "pie"
    assert (first_choice(menu), record(shop)) == ("pie", (40, 20))


def test_a_voided_order_is_no_evidence(pinned, office):
    ask(board := pinned.device("board"), "burger")
    board.upload("orders", order("1", ["burger", "pie"]))
    assert record(pinned) == (1, 1)
    [(key, serial)] = office.rows("SELECT business_day || '/' || number, serial FROM orders")
    with office.db.write() as tx:
        Correction(Editor(tx, "owner", now()), "order", key).void(serial, "A test")
    assert record(pinned) == (0, 0)


def test_it_learns_from_the_latest_cars_only(pinned, start, monkeypatch):
    monkeypatch.setattr(uplift_learner, "WINDOW", 3)
    board = pinned.device("board")
    for car in range(6):
        ask(board, "burger", order=str(car))
        board.upload("orders", order(str(car), ["burger", "pie"][: 1 + (car < 4)]))
        assert record(pinned)[0] == min(car + 1, 3)
    assert record(pinned) == record(start()) == (3, 1)


def test_a_tablets_suggestions_teach_the_tables_learner_and_make_no_car(pinned, office):
    tablet = pinned.device("tablet")
    assert ask(tablet, "burger", order="a")["source"] == "uplift"
    tablet.upload("sessions", session("a", lines=[line("burger"), line("pie")]))
    pinned.runtime.run_until_idle()  # which saves the log after the session
    assert (record(pinned, tablet=0), record(pinned)) == ((1, 1), (0, 0))
    assert office.rows("SELECT count(*) FROM cars") == [(0,)]


def test_the_tablets_log_is_bounded_for_each_party_and_in_all(shop, office, monkeypatch):
    for name, bound in (("TABLE_IMPRESSIONS", 4), ("STEP", 1)):
        monkeypatch.setattr(pruning, name, bound)
    monkeypatch.setattr(exposures, "MOST_IMPRESSIONS_A_CAR", 2)
    tablet = shop.device("tablet")
    for party in "abcd":
        for item in ("burger", "wrap", "tea"):
            ask(tablet, item, order=party)
    shop.runtime.run_until_idle()
    kept = office.rows("SELECT session, basket FROM table_offers")
    assert [(party, *json.loads(basket)) for party, basket in kept][-3:] == [
        ("c", "wrap"),
        ("d", "burger"),
        ("d", "wrap"),
    ]
    assert len(kept) <= 5


def test_a_control_car_does_not_wait_for_its_logged_chances(office, start, monkeypatch):
    office.import_menu(MENU)
    run_arms(office, none=1_000_000, uplift=0.01)
    board, asked, chances = start().device("board"), [], FallbackRanker.chances
    monkeypatch.setattr(FallbackRanker, "chances", lambda *a: asked.append(a[1]) or chances(*a))
    assert board.get("/v1/lanes/1?upgrades=true")["suggestions"]["items"] == []
    assert (ask(board, "burger", upgrades=True)["items"], asked) == ([], [])
    board.upload("orders", order("1", ["burger"]))
    assert asked == [("burger",)]
    assert office.rows("SELECT length(affinities) > 0 FROM offers") == [(1,)]


def test_a_start_does_not_wait_for_the_learner_to_read_its_log(office, monkeypatch):
    office.import_menu(MENU)
    run_arms(office, uplift=1)
    reading, may_end = threading.Event(), threading.Event()
    monkeypatch.setattr(
        uplift_learner.UpliftLearner, "run", lambda _: reading.set() or not may_end.wait()
    )
    (appliance := Appliance(office.db)).start(0)
    try:
        eventually(reading.is_set)
        assert appliance.is_warm
        assert len(appliance.suggester.suggest(Ask("1", ["burger"])).items) == 3
    finally:
        may_end.set()
        appliance.stop()


def test_a_board_is_answered_even_if_uplift_fails(shop, monkeypatch):
    monkeypatch.setattr(Chooser, "slate", lambda *_: 1 / 0)
    answer = ask(shop.device("board"), "burger")
    assert (answer["source"], len(answer["items"])) == ("popular", 3)


def meal_completion(appliance, baskets, drinks, mains):
    """Of the boards shown for a main with no drink: those with a drink, and those led by a main."""
    board, homes = appliance.device("board"), appliance.config.current.menu.homes
    slates = []
    for number, basket in enumerate(baskets):
        held = {homes[item].name for item in basket if item in homes}
        if held & mains and not held & drinks:
            slates.append(board.suggest(*basket, order=f"car{number}")[1])
    shown = [[homes[item].name for item in slate] for slate in slates if slate]
    assert len(shown) > 100
    with_drink = sum(not drinks.isdisjoint(slate) for slate in shown)
    return with_drink / len(shown), sum(slate[0] in mains for slate in shown) / len(shown)


@pytest.mark.slow
def test_a_shop_that_sells_mostly_mains_still_offers_a_drink(office, start):
    office.import_menu(MENU)
    sales = [["Burger", "Wrap"], ["Wrap", "Burger", "Fries"], ["Wrap", "Slaw"], ["Burger"]] * 50
    rows = (f"{n},{item},1" for n, items in enumerate([*sales, ["Tea"]]) for item in items)
    office.import_orders("\n".join(["Order,Item,Quantity", *rows]))
    run_arms(office, none=20, uplift=80)
    baskets = [[item.lower() for item in sale] for sale in sales]
    with_drink, led_by_main = meal_completion(start(), baskets, {"Drinks"}, {"Burgers", "Meals"})
    assert with_drink >= 0.9
    assert led_by_main <= 0.1


@needs_real_data
@pytest.mark.slow
@pytest.mark.parametrize("currency", ["USD"])
def test_the_toast_shops_mains_are_offered_a_drink_and_seldom_another_main(office, start):
    office.import_orders((REAL_DATA / "tills/toast-item-selections.csv").read_text())
    run_arms(office, none=20, uplift=80)
    with office.db.read() as tx:
        baskets = [sale.basket for sale in orders.history(tx, 2_000)]
    drinks, sides = {"Drinks", "Milkshake"}, {"Sides", "Appetizers"}
    mains = {category.name for category in office.menu().categories} - drinks - sides
    assert not any(category.role for category in office.menu().categories)
    with_drink, led_by_main = meal_completion(start(), baskets, drinks, mains)
    assert with_drink >= 0.9
    assert led_by_main <= 0.1
