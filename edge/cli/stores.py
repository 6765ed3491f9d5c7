"""Choosing stores at head office, for `status`, `report` and `export`."""

import functools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from edge.db import Tx
from edge.fleet.office import database, stores
from edge.fleet.office.database import Office
from edge.fleet.office.stores import Store


class Choice(NamedTuple):
    ids: list[str]
    region: str | None

    @property
    def is_one_store(self) -> bool:
        """Then the command answers as it would in that store."""
        return len(self.ids) == 1

    @contextmanager
    def read(self, folder: Path) -> Iterator[tuple[Tx, list[Store]]]:
        with Office(folder) as office, office.read() as tx:
            warn_unless_collecting(office)
            yield tx, stores.chosen(tx, self.ids, self.region)


def warn_unless_collecting(office: Office, advice: str = "") -> None:
    if (claim := office.claim_collecting(wait_s=0)) is not None:
        os.close(claim)
        click.echo(f"`collect` is not running, so this may be old.{advice}", err=True)


def options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as one `choice`, which is None for a restaurant's own figures."""

    @click.option(
        "--store", "ids", multiple=True, help="At head office: only this store. Repeat for more."
    )
    @click.option("--region", help="At head office: only the stores of this region.")
    @click.option(
        "--all-stores", is_flag=True, help="Where head office's folder is a restaurant's too."
    )
    @functools.wraps(command)
    def with_choice(
        ids: tuple[str, ...], region: str | None, all_stores: bool, **given: Any
    ) -> None:
        folder, is_asked = given["folder"], bool(ids or region or all_stores)
        if is_asked and not database.is_in(folder):
            raise click.ClickException(f"{folder} is not head office's folder; check --data")
        if is_asked or database.is_only_office(folder):
            named = sorted({id.strip() for listed in ids for id in listed.split(",")})
            command(choice=Choice(named, region), **given)
        else:
            command(choice=None, **given)

    return with_choice
