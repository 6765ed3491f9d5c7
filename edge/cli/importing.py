"""The commands that bring sales, weather and insights in."""

from functools import partial
from pathlib import Path
from typing import Any

import click
import msgspec
from tabulate import tabulate

from edge.cli import file_options, options
from edge.cli.jobs import perform
from edge.cli.printing import say
from edge.core.wording import printable
from edge.db import Db, Tx, restaurant
from edge.importing import job
from edge.importing.insights import load as load_insights
from edge.importing.tabular.options import Options
from edge.menu.service import Editor
from edge.reviews.model import FILE_BYTES, FILE_NAME, decode
from edge.sales.booking import deciding
from edge.sales.booking.bulk import undo_job
from edge.sales.booking.deciding import Decision
from edge.sales.model.roads import Doubt
from edge.sales.sql import copies, held
from edge.sales.sql import imports as stored

_WHY = {
    Doubt.CONTENT: "other items or another total",
    Doubt.TIME: "another time, or none",
    Doubt.NUMBER: "another number",
    Doubt.UNDATED: "no date to go by",
    Doubt.REVISION: "may correct an earlier day's",
}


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
    """Add orders from a CSV, workbook or zip. Those already stored are not counted twice.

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


@click.group()
def imports() -> None:
    """Imported orders, and those that are held back."""


@imports.command(name="list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with money in minor units.")
@options.data
def list_imports(as_json: bool, folder: Path) -> None:
    """List the imports, newest first, with the orders that count because of each."""
    with Db(folder) as db, db.read() as tx:
        found, settings = stored.newest(tx), restaurant.settings(tx)
    rows = [
        (
            *(row.id, f"{settings.to_local(row.imported_at):%Y-%m-%d %H:%M}", printable(row.file)),
            *(f"{row.orders:,}", settings.currency.format(row.revenue), f"{row.held:,}"),
        )
        for row in found
    ]
    headings = "Id", "Imported", "File", "Orders", "Revenue", "Held back"
    table = tabulate(rows, headings, disable_numparse=True) if rows else "Nothing is imported."
    click.echo(msgspec.json.encode(found) if as_json else table)


@imports.command()
@click.argument("id", type=click.IntRange(0, 2**53))
@options.data
def undo(id: int, folder: Path) -> None:
    """Take one import's orders out again. Those that came from another source too stay."""
    perform(folder, f"Undoing import {id}", partial(undo_job, folder, id, options.account()))


@imports.command(name="held")
@click.argument("ids", nargs=-1, type=click.IntRange(0, 2**53))
@options.choice(
    "--decide",
    Decision,
    help="They are the stored sales (keep those, or replace them), or other sales (add).",
)
@click.option("--all", "is_all", is_flag=True, help="Decide on every order that is held back.")
@options.data
def held_back(ids: tuple[int, ...], decide: Decision | None, is_all: bool, folder: Path) -> None:
    """List the orders that are held back, or decide on those with these IDS."""
    if bool(decide) != bool(ids or is_all):
        raise click.ClickException("give --decide together with either the orders' ids or --all")
    with Db(folder) as db:
        with db.read() as tx:
            serials = [n for found in held.groups(tx) for n in held.serials(tx, found.group)]
            if not decide:
                return click.echo(_table(tx, serials))
        done = deciding.decide(db, serials if is_all else list(ids), decide, options.account())
    return click.echo(done or "No such order is held back.")


def _table(tx: Tx, serials: list[int]) -> str:
    money, rows = restaurant.settings(tx).currency.format, []
    for pending in filter(None, (held.by_serial(tx, serial) for serial in serials)):
        rival = copies.booked(tx, pending.rival)
        pair = [pending.copy, *([rival.row] if rival else [])]
        both = (f"{c.order.id} {c.key.day}, {money(c.order.counted_revenue)}" for c in pair)
        why = _WHY[pending.copy.doubt or Doubt.CONTENT]
        rows.append([pending.copy.serial, why, *map(printable, both)])
    headings = "Id", "Why", "Held back", "Stored"
    return tabulate(rows, headings) if rows else "No order is held back."


@click.group()
def insights() -> None:
    """Bring what `maitre reviews` and `maitre diners` found into an appliance."""


@insights.command()
@click.argument("file", type=click.Path(True, path_type=Path))
@click.option(
    "--restaurant", "called", help="This one's id or name in the file. `all` is the whole group."
)
@options.data
def load(file: Path, called: str | None, folder: Path) -> None:
    """Load an insights.json, or the folder of a fit. No quote is shown until it is approved."""
    with (file / FILE_NAME if file.is_dir() else file).open("rb") as opened:
        found = decode(opened.read(FILE_BYTES + 1))
    with Db(folder) as db, db.write() as tx:
        editor = Editor(tx, options.account(), restaurant.corrected_now(tx))
        sentences = load_insights(editor, found, called)
    say(sentences)
