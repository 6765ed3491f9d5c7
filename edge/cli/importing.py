"""`maitre orders import`, `maitre sessions import` and `maitre weather import`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from edge.cli import file_options, options
from edge.cli.jobs import perform
from edge.importing import job
from edge.importing.tabular.options import Options


@click.group()
def orders() -> None:
    """The till's order history."""


@click.group()
def sessions() -> None:
    """The tablets' sessions."""


@click.group()
def weather() -> None:
    """Past weather, for the model to learn from."""


@orders.command(name="import")
@file_options.of_any_table
@file_options.of_sales
def orders_import(file: Path, dry_run: bool, folder: Path, **flags: Any) -> None:
    """Add orders from a CSV, TSV or xlsx export. Those already stored are not counted twice.

    How to read the file is worked out from the file itself; the flags override that.
    """
    work = partial(job.of_orders, folder, file, Options(**flags), dry_run, options.account())
    perform(folder, job.title(file, dry_run), work)


@sessions.command(name="import")
@file_options.of_any_file
def sessions_import(file: Path, dry_run: bool, folder: Path, **flags: Any) -> None:
    """Add the sessions of a `maitre export` that are not stored yet."""
    work = partial(job.of_sessions, folder, file, Options(**flags), dry_run)
    perform(folder, job.title(file, dry_run), work)


@weather.command(name="import")
@file_options.of_any_table
@file_options.of_dates
@click.option("--fahrenheit", is_flag=True, help="Units are Fahrenheit and inches.")
def weather_import(file: Path, dry_run: bool, folder: Path, **flags: Any) -> None:
    """Add daily or hourly readings. Training joins them to the orders."""
    work = partial(job.of_weather, folder, file, Options(**flags), dry_run)
    perform(folder, job.title(file, dry_run), work)
