"""Options that the fleet's commands share."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click

from edge.cli import options
from edge.core.errors import BadInput, NeedsRepair
from edge.fleet.broker import Broker, parse
from edge.fleet.office import database
from edge.fleet.office.database import Office
from edge.fleet.topics import OFFICE_USER

key = click.option("--key", required=True, type=options.FILE, help="Head office's signing.key.")
stores = click.option("--stores", help="Only these, with commas between.")


class Address(NamedTuple):
    url: str | None
    password_file: Path | None
    ca: Path | None
    allow_plain: bool

    def broker(self, usual_user: str = OFFICE_USER) -> Broker:
        return parse(self.url or "", usual_user, self._password(), self.ca, self.allow_plain)

    def _password(self) -> str | None:
        if self.password_file is None:
            return os.environ.get("MAITRE_BROKER_PASSWORD")
        try:
            lines = self.password_file.read_text("utf-8-sig").strip().splitlines()
        except UnicodeDecodeError:
            raise BadInput("save it as UTF-8", "--password-file") from None
        if len(lines) != 1:
            raise BadInput("it must hold the password and nothing else", "--password-file")
        return lines[0]


def office(folder: Path) -> Office:
    if not database.is_in(folder):
        click.echo(f"Starting a new head office in {folder}.", err=True)
    return Office(folder)


def require_office(folder: Path) -> None:
    if not database.is_in(folder):
        raise NeedsRepair(f"{folder} is no head office's folder; pass that with --data")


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
