"""The whole loop, with nothing but commands, gunicorn, Mosquitto and HTTP."""

import itertools
import json
import os
import random
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.request import Request, urlopen

import pytest

from edge.cli.launch import serving
from edge.suggesting import sql as suggesting_sql
from tests.fleet.chain import SAMPLE, variant
from tests.fleet.mosquitto import password_of
from tests.support import MAINS, MENU, eventually, maitre, order

GOES_WITH = dict(zip(MAINS, ["fries", "cola", "shake", "cola", "shake"], strict=True))


def caller(url, token):
    def call(path, body=None):
        request = Request(url + path, body and json.dumps(body).encode())
        request.add_header("Authorization", f"Bearer {token}")
        with urlopen(request) as answer:
            return json.load(answer)

    return call


def test_orders_go_up_a_model_is_trained_and_published_and_all_three_serve_it(chain):
    environment = os.environ | {"MAITRE_BROKER_PASSWORD": password_of("head-office")}
    environment |= {"MAITRE_BROKER": chain.broker.url, "MAITRE_DATA": str(chain.folder / "hq")}

    def status():
        return json.loads(maitre("fleet", "status", "--json", env=environment).stdout)["stores"]

    with ExitStack() as running:
        command = [sys.executable, "-m", "edge", "fleet", "collect"]
        collector = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        running.enter_context(collector)
        running.callback(collector.terminate)
        dice, shops = random.Random(0), [chain.shop(id, menu=MENU) for id in "abc"]
        tokens = [shop.pair("till", "manager") for shop in shops]
        servers = [running.enter_context(serving(shop.folder)) for shop in shops]
        calls = [caller(server.url, token) for server, token in zip(servers, tokens, strict=True)]
        assert "Collecting" in collector.stdout.readline()
        for shop, call in zip(shops, calls, strict=True):
            sold = [(main, GOES_WITH[main]) for main in dice.choices(MAINS, k=100)]
            call("/v1/orders", {"orders": [order(str(n), items) for n, items in enumerate(sold)]})
            shop.run("fleet", "share", "on")  # only now, since a second batch would wait 10 s
        eventually(lambda: [store["orders"] for store in status()] == [100] * 3, 60)
        assert (
            "another `maitre fleet collect`"
            in maitre("fleet", "collect", check=False, env=environment).stderr
        )

        bundle, key = chain.folder / "chain.bundle", chain.keys / "signing.key"
        assert "Trained on 300 orders" in maitre("train", "--out", bundle, env=environment).stdout
        published = maitre("fleet", "publish", bundle, "--key", key, env=environment).stdout
        model = published.split()[4].rstrip(",")
        version = {"release": 1, "model": model}
        eventually(lambda: all(s["wanted"] == s["running"] == version for s in status()), 60)

        for call in calls:
            assert call("/v1/status")["model"] == model
            answers = [
                call("/v1/suggestions", {"order": f"x{n}", "basket": ["wrap"]}) for n in range(20)
            ]
            assert {a["items"][0]["id"] for a in answers if a["source"] == "model"} == {"cola"}

        os.killpg(servers[0].pid, signal.SIGKILL)
        eventually(lambda: [store["online"] for store in status()] == [False, True, True])
    assert collector.returncode == 0


def test_a_swap_under_load_fails_no_request(chain):
    shop, sources, stopping = chain.shop("a"), [], threading.Event()
    token = shop.pair("till", "manager")
    chain.publish(variant(1))
    with serving(shop.folder) as server, ThreadPoolExecutor(3) as threads:
        call = caller(server.url, token)
        chain.hears("a", "1 serving")

        def lane(name):
            for car in itertools.takewhile(lambda _: not stopping.is_set(), itertools.count()):
                sources.append(
                    call("/v1/suggestions", {"order": f"{name}{car}", "basket": ["slaw"]})["source"]
                )

        lanes = [threads.submit(lane, name) for name in "xyz"]
        try:
            chain.publish(variant(2))
            chain.hears("a", "2 serving")
        finally:
            stopping.set()
        assert [done.exception() for done in lanes] == [None] * 3
        assert set(sources) == {"model"}


# Stands in for a native crash, which no sound graph gives on demand.
CRASH_IN_HAIL = """
import ctypes
from edge.suggesting.model.context import Encoder
tokens = Encoder.context_tokens
def crashing(encoder, context):
    return ctypes.string_at(0) if context.weather == "hail" else tokens(encoder, context)
Encoder.context_tokens = crashing
"""


def test_a_release_that_crashes_the_server_gives_way(chain, monkeypatch):
    (chain.folder / "sitecustomize.py").write_text(CRASH_IN_HAIL)
    monkeypatch.setenv("PYTHONPATH", str(chain.folder), prepend=os.pathsep)
    shop = chain.shop("a")
    suggesting_sql.install(shop.db, SAMPLE.id, SAMPLE.data)
    token = shop.pair("till", "manager")
    chain.publish(variant(1))
    with serving(shop.folder) as server:
        call = caller(server.url, token)
        chain.hears("a", "1 serving")
        with pytest.raises(ConnectionError):
            call("/v1/suggestions", {"order": "1", "basket": [], "weather": "hail"})
        chain.hears("a", "1 failed: it crashed")
        assert call("/v1/status")["model"] == SAMPLE.id
