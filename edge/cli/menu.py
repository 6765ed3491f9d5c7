"""`maitre menu`."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from edge.appliance import timekeeping
from edge.appliance.importing.menu import import_menu
from edge.appliance.importing.summaries import lost_allergens, menu_checks, menu_size
from edge.cli import file_options, options
from edge.cli.wording import NOTHING_STORED, how_it_was_read
from edge.importers.options import Options
from edge.restaurant.allergens import excluded_by
from edge.restaurant.rulebook import Rulebook
from edge.restaurant.rules import Obstacle
from edge.store import house_rules, menus, restaurant
from edge.store.database import Store

_OBSTACLES = {
    None: "",
    Obstacle.SOLD_OUT: "sold out",
    Obstacle.HOURS: "outside its hours",
    Obstacle.PART: "a part is not available",
    Obstacle.ALLERGEN: "excluded, or its allergens are unknown",
}


@click.group()
def menu() -> None:
    """The menu."""


@menu.command(name="import")
@file_options.of_any_table
@file_options.of_money
def menu_import(file: Path, dry_run: bool, folder: Path, **flags: Any) -> None:
    """Replace the menu with a CSV, TSV or xlsx price list. Its row order is the owner's order."""
    with Store(folder) as store:
        report = import_menu(store, file, Options(**flags), who=options.account(), dry_run=dry_run)
    lines = [
        f"Read {menu_size(report.after)}.",
        *how_it_was_read(report.file.table),
        *menu_checks(report),
    ]
    lines += filter(None, [lost_allergens(report)])
    if report.before.version == report.after.version:
        lines.append("The menu is unchanged.")
    else:
        lines.append(f"{'Would save' if dry_run else 'Saved'} the menu: {report.change}.")
    click.echo("\n".join(lines + [NOTHING_STORED] * dry_run))


@menu.command()
@click.option("--exclude", multiple=True, help="A guest's allergens, such as peanut,milk.")
@click.option("--at", type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"]), help="Local time.")
@options.data
def show(exclude: tuple[str, ...], at: datetime | None, folder: Path) -> None:
    """List the items with their ids and prices, and why any is not on offer."""
    with Store(folder) as store, store.read() as db:
        settings = restaurant.settings(db)
        rulebook = Rulebook(menus.current(db), house_rules.current(db), settings)
        moment = settings.to_utc(at) if at else timekeeping.corrected_now(db)
    rules = rulebook.at(moment, excluded_by(exclude))
    items = rules.menu.items
    names = max((len(item.name) for item in items.values()), default=0)
    ids = max(map(len, items), default=0)
    for category in rules.menu.categories:
        click.secho(category.name, bold=True)
        for item in category.items:
            price, why = (
                settings.currency.format(item.price),
                rules.obstacle_in(category.id, item.id),
            )
            click.echo(
                f"  {item.name:{names}}  {price:>12}  {item.id:{ids}}  {_OBSTACLES[why]}".rstrip()
            )
    if not items:
        click.echo("There is no menu yet. Next: maitre menu import FILE", err=True)
