"""The box's `.local` name and its time zone, as far as they can be tested with no container."""

import json
import socket
import subprocess
from pathlib import Path

import pytest
import tzdata
from click.testing import CliRunner

from edge.cli.main import maitre
from edge.core.errors import BadInput
from edge.core.settings import Settings
from tests.support import ROOT

FIND_ZONE = ROOT / "deploy/ansible/roles/maitre/files/find-zone"


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("US/Eastern", "America/New_York"),
        ("Asia/Calcutta", "Asia/Kolkata"),
        ("asia/kolkata", "Asia/Kolkata"),
        ("Mars/Olympus", None),
    ],
)
def test_an_older_zone_name_leads_to_a_file_that_debian_13_has(tmp_path, name, file):
    every = Path(tzdata.__file__).with_name("zoneinfo")
    for kept in ("tzdata.zi", "America/New_York", "Asia/Kolkata"):
        (tmp_path / kept).parent.mkdir(exist_ok=True)
        (tmp_path / kept).symlink_to(every / kept)
    found = subprocess.run([FIND_ZONE, name], env={"TZDIR": tmp_path}, capture_output=True)
    expected = (0, f"{tmp_path / file}\n") if file else (1, "")
    assert (found.returncode, found.stdout.decode()) == expected


def test_a_name_that_is_no_place_is_no_restaurants_zone():
    with pytest.raises(BadInput, match="not a zone name"):
        Settings.new("GBP", "Factory")


def test_the_doctor_says_when_avahi_has_renamed_the_box(stocked, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.system.health.checks.NOTE", note := tmp_path / "renamed")
    monkeypatch.setattr(socket, "gethostname", lambda: "heron")
    note.write_text("heron-2\n")
    said = CliRunner().invoke(maitre, ["doctor", "--json", "--data", str(stocked.folder)]).stdout
    (check,) = (one for one in json.loads(said) if one["name"] == "Name")
    assert check["finding"] == "Screens cannot find it at heron.local. It answers to heron-2.local."
