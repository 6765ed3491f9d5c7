import random
from collections import Counter

import pytest

from edge.lanes import service as lanes
from edge.suggesting.model import counts
from tests.support import eventually, order


def offered(lane):
    return [item["id"] for item in lane["suggestions"]["items"]]


@pytest.mark.slow
def test_suggestions_start_from_the_menu_and_follow_orders_and_voids(board):
    assert board.suggest("burger") == ("popular", ["wrap", "salad", "steak"])
    board.upload("orders", order("1", ["burger", "shake"]))
    eventually(lambda: board.suggest("burger") == ("counts", ["shake", "wrap", "salad"]))
    board.upload("orders", order("1", ["burger", "shake"], revision=1, abandoned=True))
    eventually(lambda: board.suggest("burger", order=str(random.random()))[0] == "popular")


def test_counts_rest_on_the_latest_orders_only(board, start, monkeypatch):
    monkeypatch.setattr(counts, "WINDOW", 2)
    partners = ["shake"] * 5 + ["cola"] * 2
    board.upload("orders", *(order(str(n), ["burger", item]) for n, item in enumerate(partners)))
    expected = ("counts", ["cola", "wrap", "salad"])
    eventually(lambda: board.suggest("burger", order=str(random.random())) == expected)
    assert start().device("board").suggest("burger") == expected


@pytest.mark.parametrize("arm", ["model", "counts", "popular"])
def test_a_sold_out_item_leaves_every_arm_and_a_lane_on_display(heron, start, arm):
    heron.import_orders("Order,Item\n1,Cheeseburger\n1,Fries\n2,Fries\n")
    manager = start().device("manager")
    manager.put("/v1/experiments/board", arms={arm: 1})
    source, (best, *rest) = manager.suggest("cheeseburger")
    assert source == arm
    assert best in offered(manager.put("/v1/lanes/1", order="1", basket=["cheeseburger"]))
    etag = manager.http.get("/v1/lanes/1").headers["ETag"]
    manager.set_available(best, False)
    after = manager.suggest("cheeseburger")[1]
    assert (after[:2], len(after), best in after) == (rest, 3, False)
    polled = manager.http.get("/v1/lanes/1", headers={"If-None-Match": etag})
    assert best not in offered(polled.json)


def test_a_car_keeps_its_arm_whoever_asks_and_after_a_restart(board, manager, start):
    def arms(device, *basket):
        cars = range(200)
        return [device.suggest(*basket, order=str(n), at="2026-07-01T12:00")[0] for n in cars]

    manager.put("/v1/experiments/board", arms={"none": 1, "popular": 1})
    first = arms(board)
    assert 60 < Counter(first)["none"] < 140
    assert arms(start().device("manager"), "cola") == first


def test_a_till_fills_a_lane_and_a_board_polls_it(appliance, board):
    till = appliance.device("board", "till")
    till.put("/v1/lanes/1", order="17", basket=["burger"])
    till.put("/v1/lanes/2", order="18", basket=["wrap"])
    first = board.http.get("/v1/lanes/1")
    assert (first.json["order"], first.json["basket"]) == ("17", ["burger"])
    assert offered(first.json) == ["wrap", "salad", "steak"]

    # Another lane's order changes the counts, but what is on display holds still.
    till.upload("orders", order("18", ["burger", "shake"]))
    eventually(lambda: board.suggest("burger")[0] == "counts")
    till.put("/v1/lanes/1", order="17", basket=["burger"])
    unchanged = {"If-None-Match": first.headers["ETag"]}
    assert board.http.get("/v1/lanes/1", headers=unchanged).status_code == 304
    assert board.get("/v1/lanes/2")["order"] is None

    till.put("/v1/lanes/1", order="17", basket=["burger", "cola"])
    assert offered(board.http.get("/v1/lanes/1", headers=unchanged).json)[0] == "shake"


def test_an_empty_or_forgotten_lane_still_has_suggestions(board, monkeypatch):
    board.put("/v1/lanes/1", order="17", basket=["burger"])
    monkeypatch.setattr(lanes, "FORGOTTEN_AFTER_S", 0)
    for lane in (board.get("/v1/lanes/1"), board.get("/v1/lanes/never-filled")):
        assert (lane["order"], lane["basket"], len(offered(lane))) == (None, [], 3)


def test_lanes_are_limited(board):
    car = {"order": "1", "basket": []}
    statuses = [board.http.put(f"/v1/lanes/{n}", json=car).status_code for n in [*range(65), 0]]
    assert statuses == [200] * 64 + [422, 200]


def test_an_old_order_with_the_same_number_leaves_a_lane_alone(board):
    board.put("/v1/lanes/1", order="17", basket=["burger"])
    assert board.upload("orders", order("17", at="2020-01-01T12:00")) == ["stored"]
    assert board.get("/v1/lanes/1")["order"] == "17"


def test_an_empty_lane_shows_no_more_than_the_control_does(board, manager):
    manager.put("/v1/experiments/board", arms={"none": 1, "model": 999})
    assert offered(board.get("/v1/lanes/1")) == []


def test_importing_old_orders_does_not_push_out_newer_ones(board, stocked, monkeypatch):
    monkeypatch.setattr(counts, "WINDOW", 2)
    board.upload("orders", order("1", ["burger", "cola"]))
    eventually(lambda: board.suggest("burger")[1][0] == "cola")
    stocked.import_orders("Order,Date,Item\n1,2020-01-13,Soup\n2,2020-01-14,Shake\n")
    eventually(lambda: board.suggest("burger")[1] == ["cola", "shake", "wrap"])
