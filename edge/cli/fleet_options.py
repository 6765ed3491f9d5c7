"""Options that the fleet's commands share."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click

from edge.cli import options
from edge.fleet.broker import Broker, parse
from edge.fleet.office import database
from edge.fleet.office.database import Office
from edge.fleet.topics import OFFICE_USER, is_store_id

# A store gives its reason only in words, so head office cannot tell which refusals this suits.
IF_WORSE = "To insist on a release that is refused as worse, publish it with --even-if-worse."

key = click.option("--key", required=True, type=options.FILE, help="Head office's signing.key.")
stores = click.option("--stores", help="Only these, with commas between.")


class Address(NamedTuple):
    url: str | None
    password_file: Path | None
    ca: Path | None
    allow_plain: bool

    def broker(self, default_user: str = OFFICE_USER) -> Broker:
        return parse(self.url or "", default_user, self._password(), self.ca, self.allow_plain)

    def _password(self) -> str | None:
        if self.password_file is None:
            return os.environ.get("MAITRE_BROKER_PASSWORD")
        try:
            lines = self.password_file.read_text("utf-8-sig").strip().splitlines()
        except UnicodeDecodeError:
            raise click.ClickException("--password-file: save it as UTF-8") from None
        if len(lines) != 1:
            raise click.ClickException("--password-file: it must hold only the password")
        return lines[0]


def store_id(typed: str, flag: str) -> str:
    if not is_store_id(typed):
        allowed = f"up to 63 letters, digits, dots, dashes and underscores, but not {OFFICE_USER}"
        raise click.ClickException(f"{flag}: {typed!r} is not a store id; use {allowed}")
    return typed


def office(folder: Path, may_create: bool = True) -> Office:
    if not database.is_in(folder):
        if not may_create:
            raise click.ClickException(f"{folder} is not head office's folder; check --data")
        click.echo(f"Starting a new head office in {folder}.", err=True)
    return Office(folder)


def broker(required: bool) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The command gets them as one `address`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option(
            "--broker",
            "url",
            required=required,
            envvar="MAITRE_BROKER",
            show_envvar=True,
            help="Such as mqtts://broker.example:8883.",
        )
        @click.option(
            "--password-file",
            type=options.FILE,
            help="Its password. Or set MAITRE_BROKER_PASSWORD.",
        )
        @click.option(
            "--ca",
            type=options.FILE,
            envvar="MAITRE_BROKER_CA",
            show_envvar=True,
            help="The certificate of the authority that signed the broker's.",
        )
        @click.option("--allow-plain", is_flag=True, help="Allow mqtt:// to another machine.")
        @functools.wraps(command)
        def with_address(**given: Any) -> None:
            command(address=Address(*map(given.pop, Address._fields)), **given)

        return with_address

    return decorate
