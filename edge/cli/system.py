"""`maitre doctor` and `maitre certificate`."""

import socket
import subprocess
import sys
from pathlib import Path

import click
import msgspec

from edge.cli import options
from edge.cli.messages import worded
from edge.core import clock
from edge.core.settings import now
from edge.core.wording import counted, printable
from edge.db import Db, restaurant
from edge.db.database import has_restaurant
from edge.fleet.office import database as office
from edge.system import authority, certificates
from edge.system.first_run import FirstRun
from edge.system.health import doctor as examination
from edge.system.health.checks import Level

_COLOURS = {Level.GOOD: "green", Level.WARNING: "yellow", Level.FAULT: "red"}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@options.data
def doctor(as_json: bool, folder: Path) -> None:
    """Examine the database, disk, power, clock, model and broker. It fails if any has a fault."""
    found = []
    for check in examination.checks(folder):
        finding, remedy = worded(check.finding), worded(check.remedy) if check.remedy else ""
        found.append(
            {"name": check.name, "level": check.level, "finding": finding, "remedy": remedy}
        )
        if not as_json:
            level = click.style(f"{check.level:8}", fg=_COLOURS.get(check.level))
            click.echo(f"{level} {check.name:12} {printable(finding)}")
            if remedy:
                click.echo(f"{'':21} {remedy}")
    if as_json:
        click.echo(msgspec.json.encode(found).decode())
    if faults := [check["name"] for check in found if check["level"] is Level.FAULT]:
        sys.exit(f"Error: {counted(len(faults), 'fault')}: {', '.join(faults)}")


@click.command()
@click.option("--name", "names", multiple=True, help="A further local name or private address.")
@options.data
def certificate(names: list[str], folder: Path) -> None:
    """Make or renew the HTTPS certificate for this box's name and addresses."""
    moment = now()
    if has_restaurant(folder) or not (office.is_in(folder) or FirstRun(folder).code):
        with Db(folder) as db, db.read() as tx:
            moment = restaurant.corrected_now(tx)
    wanted = [*filter(certificates.is_local, _own_names()), *map(str.lower, names)]
    server, is_new = certificates.renew(
        folder, list(dict.fromkeys(wanted)), moment, clock.is_synchronised()
    )
    ends = f"{server.certificate.not_valid_after_utc:%-d %B %Y}"
    click.echo(f"{'Made' if is_new else 'Kept'} {folder / authority.SERVER_FILE}, until {ends}.")
    click.echo(f"It is for {', '.join(server.names)}.")
    click.echo(f"Its authority's SHA-256 fingerprint: {authority.fingerprint_in(folder)}")


def _own_names() -> list[str]:
    listed = subprocess.run(["hostname", "-I"], capture_output=True, text=True).stdout
    host = socket.gethostname().lower().partition(".")[0]
    return [f"{host}.local", *listed.split(), "localhost", "127.0.0.1"]
