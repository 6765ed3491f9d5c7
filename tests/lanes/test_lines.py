import pytest

from edge.lanes.model.lines import TillLine, sold_lines


def test_a_lane_shows_the_tills_lines_tax_and_total(board):
    lines = [
        {"item": "burger", "quantity": 2, "price": 1350, "options": ["No onions ", ""]},
        {"name": "  COLA   ", "plu": None, "quantity": None, "price": None, "options": None},
        {"name": "DBL CHZBRGR", "plu": 17, "quantity": 3, "amount": 1000},
        {"name": "Burger", "quantity": 1, "price": -200},
    ]
    put = board.put("/v1/lanes/1", order="17", lines=lines, tax=301, total=3801)
    assert put == board.get("/v1/lanes/1")
    assert (put["basket"], put["tax"], put["total"]) == (["burger", "burger", "cola"], 301, 3801)
    assert [tuple(line.values()) for line in put["lines"]] == [
        ("burger", None, "Burger", 2, 1350, None, ["No onions"]),
        ("cola", None, "Cola", 1, None, None, []),
        (None, "17", "DBL CHZBRGR", 3, None, 1000, []),
        (None, None, "Burger", 1, -200, None, []),
    ]
