"""`maitre orders import`, `maitre sessions import` and `maitre weather import`."""

from pathlib import Path
from typing import Any

import click

from edge.cli import file_options, options
from edge.cli.printing import say
from edge.db.database import Db
from edge.importing import sessions as session_files
from edge.importing import weather as weather_files
from edge.importing.orders import service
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
    with Db(folder) as db:
        report = service.import_orders(
            db, file, Options(**flags), who=options.account(), dry_run=dry_run
        )
    say(service.summary(report))


@sessions.command(name="import")
@file_options.of_any_file
def sessions_import(file: Path, dry_run: bool, folder: Path, **flags: Any) -> None:
    """Add the sessions of a `maitre export` that are not stored yet."""
    with Db(folder) as db:
        report = session_files.import_sessions(db, file, Options(**flags), dry_run=dry_run)
    say(session_files.summary(report))


@weather.command(name="import")
@file_options.of_any_table
@file_options.of_dates
@click.option("--fahrenheit", is_flag=True, help="Units are Fahrenheit and inches.")
def weather_import(file: Path, dry_run: bool, folder: Path, **flags: Any) -> None:
    """Add daily or hourly readings. Training joins them to the orders."""
    with Db(folder) as db:
        report = weather_files.import_weather(db, file, Options(**flags), dry_run=dry_run)
    say(weather_files.summary(report))
