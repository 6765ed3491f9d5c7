"""`maitre demo`: the sample restaurant with simulated guests, in a temporary folder."""

import json
import math
import os
import signal
import sys
import tempfile
import time
import webbrowser
from collections.abc import Mapping
from contextlib import closing, suppress
from datetime import timedelta
from itertools import count
from pathlib import Path

import click

from edge import sample
from edge.access import accounts
from edge.access import sql as access_sql
from edge.access.model import OWNER, Login, Role, new_token
from edge.boards import editing as board_editing
from edge.cli.launch import serving
from edge.core.settings import Settings, now
from edge.db import Db
from edge.importing import insights
from edge.importing.menu.service import import_menu
from edge.menu import editing
from edge.menu.model.edits import dishes
from edge.menu.model.rules import Until
from edge.menu.service import Editor
from edge.reviews import model as reviews_model
from edge.reviews import service as reviews_service
from edge.suggesting import installing
from edge.suggesting.model.bundle import Bundle
from edge.system import first_run
from edge.system.first_run import DemoLinks
from firmware_sim.link import Link, Offline
from firmware_sim.service import Service
from firmware_sim.worlds.drivers.casual import Drivers

_WATCHED_CATEGORY = "burgers"
_DAYS_BEHIND = 13
_SPECIALS_DAYS_LEFT = 2
_QUOTES = 4
_PROMOTED = sample.SPECIAL, "vanilla-shake"
_TABLES = [f"Table {number}" for number in range(1, 13)]
_DEVICES = dict.fromkeys([*_TABLES, "Your table"], Role.TABLET) | {
    "Drive-thru till": Role.BOARD,
    "Drive-thru board": Role.BOARD,
    "Waiter": Role.MANAGER,
}


@click.command()
@click.option("--bind", default="127.0.0.1:0", metavar="HOST:PORT", help="Default: a free port.")
@click.option("--seconds", type=click.FloatRange(0), default=math.inf, help="Stop after this long.")
@click.option("--no-browser", is_flag=True, help="Only print the console's address.")
def demo(bind: str, seconds: float, no_browser: bool) -> None:
    """Run an invented restaurant with simulated guests, and open its console. Nothing is kept."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="maitre-") as folder:
        tokens, links = _open_restaurant(Path(folder))
        with serving(Path(folder), bind) as server:
            until = time.monotonic() + seconds
            click.secho(
                f"\n{sample.NAME} and its reviews are invented, and its guests are simulated.",
                bold=True,
            )
            try:
                tables, till = [tokens[name] for name in _TABLES], tokens["Drive-thru till"]
                service = Service(
                    server.url, tables, till, tokens["Waiter"], Drivers(**sample.tastes())
                )
                _play_history(service, until)
                service.start()
                _invite(server.url, links, tokens["Waiter"], opens=not no_browser)
                _play_live(service, until)
            except Offline as error:
                raise click.ClickException(f"the appliance stopped answering: {error}") from None


def _open_restaurant(folder: Path) -> tuple[dict[str, str], DemoLinks]:
    settings = Settings.new(sample.CURRENCY, sample.TIMEZONE, name=sample.NAME)
    first_run.create(folder, settings, opened_at=now() - timedelta(days=_DAYS_BEHIND))
    with Db(folder) as db:
        import_menu(db, sample.MENU, who="demo")
        installing.install(db, Bundle.read(sample.BUNDLE))
        with db.write() as tx:
            tokens = {
                name: access_sql.pair_device(tx, name, role) for name, role in _DEVICES.items()
            }
            access_sql.put_login(
                tx, Login(OWNER, Role.MANAGER), accounts.hash_password(new_token())
            )
            sign_in = accounts.signed_in(tx, OWNER, now())
            (editor := Editor(tx, "demo", now())).sell_out("Mushy Peas", Until.NEXT_DAY)
            last_day = settings.business_day(now()) + timedelta(days=_SPECIALS_DAYS_LEFT)
            editing.save(editor, dishes.change(editor.menu, sample.SPECIAL, last_day=last_day))
            _load_reviews(editor)
            board_editing.save(editor, board_editing.BoardEdit(promoted=_PROMOTED))
    screens = {
        "Tablet": f"/tablet#token={tokens['Your table']}",
        "Board": f"/board?lane=1#token={tokens['Drive-thru board']}",
    }
    (links := DemoLinks(sign_in, screens)).write(folder)
    return tokens, links


def _load_reviews(editor: Editor) -> None:
    """As a manager would, it approves the praise for a few much-loved dishes."""
    insights.load(editor, reviews_model.decode(sample.INSIGHTS.read_bytes()))
    opinions = reviews_service.opinions(editor.tx)
    loved = sorted(opinions, key=lambda opinion: opinion.complaining - opinion.said.mentions)
    for said, item in loved[:_QUOTES]:
        if item and said.praise:
            reviews_service.approve(editor, item.id, said.praise[0].id)


def _play_history(service: Service, until: float) -> None:
    click.echo("Playing its last two weeks:")
    for days_ago in reversed(range(_DAYS_BEHIND + 1)):
        service.play_day(days_ago)
        _print_screens(service)
        if time.monotonic() >= until:
            return


def _play_live(service: Service, until: float) -> None:
    for second in count():
        if time.monotonic() >= until:
            return
        service.play_second(second)
        time.sleep(max(0, min(1, until - time.monotonic())))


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
    # With no display, Python would take over the terminal with a text browser.
    if opens and sys.stdout.isatty() and os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        webbrowser.open(console)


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
