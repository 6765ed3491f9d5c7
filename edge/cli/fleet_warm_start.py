"""`maitre fleet warm-start`."""

from pathlib import Path

import click

from edge.cli import fleet_options, options
from edge.cli.fleet_options import Address
from edge.cli.messages import worded
from edge.core.errors import BrokerError
from edge.core.wording import counted
from edge.fleet import signing
from edge.fleet.broker import Broker
from edge.fleet.office import sharing
from edge.fleet.office.controller import connected
from edge.fleet.office.database import Office
from edge.fleet.signing import SigningKey
from edge.fleet.warm_start import NEW_SESSIONS
from edge.sequencing.model.choice.sharing import Summary


@click.command(name="warm-start")
@fleet_options.broker(required=True)
@fleet_options.key
@options.data
def warm_start(address: Address, key: Path, folder: Path) -> None:
    """Sign what the sharing stores have learned about dishes and positions, for new stores."""
    signer, broker = signing.read_private(key), address.broker()
    with fleet_options.office(folder) as office, connected(office, broker):  # it hears who shares
        summary = sharing.publish(office, broker, signer, if_stale=False)
    if summary is None:
        raise click.ClickException(
            f"no store that shares its sales has {NEW_SESSIONS} sessions yet"
        )
    _describe(summary)


def refresh(office: Office, broker: Broker, key: SigningKey) -> None:
    """While the key is at hand. The release has gone out, so a failure here is only a warning."""
    try:
        if summary := sharing.publish(office, broker, key, if_stale=True):
            _describe(summary)
    except BrokerError as error:
        click.echo(f"Warning: the warm start was not renewed: {worded(error.notice)}.", err=True)


def _describe(summary: Summary) -> None:
    sessions, stores = counted(summary.sessions, "session"), counted(summary.stores, "store")
    click.echo(f"New stores start from what was learned in {sessions} at {stores}.")
