"""The feed in a real `maitre serve`, with the simulator's command as its tills."""

import subprocess
import sys
from contextlib import closing

from edge.cli.launch import serving
from firmware_sim.link import Link
from firmware_sim.till import Till
from tests.support import eventually, maitre
from tests.tills.steps import BURGER, COLA, ON, car, whole


def test_two_simulated_lanes_are_fed_and_a_restore_drops_no_connection_or_order(heron, tmp_path):
    token, data = heron.pair("manager", "manager"), ("--data", heron.folder)
    maitre("backup", "--out", backup := tmp_path / "before.zip", *data)
    with serving(heron.folder) as server, closing(Link(server.url, token, attempts=8)) as link:
        port = link.send("PUT", "/v1/till-feed", ON | {"lanes": {"1": "1", "2": "2"}})["port"]
        options = [
            *["--board", token] * 2,
            "--feed",
            str(port),
            "--drivers=swapping",
            "--visits",
            "5",
        ]
        command = [sys.executable, "-m", "firmware_sim", "devices", server.url, *options]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert "sent to the feed: 10\nSuggestions by source" in said
        eventually(lambda: link.get("/v1/status")["orders"]["count"] == 10)
        assert heron.rows("SELECT count(*) FROM cars JOIN orders USING (number)") == [(10,)]
        assert heron.rows("SELECT name FROM till_items") == []

        before, open_order = link.get("/v1/status")["orders"]["revenue"], car(90, BURGER)
        with closing(Till("127.0.0.1", port)) as till:
            till.send(b"".join(open_order.ringing_up()))
            maitre("restore", backup, "--replace", *data)
            till.send(b"".join([open_order.message("Finished"), *whole(car(91, COLA))]))
            wanted = {"count": 12, "revenue": before + 1650}
            eventually(lambda: link.get("/v1/status")["orders"] == wanted)
            assert link.get("/v1/till-feed")["port"] == port
