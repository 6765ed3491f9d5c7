"""Under real gunicorn, over real sockets."""

import http.client
import json
import os
import random
import re
import resource
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from edge.cli.launch import serving
from edge.core import limits
from edge.db import Db
from firmware_sim.link import Link, Offline, Refused
from tests.support import BackOffice, eventually, maitre, session


def worker_of(server):
    return int(Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text())


def address(server):
    return "127.0.0.1", urlsplit(server.url).port


def upload(link, record):
    return link.send("POST", "/v1/sessions", {"sessions": [record]})["results"][0]


def upload_until_cut_off(url, token, name, sent, acknowledged):
    with closing(Link(url, token, attempts=1)) as link, suppress(Offline):
        for number in count():
            id = f"{name}-{number}"
            sent[id] = session(id, link.get(f"/v1/sequence?session={id}")["sequence_id"])
            assert upload(link, sent[id]) == {"id": id, "status": "stored"}
            acknowledged.add(id)


def test_sigkill_during_uploads_loses_no_acknowledged_session(tmp_path):
    maitre("init", "--currency", "GBP", "--timezone", "UTC", "--data", tmp_path)
    (tmp_path / "menu.csv").write_text("Name,Price\nBurger,12\nCola,4\n")
    maitre("menu", "import", tmp_path / "menu.csv", "--data", tmp_path)
    token = maitre("device", "add", "m", "--role", "manager", "--data", tmp_path).stdout.strip()
    dice, sent, acknowledged = random.Random(0), {}, set()
    for round in range(6):
        with ThreadPoolExecutor(4) as threads, serving(tmp_path) as server:
            enough, shared = len(acknowledged) + 20, (sent, acknowledged)
            tablets = [
                threads.submit(upload_until_cut_off, server.url, token, f"{round}-{n}", *shared)
                for n in range(4)
            ]
            eventually(lambda enough=enough: len(acknowledged) > enough)
            time.sleep(dice.uniform(0, 0.1))
            os.killpg(server.pid, signal.SIGKILL)
        for tablet in tablets:
            tablet.result()
    with serving(tmp_path) as server, closing(Link(server.url, token)) as link:
        again = {id: upload(link, record) for id, record in sent.items()}
        assert {again[id]["status"] for id in acknowledged} == {"duplicate"}
        assert not any("reason" in result for result in again.values())  # no sequence was lost
        assert link.get("/v1/status")["sessions"] == {
            "count": len(sent),
            "revenue": 1200 * len(sent),
        }


@pytest.fixture(scope="module")
def served(new_folder, sample_bundle, tmp_path_factory):
    """The sample restaurant, for the tests that can share one server."""
    scratch = tmp_path_factory.mktemp("served")
    with Db(new_folder(scratch / "data")) as db:
        (office := BackOffice(db, scratch)).stock_sample(sample_bundle)
        yield office


@pytest.fixture(scope="module")
def token(served):
    return served.pair("manager", "manager")


@pytest.fixture(scope="module")
def server(served, token):
    with serving(served.folder) as server:
        yield server


@pytest.fixture
def link(server, token):
    with closing(Link(server.url, token, attempts=1)) as link:
        link.get("/healthz")
        yield link


@pytest.fixture
def own_server(heron):
    """With a link to it, for a test that harms one of them."""
    token = heron.pair("manager", "manager")
    with serving(heron.folder) as server, closing(Link(server.url, token, attempts=1)) as link:
        yield server, link


def test_others_are_served_while_150_clients_stall(server, token, link):
    head = f"POST /v1/sessions HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n"
    stalls = [head, f"{head}Content-Length: 99\r\n\r\n{{", f"{head}Connection: close\r\n\r\n"]
    with ExitStack() as clients:
        for stall in stalls * 50:
            clients.enter_context(socket.create_connection(address(server))).sendall(stall.encode())
        link.close()
        assert link.get("/v1/sequence?session=1")["categories"]
        assert upload(link, session("among stalls", lines=[]))["status"] == "stored"


def test_with_the_disk_full_polls_answer_and_writes_resume_by_themselves(own_server, heron):
    server, link = own_server
    link.get_within("/readyz", 60)
    worker, unlimited = worker_of(server), resource.RLIM_INFINITY
    resource.prlimit(worker, resource.RLIMIT_FSIZE, (1, unlimited))
    record = session("1", link.get("/v1/sequence?session=1")["sequence_id"], lines=[])
    with pytest.raises(Offline, match="503"):
        upload(link, record)
    assert eventually(lambda: link.get("/readyz")["problems"]) == [
        "saving what was shown is failing"
    ]
    resource.prlimit(worker, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    eventually(lambda: heron.rows("SELECT id FROM sequences") == [(record["sequence_id"],)])
    assert upload(link, record) == {"id": "1", "status": "stored"}
    eventually(lambda: link.get("/readyz")["status"] == "ok")


def test_a_chunked_body_is_read_and_one_over_the_limit_is_refused(server, token):
    body = json.dumps({"sessions": [session(lines=[])]}).encode()
    for padding, status in ((limits.BODY_BYTES, 413), (0, 200)):
        with closing(http.client.HTTPConnection(*address(server), timeout=20)) as client:
            chunks = iter([body, b" " * padding])
            client.request("POST", "/v1/sessions", chunks, {"Authorization": f"Bearer {token}"})
            assert client.getresponse().status == status


def test_a_body_that_is_too_large_is_refused_before_any_of_it_has_come(server, token, link):
    head = f"POST /v1/sessions HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n"
    with socket.create_connection(address(server), timeout=20) as client:
        client.sendall(f"{head}Content-Length: {10**12}\r\n\r\n".encode())
        assert client.recv(12) == b"HTTP/1.1 413"
        with pytest.raises(ConnectionError):  # noqa: PT012 - what follows is not read for ever
            for _ in range(1000):
                client.sendall(bytes(2**20))
    assert link.get("/healthz")


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_a_body_nested_to_its_limit_is_refused(server, token, opening):
    nested = opening * (limits.BODY_BYTES // len(opening) - 20)
    with closing(http.client.HTTPConnection(*address(server), timeout=20)) as client:
        for path, key in (
            ("sessions", "sessions"),
            ("orders", "orders"),
            ("suggestions", "basket"),
        ):
            client.request(
                "POST", f"/v1/{path}", f'{{"{key}": [{nested}', {"Authorization": f"Bearer {token}"}
            )
            assert json.load(client.getresponse())["error"]["code"] in ("malformed", "invalid")


def test_with_no_broker_nothing_connects_anywhere(heron, tmp_path):
    """Traced at the kernel, so that it covers onnxruntime's own code too."""
    token = heron.pair("manager", "manager")
    tracing = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=%network",
        "-o",
        trace := tmp_path / "trace",
    ]
    command = [
        sys.executable,
        "-m",
        "edge",
        "serve",
        "--bind=127.0.0.1:0",
        f"--data={heron.folder}",
    ]
    settings = {
        name: value for name, value in os.environ.items() if name != "CI"
    }  # it hides telemetry
    with subprocess.Popen(
        [*tracing, *command], stdout=subprocess.PIPE, env=settings, process_group=0
    ) as server:
        try:
            with closing(Link(server.stdout.readline().split()[-1].decode(), token)) as link:
                link.get_within("/readyz", 60)
                assert (
                    link.send("POST", "/v1/suggestions", {"order": "1", "basket": []})["source"]
                    == "model"
                )
                assert upload(
                    link, session("1", link.get("/v1/sequence?session=1")["sequence_id"], lines=[])
                )
                link.get("/v1/experiments/menu/verdict")
                time.sleep(2)
        finally:
            os.killpg(server.pid, signal.SIGTERM)
    calls = trace.read_text()
    assert "accept4(" in calls
    assert re.findall(r"(?:connect|sendto|sendm?msg)\(.*AF_INET.*", calls) == []


def test_a_running_appliance_sees_a_revoked_token(own_server, heron):
    _, link = own_server

    def is_refused():
        try:
            return not link.get("/v1/status")
        except Refused as error:
            return "401" in str(error)

    assert not is_refused()
    maitre("device", "revoke", "manager", "--data", heron.folder)
    eventually(is_refused)


def test_serving_loads_onnxruntime_and_no_training_library(server, link):
    eventually(
        lambda: (
            link.send("POST", "/v1/suggestions", {"order": "1", "basket": []})["source"] == "model"
        )
    )
    link.get("/v1/correlations")
    loaded = Path(f"/proc/{worker_of(server)}/maps").read_text()
    assert "/onnxruntime/" in loaded
    assert not [name for name in ("torch", "scipy", "pandas", "sklearn") if f"/{name}/" in loaded]


def test_a_second_server_on_the_folder_or_the_port_is_refused_in_one_line(server, served, tmp_path):
    assert "another `maitre serve`" in maitre("serve", "--data", served.folder, check=False).stderr
    maitre("init", "--currency", "GBP", "--timezone", "UTC", "--data", tmp_path / "other")
    bind = urlsplit(server.url).netloc
    refused = maitre("serve", "--bind", bind, "--data", tmp_path / "other", check=False)
    assert refused.stderr.startswith(f"Error: --bind: cannot listen on {bind}")


def test_stopping_with_a_tablet_connected_is_clean(heron, capfd):
    token = heron.pair("manager", "manager")
    with serving(heron.folder) as server:
        link = Link(server.url, token)
        link.get("/v1/sequence?session=1")
    link.close()
    log = capfd.readouterr().err
    assert "Worker exiting" in log
    assert not [word for word in ("Traceback", "ERROR", "WARNING") if word in log]


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ('Content-Length: 99\r\n\r\n{"sessions": [', 503),
        ('Transfer-Encoding: chunked\r\n\r\n63\r\n{"sessions": [', 503),
        ("Transfer-Encoding: chunked\r\n\r\nnonsense\r\n", 400),
    ],
)
def test_an_upload_that_is_cut_off_is_told_to_retry(server, token, rest, status):
    head = f"POST /v1/sessions HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n"
    with socket.create_connection(address(server), timeout=20) as client:
        client.sendall((head + rest).encode())
        client.shutdown(socket.SHUT_WR)
        assert client.recv(12) == f"HTTP/1.1 {status}".encode()


def test_serving_does_not_import_pandas_even_where_it_is_installed(
    heron, tmp_path, monkeypatch, capfd
):
    (tmp_path / "pandas.py").write_text(
        "import sys; print('pandas in', sys.orig_argv[3], file=sys.stderr); raise ImportError"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    subprocess.run([sys.executable, "-B", "-c", "import sqlite_utils"], check=True)
    assert "pandas in" in capfd.readouterr().err  # left to itself, it does
    with serving(heron.folder) as server, closing(Link(server.url, "")) as link:
        link.get("/healthz")
    assert "pandas in" not in capfd.readouterr().err
