"""A lane shows what the till said, and no money of its own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.lanes.model.lines import TillLine, sold_lines
from tests.support import MEALS


def offered(suggestions):
    return [item["id"] for item in suggestions["items"]]


def test_a_lane_shows_the_tills_lines_tax_and_total(board):
    lines = [
        {"item": "burger", "quantity": 2, "price": 1350, "options": ["No onions ", ""]},
        {"name": "  COLA   ", "plu": None, "quantity": None, "price": None, "options": None},
        {"name": "DBL CHZBRGR", "plu": 17, "quantity": 3, "amount": 1000},
        {"name": "Burger", "quantity": 1, "price": -200},
        {"plu": "0042", "name": ""},
    ]
    put = board.put("/v1/lanes/1", order="17", lines=lines, basket=None, tax=301, total=3801)
    assert put == board.get("/v1/lanes/1")
    assert (put["basket"], put["tax"], put["total"]) == (["burger", "burger", "cola"], 301, 3801)
    assert [tuple(line.values()) for line in put["lines"]] == [
        ("burger", None, "Burger", 2, 1350, None, ["No onions"]),
        ("cola", None, "Cola", 1, None, None, []),
        (None, "17", "DBL CHZBRGR", 3, None, 1000, []),
        (None, None, "Burger", 1, -200, None, []),
        (None, "0042", "0042", 1, None, None, []),
    ]


def test_no_total_is_made_up_and_a_total_of_nothing_is_kept(board):
    lines = [{"item": "burger", "quantity": 1, "price": 1200}]
    assert board.put("/v1/lanes/1", order="1", lines=lines)["total"] is None
    assert board.put("/v1/lanes/1", order="1", lines=lines, total=0)["total"] == 0
    plain = board.put("/v1/lanes/1", order="1", basket=["cola", "burger", "cola"])
    assert (plain["tax"], plain["total"]) == (None, None)
    assert [(line["item"], line["quantity"], line["price"]) for line in plain["lines"]] == [
        ("cola", 2, None),
        ("burger", 1, None),
    ]


def test_a_new_price_on_the_menu_leaves_the_order_on_the_board_as_it_was_rung_up(board, manager):
    lines = [{"item": "burger", "quantity": 1, "price": 1200}]
    board.put("/v1/lanes/1", order="1", lines=lines, total=1200)
    manager.call("PATCH", "/v1/items/burger", {"price": 1500})
    lane = board.get("/v1/lanes/1")
    assert (lane["lines"][0]["price"], lane["total"]) == (1200, 1200)


def test_a_basket_of_names_is_not_read_as_empty(board):
    basket = ["BURGER", "wrap ", "Gift card"]
    lane = board.put("/v1/lanes/1", order="1", basket=basket)
    asked = board.call("POST", "/v1/suggestions", {"order": "1", "basket": basket})
    assert lane["basket"] == ["burger", "wrap", "Gift card"]
    assert offered(lane["suggestions"]) == offered(asked) == board.suggest("burger", "wrap")[1]
    assert {"burger", "wrap"}.isdisjoint(offered(asked))


def test_an_item_past_the_baskets_limit_is_still_not_suggested(board):
    lines = [{"item": "cola", "quantity": 10_000}, {"item": "burger"}]
    lane = board.put("/v1/lanes/1", order="1", lines=lines)
    assert len(lane["basket"]) == 200
    assert "burger" not in offered(lane["suggestions"])


def test_only_what_the_board_showed_is_logged(office, start):
    office.import_menu(MEALS)
    board = (appliance := start()).device("board")
    board.get("/v1/lanes/1?upgrades=true")
    board.put("/v1/lanes/1", order="1", basket=["wrap"])
    appliance.stop()
    assert office.rows("SELECT count(*) FROM offers") == [(0,)]
    board = (appliance := start()).device("board")
    board.put("/v1/lanes/1", order="1", basket=["wrap"])
    appliance.stop()
    assert office.rows("SELECT count(*) FROM offers") == [(1,)]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "basket"),
        ({"basket": ["cola"], "lines": [{"item": "cola"}]}, "basket"),
        ({"lines": [{"item": "cola"}, {"name": " ", "price": 1}]}, "lines[1]"),
        ({"lines": [{"item": "cola", "quantity": 0}]}, "lines[0].quantity"),
        ({"lines": [{"item": "cola", "price": 3.5}]}, "lines[0].price"),
        ({"lines": [], "total": -1}, "total"),
    ],
)
def test_a_bad_order_names_its_field_and_leaves_the_lane_alone(board, body, field):
    board.put("/v1/lanes/1", order="1", basket=["cola"])
    refused = board.http.put("/v1/lanes/1", json={"order": "2"} | body)
    assert (refused.status_code, refused.json["error"]["field"]) == (422, field)
    assert board.get("/v1/lanes/1")["order"] == "1"


@given(st.lists(st.tuples(st.integers(1, 7), st.integers(-500, 2000)), max_size=6))
def test_a_finished_order_adds_up_to_the_tills_lines(stated):
    lines = [TillLine(name=f"D{n}", quantity=q, amount=a) for n, (q, a) in enumerate(stated)]
    sold = sold_lines(lines)
    assert sum(line.quantity * line.price for line in sold) == max(sum(a for _, a in stated), 0)
    assert sum(line.quantity for line in sold) == sum(q for q, a in stated if a >= 0)
    assert all(line.price >= 0 for line in sold)
