"""The `maitre fleet` commands that run at head office."""

import logging
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from edge.alerts.watch import watching
from edge.cli import fleet_options, fleet_warm_start, options, rollouts
from edge.cli.fleet_options import Address
from edge.cli.messages import worded
from edge.core.errors import BrokerError, BrokerRefused, TryAgain
from edge.core.wording import counted
from edge.fleet import signing
from edge.fleet.office import collected, problems, publishing
from edge.fleet.office.controller import connected
from edge.fleet.office.publishing import RolloutPlan
from edge.fleet.tracks import Track
from edge.suggesting import self_test
from edge.suggesting.model import gate
from edge.suggesting.model.bundle import BadBundle, Bundle

_RECONNECT_S = 2

log = logging.getLogger(__name__)


@click.command()
@click.option("--out", required=True, type=options.FOLDER)
def keygen(out: Path) -> None:
    """Write signing.key, which signs releases, and signing.pub, which stores trust."""
    click.echo(f"Wrote key {signing.public_half(signing.generate(out))[:8]}.")
    private, public = out / signing.PRIVATE_NAME, out / signing.PUBLIC_NAME
    click.echo(f"Keep {private} secret, and give stores {public}.")


@click.command()
@options.existing_file
@fleet_options.broker(required=True)
@fleet_options.key
@fleet_options.stores
@rollouts.staging
@click.option(
    "--even-if-worse", is_flag=True, help="Though it does worse, in training or at a store."
)
@options.data
def publish(
    file: Path,
    address: Address,
    key: Path,
    stores: str | None,
    first: str,
    soak: int,
    no_wait: bool,
    even_if_worse: bool,
    folder: Path,
) -> None:
    """Sign a bundle and send it to the stores. One that is offline gets it when it is back."""
    signer = signing.read_private(key)
    plan = RolloutPlan(rollouts.named(stores), rollouts.first(first), 60 * soak, even_if_worse)
    bundle = _sound_bundle(file, even_if_worse)
    with rollouts.sending(folder, address) as controller:
        release = publishing.publish(controller, bundle, signer, plan)
        rollouts.describe(controller, release, signer)
        fleet_warm_start.refresh(controller.office, address.broker(), signer)
        if not no_wait:
            rollouts.follow(controller, release)


@click.command()
@fleet_options.broker(required=True)
@fleet_options.key
@click.option(
    "--to", type=click.IntRange(1), help="A release's number. Default: the last good one."
)
@click.option("--menu", "is_menu", is_flag=True, help="The menu, and not the model.")
@fleet_options.stores
@options.data
def rollback(
    address: Address, key: Path, to: int | None, is_menu: bool, stores: str | None, folder: Path
) -> None:
    """Take the stores back to an earlier model or menu, by a new release."""
    track = Track.MENU if is_menu else Track.MODEL
    signer, named = signing.read_private(key), rollouts.named(stores)
    with rollouts.sending(folder, address) as controller:
        for release in publishing.roll_back(controller, signer, to, named, track):
            rollouts.describe(controller, release, signer)


@click.command()
@fleet_options.broker(required=True)
@fleet_options.key
@click.option("--to", required=True, type=options.FILE, help="The new signing.key.")
@click.option("--retire", type=options.FILE, help="A signing.pub to retire in place of --key.")
@click.option("--force", is_flag=True, help="Though some stores do not trust --key.")
@options.data
def rotate(
    address: Address, key: Path, to: Path, retire: Path | None, force: bool, folder: Path
) -> None:
    """Make the stores trust a new key, and never the old one again."""
    signer, successor = signing.read_private(key), signing.read_private(to)
    retired = signing.read_public(retire) if retire else signing.public_half(signer)
    with rollouts.sending(folder, address) as controller:
        publishing.rotate(controller, signer, successor, retired, force)
    click.echo(f"Key {signing.public_half(successor)[:8]} takes over from {retired[:8]}.")


@click.command()
@fleet_options.broker(required=True)
@options.data
def collect(address: Address, folder: Path) -> None:
    """Until stopped: store what the stores send, and see releases through."""
    broker, problem, has_connected = address.broker(), "", False
    logging.basicConfig(level=logging.INFO, format="[%(asctime)s] %(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with (
        fleet_options.office(folder) as office,
        ExitStack() as cleanup,
        suppress(KeyboardInterrupt),
    ):
        if office.claim_collecting(wait_s=1) is None:
            raise click.ClickException(f"another `maitre fleet collect` is using {folder}")
        cleanup.enter_context(watching(problems.watched(office)))
        while True:
            try:
                with connected(office, broker) as controller, problems.hearing(office):
                    controller.start_collecting()
                    click.echo(f"Collecting from {broker} into {folder}")
                    problem, has_connected = "", True
                    while True:
                        controller.work()
            except (BrokerError, TryAgain) as error:
                if isinstance(error, BrokerRefused) and not has_connected:
                    raise
                if problem != (problem := worded(error.notice)):
                    log.warning("Will try again: %s", problem)
                time.sleep(_RECONNECT_S)


@click.command()
@click.argument("store")
@click.option("--sales", is_flag=True, help="Also delete the orders and sessions that it sent.")
@options.data
def forget(store: str, sales: bool, folder: Path) -> None:
    """Take a closed store off the status table. If it connects again, it is back."""
    with fleet_options.office(folder, may_create=False) as office, office.write() as tx:
        if not collected.forget(tx, store):
            raise click.ClickException(f"head office has not heard from a store {store!r}")
        deleted = f", and {counted(collected.forget_records(tx, store), 'record')}" if sales else ""
    click.echo(f"Forgot {store}{deleted}.")


def _sound_bundle(file: Path, even_if_worse: bool) -> Bundle:
    try:
        self_test.verify(bundle := Bundle.read(file))
    except BadBundle as error:
        raise click.ClickException(f"{file}: {worded(error.notice)}") from None
    if (defeats := gate.defeats(bundle.manifest.comparisons)) and not even_if_worse:
        problem = f"{file}: it was not published, because it is worse. {defeats[0]}"
        raise click.ClickException(f"{problem} To publish it anyway, pass --even-if-worse.")
    return bundle
