"""An order leaves the board when it should, and no late message brings it back."""

from types import SimpleNamespace

import pytest

from edge.lanes import service
from tests.support import line, order, set_clock


def put(board, number, *basket, lane=1):
    return board.put(f"/v1/lanes/{lane}", order=number, basket=basket)["order"]


def ring(board, number, *items):
    return board.put("/v1/lanes/1", order=number, lines=[{"item": i} for i in items])["order"]


def shown(board, lane=1):
    return board.get(f"/v1/lanes/{lane}")["order"]


def test_an_order_that_is_finished_after_the_business_day_turns_leaves(board, monkeypatch):
    set_clock(monkeypatch, "2026-01-14T03:59:00Z")
    put(board, "17", "burger")
    set_clock(monkeypatch, "2026-01-14T04:01:00Z")
    assert board.upload("orders", order("17", at="2026-01-14T03:59:00Z")) == ["stored"]
    assert shown(board) is None


@pytest.mark.parametrize(("more", "seconds"), [({"valid_for_s": 10}, 10), ({}, 180)])
def test_the_last_car_leaves_when_its_till_falls_silent(board, monkeypatch, more, seconds):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(service, "time", clock)
    for now in (0, seconds - 1):  # noqa: B007 - the clock reads it
        board.put("/v1/lanes/1", order="17", lines=[{"item": "cola"}], total=400, **more)
    put(board, "18", "cola", lane=2)
    now += seconds - 1
    assert shown(board) == "17"
    now += 2
    lane = board.get("/v1/lanes/1")
    assert (lane["order"], lane["lines"], lane["total"]) == (None, [], None)
    assert shown(board, 2) == "18"  # a till that sends baskets has its 15 minutes


def test_a_late_message_brings_no_finished_order_back_but_a_reopening_does(board):
    ring(board, "17", "burger", "shake")
    board.upload("orders", order("0017", ["burger", "cola"]))
    assert ring(board, "17", "burger", "shake") is ring(board, "17", "burger", "cola") is None
    ring(board, "18", "wrap")
    assert ring(board, "17", "burger") == "18"
    assert ring(board, "17", "burger", "cola", "fries") == "17"
    board.upload("orders", order("17", ["burger", "cola", "fries"], revision=1))
    assert shown(board) is None


def test_a_number_can_be_used_again_the_next_day(board, monkeypatch):
    set_clock(monkeypatch, "2026-01-13T20:00:00Z")
    ring(board, "1", "burger")
    board.upload("orders", order("1"))
    set_clock(monkeypatch, "2026-01-14T09:00:00Z")
    assert ring(board, "1", "burger") == "1"


def test_a_repeat_of_the_car_before_does_not_replace_the_next_one(board, monkeypatch):
    set_clock(monkeypatch, "2026-01-13T12:00:00Z")
    ring(board, "17", "burger")
    ring(board, "18", "wrap")
    assert ring(board, "17", "burger") == "18"
    assert ring(board, "17", "burger", "cola") == "17"
    assert ring(board, "18", "wrap") == "18"
    set_clock(monkeypatch, "2026-01-13T12:00:30Z")
    assert ring(board, "17", "burger", "cola") == "17"  # the cashier has gone back to it
    ring(board, "19", "wrap")
    board.upload("orders", order("17", at="2021-01-02T12:00"))  # a till whose clock is wrong
    assert ring(board, "17", "burger") == "17"


def test_a_till_that_sends_baskets_may_go_back_to_any_order(board):
    assert [put(board, number, "cola") for number in ("17", "18", "17")] == ["17", "18", "17"]
    board.upload("orders", order("17", ["cola", "fries"]))
    assert put(board, "17", "cola") == "17"


def test_an_earlier_days_order_clears_only_a_lane_with_its_very_lines(board):
    ring(board, "17", "burger", "Gift card")
    board.upload("orders", order("17", at="2021-01-02T12:00"))
    assert shown(board) == "17"
    lines = [line("burger"), line("Gift card", price=500)]
    board.upload("orders", {"id": "17", "at": "2021-01-03T12:00", "lines": lines})
    assert shown(board) is None


def test_a_till_clears_only_its_own_order(board):
    put(board, "17", "burger")
    assert board.call("DELETE", "/v1/lanes/1?order=16", None)["order"] == "17"
    assert board.call("DELETE", "/v1/lanes/1?order=017", None)["order"] is None
