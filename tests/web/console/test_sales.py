"""A manager finds any record on the Sales page."""

import html
import re

import pytest

from tests.support import line, order, session, set_clock, words_in

EXPORT = """Order number,Date,Item,Quantity,Price
0017,2024-03-05 12:00,Steak,1,25.00
0017,2024-03-06 09:00,Steak,-1,25.00
A-9/2,2024-03-05 13:00,Pumpkin Pie,3,4.10
"""


def listed(owner, path):
    """The records on a page and on all that follow it."""
    found = []
    while path:
        response = owner.http.get(path)
        assert response.status_code == 200, words_in(response)
        found += map(html.unescape, re.findall('<b dir="auto">(.*?)</b>', response.text))
        more = re.search(r'href="([^"]*after=[^"]*)"', response.text)
        path = more and html.unescape(more[1])
    return found


def test_tables_that_order_nothing_do_not_lower_the_average_bill(tablet, owner):
    empty = (session(str(n), lines=[], duration_s=0) for n in range(7))
    tablet.upload("sessions", *empty, session("7", lines=[line("steak", price=6390)], duration_s=0))
    today = owner.text("/console")
    assert "1 table, £63.90 on average" in today
    assert "7 tables ordered nothing" in today


@pytest.fixture
def history(appliance, stocked, board):
    stocked.import_orders(EXPORT)
    stocked.import_orders("Order number,Item,Quantity,Price\n88,Soup,7,5.00\n")
    board.upload("orders", order("17", ["cola"], at="2026-07-14T01:30"))
    for name, lines in (("Table 4", [line("steak", 50)]), ("Table 14", [line("wrap")])):
        visit = session(f"visit-{name[6:]}", lines=lines, started_at="2026-07-13T19:00")
        appliance.device("tablet", name).upload("sessions", visit)


@pytest.mark.usefixtures("history")
def test_a_record_is_found_by_its_day_number_table_dish_or_amount(owner):
    expected = {
        "day=2026-07-13": ["Table 14", "Table 4", "Order 17"],
        "day=2026-07-14": [],
        "day=2024-03-06": ["Refund 0017"],
        "undated=1": ["Order 88"],
        "q=%2317": ["Order 17", "Refund 0017", "Order 0017"],
        "q=order 17&day=2024-03-05": ["Order 0017"],
        "q=A-9/2": ["Order A-9/2"],
        "q=visit-14": ["Table 14"],
        "q=table 4": ["Table 4"],
        "q=PUMPKIN": ["Order A-9/2"],
        "q=soup": ["Order 88"],
        "q=steak": ["Table 4", "Refund 0017", "Order 0017"],
        "q=12,30": ["Order A-9/2"],
        "q=£1,250": ["Table 4"],
        "q=1.250,00": ["Table 4"],
        "q=%25": [],
        "q=' OR 1 --": [],
    }
    assert {query: listed(owner, f"/console/sales?{query}") for query in expected} == expected


@pytest.mark.usefixtures("history")
def test_each_record_has_a_page_that_says_where_it_came_from(owner):
    def opened(query):
        page = owner.http.get(f"/console/sales?{query}").text
        return owner.text(html.unescape(re.search('class="sale"><a href="(.*?)"', page)[1]))

    assert "3 \u00d7 Pumpkin Pie £12.30 Total £12.30 Imported from file.csv" in opened("q=pie")
    assert "No date 7 \u00d7 Soup" in opened("undated=1")
    assert "1 \u00d7 Steak -£25.00" in opened("day=2024-03-06")
    assert "Sent by Table 14" in opened("q=wrap")
    assert "It counts on Monday 13 July" in opened("q=cola")
    assert owner.http.get("/console/sales/order?number=17&day=2020-01-01").status_code == 404


@pytest.mark.usefixtures("history")
def test_the_page_opens_on_the_business_day_and_skips_empty_days(owner, monkeypatch):
    set_clock(monkeypatch, "2026-07-14T02:00+00:00")
    page = owner.http.get("/console/sales")
    assert "Monday 13 July 2026" in words_in(page)
    assert 'href="?day=2024-03-06" rel="prev"' in page.text
    earlier = owner.http.get("/console/sales?day=2024-03-06")
    assert 'href="?day=2026-07-13" rel="next"' in earlier.text
    assert owner.http.get("/console/sales?day=9999-12-31").status_code == 422


def test_pages_miss_no_record_and_repeat_none(tablet, owner, stocked, monkeypatch):
    monkeypatch.setattr("edge.sales.sql.finding.A_PAGE", 3)
    monkeypatch.setattr("edge.sales.sql.finding.SEARCHED_A_PAGE", 4)
    whens = ["2024-03-05 12:00", "2024-03-05 13:00", "2024-03-06 12:00"]
    rows = (f"{n},{whens[n % 3]},{'Soup' if n % 5 else 'Wrap'},5\n" for n in range(1, 31))
    stocked.import_orders("Order,Date,Item,Price\n" + "".join(rows))
    rows = (f"{n},2024-03-05,Wrap,{n}\n" for n in range(31, 38))
    stocked.import_orders("Order,Date,Item,Price\n" + "".join(rows))
    stocked.import_orders("Order,Item,Price\n" + "".join(f"{n},Wrap,{n}\n" for n in range(38, 45)))
    tablet.upload("sessions", *(session(str(n), started_at="2026-07-13T19:00") for n in range(8)))

    def numbers(query):
        return sorted(int(title[6:]) for title in listed(owner, f"/console/sales?{query}"))

    assert numbers("q=wrap&only=order") == [*range(5, 31, 5), *range(31, 45)]
    assert numbers("day=2024-03-05") == [n for n in range(1, 38) if n > 30 or n % 3 != 2]
    assert numbers("undated=1") == list(range(38, 45))
    assert listed(owner, "/console/sales?day=2026-07-13") == ["tablet"] * 8
