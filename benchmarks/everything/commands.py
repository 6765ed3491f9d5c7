"""Every command, from its start to its exit, on a restaurant that nothing is serving."""

import csv
import json
import random
import shlex
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import click

from benchmarks.machine import Cost, cost_of
from benchmarks.serving import rig, stock
from edge import sample
from edge.alerts import storing as alerts
from edge.cli.demo_chain import local_mosquitto
from edge.cli.main import maitre

# Those that run until they are stopped, or need another service, and the benchmark that has them.
ELSEWHERE = {
    "serve": "serving",
    "baskets": "cluster",
    **dict.fromkeys(("till connect", "till sync", "till disconnect"), "linking"),
    **dict.fromkeys(("fleet collect", "fleet sign", "fleet warm-start"), "head_office"),
}
# Each line is one command, in the folder of its files. The restaurant is the default data folder.
_RESTAURANT = """--help
status
report
doctor
settings
setup-code
certificate
device add bench --role tablet
device list
device revoke bench
menu show
rules sold-out {item}
rules hours {item} 06:00-11:00
rules pin {item}
rules never-suggest {item}
rules pair {item} {other}
rules keep-order {category}
rules owners-order off
rules show
rules log
export --out export
menu import prices.csv
menu go-back
orders import orders.csv
imports list
imports held
imports undo 1
weather import weather.csv
sessions import export/sessions.csv
insights load {insights} --restaurant all
jobs list
recovery-key
backup --out backup.zip
restore backup.zip --replace --data restored
init --currency GBP --timezone UTC --data blank
alerts webhook {webhook}
alerts test
alerts status
alerts remove {receiver}
alerts email owner@example.com --server {mail} --data blank
fleet keygen --out keys
fleet keygen --out later
fleet publish {sample} {office}
fleet publish {bundle} {office} --even-if-worse
fleet menu export/menu.csv {office} --currency GBP
fleet rollback {office}
fleet rotate {office} --to later/signing.key
fleet status --data office
alerts wait 10 --data office
alerts hours 09:00-22:00 --data office
fleet join --broker {broker} --store bench --trust keys/signing.pub
fleet share on
fleet leave
model install later.bundle --even-if-worse
model rollback"""
# These take minutes, or do not depend on the restaurant, so they run only at the usual size.
_ONCE = """demo --seconds 0 --no-browser --bind 127.0.0.1:0
measure --calls 50
reviews fit {reviews} --out reviews --menu {menu}
reviews topics --model reviews
reviews dishes --model reviews
reviews words --model reviews
reviews similar the-copper-heron --model reviews
reviews score --model reviews
diners fit visits.csv --out diners
diners evaluate visits.csv
diners recommend --model diners"""
_TRAINING = "train --out model.bundle\nevaluate"


def names(command: click.Command = maitre, path: str = "") -> Iterator[str]:
    if isinstance(command, click.Group):
        for name in command.list_commands(context := click.Context(command)):
            yield from names(command.get_command(context, name), f"{path} {name}".strip())
    else:
        yield path


def measure(folder: Path, room: Path, dishes: int, is_usual: bool, trains: bool) -> dict[str, Cost]:
    menu, known, found = stock.menu_of(dishes), ["--help", *names()], {}
    _write_files(room, dishes)
    (room / "later.bundle").write_bytes(stock.new_bundle(dishes).data)
    script = [_RESTAURANT, *[_TRAINING] * (is_usual and trains), *[_ONCE] * is_usual]
    settings = {"cwd": room, "env": rig.running(rig.ROOT)["env"] | {"MAITRE_DATA": str(folder)}}
    with ExitStack() as stack:
        broker = f"mqtt://127.0.0.1:{stack.enter_context(local_mosquitto(room))}"
        port = stack.enter_context(_webhook())
        given = {
            **{"item": menu.item_ids[1], "other": menu.item_ids[-1], "broker": broker},
            **{"category": menu.categories[1].id, "mail": f"127.0.0.1:{port}"},
            **{"webhook": f"http://127.0.0.1:{port}", "bundle": next(folder.glob("models/*"))},
            **{"insights": sample.INSIGHTS, "reviews": sample.REVIEWS, "menu": sample.MENU},
            "sample": sample.BUNDLE,
            "office": f"--broker {broker} --key keys/signing.key --data office",
        }
        for template in "\n".join(script).splitlines():
            receiver = next(iter(alerts.setup(folder).receivers), None)
            line = template.format(receiver=receiver, **given)
            name = next(name for name in known if f"{line} ".startswith(f"{name} "))
            command = [sys.executable, "-m", "edge", *shlex.split(line)]
            found[name] = cost_of(command, stdin=subprocess.DEVNULL, **settings)
        with rig.maitre(folder) as server:
            command = [sys.executable, "-m", "edge", "self-test", "--url", server.url]
            found["self-test"] = cost_of(command, **settings)
    return found


def _write_files(room: Path, dishes: int) -> None:
    """A month's orders and weather, new prices, and some diners' visits."""
    dice, menu = random.Random(), stock.menu_of(dishes)
    days = [f"2015-06-{day:02}" for day in range(1, 31)]
    tables = {
        "orders": [("Order", "Date", "Item", "Price")]
        + [
            (n, f"{days[n // 300]} {10 + n % 300 // 30}:{n % 30:02}", id, item.price / 100)
            for n in range(300 * len(days))
            for id in stock.picks(dice, 6, dishes)
            if (item := menu.items[id])
        ],
        "prices": [("Name", "Price")] + [(i.name, i.price / 100 + 1) for i in menu.items.values()],
        "weather": [("Date", "Temperature")] + [(day, dice.randint(10, 25)) for day in days],
        "visits": [("Diner", "Restaurant")]
        + [(n, n % 5 * 10 + dice.randrange(15)) for n in range(500) for _ in range(8)],
    }
    for name, rows in tables.items():
        with (room / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)


class _Accepting(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response_only(200)
        self.end_headers()


@contextmanager
def _webhook() -> Iterator[int]:
    with HTTPServer(("127.0.0.1", 0), _Accepting) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()
