"""A box that version 0.1.0 installed, upgraded to this tree. Each test builds on those before."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event
from types import SimpleNamespace

import pytest

from tests.deploy import debian, releases
from tests.deploy.store import Tablet, blank_box, inventory, serves_with_all_its_data, status, stock
from tests.support import SAMPLE_DISHES, eventually

SUITE = debian.SUITES[0]
EXPORT = "Order,Date,Item,Price\n1,2026-03-01 12:00,Cola,2.50\n2,2026-03-01 12:05,Slaw,3.00\n"


@pytest.fixture(scope="module")
def heron(lan):
    """By that version's own playbook and wheel, with a menu, a model, a tablet and sales."""
    tree = releases.released_tree(lan.folder)
    box = blank_box(lan, debian.bootable(SUITE), 30)
    hosts = inventory(lan, "restaurant", {"maitre": box})
    wheels = releases.wheelhouse(lan.folder / "first", SUITE, tree=tree)
    lan.play(hosts, playbook=tree / "deploy" / "ansible", maitre_wheelhouse=wheels)
    (menu := lan.folder / "menu.csv").write_text("\n".join(SAMPLE_DISHES))  # it knows no options
    stock(box, menu)
    (box.root / "home/pi/orders.csv").write_text(EXPORT)
    box.sh("maitre orders import orders.csv")
    heron = SimpleNamespace(box=box, tablet=Tablet(box, "maitre"), sessions=0, ids=count())
    heron.play = lambda **settings: lan.play(hosts, **settings)
    assert serves_with_all_its_data(heron)
    return heron


def runs_the_released_code(box):
    return box.succeeds("test -d /opt/maitre/current/lib/python*/site-packages/edge/appliance")


def data_of(box):
    held, settings = status(box), json.loads(box.sh("maitre settings --json"))
    return {name: held[name] for name in ("sessions", "orders", "model")} | settings


@pytest.mark.parametrize("fault", ["FAILS_POLLS", "LOSES_SALES"])
def test_a_broken_upgrade_rolls_back_and_loses_no_upload(heron, lan, fault):
    broken = releases.wheelhouse(lan.folder / fault, SUITE, appended=getattr(releases, fault))
    release, over = heron.box.sh("readlink /opt/maitre/current"), Event()

    def dine_all_the_while():
        answers = []
        while not over.wait(0.3):
            answers.append(heron.tablet.dine(next(heron.ids)))
        return answers

    with ThreadPoolExecutor() as threads:
        dining = threads.submit(dine_all_the_while)
        try:
            said, _ = heron.play(check=False, maitre_wheelhouse=broken)
        finally:
            over.set()
    assert re.search(r"failed its health check. \S+ is back, with its data", said)
    assert set(dining.result()) == {True, False}
    heron.sessions += sum(dining.result())
    assert serves_with_all_its_data(heron)
    assert heron.box.sh("readlink /opt/maitre/current") == release
    assert runs_the_released_code(heron.box)
    assert "broken" not in heron.box.sh("systemctl cat maitre")


def test_the_one_command_upgrades_it_with_all_its_data(heron):
    releases.hand_over(box := heron.box, SUITE)
    held, earlier = data_of(box), box.sh("readlink /opt/maitre/current")
    assert held["orders"] == {"count": 2, "revenue": 550}
    output = box.sh("maitre/deploy/install")
    assert re.search(r"This restaurant shows \d+ dishes.*?\(source: model\)", output, re.S)
    assert not runs_the_released_code(box)
    assert box.sh("readlink /opt/maitre/previous") == earlier
    assert data_of(box) == held
    assert serves_with_all_its_data(heron)  # with its old token, and the certificate it trusted
    basket = {"order": "1", "basket": ["cheeseburger"]}
    eventually(lambda: heron.tablet.call("/v1/suggestions", basket)["source"] == "model")
    findings = {c["name"]: c["level"] for c in json.loads(box.sh("maitre doctor --json", False))}
    assert {findings[name] for name in ("Database", "Model", "HTTPS")} == {"good"}
    assert box.sh("systemctl --failed --no-legend") == ""
