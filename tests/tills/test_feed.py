"""A simulated till on a loopback socket, and a whole appliance."""

import socket
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from edge.core import limits
from edge.core.errors import TryAgain
from edge.tills import listener
from edge.tills.model.setup import FeedSetup
from firmware_sim.till import Rung, Till
from tests.support import eventually, set_clock
from tests.tills.steps import BURGER, COLA, FRIES, ON, Wired, car, whole

JOINED = """SELECT number, count(*) > 0 FROM cars JOIN booked_orders USING (number, business_day)
            JOIN offers ON car = cars.serial GROUP BY number"""


def is_closed(connection):
    connection.settimeout(20)
    try:
        return connection.recv(1) == b""
    except ConnectionResetError:
        return True


def test_an_order_is_shown_line_by_line_stored_once_and_joined_to_its_car(wired, stocked):
    order = car(17, BURGER, FRIES, Rung("MYSTERY BOX", 1000, 3))
    wired.send(*order.ringing_up())
    shown = wired.lane()
    assert [(n["item"], n["amount"]) for n in shown["lines"]] == [
        *(("burger", 1250), ("fries", 600), (None, 1000))
    ]
    assert (shown["order"], shown["tax"], shown["total"]) == ("17", 148, 2998)
    wired.send(order.message("Finished"), *whole(order))
    assert (wired.lane()["order"], wired.totals()) == (None, (1, 2850))
    assert stocked.rows(JOINED) == [("17", 1)]
    ((day,),) = stocked.rows("SELECT business_day FROM booked_orders")
    page = wired.appliance.person("manager").text(f"/console/sales/order?number=17&day={day}")
    assert ("NO ONION" in page, "Till feed" in page) == (True, True)


def test_each_terminal_fills_its_own_lane_and_the_counters_orders_are_only_stored(
    appliance, office
):
    others = (FRIES, "1"), (COLA, "2")
    with Wired(appliance, lanes={"00": "1", "1": "2"}) as wired:
        first = car(5, BURGER)
        cars = [first, *(first._replace(lines=[n], terminal=t) for n, t in others)]
        wired.send(*(message for each in cars for message in each.ringing_up()))
        assert [wired.lane(name)["basket"] for name in "12"] == [["burger"], ["fries", "fries"]]
        wired.send(*(each.message("Finished") for each in reversed(cars)))
        assert wired.totals() == (3, 2250)
    assert office.rows(JOINED) == [("5", 1), ("5~2", 1)]


@pytest.mark.parametrize("days_slow", [0, 3])
def test_a_restart_neither_doubles_an_order_nor_takes_a_new_one_for_it(
    stocked, start, monkeypatch, days_slow
):
    set_clock(monkeypatch, noon := "2027-01-09T12:00:00+00:00")
    began = datetime.fromisoformat(noon).timestamp() - days_slow * 86_400
    first, second = car(9, BURGER, began=began - 90), car(9, COLA, FRIES, began=began)
    with Wired(start()) as wired:
        wired.send(*whole(first), *second.ringing_up())
    with Wired(start()) as wired:
        assert wired.totals() == (2, 2250)  # its ending might have come meanwhile
        wired.send(*whole(first), second.message("InProgress"))
        assert wired.lane()["order"] == "9~2"
        wired.send(second.message("Finished"))
        assert wired.totals() == (2, 2250)
        wired.send(first._replace(lines=(BURGER, COLA)).message("Paid"), second.message("Void"))
        assert (wired.totals(), wired.status["faults"]) == ((1, 1650), [])


def test_an_order_across_the_turn_of_the_day_is_one_and_leaves_the_board(
    stocked, start, monkeypatch
):
    set_clock(monkeypatch, before := "2027-01-09T03:59:50+00:00")
    order = car(88, BURGER, began=datetime.fromisoformat(before).timestamp())
    with Wired(start()) as wired:
        wired.send(*whole(order, "Totalled"))
        assert (wired.totals(), wired.lane()["order"]) == ((1, 1250), "88")
        set_clock(monkeypatch, "2027-01-09T04:00:20+00:00")
        wired.send(order._replace(lines=(BURGER, COLA)).message("Finished"))
        assert (wired.totals(), wired.lane()["order"]) == ((1, 1650), None)
    assert stocked.rows("SELECT business_day FROM booked_orders") == [("2027-01-08",)]


@pytest.mark.parametrize("is_imported_first", [False, True])
def test_a_slow_tills_order_counts_once_with_its_export(wired, stocked, is_imported_first):
    stated = datetime.now(UTC).replace(microsecond=0) - timedelta(days=3)
    export = f"Order,Time,Item,Net price\n4,{stated.isoformat()},Cola,4.00\n"
    if is_imported_first:
        stocked.import_orders(export)
    wired.send(*car(4, COLA, began=stated.timestamp()).ringing_up())
    wired.lane()
    wired.send(car(4, COLA, began=stated.timestamp()).message("Finished"))
    assert wired.totals() == (1, 400)
    stocked.import_orders(export)
    assert (wired.totals(), wired.status["clock_behind_s"] // 3600) == ((1, 400), 72)
    assert is_imported_first or stocked.rows(JOINED) == [("4", 1)]


def test_orders_wait_for_a_disk_that_refuses_them_and_the_board_goes_on(wired, monkeypatch):
    def refuse(*_, **__):
        raise TryAgain("test_full", "the disk is full")

    with monkeypatch.context() as full:
        full.setattr(wired.appliance.db, "submit", refuse)
        wired.send(*whole(car(1, BURGER)), *whole(car(2, FRIES)), *car(3, COLA).ringing_up())
        assert "the disk is full" in eventually(lambda: wired.status["problem"])
        assert wired.status["problem"] in wired.manager.get("/readyz")["problems"]
        assert (wired.status["waiting"], wired.lane()["total"]) == (2, 432)
    eventually(lambda: wired.manager.totals("orders") == (2, 1850))
    eventually(lambda: not wired.status["problem"])


def test_bad_messages_and_many_connections_lose_no_order_and_stop_nothing(wired):
    orders = [car(number, COLA) for number in range(1, 41)]
    for order in orders:
        with closing(Till("127.0.0.1", wired.port)) as till:
            till.send(b"".join(whole(order)))
    eventually(lambda: wired.totals() == (40, 16_000))
    last = car(41, BURGER)
    wired.send(*last.ringing_up())
    huge = last.message("Finished").replace(b"<Order ", b" " * 2**19 + b"<Order ")
    wired.send(*whole(car(42, FRIES)), junk=huge + b"\x02<POSOutput <<</POSOutput>\x03")
    assert wired.totals() == (42, 17_850)
    assert "larger than 256 KiB" in str(wired.status["faults"])


@pytest.mark.parametrize(("is_for_each_message", "totals"), [(True, (2, 800)), (False, (3, 2050))])
def test_a_left_order_counts_after_a_broken_connection_but_not_after_a_usual_one(
    wired, is_for_each_message, totals
):
    for part in [*whole(car(1, COLA)), *car(2, BURGER).ringing_up()], whole(car(3, COLA)):
        for messages in zip(part) if is_for_each_message else [part]:
            with closing(Till("127.0.0.1", wired.port)) as wired.till:
                wired.send(*messages)
    assert wired.totals() == totals


def test_past_the_rate_messages_wait_and_none_is_dropped(wired, monkeypatch):
    monkeypatch.setattr(listener, "_BURST_S", 0)
    monkeypatch.setattr(listener, "_AT_ONCE", 1000)
    monkeypatch.setattr(limits, "FEED_MESSAGES_A_SECOND", 200)
    began = time.monotonic()
    wired.send(*(car(number, COLA).message("Finished") for number in range(1, 41)))
    assert time.monotonic() - began > 0.15  # a busy machine only adds to it
    assert wired.totals() == (40, 16_000)


def test_only_the_tills_address_is_heard(wired):
    address = "127.0.0.1", wired.port
    with socket.create_connection(address, source_address=("127.0.0.2", 0)) as stranger:
        assert is_closed(stranger)
    assert [each["what"] for each in wired.status["refused"]] == ["127.0.0.2"]
    with socket.create_connection(address) as former:
        eventually(lambda: wired.status["connections"])
        assert wired.manager.put("/v1/till-feed", **ON | {"addresses": ["127.0.0.2"]})["port"]
        assert is_closed(former)


def test_stale_connections_make_way_for_the_till_and_idle_ones_are_closed(wired, monkeypatch):
    address = "127.0.0.1", wired.port
    stale = [socket.create_connection(address) for _ in range(limits.FEED_CONNECTIONS)]
    wired.send(*whole(car(1, COLA)))
    assert (is_closed(stale[0]), wired.totals()) == (True, (1, 400))
    monkeypatch.setattr(listener, "IDLE_S", 0)
    for connection in stale:
        with connection:
            assert is_closed(connection)


def test_it_is_off_until_it_is_switched_on_and_says_when_its_port_is_taken(
    manager, loopback_feed, monkeypatch
):
    assert manager.get("/v1/till-feed")["port"] is None
    monkeypatch.setattr(listener, "bound", loopback_feed)
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert "already in use" in manager.put("/v1/till-feed", **ON | {"port": port})["problem"]
    eventually(lambda: manager.get("/v1/till-feed")["port"] == port)
    assert manager.put("/v1/till-feed", enabled=False)["port"] is None


@pytest.mark.parametrize(
    ("addresses", "host"),
    [
        (("::ffff:127.0.0.1",), "127.0.0.1"),
        (("::1",), "::1"),
        (("127.0.0.1", "192.0.2.7"), "0.0.0.0"),
        (("fe80::7%eth0",), "::"),
    ],
)
def test_it_listens_no_wider_than_its_addresses_need(addresses, host):
    assert FeedSetup(addresses=addresses).checked().endpoint[0] == host


def test_an_owner_gets_it_working_from_the_console(appliance, owner, manager):
    page, form = "/console/devices/till-feed", {"enabled": "true", "port": 0}
    for wrong, said in [
        ({}, "the till's IP address"),
        ({"addresses": "till.local"}, "not an IP address"),
        ({"addresses": "127.0.0.1", "lanes": "left"}, "not a terminal and its lane"),
        ({"addresses": "127.0.0.1", "port": 80}, "from 1024 up"),
    ]:
        assert said in owner.post(page, **form | wrong).text.replace("&#39;", "'")
    form |= {"addresses": " 127.0.0.1, 127.0.0.3", "lanes": "0 = 2\r\nterminal 1: lane 1"}
    assert "No till has sent an order yet" in owner.submit(page, **form)
    with Wired(appliance, **manager.get("/v1/till-feed")["setup"]) as wired:
        wired.send(*whole(car(3, COLA), "<i>Scrapped</i>"))
        assert "Terminal 0 Lane 2 Order 3 , <i>Scrapped</i> , 1 line, £4.32" in owner.text(page)
        assert "States that are not known" in owner.text(page)
        assert "are not known" not in owner.submit(page, **form, cancelling="<i>scrapped</i>")
        wired.send(*whole(car(4, BURGER), "<i>Scrapped</i>"))
        assert wired.totals() == (1, 400)
    assert "Revoked" not in owner.text("/console/devices")
