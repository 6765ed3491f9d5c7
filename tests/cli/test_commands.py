import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.support import bytes_in, eventually, maitre

with_pytorch = partial(pytest.param, marks=pytest.mark.slow)


def test_the_data_folder_comes_from_the_flag_the_environment_or_the_default(tmp_path):
    plain = {name: value for name, value in os.environ.items() if name != "MAITRE_DATA"}
    init = ("init", "--currency", "eur", "--timezone", "europe/berlin")
    maitre(*init, env=plain | {"XDG_DATA_HOME": str(tmp_path)})
    named = plain | {"MAITRE_DATA": str(tmp_path / "named")}
    maitre(*init, env=named)
    maitre(*init, "--data", tmp_path / "flag", env=named)
    assert {path.parent.name for path in tmp_path.glob("*/maitre.db")} == {
        "maitre",
        "named",
        "flag",
    }
    nothing = {"count": 0, "revenue": 0}
    status = json.loads(maitre("status", "--json", env=named).stdout)
    assert status.items() >= {"sessions": nothing, "orders": nothing, "model": None}.items()


def test_a_token_is_printed_alone_and_stored_nowhere(office):
    added = maitre("device", "add", "table 1", "--role", "tablet", "--data", office.folder)
    assert re.fullmatch(r"[\w-]{40,}\n", added.stdout)
    token = added.stdout.strip().encode()
    assert token not in bytes_in(office.folder.iterdir())
    assert "table 1  tablet   paired" in maitre("device", "list", "--data", office.folder).stdout
    maitre("device", "revoke", "table 1", "--data", office.folder)
    assert "table 1  tablet   revoked" in maitre("device", "list", "--data", office.folder).stdout


def test_an_import_says_what_it_found_and_status_adds_it_up(office):
    file = office.file("Order,Item,Qty,Price\n1,Tea,1,2.00\n1,Cake,1,3.50\n2,Tea,2,4.00\n")
    said = maitre("orders", "import", file, "--data", office.folder).stdout
    for phrase in ("2 orders", "GBP 9.50", "Rows are sorted (by price", "line totals", "no menu"):
        assert phrase in said
    again = maitre("orders", "import", file, "--row-order", "added", "--data", office.folder)
    assert "in the order of adding (as you said)" in again.stdout
    assert "Orders    2, GBP 9.50" in maitre("status", "--data", office.folder).stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("init --currency GBP --timezone UTC", "already holds a restaurant"),
        ("init --currency GBP --timezone UTC --data file.csv/inside", "Not a directory"),
        ("status --data nowhere", "run `maitre init`"),
        ("serve --data nowhere", "run `maitre init`"),
        ("serve --bind 8080", "expected HOST:PORT"),
        ("device revoke nobody", "no device is named 'nobody'"),
        ("device add '' --role staff", "name: use 1 to"),
        ("menu import file.csv", "file.csv, row 2: Price 'lots'"),
        ("orders import file.csv", "file.csv, row 1: no order column"),
        ("model install file.csv", "file.csv: not a whole Maitre bundle"),
        with_pytorch("train --out nowhere/model.bundle", "--out: nowhere is not a folder"),
        with_pytorch("evaluate", "at least 100 orders"),
        with_pytorch("evaluate --plot chart.txt", "--plot: its name must end in"),
        with_pytorch("train --out model.bundle", "at least 20 orders"),
    ],
)
def test_a_failure_is_one_line_on_stderr(office, command, message):
    file = office.file("Name,Price\nTea,lots\n")
    environment = os.environ | {"MAITRE_DATA": str(office.folder)}
    failed = maitre(*shlex.split(command), check=False, cwd=file.parent, env=environment)
    assert (failed.stdout, failed.stderr.count("\n")) == ("", 1)
    assert message in failed.stderr


@contextmanager
def running_demo(command, tmp_path):
    """Gives its process, and what it has said by the time that it is ready."""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as demo:
        try:
            said = ""
            while "Ctrl-C" not in said and (printed := demo.stdout.readline()):
                said += printed
            yield demo, said
        finally:
            demo.send_signal(signal.SIGTERM)
            demo.stdout.read()


@pytest.mark.slow
def test_the_demo_shows_changing_sequences_and_a_working_curl_then_cleans_up(tmp_path):
    command = [sys.executable, "-m", "edge", "demo", "--seconds", "120"]
    with running_demo(command, tmp_path) as (demo, said):
        curls = re.findall("curl .*", said)
        suggestion, sisters, sequence = (
            json.loads(subprocess.check_output(shlex.split(c))) for c in curls
        )
        console = build_opener(HTTPCookieProcessor()).open(re.search(r"Console +(\S+)", said)[1])
        page = console.read().decode()
        tables, kitchen = (
            build_opener(HTTPCookieProcessor()).open(link).read().decode()
            for link in re.findall(r"(?:Tables|Kitchen) +(http\S+)", said)
        )
        (server,) = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()
    assert "simulated" in said
    for phrase in (
        "guests are simulated",
        "/tablet#token=",
        "/board?lane=1#token=",
        "The last 14 days",
        "/console/reviews",
    ):
        assert phrase in page
    assert len(set(re.findall(r"Table \d+", tables))) > 4
    assert "Allergy: " in kitchen
    assert re.search(r"\(source: uplift\)", said)
    assert len(set(re.findall("sees (.*)", said))) > 1
    assert (suggestion["source"], len(suggestion["items"])) == ("uplift", 3)
    assert (len(sequence["categories"]), len(sisters["restaurants"])) == (7, 4)
    assert (demo.returncode, list(tmp_path.iterdir())) == (0, [])
    assert not Path(f"/proc/{server}").exists()


@pytest.mark.slow
def test_the_demo_of_a_chain_shows_its_stores_at_head_office_and_cleans_up(tmp_path):
    one_day = "from edge.cli import demo_chain, main; demo_chain.DAYS_BEHIND = 0; main.main()"
    command = [sys.executable, "-c", one_day, "demo", "--chain", "--seconds", "120"]
    with running_demo(command, tmp_path) as (demo, said):
        link, browser = (
            re.search(r"Head office +(\S+)", said)[1],
            build_opener(HTTPCookieProcessor()),
        )
        eventually(lambda: browser.open(link).read().decode().count("Menu: 1") == 3, 60)
        children = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()
    assert (demo.returncode, list(tmp_path.iterdir())) == (0, [])
    assert [Path(f"/proc/{child}").exists() for child in children] == [False] * 6
