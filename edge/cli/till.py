"""`maitre till`: a live link to Square or Toast."""

import threading
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import IO

import click

from edge.cli import options
from edge.cli.messages import worded
from edge.cli.printing import say
from edge.core.wording import counted
from edge.db import Db
from edge.importing.links import connecting, storing
from edge.importing.links.model import Credentials, Vendor
from edge.importing.links.syncing import Link

_WAIT_S = 3600  # for the serving appliance's own round, which may be its first


@click.group()
def till() -> None:
    """Read orders, the menu and sold-out marks from Square or Toast."""


@till.command()
@click.argument("vendor", type=click.Choice([vendor.value for vendor in Vendor]))
@click.option(
    "--token-file",
    type=options.SECRET,
    help="A file with Square's token or Toast's client secret, or - for stdin. Default: ask.",
)
@click.option(
    "--client-id", default="", help="Toast's, or Square's if the token is a refresh token."
)
@click.option("--secret-file", type=options.SECRET, help="A file with that client's secret.")
@click.option("--location", default="", help="Square's name or id of it, or Toast's GUID.")
@click.option("--url", default="", help="The address of a sandbox or a stand-in.")
@click.option("--from", "first", type=options.DAY, help="The first day. Default: a year ago.")
@click.option("--menu/--no-menu", default=True, help="Whether the menu follows the till's.")
@options.data
def connect(
    vendor: str,
    token_file: IO[str] | None,
    client_id: str,
    secret_file: IO[str] | None,
    location: str,
    url: str,
    first: datetime | None,
    menu: bool,
    folder: Path,
) -> None:
    """Check the credentials with the till, and keep them. A serving appliance then syncs."""
    with Db(folder) as db:
        if vendor == Vendor.SQUARE:
            token = _secret(token_file, "Refresh token" if client_id else "Access token")
            secret = _secret(secret_file, "Client secret") if client_id else ""
        else:
            location = location or click.prompt("Restaurant GUID")
            client_id, token = client_id or click.prompt("Client id"), ""
            secret = _secret(secret_file or token_file, "Client secret")
        credentials, since = Credentials(token, client_id, secret), first.date() if first else None
        found = connecting.checked(db, Vendor(vendor), credentials, location, url, since, menu)
        say([connecting.connect(db, found, options.account())])


@till.command()
@options.data
def sync(folder: Path) -> None:
    """Fetch what is new or has changed, now."""
    with Db(folder) as db:
        if not (connection := storing.connection(folder)):
            raise click.ClickException("no till is connected; run `maitre till connect`")
        with closing(Link(db, connection, threading.Event())) as link:
            outcomes, change, problems = link.sync(is_thorough=True, wait_s=_WAIT_S)
    added = counted(outcomes["added"], "order or refund", "orders and refunds")
    say([f"The menu: {change}."] * bool(change))
    say([f"Added {added}; {outcomes['changed']:,} changed, {outcomes['held']:,} held back."])
    if problems:
        raise click.ClickException(" ".join(map(worded, problems)))


@till.command()
@options.data
def disconnect(folder: Path) -> None:
    """Forget the credentials. What was fetched stays."""
    with Db(folder) as db:
        say([connecting.disconnect(db, options.account())])


def _secret(file: IO[str] | None, name: str) -> str:
    return file.read() if file else str(click.prompt(name, hide_input=True))
