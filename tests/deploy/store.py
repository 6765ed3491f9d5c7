"""A provisioned store, as its owner and its tablets meet it."""

import json
import shutil

import pytest
import yaml

from edge import sample
from tests.deploy.debian import run
from tests.deploy.lan import PLAYBOOK, Box, CannotBoot
from tests.support import eventually, line, session


def blank_box(lan, image, number, stick=None):
    try:
        return Box(lan, image, number, stick)
    except CannotBoot as reason:
        pytest.skip(f"containers cannot boot here: {reason}")


def inventory(lan, example, boxes):
    """The example as it stands, but with the containers' addresses, and only those hosts."""
    groups = yaml.safe_load((PLAYBOOK / "inventories" / example / "hosts.yml").read_text())
    for group in groups.values():
        hosts = group.get("hosts", {})
        for name in hosts.keys() & boxes.keys():
            hosts[name] |= {"ansible_host": boxes[name].address, "ansible_user": "pi"}
    (path := lan.folder / example / "hosts.yml").parent.mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump(groups))
    return path


def stock(box, menu=sample.MENU):
    """From files in the owner's home, which the service's user could not read."""
    for path in (menu, sample.BUNDLE):
        shutil.copy(path, box.root / "home/pi")
    box.sh("maitre menu import menu.csv && maitre model install model.bundle")


def status(box):
    return json.loads(box.sh("maitre status --json"))


def curl(lan, authority, url, *options):
    command = ["curl", "-q", "--silent", "--noproxy", "*", "--max-time", "5", url, *options]
    command += ["--write-out", "\n%{http_code}"]
    command += ["--cacert", authority] if url.startswith("https") else []
    body, _, code = run(*lan.inside(*command), check=False).stdout.rpartition("\n")
    return int(code), body


class Tablet:
    """It trusts the box once, as the docs describe, and from then on speaks only HTTPS."""

    def __init__(self, box, name):
        self.lan, self.name, self.address = box.lan, f"{name}.local", box.address
        self.authority = box.lan.folder / f"{name}.crt"
        self.authority.write_text(self.curl(f"http://{box.address}/trust/maitre.crt")[1])
        self.token = box.sh("maitre device add table-1 --role tablet")
        self.wait()

    def curl(self, url, *options):
        by_name = "--resolve", f"{self.name}:443:{self.address}"
        return curl(self.lan, self.authority, url, *options, *by_name)

    def call(self, path, body=None):
        options = ["--header", f"Authorization: Bearer {self.token}"]
        options += ["--json", json.dumps(body)] if body else []
        code, answer = self.curl(f"https://{self.name}{path}", *options)
        return json.loads(answer) if code == 200 else None

    def wait(self, seconds=60):
        return eventually(lambda: self.call("/v1/menu"), seconds)

    def dine(self, id):
        """True if the appliance acknowledged the session."""
        served = self.call(f"/v1/sequence?session={id}") or {"sequence_id": None}
        record = session(str(id), served["sequence_id"], [line("cola", price=100)])
        answer = self.call("/v1/sessions", {"sessions": [record]})
        return bool(answer) and answer["results"][0]["status"] == "stored"


def serves_with_all_its_data(heron, seconds=60):
    heron.tablet.wait(seconds)
    before = heron.sessions
    assert heron.tablet.dine(next(heron.ids))
    heron.sessions = status(heron.box)["sessions"]["count"]
    return heron.sessions == before + 1
