"""Version 0.1.0 and this tree in one fleet, each way round, with real processes and Mosquitto."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

import pytest

from edge import sample
from firmware_sim.link import Link
from tests.deploy import releases
from tests.deploy.debian import run
from tests.fleet.chain import SAMPLE, variant
from tests.fleet.mosquitto import Mosquitto, password_of
from tests.support import ROOT, SAMPLE_DISHES, eventually, line, session

EXPORT = """Order,Date,Item,Quantity,Price
1,2026-03-01 12:00,Cheeseburger,2,8.00
1,2026-03-01 12:00,Cola,1,2.50
2,2026-03-01 12:05,Slaw,1,3.00
9,2026-03-02 09:00,Cola,-1,-2.50
"""
# Head office has no command that adds up revenue, so its own code is asked. Both trees have these
# two modules, but `Session` and `Order` have moved.
COLLECTED = """
import json, pathlib, pkgutil, sys
from edge.fleet.office import collected, database
def revenue(tx, kind, shape):
    sales = collected.newest_first(tx, "a", kind, pkgutil.resolve_name(shape))
    return sum(line.amount for sale in sales for line in sale.lines)
with database.Office(pathlib.Path(sys.argv[1])) as office, office.read() as tx:
    print(json.dumps([revenue(tx, "order", sys.argv[2]), revenue(tx, "session", sys.argv[3])]))
""".strip()
OLD_TYPES = "edge.restaurant.records:Order", "edge.restaurant.records:Session"
NEW_TYPES = "edge.fleet.records:OrderRecord", "edge.fleet.records:SessionRecord"


class Machine:
    """Runs one tree's code on one data folder."""

    def __init__(self, tree, folder, broker, user):
        self.is_old, self.folder, self._log = tree != ROOT, folder, folder.with_suffix(".log")
        self._environment = os.environ | {
            "PYTHONPATH": str(tree),  # alone, and so before any tree that is installed
            "MAITRE_DATA": str(folder),
            "MAITRE_BROKER": broker.url,
            "MAITRE_BROKER_PASSWORD": password_of(user),
        }

    def python(self, *arguments):
        return run(sys.executable, "-P", *arguments, env=self._environment).stdout

    def maitre(self, *arguments):
        return self.python("-m", "edge", *arguments)

    @contextmanager
    def running(self, *arguments):
        """Gives its first line. It logs every module that it and its children import."""
        command = [sys.executable, "-P", "-m", "edge", *arguments]
        environment = self._environment | {"PYTHONPROFILEIMPORTTIME": "1"}
        with (
            self._log.open("w") as log,
            subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
            ) as process,
        ):
            try:
                yield process.stdout.readline() or pytest.fail(self.log)
            finally:
                process.terminate()

    @property
    def log(self):
        return self._log.read_text()


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return releases.released_tree(tmp_path_factory.mktemp("version"))


@pytest.fixture(scope="module", params=["old store", "old head office"])
def fleet(request, released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    trees = (released, ROOT) if request.param == "old store" else (ROOT, released)
    with ExitStack() as running:
        broker = Mosquitto(folder / "broker", ["a"])
        running.callback(broker.kill)
        broker.start()
        store = Machine(trees[0], folder / "store", broker, "a")
        office = Machine(trees[1], folder / "office", broker, "head-office")
        office.maitre("fleet", "keygen", "--out", keys := folder / "keys")
        running.enter_context(office.running("fleet", "collect"))
        store.maitre("init", "--currency", "GBP", "--timezone", "Europe/London")
        (menu := folder / "menu.csv").write_text("\n".join(SAMPLE_DISHES))  # either can read it
        store.maitre("menu", "import", menu)
        store.maitre("fleet", "join", "--store", "a", "--trust", keys / "signing.pub")
        token = store.maitre("device", "add", "till", "--role", "manager").strip()
        url = running.enter_context(store.running("serve", "--bind", "127.0.0.1:0")).split()[-1]
        till = running.enter_context(closing(Link(url, token, timeout_s=60)))
        till.get_within("/readyz", 60)
        yield SimpleNamespace(store=store, office=office, till=till, keys=keys, folder=folder)


def view(fleet):
    """The store, as head office sees it."""
    stores = json.loads(fleet.office.maitre("fleet", "status", "--json"))["stores"]
    return stores[0] if stores else {}


def test_the_store_joins_and_its_health_is_seen(fleet):
    seen = eventually(lambda: (store := view(fleet)).get("online") and store, 60)
    assert (seen["id"], seen["running"]) == ("a", None)
    assert seen["health"]["vitals"]["disk_free"] > 0
    assert seen["health"]["vitals"]["problems"] == []


def test_a_release_is_published_installed_and_served(fleet):
    fleet.office.maitre("fleet", "publish", sample.BUNDLE, "--key", fleet.keys / "signing.key")
    eventually(lambda: view(fleet).get("running") == {"release": 1, "model": SAMPLE.id}, 60)
    fleet.till.send("PUT", "/v1/experiments/board", {"arms": {"model": 1}})
    answer = fleet.till.send("POST", "/v1/suggestions", {"order": "1", "basket": ["cheeseburger"]})
    assert (answer["source"], len(answer["items"])) == ("model", 3)


def test_orders_and_sessions_arrive_with_the_right_totals(fleet):
    (export := fleet.folder / "orders.csv").write_text(EXPORT)
    fleet.store.maitre("orders", "import", export)
    car = {"id": "car", "lines": [line("cola", 3, price=200)]}
    fleet.till.send("POST", "/v1/orders", {"orders": [car]})
    tables = [
        session(id, lines=[line("slaw", 2, price=350)], covers=2, feedback={"food": 4})
        for id in "xy"
    ]
    fleet.till.send("POST", "/v1/sessions", {"sessions": tables})
    fleet.store.maitre("fleet", "share", "on")
    eventually(lambda: [view(fleet).get(kind) for kind in ("orders", "sessions")] == [4, 2], 60)
    types = OLD_TYPES if fleet.office.is_old else NEW_TYPES
    collected = json.loads(fleet.office.python("-c", COLLECTED, fleet.office.folder, *types))
    held = fleet.till.get("/v1/status")
    assert collected == [held["orders"]["revenue"], held["sessions"]["revenue"]] == [2500, 1400]
    assert "Left out" not in fleet.office.log


def test_an_old_store_cannot_take_menus_and_goes_on_getting_models(fleet):
    if fleet.office.is_old:
        assert view(fleet)["health"]["releases"] == [
            {"release": 1, "state": "serving", "reason": ""}
        ]
        return
    key, before = ("--key", fleet.keys / "signing.key"), fleet.till.get("/v1/menu")
    fleet.office.maitre("fleet", "menu", sample.MENU, *key)
    assert "a: it cannot take menus" in fleet.office.maitre("fleet", "status")
    (file := fleet.folder / "next.bundle").write_bytes((model := variant(1)).data)
    fleet.office.maitre("fleet", "publish", file, *key)
    eventually(lambda: view(fleet).get("running") == {"release": 3, "model": model.id}, 60)
    assert fleet.till.get("/v1/menu") == before


def test_each_side_ran_its_own_code_and_no_other(fleet):
    assert fleet.store.is_old != fleet.office.is_old
    for machine in (fleet.store, fleet.office):
        packages = set(re.findall(r"^import time:.* edge\.(restaurant|core)\b", machine.log, re.M))
        assert packages == {"restaurant" if machine.is_old else "core"}
        assert "Traceback" not in machine.log
