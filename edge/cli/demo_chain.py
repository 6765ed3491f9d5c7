"""`maitre demo --chain`: head office, a broker on loopback, and three of the demo's restaurants."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from edge import sample
from edge.cli.demo_restaurant import (
    DAYS_BEHIND,
    guests_of,
    open_in_browser,
    open_restaurant,
    owners_sign_in,
    play_live,
)
from edge.cli.launch import PATIENCE_S, serving
from edge.core.settings import Settings, now
from edge.db import Db, restaurant
from edge.fleet import signing
from edge.fleet.broker import Broker
from edge.fleet.member import joining
from edge.fleet.member.membership import share_sales
from edge.fleet.office import drafting, preparing, publishing
from edge.fleet.office.controller import connected
from edge.fleet.office.database import Office
from edge.fleet.office.drafting import LEFT_OUT, Place
from edge.fleet.topics import OFFICE_USER
from edge.importing.menu.service import import_menu
from edge.menu.service import Editor
from edge.system import first_run
from edge.system.first_run import DemoLinks
from firmware_sim.service import Service

_NAME = "Heron Group"
_REGIONS = {"airport": "south", "high-street": "south", "station": "north"}
_AT_THE_AIRPORT: dict[str, int | str] = {"cheeseburger": 950, "cola": 300, "porridge": LEFT_OUT}


def run_chain(folder: Path, bind: str, seconds: float, opens: bool) -> None:
    office, key = folder / "office", signing.generate(folder)
    with ExitStack() as running:
        port = running.enter_context(local_mosquitto(folder))
        click.secho(
            f"\n{_NAME} and its stores are invented, and their guests are simulated.", bold=True
        )
        broker, screens, services = Broker("127.0.0.1", port, False, OFFICE_USER), {}, []
        sign_in = _open_office(office, broker, key)
        where = ["--broker", f"mqtt://127.0.0.1:{port}", "--data", str(office)]
        running.enter_context(
            _child([sys.executable, "-P", "-m", "edge", "fleet", "collect", *where])
        )
        for number, id in enumerate(_REGIONS, 2):
            tokens, links = open_restaurant(folder / id)
            _join(folder / id, Broker("127.0.0.1", port, False, id), key)
            # Each at its own address, since a browser shares its sign-in among a host's ports.
            url = running.enter_context(serving(folder / id, f"127.0.0.{number}:0")).url
            screens[id] = f"{url}/demo?code={links.sign_in}"
            services.append(guests_of(url, tokens))
        DemoLinks(sign_in, {}).write(office)
        console = f"{running.enter_context(serving(office, bind)).url}/demo?code={sign_in}"
        _play_history(services, until := time.monotonic() + seconds)
        click.secho(f"\n  {'Head office':12} {console}", bold=True)
        for id, address in screens.items():
            click.echo(f"  {id:12} {address}")
        sign = [
            sys.executable,
            "-m",
            "edge",
            "fleet",
            "sign",
            "--key",
            str(folder / signing.PRIVATE_NAME),
        ]
        click.echo("\nChange a price at head office, and prepare it under Rollouts. Then sign it:")
        click.echo(f"\n  {shlex.join([*sign, *where])} CODE\n\nPress Ctrl-C to stop.")
        if opens:
            open_in_browser(console)
        play_live(services, until)


def _open_office(folder: Path, broker: Broker, key: signing.SigningKey) -> str:
    """With its first menu sent. Gives the way into its console."""
    first_run.create(
        folder, Settings.new(sample.CURRENCY, sample.TIMEZONE, name=_NAME), is_office=True
    )
    with Office(folder) as office, Db(folder) as db, connected(office, broker) as controller:
        import_menu(db, sample.MENU, who="demo")
        with db.write() as tx:
            drafting.vary(Editor(tx, "demo", now()), Place("store", "airport"), _AT_THE_AIRPORT)
            sign_in = owners_sign_in(tx)
        prepared = preparing.prepare(office, db, preparing.MenuPlan(), "demo")
        publishing.sign_menu(controller, prepared.code, key)
    return sign_in


def _join(folder: Path, broker: Broker, key: signing.SigningKey) -> None:
    with Db(folder) as db:
        with db.write() as tx:
            restaurant.set_names(tx, folder.name, _REGIONS[folder.name])
            restaurant.set_name(tx, f"Heron {folder.name.replace('-', ' ').title()}")
        joining.join(db, folder.name, broker, frozenset([signing.public_half(key)]))
        with db.write() as tx:
            share_sales(Editor(tx, "demo", now()), True)


def _play_history(services: list[Service], until: float) -> None:
    with click.progressbar(
        range(DAYS_BEHIND, -1, -1), label="Playing their last two weeks"
    ) as days:
        for days_ago in days:
            with ThreadPoolExecutor() as pool:
                list(pool.map(Service.play_day, services, [days_ago] * len(services)))
            if time.monotonic() >= until:
                break
    for service in services:
        service.start()


@contextmanager
def local_mosquitto(folder: Path) -> Iterator[int]:
    """It asks for no password, since it is only on loopback and holds only invented data."""
    if not (program := shutil.which("mosquitto", path=f"{os.environ.get('PATH')}:/usr/sbin")):
        raise click.ClickException("--chain needs Mosquitto; on Debian, `apt install mosquitto`")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\nallow_anonymous true\n"
    (path := folder / "mosquitto.conf").write_text(settings)
    with _child([program, "-c", str(path)]) as broker:
        deadline = time.monotonic() + PATIENCE_S
        while not _is_listening(port):
            if broker.poll() is not None or time.monotonic() > deadline:
                raise click.ClickException("Mosquitto did not start")
            time.sleep(0.05)
        yield port


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _child(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, process_group=0) as child:
        try:
            yield child
        finally:
            child.terminate()
            child.wait()
