"""`maitre alerts`, for a restaurant and for head office."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

import click
import msgspec
from msgspec.structs import replace

from edge.alerts import sending, storing
from edge.alerts.model import messages, receivers
from edge.alerts.model.messages import Sender
from edge.alerts.model.receivers import Address, Security
from edge.alerts.model.setup import EVERY_STORE, LONGEST_SILENCE_MINUTES, Setup
from edge.app import problems as restaurants
from edge.cli import fleet_options, options, printing
from edge.db import Db, changes, restaurant
from edge.db.database import has_restaurant
from edge.fleet.office import database as office
from edge.fleet.office import problems as offices
from edge.fleet.office import stores


@click.group()
def alerts() -> None:
    """Be told by webhook or email when a problem begins, and when it ends."""


@alerts.command()
@click.argument("url", required=False)
@click.option(
    "--url-file", type=options.SECRET, help="A file that holds the address, or - for stdin."
)
@options.data
def webhook(url: str | None, url_file: IO[str] | None, folder: Path) -> None:
    """Send alerts to a web address. Leave it out to be asked, and keep it out of `ps`."""
    _sender(folder)
    typed = url or (url_file.read() if url_file else click.prompt("Address", hide_input=True))
    _add(folder, receivers.webhook(typed))


@alerts.command()
@click.argument("recipient")
@click.option("--server", required=True, help="The mail server: HOST or HOST:PORT.")
@click.option("--login", default="", help="Its password is asked for, unless it is in a file.")
@click.option("--password-file", type=options.SECRET, help="A file that holds it, or - for stdin.")
@click.option("--sender", default="", help="Default: the login, or else the recipient.")
@options.choice("--security", Security, help="Default: tls on port 465, and else starttls.")
@options.data
def email(
    recipient: str,
    server: str,
    login: str,
    password_file: IO[str] | None,
    sender: str,
    security: Security | None,
    folder: Path,
) -> None:
    """Send alerts to an email address."""
    _sender(folder)
    password = password_file.read().rstrip("\r\n") if password_file else ""
    if login and not password_file:
        password = click.prompt("Password", hide_input=True)
    _add(folder, receivers.mail(server, recipient, login, password, sender, None, security))


@alerts.command()
@click.argument("id")
@options.data
def remove(id: str, folder: Path) -> None:
    """Send nothing more to the receiver with this id."""
    address = storing.setup(folder).receiver(id)
    storing.edit_setup(folder, lambda setup: setup.without_receiver(id))
    _log(folder, f"Removed a receiver of alerts: {address}.")
    click.echo(f"Removed {id}: {address}.")


@alerts.command()
@click.argument("id", required=False)
@options.data
def test(id: str | None, folder: Path) -> None:
    """Send a test to one receiver, or to all. It fails unless each arrives."""
    message, setup = messages.for_a_test(_sender(folder)), storing.setup(folder)
    if not (chosen := {id: setup.receiver(id)} if id else setup.receivers):
        raise click.ClickException("alerts are off; see `maitre alerts webhook` or `email`")
    failures = 0
    for each, address in chosen.items():
        failures += bool(why := sending.send(address, message))
        click.echo(f"{each}  {address}: {f'not sent: {why}' if why else 'sent'}")
    if failures:
        raise click.ClickException(f"{failures} of {len(chosen)} did not arrive")


@alerts.command()
@click.argument("hours", nargs=-1)
@click.option("--store", help="Only for this store.")
@options.data
def hours(hours: tuple[str, ...], store: str | None, folder: Path) -> None:
    """At head office: when silence counts, such as 'Mon-Sat 11:00-02:00'. None: as stores sell."""
    with fleet_options.office(folder, may_create=False) as db, db.read() as tx:
        if store and hours:
            stores.chosen(tx, [store])
    setup = storing.edit_setup(folder, lambda old: old.with_hours(store or EVERY_STORE, [*hours]))
    printing.say(_silence(setup))


@alerts.command()
@click.argument("minutes", type=click.IntRange(0, LONGEST_SILENCE_MINUTES))
@options.data
def wait(minutes: int, folder: Path) -> None:
    """At head office: for how many minutes a store may be silent."""
    fleet_options.office(folder, may_create=False).close()
    printing.say(_silence(storing.edit_setup(folder, lambda s: replace(s, silent_minutes=minutes))))


@alerts.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@options.data
def status(as_json: bool, folder: Path) -> None:
    """The receivers, and the open incidents."""
    sender, setup, book = _sender(folder), storing.setup(folder), storing.book(folder)
    listed = [
        {
            "id": id,
            "name": str(address),
            "waiting": len(book.news_for(id)),
            "failure": book.failures.get(id),
        }
        for id, address in setup.receivers.items()
    ]
    events = [messages.event_of(incident) for incident in book.open]
    if as_json:
        click.echo(msgspec.json.encode({"receivers": listed, "incidents": events}).decode())
        return
    lines = ["Receivers" if listed else "Alerts are off: there is no receiver."]
    for each in listed:
        trouble = f" ({each['waiting']} waiting: {each['failure']})" if each["failure"] else ""
        lines.append(f"  {each['id']}  {each['name']}{trouble}")
    lines += [*_silence(setup)] if office.is_in(folder) else []
    lines += ["Open incidents" if events else "No incident is open."]
    for incident in book.open:
        problem, since = incident.problem, sender.time(incident.began_at)
        lines.append(f"  {problem.store or sender.name}: {problem.title}, since {since}")
    printing.say(lines)


def _silence(setup: Setup) -> Iterator[str]:
    usual = "; ".join(setup.hours_of(EVERY_STORE)) or "when each store usually sells"
    yield f"A store may be silent for {setup.silent_minutes} min in opening hours: {usual}."
    yield from (f"  {id}: {'; '.join(ranges)}" for id, ranges in sorted(setup.hours.items()) if id)


def _add(folder: Path, address: Address) -> None:
    before = storing.setup(folder)
    setup = storing.edit_setup(folder, lambda old: old.with_receiver(address))
    (id,) = (id for id, each in setup.receivers.items() if each == address)
    if is_new := id not in before.receivers:
        _log(folder, f"Added a receiver of alerts: {address}.")
    opening = "Added" if is_new else "Already added as"
    click.echo(f"{opening} {id}: {address}. Try it with `maitre alerts test`.")


def _sender(folder: Path) -> Sender:
    """It refuses a folder that is nobody's."""
    if office.is_only_office(folder):
        return offices.SENDER
    with Db(folder) as db, db.read() as tx:
        return restaurants.sender(restaurant.settings(tx))


def _log(folder: Path, what: str) -> None:
    if has_restaurant(folder):
        with Db(folder) as db, db.write() as tx:
            changes.log(tx, restaurant.corrected_now(tx), options.account(), what)
