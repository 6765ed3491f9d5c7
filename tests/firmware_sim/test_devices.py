import random
import re
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

from edge.cli.launch import serving
from firmware_sim.link import Link
from firmware_sim.picking import Picker
from firmware_sim.tablet import Tablet
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.world import World


def simulate(*arguments):
    command = [sys.executable, "-m", "firmware_sim", "devices", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_tablets_and_a_lane_on_bad_wifi_deliver_everything_once(heron):
    tablets = [f"--tablet={heron.pair(name, 'tablet')}" for name in "ab"]
    board = heron.pair("lane", "board")
    with serving(heron.folder) as server:
        run = simulate(server.url, *tablets, "--board", board, "--visits", 20, "--drops", 0.3)
        wrong = simulate(server.url, "--tablet", board, "--visits", 1)
    assert "sessions: 40 stored\nSimulated orders: 20 stored" in run.stdout
    assert " model" in run.stdout
    assert heron.rows("SELECT count(*) FROM orders") == [(20,)]
    ((sessions, polled),) = heron.rows("SELECT count(*), count(sequence_id) FROM sessions")
    assert sessions == 40 > polled > 0
    assert (wrong.returncode, wrong.stderr.count("\n"), "403" in wrong.stderr) == (1, 1, True)


def test_guests_on_a_budget_and_drivers_who_swap_order_over_http(heron):
    devices = "--tablet", heron.pair("a", "tablet"), "--board", heron.pair("lane", "board")
    with serving(heron.folder) as server:
        run = simulate(server.url, *devices, "--guests=budget", "--drivers=swapping", "--visits=15")
    assert "sessions: 15 stored\nSimulated orders: 15 stored" in run.stdout, run.stderr


def test_a_tablet_queues_while_the_appliance_is_down_and_reconnects(stocked):
    token = stocked.pair("tablet", "tablet")
    with serving(stocked.folder) as server:
        tablet = Tablet(
            Link(server.url, token, backoff_s=0), World(HABITS["edges"]), random.Random(0)
        )
        tablet.visit()
        assert tablet.link.unchanged == 3  # the menu once, the sequence twice
    tablet.visit()
    assert [record["sequence_id"] for record in tablet.outbox.waiting] == [None]
    with serving(stocked.folder, urlsplit(server.url).netloc), closing(tablet.link):
        tablet.visit()
    assert list(tablet.outbox.results.values()) == ["stored"] * 3


def test_with_staff_rounds_go_on_bills_and_no_sale_is_left_uncounted(heron):
    tablets = [f"--tablet={heron.pair(name, 'tablet')}" for name in "abcde"]
    staff, visitor = heron.pair("waiter", "manager"), heron.pair("visitor", "tablet")
    cola = {"id": "1", "kind": "order", "session": "s", "lines": [{"item": "cola", "quantity": 1}]}
    with serving(heron.folder) as server, closing(Link(server.url, staff, timeout_s=60)) as link:
        with closing(Link(server.url, visitor, timeout_s=60)) as table:
            table.send("POST", "/v1/tickets", cola)
        run = simulate(server.url, *tablets, "--staff", staff, "--visits", 3, "--drops", 0.3)
        assert run.returncode == 0, run.stderr
        (bill,), status = link.get("/v1/bills")["bills"], link.get("/v1/status")
    assert re.search(r"Simulated tickets: \d+ stored\n", run.stdout)
    assert (bill["table"], bill["lines"][0]["state"], bill["log"]) == ("visitor", "sent", [])
    ((billed,),) = heron.rows("SELECT count(*) FROM parties WHERE session != 's'")
    assert status["sessions"]["count"] == billed + 3 > 10  # the fifth tablet keeps its own tab
    assert heron.rows("SELECT count(*) FROM tickets WHERE done_at IS NULL") == [(1,)]


def choice(id, allergens=(), available=True):
    known = {} if allergens is None else {"allergens": list(allergens)}
    return {"id": id, "price": 10, "available": available} | known


def test_picks_keep_to_a_group_s_limits_and_avoid_what_is_sold_out_or_may_be_unsafe():
    safe = list(map(choice, "abc"))
    unsafe = [choice("gone", available=False), choice("nuts", ["peanut"]), choice("odd", None)]
    dips = {"options": [{"id": "dips", "min": 1, "max": 2, "choices": safe + unsafe}]}
    items = [
        choice("meal") | {"parts": [["fries", "satay"], ["rings"]]},
        choice("fries") | dips,
        choice("rings") | dips,
        choice("satay", ["peanut"]),
        choice("hopeless") | {"options": [{"id": "x", "min": 1, "max": 1, "choices": unsafe}]},
    ]
    picker, dice = Picker({"categories": [{"items": items}]}), random.Random(0)
    lines = [n for _ in range(100) for n in picker.lines(["meal", "hopeless"], dice, ["peanut"])]
    assert {(n["item"], *n["choices"]) for n in lines} == {("meal", "fries", "rings")}
    assert {id for line in lines for id in line["options"]} == set("abc")
    assert {(len(set(n["options"])), n["price"]) for n in lines} == {(1, 20), (2, 30)}
