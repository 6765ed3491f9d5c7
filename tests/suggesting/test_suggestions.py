from datetime import timedelta

import pytest

from edge import sample
from edge.core.settings import now
from edge.db import restaurant
from edge.suggesting import service
from edge.suggesting.model.inference import Model
from edge.suggesting.sql import past_orders
from tests.support import MENU, eventually, line, order, session


def answer(device, *basket, order="1", **more):
    return device.call("POST", "/v1/suggestions", {"order": order, "basket": basket} | more)


def sell(board, count, items, prefix, **more):
    board.upload("orders", *(order(f"{prefix}{n}", items, **more) for n in range(count)))


@pytest.fixture
def contexts(heron, monkeypatch):
    """Those that the model was asked about."""
    asked, scores = [], Model.scores
    monkeypatch.setattr(Model, "scores", lambda *given: asked.append(given[2]) or scores(*given))
    return asked


@pytest.mark.slow
def test_one_order_and_basket_keep_their_answer_while_others_move_on(board):
    sell(board, 1, ["burger", "cola"], "a")
    first = eventually(lambda: (a := answer(board, "burger"))["source"] == "counts" and a)
    sell(board, 9, ["burger", "shake"], "b")
    eventually(lambda: board.suggest("burger", order=str(now()))[1][0] == "shake")
    assert answer(board, "burger", order="001") == first
    assert board.put("/v1/lanes/2", order="1", basket=["burger"])["suggestions"] == first


def test_two_lanes_never_mix(board):
    for lane, item in (("1", "burger"), ("2", "wrap")) * 2:
        board.put(f"/v1/lanes/{lane}", order=f"car {lane}", basket=[item])
    one, two = (board.get(f"/v1/lanes/{lane}") for lane in "12")
    firsts = [lane["suggestions"]["items"][0]["id"] for lane in (one, two)]
    assert (one["basket"], two["basket"], firsts) == (["burger"], ["wrap"], ["wrap", "burger"])


@pytest.mark.slow
def test_an_item_added_today_gets_a_share_of_cars_for_a_fortnight(heron, start, monkeypatch):
    heron.import_menu(sample.MENU.read_text() + "Specials,Mango Lassi,3.50\n")
    board = start().device("board")

    def offered(prefix):
        lasts = [answer(board, "fries", order=f"{prefix}{n}")["items"][-1] for n in range(400)]
        return [item["reason"] for item in lasts if item["id"] == "mango-lassi"]

    reasons = offered("a")
    assert (10 < len(reasons) < 80, set(reasons)) == (True, {"New on the menu"})
    monkeypatch.setattr("edge.core.clock.now", lambda: now() + timedelta(days=15))
    assert offered("b") == []
    sell(board, 200, ["fries", "mango-lassi"], "c")
    eventually(lambda: "mango-lassi" in board.suggest("fries", order=str(now()))[1])


def test_new_ids_do_not_make_dishes_new(appliance, stocked):
    header, *rows = MENU.splitlines()
    stocked.import_menu("\n".join([f"SKU,{header}", *(f"S{n},{r}" for n, r in enumerate(rows))]))
    appliance.snapshots.refresh()
    assert appliance.config.current.new_items() == []


def test_reasons_are_true_of_the_sales(board):
    sell(board, 20, ["burger", "fries"], "a", at="2026-03-01T19:00")
    sell(board, 60, ["soup"], "b", at="2026-03-01T12:00")

    def reasons(*basket, at):
        return {
            i["id"]: i["reason"] for i in answer(board, *basket, order=str(now()), at=at)["items"]
        }

    after_a_burger = {
        "fries": "Often ordered with Burger",
        "soup": "A best seller",
        "wrap": "From our menu",
    }
    eventually(lambda: reasons("burger", at="2026-03-02T19:00") == after_a_burger)
    assert reasons(at="2026-03-02T19:00")["burger"] == "Popular at this time of day"


def test_a_stored_reading_fills_in_for_the_request_until_it_expires(
    contexts, heron, start, monkeypatch
):
    with heron.db.write() as tx:
        restaurant.set_names(tx, "unseen", "north")
    start().device("staff").put(
        "/v1/weather", weather="Light rain", temperature_c=0, valid_for_s=600
    )
    board = start().device("board")
    board.suggest(order="1")
    board.suggest(order="2", weather="clear")
    board.upload("orders", order("1", ["fries"]))
    assert past_orders(heron.db).baskets[0].context.features()["weather"] == "rain"
    for minutes in (11, -600):
        later = now() + timedelta(minutes=minutes)
        monkeypatch.setattr("edge.core.clock.now", lambda later=later: later)
        assert board.get("/v1/weather")["weather"] is None
        assert board.suggest(order="3", at=later.isoformat())[0] == "model"
    seen = [(context.weather, context.temperature_c) for context in contexts]
    assert seen == [("rain", 0), ("clear", 0), (None, None), (None, None)]
    assert {(context.store, context.region) for context in contexts} == {("unseen", "north")}


@pytest.mark.slow
def test_tablets_get_next_courses_from_tables_and_stay_out_of_the_experiment(
    tablet, board, manager
):
    manager.put("/v1/experiments/board", arms={"none": 99, "counts": 1})
    sell(board, 3, ["steak", "cola"], "a")
    eventually(lambda: tablet.suggest("steak", order=str(now()))[1][0] == "cola")
    lines = [line("steak"), line("shake")]
    tablet.upload("sessions", *(session(str(number), None, lines) for number in range(5)))
    eventually(lambda: tablet.suggest("steak", order=str(now()))[1][0] == "shake")


def test_the_boards_settings_reach_its_answers(board, manager):
    sell(board, 3, ["soup", "salad", "steak", "cola"], "a")
    manager.put("/v1/experiments/board", arms={"popular": 1}, rank_by="revenue", variety=True)
    eventually(lambda: board.suggest(order=str(now()))[1] == ["steak", "cola", "salad"])


def test_a_period_that_begins_during_an_answer_lends_it_no_settings(board, manager, monkeypatch):
    def offered(order):
        return board.suggest(order=order)[1]

    def assign_and_begin_anew(*given, assign=service.arm_for):
        manager.put("/v1/experiments/board", arms={"popular": 1}, rank_by="revenue")
        return assign(*given)

    manager.put("/v1/experiments/board", arms={"popular": 1})
    sell(board, 3, ["cola"], "a")
    sell(board, 2, ["steak"], "b")
    eventually(lambda: offered(str(now()))[:2] == ["cola", "steak"])
    monkeypatch.setattr(service, "arm_for", assign_and_begin_anew)
    assert [offered("1")[0], offered("2")[0]] == ["cola", "steak"]


def test_conversion_and_add_on_sales_count_only_what_was_offered(board, manager):
    for number in "123":
        assert "burger" in board.suggest(order=number)[1]
        assert board.suggest("burger", order=number)[1] == ["wrap", "salad", "steak"]
    took = order("1", ["burger", "salad", "salad", "cola"])
    board.upload(
        "orders", took, order("2", ["burger", "cola"]), order("3", ["wrap"], abandoned=True)
    )
    (arm,) = manager.get("/v1/experiments/board/verdict")["arms"]
    assert arm["uptake"] == pytest.approx({"conversion": 1 / 3, "add_on_sales": 1400 / 3})
