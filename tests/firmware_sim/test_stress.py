"""The stress command against the real server, and its audit against servers that cheat."""

import json
import os
import signal
import threading
from collections import Counter
from contextlib import contextmanager

import pytest
from click.testing import CliRunner
from werkzeug import Request, Response
from werkzeug.serving import make_server

from edge.cli.launch import serving
from firmware_sim.cli import main
from firmware_sim.stress.devices import POLL
from firmware_sim.stress.run import Plan, stress
from firmware_sim.stress.wire import Target


def test_with_every_fault_each_upload_is_stored_once_and_only_the_runaway_is_limited(
    heron, tmp_path
):
    token, plot = heron.pair("manager", "manager"), tmp_path / "plot.png"
    options = [
        "--tablets=20",
        "--seconds=5",
        "--poll=0.1",
        "--visit=0.5",
        "--fault=all",
        "--timeout=60",
        "--no-staff",
    ]
    with serving(heron.folder, "127.0.0.1:0", None, "--device-rate=35") as server:
        result = CliRunner().invoke(
            main, ["stress", server.url, f"--token={token}", f"--plot={plot}", *options]
        )
    assert result.exit_code == 0, result.output
    stored = sum(
        heron.rows(f"SELECT count(*) FROM {kind}")[0][0] for kind in ("sessions", "orders")
    )
    assert f"Each of {stored} acknowledged uploads is stored exactly once." in result.output
    assert stored > 150
    for said in (
        "connections dropped",
        "sent twice",
        "22 reconnected",
        "clients stalled",
        "answered 429",
    ):
        assert said in result.output
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_frozen_appliance_shows_in_every_call_that_it_held_up(heron):
    token = heron.pair("manager", "manager")
    with serving(heron.folder) as server:

        def freeze_for_a_second(room):
            for at_s, sign in ((1, signal.SIGSTOP), (2, signal.SIGCONT)):
                threading.Timer(at_s, os.killpg, [server.pid, sign]).start()

        plan = Plan(tablets=1, lanes=0, seconds=3, poll_s=0.05, visit_s=1e6)
        log = stress(Target(server.url, 60), token, plan, freeze_for_a_second).log
    assert len(log.samples(POLL)) == 59
    assert (log.samples(POLL)[:, 1] > 300).sum() > 5


@contextmanager
def cheating(how):
    """Just enough of an appliance, which mishandles the third session that it gets."""
    seen, totals = Counter(), {"count": 0, "revenue": 0}

    def take(record):
        seen[record["id"]] += 1
        is_third = list(seen).index(record["id"]) == 2
        is_new = seen[record["id"]] == (2 if is_third and how == "loses" else 1)
        for _ in range(is_new * (2 if is_third and how == "doubles" else 1)):
            totals["count"] += 1
            totals["revenue"] += sum(line["price"] for line in record["lines"])
        return {
            "id": record["id"],
            "status": "stored" if is_new or seen[record["id"]] == 1 else "duplicate",
        }

    @Request.application
    def app(request):
        body = json.loads(request.data or "{}")
        answer = {
            "categories": [{"items": [{"id": "tea"}]}],
            "tokens": body.get("names"),
            "sequence_id": None,
            "results": list(map(take, body.get("sessions", ()))),
            "sessions": totals,
            "orders": {"count": 0, "revenue": 0},
        }
        return Response(json.dumps(answer))

    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


@pytest.mark.parametrize(
    ("how", "finding"),
    [
        ("honest", ""),
        ("loses", "1 acknowledged records were stored again"),
        ("doubles", "the totals rose by"),
    ],
)
@pytest.mark.slow
def test_the_audit_finds_a_record_that_was_lost_or_doubled(how, finding):
    with cheating(how) as url:
        outcome = stress(Target(url), "token", Plan(2, 0, seconds=0.6, poll_s=0.05, visit_s=0.1))
    assert finding in " ".join(outcome.findings)
    assert len(outcome.findings) == ["honest", "doubles", "loses"].index(how)
    assert outcome.acknowledged > 3
