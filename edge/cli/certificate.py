"""`maitre certificate`."""

import socket
import subprocess
from pathlib import Path

import click

from edge.cli import options
from edge.core import clock
from edge.db import Db, restaurant
from edge.system import authority, certificates


@click.command()
@click.option("--name", "names", multiple=True, help="A further local name or private address.")
@options.data
def certificate(names: list[str], folder: Path) -> None:
    """Make or renew the HTTPS certificate for this box's name and addresses."""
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
