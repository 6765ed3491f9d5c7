"""What systemd, Prometheus and the playbook are told."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from threading import Event, Thread
from urllib.parse import urlencode, urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families

from edge.cli.launch import serving
from edge.reports.status import status
from edge.runtime import hang_detector
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.bundle import Bundle
from firmware_sim.link import Link
from tests.support import ROOT, eventually, maitre, session


@pytest.fixture
def systemd(tmp_path, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{tmp_path}")
        systemd.settimeout(60)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{tmp_path}")
        monkeypatch.setenv("WATCHDOG_USEC", "1200000")
        yield systemd


def test_systemd_hears_ready_only_once_the_model_serves(heron, systemd):
    token = heron.pair("till", "board")
    with serving(heron.folder) as server, closing(Link(server.url, token, attempts=1)) as link:
        assert systemd.recv(99) == b"READY=1\nWATCHDOG=1"
        assert link.get("/readyz")["faults"] == []
        assert (
            link.send("POST", "/v1/suggestions", {"order": "1", "basket": []})["source"] == "model"
        )
        assert systemd.recv(99) == b"WATCHDOG=1"


def test_a_frozen_worker_feeds_no_watchdog_and_its_successor_does(tmp_path, systemd):
    with serving(tmp_path) as server:  # with no restaurant yet, too
        assert b"READY=1" in systemd.recv(99)
        worker = int(Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text())
        os.kill(worker, signal.SIGSTOP)
        systemd.settimeout(1)
        with pytest.raises(TimeoutError):  # noqa: PT012
            for _ in range(20):  # past any that were on their way
                systemd.recv(99)
        os.kill(worker, signal.SIGKILL)
        systemd.settimeout(60)
        assert b"WATCHDOG=1" in systemd.recv(99)


@pytest.mark.slow
def test_an_upload_that_has_hung_fails_the_health_check(appliance, tablet, monkeypatch):
    monkeypatch.setattr(hang_detector, "HUNG_AFTER_S", 0.5)
    freed = Event()
    appliance.db.submit(lambda _: freed.wait())
    (hanging := Thread(target=tablet.upload, args=["sessions", session()])).start()
    try:
        eventually(lambda: "taking uploads has hung" in tablet.http.get("/healthz").text)
    finally:
        freed.set()
    hanging.join()
    eventually(lambda: tablet.http.get("/healthz").status_code == 200)


def scraped(client):
    response = client.http.get("/metrics")
    assert response.status_code == 200
    samples = (
        s for family in text_string_to_metric_families(response.text) for s in family.samples
    )
    return {(one.name, *one.labels.values()): one.value for one in samples}


def test_metrics_count_requests_and_records(heron, start, sample_bundle):
    appliance = start()
    monitor, tablet = appliance.device("monitor"), appliance.device("tablet")
    before = scraped(monitor)
    tablet.upload("sessions", *[session("1", lines=[])] * 2, session("2", duration_s=-1))
    for path in ("/v1/photos/a", "/v1/photos/b", "/anything"):
        tablet.http.get(path)
    after = scraped(monitor)
    rose = {key: value - before.get(key, 0) for key, value in after.items()}
    results = ("stored", "duplicate", "rejected")
    assert [rose["maitre_records_total", "session", result] for result in results] == [1, 1, 1]
    assert rose["maitre_request_seconds_count", "/v1/photos/<id>", "404"] == 2
    assert rose["maitre_request_seconds_count", "unknown", "404"] == 1
    assert [key[0] for key in after if sample_bundle.id in key] == ["maitre_info"]
    assert after["maitre_last_upload_timestamp_seconds",] > 0
    assert after["maitre_last_backup_timestamp_seconds",] == 0


def test_metrics_need_a_token_and_a_monitors_opens_nothing_private(appliance, tablet):
    assert appliance.app.test_client().get("/metrics").status_code == 401
    assert tablet.http.get("/metrics").status_code == 403
    assert appliance.device("monitor").http.get("/v1/status").status_code == 403


def test_every_metric_is_documented():
    source = (ROOT / "edge/web/http/metrics.py").read_text()
    page = (ROOT / "docs/owner/upkeep.md").read_text()
    names = re.findall(r'yield "(\w+)"', source) + re.findall(r'"maitre_(\w+)"', source)
    assert len(names) > 10
    assert [name for name in names if f"`maitre_{name}" not in page] == []


def test_the_self_test_leaves_no_trace_and_no_token(heron):
    before = status(heron.db)
    with serving(heron.folder) as server:
        said = maitre("self-test", "--url", server.url, "--data", heron.folder).stdout
    assert said.count("(source: model)") == 2
    assert status(heron.db) == before
    leftovers = ("sequences", "cars", "table_offers", "devices WHERE token_hash NOT NULL")
    assert [heron.rows(f"SELECT * FROM {table}") for table in leftovers] == [[]] * 4


def test_the_self_test_fails_when_the_model_cannot_serve_or_nothing_answers(heron, sample_bundle):
    unrunnable = Bundle.pack(sample_bundle.manifest, b"no graph")
    suggesting_sql.install(heron.db, unrunnable.id, unrunnable.data)
    with serving(heron.folder) as server:
        test = ("self-test", "--url", server.url, "--data", heron.folder)
        assert "cannot serve" in maitre(*test, check=False).stderr
    assert "Connection refused" in maitre(*test, check=False).stderr


def test_a_damaged_model_file_does_not_stand_in_the_way_of_an_upgrade(heron, sample_bundle):
    os.truncate(suggesting_sql.bundle_path(heron.db, sample_bundle.id), 1000)
    with serving(heron.folder) as server:
        said = maitre("self-test", "--url", server.url, "--data", heron.folder).stdout
        assert "good     Serving" in maitre("doctor", "--data", heron.folder, check=False).stdout
    assert "is damaged" in said


def test_measuring_times_each_call_and_leaves_nothing_behind(tmp_path):
    said = maitre("measure", "--calls", 5, "--data", tmp_path).stdout
    assert len(re.findall(r"\| [\d.]+ ms +\| [\d.]+ ms", said)) == 4
    assert int(re.search(r"(\d+) MB", said)[1]) > 20
    assert list(tmp_path.iterdir()) == []


@contextmanager
def served_with(folder, *options):
    command = [sys.executable, "-m", "edge", "serve", "--bind=127.0.0.1:0", "--data", folder]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            with closing(
                HTTPConnection(urlsplit(server.stdout.readline().split()[-1]).netloc)
            ) as http:
                yield http
        finally:
            server.terminate()


@pytest.mark.parametrize(("options", "last"), [(["--behind-proxy"], 422), ([], 429)])
@pytest.mark.slow
def test_a_forwarded_address_counts_only_behind_a_proxy(tmp_path, options, last):
    def guess(address):
        headers = {"Cookie": cookie, "X-Forwarded-For": address}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        http.request("POST", "/setup", urlencode({"csrf": csrf, "code": "wrong"}), headers)
        (response := http.getresponse()).read()
        return response.status

    with served_with(tmp_path, *options) as http:
        http.request("GET", "/setup")
        cookie = (response := http.getresponse()).getheader("Set-Cookie").split(";")[0]
        csrf = re.search('name="csrf" value="(.*?)"', response.read().decode())[1]
        assert [guess("10.0.0.1") for _ in range(6)][-1] == 429
        assert guess("10.0.0.2") == last


def test_the_jobs_have_the_services_own_sandbox():
    service, shared = (
        (ROOT / "systemd" / name).read_text()
        for name in ("maitre.service", "maitre-.service.d/sandbox.conf")
    )
    assert f"\n{shared.partition('[Service]')[2].strip()}\n\n[Install]" in service
