"""What the commands that send a model or a menu share."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from edge.cli import file_options, fleet_options
from edge.cli.fleet_options import Address
from edge.cli.messages import worded
from edge.core.errors import BrokerError
from edge.core.wording import counted
from edge.fleet import signing
from edge.fleet.office import collected, publishing, releases, rollout
from edge.fleet.office.controller import FleetController, connected
from edge.fleet.office.rollout import Release, Stage
from edge.fleet.tracks import Track
from edge.suggesting.model.bundle import id_of

no_wait = click.option("--no-wait", is_flag=True, help="Leave a staged rollout to `fleet collect`.")
staging = file_options.all_of(
    click.option("--first", default="", help="Stores to try it first: a,b or a share such as 10%."),
    click.option(
        "--soak",
        type=click.IntRange(0, 10**6),
        default=10,
        show_default=True,
        help="The minutes for which those must serve it.",
    ),
    no_wait,
)


def named(typed: str | None, flag: str = "--stores") -> frozenset[str]:
    names = (typed or "").replace(",", " ").split()
    if typed is not None and not names:
        raise click.ClickException(f"{flag}: name at least one store")
    return frozenset(fleet_options.store_id(name, flag) for name in names)


def first(typed: str) -> frozenset[str] | float:
    if not (share := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%\s*", typed)):
        return named(typed or None, "--first")
    if not 0 < (percentage := float(share[1])) <= 100:
        raise click.ClickException("--first: a percentage must be above 0 and at most 100")
    return percentage


@contextmanager
def sending(folder: Path, address: Address) -> Iterator[FleetController]:
    broker, controller = address.broker(), None
    with fleet_options.office(folder) as office:
        try:
            with connected(office, broker) as controller:
                yield controller
        except BrokerError as error:
            if controller is None:
                raise
            remedy = "It is on record, and `maitre fleet collect` will see it through"
            raise click.ClickException(f"{worded(error.notice)}. {remedy}.") from None


def describe(controller: FleetController, release: Release, signer: signing.SigningKey) -> None:
    to = ", ".join(sorted(release.stores)) or "all stores"
    staged = f", first at {', '.join(sorted(release.first))}" if release.first else ""
    staged += f", from {release.from_day}" if release.from_day else ""
    click.echo(
        f"Published release {release.number}, {release.track} {release.model}, for {to}{staged}."
    )
    with controller.office.read() as tx:
        members = collected.members(tx)
        if release.undoes:
            undone = ", ".join(sorted(map(id_of, release.undoes)))
            click.echo(f"It goes back from {release.track} {undone}.")
        if away := sorted(s for s in release.first & members.keys() if not members[s].is_online):
            click.echo(f"Warning: offline just now: {', '.join(away)}.", err=True)
        if strangers := sorted(release.stores - members.keys()):
            click.echo(f"Warning: never heard from {', '.join(strangers)}.", err=True)
        reached = release.stores or members.keys()
        if old := [id for id in members if id in reached and not members[id].takes(release.track)]:
            click.echo(f"Warning: these cannot take menus: {', '.join(old)}.", err=True)
        distrusting = publishing.distrusting(tx, signer)
        if untrusted_at := [id for id in distrusting if id in (release.stores or [id])]:
            key = signing.public_half(signer)[:8]
            click.echo(f"Warning: key {key} is not trusted at {', '.join(untrusted_at)}.", err=True)


def follow(controller: FleetController, release: Release) -> None:
    """Until a staged release has opened or halted."""
    if release.stage is not Stage.FIRST:
        return
    number, minutes = release.number, counted(round(release.soak_s / 60), "minute")
    click.echo(f"Waiting until they have served it for {minutes}.")
    click.echo("If you stop this, `maitre fleet collect` carries on.")
    logging.basicConfig(level=logging.INFO, format="%(message)s", stream=sys.stdout)
    while True:
        controller.work()
        with controller.office.read() as tx:
            release = rollout.numbered(releases.all_releases(tx), number)
        if release.stage is not Stage.FIRST:
            break
    controller.send()
    if release.stage is Stage.HALTED:
        is_menu = release.track is Track.MENU
        flag, hint = (" --menu", "") if is_menu else ("", f" {fleet_options.IF_WORSE}")
        remedy = f"`maitre fleet rollback{flag}` takes back any store that runs it.{hint}"
        raise click.ClickException(f"release {number} halted, because {release.reason}. {remedy}")
