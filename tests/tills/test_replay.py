"""A till's export, rung up again line by line: through the feed, and through the API."""

import csv
import io
import re
from collections import defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from msgspec import to_builtins

from edge.core import limits
from edge.lanes.model.lines import TillLine, sold_lines
from firmware_sim.till import Rung, TillOrder
from tests.support import REAL_DATA, needs_real_data
from tests.tills.steps import Wired

INVENTED = """Order #,Order Date,Menu Item,Menu Group,Net Price,Qty,Tax,Void?
1,1/13/2024 11:37,Burger,Mains,13.50,1,0.89,FALSE
1,1/13/2024 11:37,Fries,Extras,10.00,3,0.66,FALSE
2,1/13/2024 11:37,Smoked Aubergine Roll,Mains,7.25,1,0.48,FALSE
2,1/13/2024 11:37,Cola,Extras,4.00,1,0.27,TRUE
3,1/13/2024 19:02,Shake,Extras,5.00,1,0.33,TRUE
4,1/13/2024 23:59,Wrap,Mains,8.00,1,0.53,FALSE
1,1/14/2024 11:05,Burger,Mains,13.50,1,0.89,FALSE
2,1/14/2024 11:06,Burger,Mains,12.00,1,0.80,FALSE
"""
TOAST = REAL_DATA / "tills/toast-item-selections.csv"


@pytest.fixture
def currency():
    return "USD"


def orders_in(export):
    """Each with its voided lines too, which were on the till before they came off."""
    rows = defaultdict(list)
    for row in csv.DictReader(io.StringIO(export)):
        # The restaurant's zone is UTC in January.
        began = datetime.strptime(row["Order Date"], "%m/%d/%Y %H:%M").replace(tzinfo=UTC)
        amount, tax = (int(Decimal(row[name]) * 100) for name in ("Net Price", "Tax"))
        line = Rung(row["Menu Item"], amount, int(row["Qty"]), tax=tax)
        rows[began.timestamp(), int(row["Order #"])].append((line, row["Void?"] == "TRUE"))
    for (began, number), lines in sorted(rows.items()):
        rung = TillOrder(number, began, [line for line, _ in lines])
        yield rung, rung._replace(lines=[line for line, is_void in lines if not is_void])


@contextmanager
def by_feed(appliance):
    def ring_up(rung, paid):
        wired.send(*rung.ringing_up(), paid.message("InProgress"))
        shown = wired.lane()
        wired.send(paid.message("Finished" if paid.lines else "Cancelled"))
        return shown

    with Wired(appliance) as wired:
        yield ring_up
        wired.totals()
        assert wired.status["faults"] == []


@contextmanager
def by_api(appliance):
    def lines_of(order):
        return [TillLine(name=n.name, quantity=n.quantity, amount=n.amount) for n in order.lines]

    def put(order):
        sums = {"tax": sum(line.tax for line in order.lines), "total": order.total}
        lines = to_builtins(lines_of(order))
        return till.put("/v1/lanes/1", order=str(order.number), lines=lines, **sums)

    def ring_up(rung, paid):
        for count in range(1, len(rung.lines) + (rung != paid)):
            put(rung._replace(lines=rung.lines[:count]))
        shown, at = put(paid), datetime.fromtimestamp(paid.began, UTC).isoformat()
        lines = to_builtins(sold_lines(lines_of(paid)))
        if lines:
            till.upload("orders", {"id": str(paid.number), "at": at, "lines": lines})
        return shown

    till = appliance.device("board")
    yield ring_up


def replay(office, start, export, road, imported_first):
    """The count and the revenue: after the replay, and again after the export is imported."""
    office.import_orders(imported_first) if imported_first else office.import_menu()
    manager = (appliance := start()).device("manager")
    with road(appliance) as ring_up:
        for rung, paid in orders_in(export):
            shown = ring_up(rung, paid)
            assert (shown["order"], shown["total"]) == (str(paid.number), paid.total)
            assert [line["amount"] for line in shown["lines"]] == [n.amount for n in paid.lines]
    yield manager.totals("orders")
    office.import_orders(export)
    assert manager.get("/v1/status")["held"]["count"] == 0
    yield manager.totals("orders")


@pytest.mark.parametrize("road", [by_feed, by_api])
@pytest.mark.parametrize("imported_first", ["", INVENTED], ids=["imported after", "before"])
def test_each_order_shows_the_tills_total_and_counts_once(office, start, road, imported_first):
    assert [*replay(office, start, INVENTED, road, imported_first)] == [(5, 64_25)] * 2


@needs_real_data
@pytest.mark.slow
@pytest.mark.parametrize("road", [by_feed, by_api])
def test_the_toast_shops_orders_too(office, start, road, monkeypatch):
    """The first half of the month is imported before, so that one run has both sequences."""
    monkeypatch.setattr(limits, "FEED_MESSAGES_A_SECOND", 10**6)
    monkeypatch.setattr(limits, "FEED_BYTES_A_SECOND", 10**8)
    rows = (export := TOAST.read_text("utf-8-sig")).splitlines(keepends=True)
    early = "".join(row for row in rows if not re.search(r",1/(1[6-9]|[23]\d)/2021", row))
    assert [*replay(office, start, export, road, early)] == [(1_006, 23_448_12)] * 2
