"""`maitre menu import`, `maitre orders import` and `maitre weather import`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from edge.appliance.importing import OrderImport, import_menu, import_orders, import_weather
from edge.cli import options
from edge.cli.wording import counted, menu_size
from edge.importers.dates import DateOrder
from edge.importers.order_file import Options, OrderFile
from edge.importers.price_kind import PriceKind
from edge.importers.row_order import RowOrder
from edge.importers.table import Table
from edge.store.database import Store

_ROW_ORDERS = {RowOrder.ADDED: "in the order of adding", RowOrder.SORTED: "sorted"}
_PRICE_KINDS = {PriceKind.UNIT: "unit prices", PriceKind.TOTAL: "line totals"}


@click.group()
def menu() -> None:
    """The menu."""


@click.group()
def orders() -> None:
    """The till's order history."""


@click.group()
def weather() -> None:
    """Past weather, for the model to learn from."""


@weather.command(name="import")
@options.existing_file
@options.choice("--dates", DateOrder, help="How to read a date such as 03/08/2019.")
@click.option("--fahrenheit", is_flag=True, help="Units are Fahrenheit and inches.")
@click.option("--timezone", help="The zone of the file's times. Default: the restaurant's.")
@options.encoding
@options.data
def weather_import(
    file: Path,
    dates: DateOrder | None,
    fahrenheit: bool,
    timezone: str | None,
    encoding: str,
    folder: Path,
) -> None:
    """Add daily or hourly readings from a CSV or TSV file. Training joins them to the orders."""
    with Store(folder) as store:
        report = import_weather(store, file, encoding, dates, fahrenheit, timezone)
    readings = report.file.readings
    days = sorted(f"{when:%Y-%m-%d}" for when in readings)
    click.echo(f"Read {counted(len(readings), 'reading')}, from {days[0]} to {days[-1]}.")
    click.echo("\n".join(_how_it_was_read(report.file.table)))
    if words := Counter(reading.weather for reading in readings.values() if reading.weather):
        click.echo(f"Weather: {', '.join(f'{n:,} {word}' for word, n in words.most_common(8))}.")
    if degrees := [r.temperature_c for r in readings.values() if r.temperature_c is not None]:
        click.echo(f"Temperature: {min(degrees):.1f} to {max(degrees):.1f} degrees Celsius.")
    click.echo(
        f"{report.covered:,} of {counted(report.orders, 'stored order')} now have a reading."
    )


@menu.command(name="import")
@options.existing_file
@options.encoding
@options.data
def menu_import(file: Path, encoding: str, folder: Path) -> None:
    """Replace the menu with a CSV or TSV price list. Its row order is the owner's order."""
    with Store(folder) as store:
        report = import_menu(store, file, encoding)
    before, after = report.before.items.keys(), report.after.items.keys()
    click.echo(f"Read {menu_size(report.after)}.")
    click.echo("\n".join(_how_it_was_read(report.file.table)))
    if losses := [
        item.name for item in report.after.items.values() if (item.cost or 0) > item.price
    ]:
        click.echo(
            f"Cost is above price for {counted(len(losses), 'item')}, such as {losses[0]!r}."
        )
    if report.new_ids:
        click.echo(
            f"New ids for {counted(len(report.new_ids), 'known item')}. Their history moves with "
            "them, but a model knows only the old ids: run `maitre train` again."
        )
    if report.before.version == report.after.version:
        click.echo("The menu is unchanged.")
    else:
        click.echo(f"Menu saved: {len(after - before):,} new, {len(before - after):,} taken off.")


@orders.command(name="import")
@options.existing_file
@options.choice("--row-order", RowOrder, help="Whether an order's rows are as they were added.")
@options.choice("--prices", PriceKind, help="Whether a price is for one unit or the whole line.")
@options.choice("--dates", DateOrder, help="How to read a date such as 03/08/2019.")
@options.encoding
@options.data
def orders_import(
    file: Path,
    row_order: RowOrder | None,
    prices: PriceKind | None,
    dates: DateOrder | None,
    encoding: str,
    folder: Path,
) -> None:
    """Add orders from a CSV or TSV export. Those already stored are not counted twice.

    Row order, prices and dates are worked out from the file; the flags override that.
    """
    with Store(folder) as store:
        report = import_orders(store, file, Options(encoding, row_order, prices, dates))
    click.echo("\n".join([*_what_was_read(report), *_findings(report.file), *_stored(report)]))


def _how_it_was_read(table: Table) -> Iterator[str]:
    used = (f'{name} from "{heading}"' for name, heading in table.headings.items())
    yield f"Columns: {', '.join(used)}."
    if table.unread:
        yield f"Not read: {_some(table.unread)}."
    for why, count in table.skipped.items():
        yield f"Rows skipped ({why}): {count:,}."


def _what_was_read(report: OrderImport) -> Iterator[str]:
    found = report.file.orders
    revenue = report.settings.currency.format(sum(order.revenue for order in found))
    first, last = found[0].business_day, found[-1].business_day
    items = counted(len(report.file.items), "item")
    period = f"{first} to {last}" if first else "no dates"
    yield f"Read {counted(len(found), 'order')} of {items}: {revenue}, {period}."
    yield from _how_it_was_read(report.file.table)


def _findings(file: OrderFile) -> Iterator[str]:
    if file.spellings:
        yield f"Read as one item each: {_some([' = '.join(names) for names in file.spellings])}."
    order, evidence = file.row_order
    yield f"Rows are {_ROW_ORDERS[order]} ({evidence}). Override with --row-order."
    if file.prices:
        kind, evidence = file.prices
        yield f"Prices are {_PRICE_KINDS[kind]} ({evidence}). Override with --prices."
    else:
        yield "The file has no prices: lines take the menu's price, or 0 where it has none."


def _stored(report: OrderImport) -> Iterator[str]:
    if report.built_menu:
        yield "With no menu imported, one was built from these items, best sellers first."
    if missing := report.not_on_menu:
        yield f"Not on the menu, kept as history only: {_some(missing)}."
    if report.undone:
        yield f"Removed this file's earlier reading: {counted(report.undone, 'order')}."
    if report.differing:
        numbers = _some(report.differing)
        yield f"Left out, as they are stored with other items or amounts: orders {numbers}."
    yield f"Added {counted(report.added, 'order')}; {report.already_stored:,} stored already."


def _some(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
