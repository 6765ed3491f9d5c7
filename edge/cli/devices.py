"""`maitre device`."""

from pathlib import Path

import click

from edge.access import sql as access_sql
from edge.access.model import Role, device_name
from edge.cli import options
from edge.db import Db, restaurant

name_argument = click.argument("name", callback=lambda _, __, typed: device_name(typed))


@click.group()
def device() -> None:
    """Pair and revoke tablets, boards, tills and people's phones."""


@device.command()
@name_argument
@options.choice("--role", Role, required=True, help="A till has the role board.")
@options.data
def add(name: str, role: Role, folder: Path) -> None:
    """Print a new token. It is shown only this once."""
    with Db(folder) as db, db.write() as tx:
        known = any(paired.name == name for paired in access_sql.all_devices(tx))
        token = access_sql.pair_device(tx, name, role)
    if known:
        click.echo(f"Paired {name} again; its earlier token no longer works.", err=True)
    click.echo(token)


@device.command(name="list")
@options.data
def list_devices(folder: Path) -> None:
    """List every device that was ever paired."""
    with Db(folder) as db, db.read() as tx:
        paired, settings = access_sql.all_devices(tx), restaurant.settings(tx)
    width = max((len(listed.name) for listed in paired), default=0)
    for listed in paired:
        event = "revoked" if listed.revoked_at else "paired"
        when = f"{settings.to_local(listed.revoked_at or listed.paired_at):%Y-%m-%d %H:%M}"
        click.echo(f"{listed.name:<{width}}  {listed.role:<7}  {event} {when}")
    if not paired:
        click.echo("No devices yet. Pair one with: maitre device add NAME --role tablet", err=True)


@device.command()
@name_argument
@options.data
def revoke(name: str, folder: Path) -> None:
    """End a device's token. What it uploaded stays."""
    with Db(folder) as db, db.write() as tx:
        access_sql.revoke_device(tx, name)
    click.echo(f"Revoked {name}.")
