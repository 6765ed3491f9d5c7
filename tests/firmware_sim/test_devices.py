import random
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

from edge.cli.launch import serving
from firmware_sim.habits import HABITS
from firmware_sim.link import Link
from firmware_sim.tablet import Tablet
from firmware_sim.world import World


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
