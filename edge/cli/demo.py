"""`maitre demo`: the sample restaurant with simulated guests, in a temporary folder."""

import json
import math
import random
import signal
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import click

from edge import sample
from edge.appliance import installing
from edge.appliance.importing.menu import import_menu
from edge.cli.launch import serving
from edge.errors import NeedsRepair
from edge.restaurant.devices import Role
from edge.restaurant.settings import Settings
from edge.store import creation, devices
from edge.store.database import Store
from edge.suggesting.bundle import Bundle
from firmware_sim.drivers import Drivers
from firmware_sim.habits import HABITS
from firmware_sim.lane import Lane
from firmware_sim.link import Link, Offline
from firmware_sim.tablet import Tablet
from firmware_sim.world import World

_WATCHED_CATEGORY = "burgers"
_PARTIES_A_ROUND = 25
_QUICK_ROUNDS = 6
_TABLES = [f"table-{number}" for number in range(1, 5)]


@click.command()
@click.option("--bind", default="127.0.0.1:0", metavar="HOST:PORT", help="Default: a free port.")
@click.option("--seconds", type=click.FloatRange(0), default=math.inf, help="Stop after this long.")
def demo(bind: str, seconds: float) -> None:
    """Run an invented restaurant with simulated guests. Nothing is kept."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="maitre-") as folder:
        tokens = _open_restaurant(Path(folder))
        with serving(Path(folder), bind) as server:
            try:
                _play(server.url, tokens, time.monotonic() + seconds)
            except Offline as error:
                raise NeedsRepair(f"the appliance stopped answering: {error}") from None


def _open_restaurant(folder: Path) -> dict[str, str]:
    creation.create(folder, Settings.new(sample.CURRENCY, sample.TIMEZONE))
    roles = dict.fromkeys(_TABLES, Role.TABLET) | {"lane": Role.BOARD, "you": Role.MANAGER}
    with Store(folder) as store:
        import_menu(store, sample.MENU, who="demo")
        installing.install(store, Bundle.read(sample.BUNDLE))
        with store.write() as db:
            return {name: devices.pair(db, name, role) for name, role in roles.items()}


def _play(url: str, tokens: dict[str, str], until: float) -> None:
    world, dice = World(HABITS["scrolling"]), random.Random()
    tablets = [Tablet(Link(url, tokens[table]), world, dice) for table in _TABLES]
    lane = Lane(Link(url, tokens["lane"]), Drivers(**sample.tastes()), dice)
    manager = Link(url, tokens["you"])
    click.secho(
        "\nThe Copper Heron is open. It is invented, and its guests are simulated.", bold=True
    )
    _print_invitation(url, tokens["you"])
    for round in count(1):
        for _ in range(_PARTIES_A_ROUND):
            (tablet := dice.choice(tablets)).visit()
        lane.visit()
        _print_screens(round * _PARTIES_A_ROUND, tablet, lane)
        if round % (4 * _QUICK_ROUNDS) == _QUICK_ROUNDS:
            _print_verdict(manager)
            _print_invitation(url, tokens["you"])
        pause = 0.5 if round < _QUICK_ROUNDS else 5
        time.sleep(max(0, min(pause, until - time.monotonic())))
        if time.monotonic() >= until:
            return


def _print_invitation(url: str, token: str) -> None:
    curl = f"curl -s -H 'Authorization: Bearer {token}'"
    basket = json.dumps({"order": "1", "basket": ["cheeseburger"]})
    click.echo(f"\n  API     {url}/openapi.json\n  Health  {url}/readyz\n")
    click.echo(f"  {curl} {url}/v1/suggestions -d '{basket}'")
    click.echo(f"  {curl} '{url}/v1/sequence?session=1'")
    click.echo(f"  {curl} {url}/v1/placements")
    click.echo(f"  {curl} {url}/v1/experiments/menu/verdict")
    click.echo("\nPress Ctrl-C to stop.\n")


def _print_verdict(manager: Link) -> None:
    click.echo("\nDoes it earn money, with these simulated guests?")
    for arm in manager.get("/v1/experiments/menu/verdict")["arms"]:
        click.echo(f"  {arm['arm']:<12} {arm['summary']}")


def _print_screens(parties: int, tablet: Tablet, lane: Lane) -> None:
    names = {i["id"]: i["name"] for c in tablet.menu["categories"] for i in c["items"]}
    dishes = next(c["items"] for c in tablet.shown["categories"] if c["id"] == _WATCHED_CATEGORY)
    click.echo(f"Party {parties:<5} sees {', '.join(names[dish] for dish in dishes)}")
    if lane.shown:
        basket = " + ".join(names[item] for item in lane.shown["basket"])
        offer = lane.shown["suggestions"]
        offered = ", ".join(item["name"] for item in offer["items"])
        click.echo(f"Drive-thru  {basket} -> {offered} (source: {offer['source']})")
