"""`maitre fleet`, and those of its commands that run at a store."""

from pathlib import Path

import click

from edge.cli import fleet_options, options
from edge.cli.fleet_menu import menu, sign
from edge.cli.fleet_office import collect, forget, keygen, publish, rollback, rotate
from edge.cli.fleet_status import status
from edge.cli.fleet_warm_start import warm_start
from edge.cli.messages import worded
from edge.core.errors import BrokerError
from edge.db import Db, changes, restaurant
from edge.fleet import signing
from edge.fleet.member import joining
from edge.fleet.member.membership import MEMBERSHIP, share_sales
from edge.menu.service import Editor
from edge.sales.sql import outbox


@click.group(
    commands=[keygen, publish, rollback, rotate, collect, forget, status, warm_start, menu, sign]
)
def fleet() -> None:
    """A chain of stores: signed models and menus down, and health and orders up."""


@fleet.command()
@fleet_options.broker(required=True)
@click.option("--store", "store_id", required=True, help="Its id, and its user at the broker.")
@click.option(
    "--trust",
    "trusted",
    required=True,
    multiple=True,
    type=options.FILE,
    help="Head office's signing.pub. Repeat for a spare key.",
)
@click.option("--share", "shares", is_flag=True, help="Also send orders and sessions up.")
@click.option("--take-over", is_flag=True, help="Change its id, or take one that is in use.")
@options.data
def join(
    address: fleet_options.Address,
    store_id: str,
    trusted: list[Path],
    shares: bool,
    take_over: bool,
    folder: Path,
) -> None:
    """At a store: take models and menus from head office, and report health to it."""
    broker = address.broker(fleet_options.store_id(store_id, "--store"))
    keys, who = frozenset(map(signing.read_public, trusted)), options.account()
    with Db(folder) as db:
        is_new, unreachable = joining.join(db, store_id, broker, keys, take_over)
        with db.write() as tx:
            moment = restaurant.corrected_now(tx)
            if is_new:
                changes.log(tx, moment, who, f"Joined the fleet at {broker} as {store_id}.")
            if starts_sharing := shares and not outbox.is_open(tx):
                share_sales(Editor(tx, who, moment), True)
            sharing = _sharing(outbox.is_open(tx))
    opening = "Joined" if is_new or starts_sharing else "Already joined"
    click.echo(f"{opening} as store {store_id}, at {broker}. {sharing}")
    if unreachable:
        click.echo(f"For now: {worded(unreachable)}. The appliance will keep trying.", err=True)


@fleet.command()
@click.argument("switch", type=click.Choice(["on", "off"]))
@options.data
def share(switch: str, folder: Path) -> None:
    """At a store: send orders and sessions to head office. `on` sends all earlier ones too."""
    with Db(folder) as db, db.write() as tx:
        share_sales(Editor(tx, options.account(), restaurant.corrected_now(tx)), switch == "on")
    click.echo(_sharing(switch == "on"))


@fleet.command()
@options.data
def leave(folder: Path) -> None:
    """At a store: forget the broker and head office's keys. The model stays."""
    with Db(folder) as db, db.write() as tx:
        if member := MEMBERSHIP.get(tx):
            changes.log(tx, restaurant.corrected_now(tx), options.account(), "Left the fleet.")
        joining.forget_fleet(tx)
    click.echo("Left the fleet." if member else "This store is in no fleet.")
    if member and not member.obstacle(folder):
        try:
            joining.announce_leaving(member)
        except BrokerError as error:
            remedy = f"Run `maitre fleet forget {member.store}` there"
            click.echo(f"Head office was not told: {worded(error.notice)}. {remedy}.", err=True)


def _sharing(is_on: bool) -> str:
    if is_on:
        return "Orders and sessions go to head office."
    return "Orders and sessions stay here; `maitre fleet share on` sends them up."
