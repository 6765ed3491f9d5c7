"""`maitre demo`: the sample restaurant with simulated guests, in a temporary folder."""

import json
import math
import signal
import tempfile
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import click

from edge import sample
from edge.cli.demo_chain import run_chain
from edge.cli.demo_restaurant import (
    DAYS_BEHIND,
    guests_of,
    open_in_browser,
    open_restaurant,
    play_live,
)
from edge.cli.launch import serving
from edge.system.first_run import DemoLinks
from firmware_sim.link import Link, Offline
from firmware_sim.service import Service

_WATCHED_CATEGORY = "burgers"


@click.command()
@click.option("--bind", default="127.0.0.1:0", metavar="HOST:PORT", help="Default: a free port.")
@click.option("--seconds", type=click.FloatRange(0), default=math.inf, help="Stop after this long.")
@click.option("--no-browser", is_flag=True, help="Only print the console's address.")
@click.option("--chain", is_flag=True, help="Head office and three stores. Needs Mosquitto.")
def demo(bind: str, seconds: float, no_browser: bool, chain: bool) -> None:
    """Run an invented restaurant with simulated guests, and open its console. Nothing is kept."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="maitre-") as folder:
        try:
            (run_chain if chain else _run)(Path(folder), bind, seconds, not no_browser)
        except Offline as error:
            raise click.ClickException(f"the appliance stopped answering: {error}") from None


def _run(folder: Path, bind: str, seconds: float, opens: bool) -> None:
    tokens, links = open_restaurant(folder)
    with serving(folder, bind) as server:
        until = time.monotonic() + seconds
        click.secho(
            f"\n{sample.NAME} and its reviews are invented, and its guests are simulated.",
            bold=True,
        )
        _play_history(service := guests_of(server.url, tokens), until)
        service.start()
        _invite(server.url, links, tokens["Waiter"], opens)
        play_live([service], until)


def _play_history(service: Service, until: float) -> None:
    click.echo("Playing its last two weeks:")
    for days_ago in reversed(range(DAYS_BEHIND + 1)):
        service.play_day(days_ago)
        _print_screens(service)
        if time.monotonic() >= until:
            return


def _invite(url: str, links: DemoLinks, token: str, opens: bool) -> None:
    console = f"{url}/demo?code={links.sign_in}"
    click.secho(f"\n  Console  {console}", bold=True)
    for name in ("Tables", "Kitchen"):
        click.echo(f"  {name:8} {console}&page={name.lower()}")
    for name, path in links.screens.items():
        click.echo(f"  {name:8} {url}{path}")
    curl = f"curl -s -H 'Authorization: Bearer {token}'"
    basket = json.dumps(_request_with_suggestions(url, token))
    click.echo(f"  API      {url}/openapi.json\n\n  {curl} {url}/v1/suggestions -d '{basket}'")
    click.echo(f"  {curl} {url}/v1/restaurants")
    click.echo(f"  {curl} '{url}/v1/sequence?session=1'\n\nPress Ctrl-C to stop.")
    if opens:
        open_in_browser(console)


def _request_with_suggestions(url: str, token: str) -> Mapping[str, object]:
    """The first order number that is not in the control."""
    with closing(Link(url, token)) as link:
        requests = ({"order": str(number), "basket": ["cheeseburger"]} for number in count(1))
        return next(car for car in requests if link.send("POST", "/v1/suggestions", car)["items"])


def _print_screens(service: Service) -> None:
    tablet, lane = service.tablets[0], service.lane
    names = {i["id"]: i["name"] for c in tablet.menu["categories"] for i in c["items"]}
    dishes = next(c["items"] for c in tablet.shown["categories"] if c["id"] == _WATCHED_CATEGORY)
    click.echo(f"Party {service.parties:<5} sees {', '.join(names[dish] for dish in dishes)}")
    basket = " + ".join(names[item] for item in lane.shown["basket"])
    offer = lane.shown["suggestions"]
    offered = ", ".join(item["name"] for item in offer["items"]) or "nothing, as the control"
    click.echo(f"Drive-thru  {basket} -> {offered} (source: {offer['source']})")
