"""`maitre orders import`, `maitre sessions import` and `maitre weather import`."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from edge.cli import file_options, options
from edge.cli.messages import worded
from edge.cli.printing import NOTHING_STORED
from edge.core.settings import now
from edge.core.wording import counted, short_list
from edge.db.database import Db
from edge.importing.orders.service import OrderImport, import_orders
from edge.importing.sessions import import_sessions
from edge.importing.tabular.options import Options
from edge.importing.weather import import_weather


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
        report = import_orders(db, file, Options(**flags), who=options.account(), dry_run=dry_run)
    lines = [*_what_was_read(report), *_what_was_stored(report, dry_run)]
    click.echo("\n".join(lines + [NOTHING_STORED] * dry_run))


@sessions.command(name="import")
@file_options.of_any_file
def sessions_import(file: Path, dry_run: bool, folder: Path, **flags: Any) -> None:
    """Add the sessions of a `maitre export` that are not stored yet."""
    with Db(folder) as db:
        report = import_sessions(db, file, Options(**flags), dry_run=dry_run)
    added = f"{'Would add' if dry_run else 'Added'} {counted(report.added, 'session')}"
    click.echo(
        "\n".join(
            [f"{added}; {report.already_stored:,} stored already."] + [NOTHING_STORED] * dry_run
        )
    )


@weather.command(name="import")
@file_options.of_any_table
@file_options.of_dates
@click.option("--fahrenheit", is_flag=True, help="Units are Fahrenheit and inches.")
def weather_import(file: Path, dry_run: bool, folder: Path, **flags: Any) -> None:
    """Add daily or hourly readings. Training joins them to the orders."""
    with Db(folder) as db:
        report = import_weather(db, file, Options(**flags), dry_run=dry_run)
    readings = report.file.readings
    days = sorted(f"{when:%Y-%m-%d}" for when in readings)
    click.echo(f"Read {counted(len(readings), 'reading')}, from {days[0]} to {days[-1]}.")
    click.echo(
        "\n".join(n if isinstance(n, str) else worded(n) for n in report.file.table.summary())
    )
    if words := Counter(reading.weather for reading in readings.values() if reading.weather):
        click.echo(f"Weather: {', '.join(f'{n:,} {word}' for word, n in words.most_common(8))}.")
    if degrees := [r.temperature_c for r in readings.values() if r.temperature_c is not None]:
        click.echo(f"Temperature: {min(degrees):.1f} to {max(degrees):.1f} degrees Celsius.")
    covered = f"{report.covered:,} of {counted(report.orders, 'stored order')}"
    click.echo(
        f"{covered} would have a reading.\n{NOTHING_STORED}"
        if dry_run
        else f"{covered} now have a reading."
    )


def _what_was_read(report: OrderImport) -> Iterator[str]:
    sales, refunds, money = report.sales, report.refunds, report.settings.currency.format
    period = f"{min(report.days)} to {max(report.days)}" if report.days else "no dates"
    read = f"{counted(sales.count, 'order')} of {counted(len(report.file.items), 'item')}"
    also = f" and {counted(refunds.count, 'refund')} of {money(-refunds.revenue)}" * bool(
        refunds.count
    )
    net = " net" if refunds.count else ""
    yield f"Read {read}{also}: {money(report.net_revenue)}{net}, {period}."
    yield from (n if isinstance(n, str) else worded(n) for n in report.file.table.summary())
    if spellings := report.file.spellings:
        yield f"Read as one item each: {short_list([' = '.join(names) for names in spellings])}."
    if ahead := [day for day in report.days if day > now().date() + timedelta(days=1)]:
        yield f"Dated in the future, by this machine's clock: {counted(len(ahead), 'day')}."


def _what_was_stored(report: OrderImport, dry_run: bool) -> Iterator[str]:
    if report.built_menu:
        yield "With no menu imported, these items make one, best sellers first."
    if missing := report.not_on_menu:
        yield f"Not on the menu, kept as history only: {short_list(missing)}."
    if report.undone:
        yield f"This replaces the file's earlier reading, of {counted(report.undone, 'order')}."
    if report.corrected:
        yield f"Voided or added to since they were stored: {counted(report.corrected, 'order')}."
    if settled := report.settled_refunds:
        yield f"Counted once, as their orders show them too: {counted(settled, 'refund')}."
    if report.dated:
        yield f"Stored before without their date or time: {counted(report.dated, 'order')}."
    if held := report.held.count:
        money = report.settings.currency.format(report.held.revenue)
        yield (
            f"Held back and in no total, as they may be stored already: {counted(held, 'order')}, "
            f"{money}. Decide under Sales in the console, or with `maitre imports held`."
        )
    added = f"{'Would add' if dry_run else 'Added'} {counted(report.added, 'order')}"
    also = f" and {counted(report.added_refunds, 'refund')}" if report.added_refunds else ""
    yield f"{added}{also}; {report.already_stored:,} stored already."
