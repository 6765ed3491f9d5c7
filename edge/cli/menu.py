"""`maitre menu`."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from edge.cli import file_options, options
from edge.cli.printing import say
from edge.core.wording import notice
from edge.db import Db, item_ids, restaurant
from edge.importing import DRY_RUN
from edge.importing.menu import replacing
from edge.importing.menu.missing import Missing
from edge.importing.menu.service import Choices, import_menu
from edge.importing.menu.summaries import CHANGES, UNCHANGED, listed, spared, summary
from edge.importing.tabular.options import Options
from edge.menu.model.allergens import excluded_by
from edge.menu.model.availability import AvailabilityCache, Obstacle
from edge.menu.model.merge import Answer
from edge.menu.service import Editor
from edge.menu.sql import menus

_STAYING = notice(
    "allergens_stay", "Allergens added since, which stay unless you pass --take-allergens-off:"
)
_PHOTOS_LOST = notice("photos_lost", "Their photos of that time are no longer kept:")
_SOLD_OUT = notice("back_but_sold_out", "Back on the menu, and still marked sold out:")
_OBSTACLES = {
    None: "",
    Obstacle.SOLD_OUT: "sold out",
    Obstacle.HOURS: "outside its hours",
    Obstacle.PART: "a part is not available",
    Obstacle.ALLERGEN: "excluded, or its allergens are unknown",
    Obstacle.OPTION: "a required option has too few choices left",
    Obstacle.ENDED: "past its last day",
}


merging = file_options.all_of(
    file_options.of_money,
    file_options.date_order,
    click.option(
        "--overwrite", is_flag=True, help="Make the menu this file, whatever else changed it."
    ),
    options.choice(
        "--clashes", Answer, help="Settle every clash: keep the menu's value, or take the file's."
    ),
    options.choice(
        "--missing", Missing, help="Dishes that the file leaves out. They go, unless it is short."
    ),
)


@click.group()
def menu() -> None:
    """The menu."""


@menu.command(name="import")
@file_options.of_any_table
@merging
def menu_import(
    file: Path,
    dry_run: bool,
    folder: Path,
    overwrite: bool,
    clashes: Answer | None,
    missing: Missing | None,
    **flags: Any,
) -> None:
    """Import what has changed in a CSV, workbook or zip. Its row order is the owner's."""
    choices, who = choices_of(overwrite, clashes, missing), options.account()
    with Db(folder) as db:
        report = import_menu(db, file, Options(**flags), choices, who=who, dry_run=dry_run)
    say(summary(report))
    say(filter(None, [spared(report)]), err=True)  # where a script's owner will see it


def choices_of(overwrite: bool, clashes: Answer | None, missing: Missing | None) -> Choices:
    if overwrite and missing is Missing.KEEP:
        raise click.ClickException("--overwrite takes missing dishes off; leave out --missing keep")
    return Choices(overwrite, lambda _: clashes, missing=missing)


@menu.command(name="go-back")
@click.option(
    "--to", type=click.IntRange(1, 2**53), help="A menu's number; by default the one before."
)
@click.option("--take-allergens-off", is_flag=True, help="Also remove allergens added since.")
@file_options.dry_run
@options.data
def go_back(to: int | None, take_allergens_off: bool, dry_run: bool, folder: Path) -> None:
    """Go back to an earlier menu, with its photos. Allergens that were added since stay."""
    with Db(folder) as db:
        with db.write(dry_run=dry_run) as tx:
            take_off = replacing.way_back(tx, to).later_allergens if take_allergens_off else ()
            editor = Editor(tx, options.account(), restaurant.corrected_now(tx))
            way = replacing.go_back(editor, to, take_off)
        if not dry_run:
            item_ids.try_to_finish(db)
    staying = () if take_off else way.later_allergens.items()
    names = (f"{way.name_of(id)}: {', '.join(sorted(added))}" for id, added in staying)
    verb, version = "Would go" if dry_run else "Went", way.then.version
    went = notice("menu_went_back", "{verb} back to menu {version}.", verb=verb, version=version)
    lines = [
        *listed(CHANGES, way.details),
        *listed(_STAYING, names),
        *listed(_PHOTOS_LOST, way.lost_photos),
        *listed(_SOLD_OUT, way.sold_out),
        went if way.details else UNCHANGED,
    ]
    say(lines + [DRY_RUN] * dry_run)


@menu.command()
@click.option("--exclude", multiple=True, help="A guest's allergens, such as peanut,milk.")
@click.option("--at", type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"]), help="Local time.")
@options.data
def show(exclude: tuple[str, ...], at: datetime | None, folder: Path) -> None:
    """List the items with their ids and prices, and why any is not on offer."""
    with Db(folder) as db, db.read() as tx:
        settings = restaurant.settings(tx)
        cache = AvailabilityCache(menus.current(tx), menus.current_rules(tx), settings)
        moment = settings.to_utc(at) if at else restaurant.corrected_now(tx)
    availability = cache.at(moment, excluded_by(exclude))
    items = availability.menu.items
    names = max((len(item.name) for item in items.values()), default=0)
    ids = max(map(len, items), default=0)
    for category in availability.menu.categories:
        click.secho(category.name, bold=True)
        for item in category.items:
            price = settings.currency.format(item.price)
            why = _OBSTACLES[availability.obstacle_in(category.id, item.id)]
            click.echo(f"  {item.name:{names}}  {price:>12}  {item.id:{ids}}  {why}".rstrip())
    if not items:
        click.echo("There is no menu yet. Next: maitre menu import FILE", err=True)
