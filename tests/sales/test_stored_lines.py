import json
from collections import namedtuple
from datetime import UTC, date, datetime

from edge.sales.model.records import Line, Order
from edge.sales.sql import copies, orders, refunds, sales
from edge.sales.sql.copies import Copy
from edge.sales.sql.sales import Arrival

WiderLine = namedtuple("WiderLine", [*Line._fields, "something_new"])
STORED = [["soup", 2, 1000]]


def test_a_new_field_of_a_line_changes_nothing_that_is_stored(stocked):
    lines = (WiderLine(*Line("soup", 2, 1000), "no salt"),)
    at, day = datetime(2026, 7, 13, 19, tzinfo=UTC), date(2026, 7, 13)
    order = Order(id="17", lines=lines, voided=lines, refunded=lines, at=at, business_day=day)
    copy = Copy(order, Arrival(at), device=1)
    stocked.pair("till", "board")
    with stocked.db.write() as tx:
        orders.put(tx, order, copy.receipt, device=1)
        copies.add(tx, copy.key, copy)
        sales.keep_superseded(tx, "order", copy.stored, at)
        refunds.note_export(tx, order, None, day)
        booked, (state,) = copies.booked(tx, copy.key), sales.earlier_states(tx, "order", order)

    def column(table, name):
        return json.loads(stocked.rows(f"SELECT {name} FROM {table}")[0][0])

    packed, earlier = column("order_copies", "stored"), column("superseded", "stored")["record"]
    assert column("orders", "voided") == packed[1] == packed[8] == packed[9] == STORED
    assert earlier["lines"] == earlier["voided"] == earlier["refunded"] == STORED
    assert booked.row.order.lines == booked.own.order.voided == (Line("soup", 2, 1000),)
    assert state.record.revenue == 1000
