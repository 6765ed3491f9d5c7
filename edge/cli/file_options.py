"""Options that say how to read a file. Each is a field of the readers' `Options`."""

from collections.abc import Callable
from functools import reduce

import click

from edge.cli import options
from edge.cli.options import Command
from edge.importing.tabular.options import DateOrder, DecimalMark, Discounts, PriceKind, RowOrder


def _known_encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "text".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not a known text encoding") from None
    return name


def _columns(
    context: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    pairs = [text.partition("=") for text in given]
    if not all(equals for _, equals, _ in pairs):
        raise click.BadParameter('write FIELD=HEADING, as in --column price="Amount paid"')
    fields = ("-".join(field.casefold().replace("_", " ").split()) for field, _, _ in pairs)
    named = ({"name": "item", "id": "item-id", "qty": "quantity"}.get(f, f) for f in fields)
    return tuple(zip(named, (heading.strip() for _, _, heading in pairs), strict=True))


def all_of(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def of_columns(fields: str = "a field") -> Callable[[Command], Command]:
    return all_of(
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="FIELD=HEADING",
            callback=_columns,
            help=f"Read {fields} from this heading or column number; FIELD= reads it from none.",
        ),
        click.option("--no-header", is_flag=True, help="The first row is data. Use --column."),
    )


dry_run = click.option("--dry-run", is_flag=True, help="Say what would happen, and store nothing.")
of_decoding = all_of(
    click.option("--encoding", default="utf-8", callback=_known_encoding, show_default=True),
    click.option("--sheet", help="Which of a workbook's sheets, or of a zip's files, to read."),
)
_skip_bad_rows = click.option(
    "--skip-bad-rows", is_flag=True, help="Leave out a few rows that cannot be read, and list them."
)
of_any_file = all_of(options.existing_file, options.data, dry_run, of_decoding, _skip_bad_rows)
of_any_table = all_of(of_any_file, of_columns())
of_money = all_of(
    click.option("--location", help="Which location, where the file covers several."),
    options.choice("--decimal-mark", DecimalMark, help="How to read a price such as 1.250."),
    click.option(
        "--minor-units/--no-minor-units", default=None, help="Whether 1250 stands for 12.50."
    ),
)
date_order = all_of(
    options.choice("--dates", DateOrder, help="How to read a date such as 03/08/2019."),
    click.option("--language", metavar="CODE", help="The language of the months' names, as in pl."),
)
of_dates = all_of(
    date_order,
    click.option("--timezone", help="The zone of the file's times. Default: the restaurant's."),
)
of_sales = all_of(
    of_money,
    of_dates,
    options.choice("--row-order", RowOrder, help="Whether an order's rows are as they were added."),
    options.choice(
        "--prices", PriceKind, help="Whether a price is for one unit or the whole line."
    ),
    options.choice("--discounts", Discounts, help="How the discount column goes with the prices."),
    click.option(
        "--add-tax/--no-add-tax",
        default=None,
        help="Whether the menu's prices include the tax column.",
    ),
)
