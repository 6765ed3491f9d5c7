"""Records keep their JSON, whatever orders, sessions and their lines gain."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
import pytest

from edge.fleet.records import OrderRecord, SessionRecord, from_wire, to_wire
from edge.menu.model.options import Picked
from edge.sales.model.records import Line, Order, Session
from edge.sales.model.uploads import Feedback

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
ORDER = (
    b'{"id":"7","lines":[["soup",2,1000]],"abandoned":false,"at":"2026-03-01T12:00:00Z",'
    b'"business_day":"2026-03-01","in_adding_order":true,"lane":null,"weather":null,'
    b'"temperature_c":null,"is_refund":false,"voided":[],"refunded":[]}'
)


class LongerLine(NamedTuple):
    item: str
    quantity: int
    amount: int
    options: tuple = ()
    parts: tuple = ()
    seat: int = 3


@dataclass(frozen=True, kw_only=True)
class LongerOrder(Order):
    table: str = "4"


def order(kind=Order, line=Line):
    return kind(id="7", lines=(line("soup", 2, 1000),), at=NOON, business_day=NOON.date())


@pytest.mark.parametrize("sale", [order(), order(LongerOrder, LongerLine)])
def test_what_an_order_gains_is_not_sent(sale):
    assert msgspec.json.encode(to_wire(sale, OrderRecord)) == ORDER


@pytest.mark.parametrize("body", [ORDER, ORDER.replace(b"1000]]", b'1000,["large"]]],"table":"4"')])
def test_head_office_reads_past_what_a_newer_store_adds(body):
    assert from_wire(msgspec.json.decode(body, type=OrderRecord), Order) == order()


def test_options_go_beside_the_lines_which_stay_as_version_0_1_0_reads_them():
    meal = Line("meal", 1, 950, (Picked("extras.egg", "Egg", 50),), (Picked("cola", "Cola"),))
    sale = replace(order(), lines=(*order().lines, meal), voided=(meal._replace(options=()),))
    body = msgspec.json.encode(to_wire(sale, OrderRecord))
    sent = msgspec.json.decode(body)
    assert sent["lines"] + sent["voided"] == [["soup", 2, 1000], *[["meal", 1, 950]] * 2]
    assert sent["picks"] == [
        {"line": 1, "options": [["extras.egg", "Egg", 50]], "parts": [["cola", "Cola", 0]]},
        {"line": 2, "parts": [["cola", "Cola", 0]]},
    ]
    assert from_wire(msgspec.json.decode(body, type=OrderRecord), Order) == sale


def test_options_of_a_line_that_is_not_there_lose_no_order():
    body = ORDER.replace(b"}", b',"picks":[{"line":5,"options":[["a","A",0]]}]}')
    assert from_wire(msgspec.json.decode(body, type=OrderRecord), Order) == order()


def test_a_session_is_sent_with_only_the_stars_that_were_given():
    session = Session(
        id="s",
        lines=(LongerLine("soup", 2, 1000),),
        device=1,
        sequence_id=None,
        started_at=NOON,
        duration_s=60.0,
        covers=2,
        hidden=("wrap",),
        feedback=Feedback(food=4.5),
    )
    assert msgspec.json.encode(to_wire(session, SessionRecord)) == (
        b'{"id":"s","lines":[["soup",2,1000]],"abandoned":false,"device":1,"sequence_id":null,'
        b'"started_at":"2026-03-01T12:00:00Z","duration_s":60.0,"covers":2,"hidden":["wrap"],'
        b'"feedback":{"food":4.5}}'
    )
