"""`maitre menu`."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from edge.cli import file_options, options
from edge.cli.messages import worded
from edge.cli.printing import NOTHING_STORED
from edge.core.wording import printable
from edge.db import item_ids, restaurant
from edge.db.changes import Detail
from edge.db.database import Db
from edge.importing.menu import replacing
from edge.importing.menu.service import Choices, MenuImport, import_menu
from edge.importing.menu.summaries import lost_allergens, menu_checks, menu_size
from edge.importing.tabular.options import Options
from edge.menu.model.allergens import excluded_by
from edge.menu.model.availability import AvailabilityCache, Obstacle
from edge.menu.model.merge import Answer
from edge.menu.service import Editor
from edge.menu.sql import menus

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
@click.option(
    "--overwrite", is_flag=True, help="Make the menu this file, whatever else changed it."
)
@options.choice(
    "--clashes", Answer, help="Settle every clash: keep the menu's value, or take the file's."
)
def menu_import(
    file: Path, dry_run: bool, folder: Path, overwrite: bool, clashes: Answer | None, **flags: Any
) -> None:
    """Import what has changed in a CSV, TSV or xlsx price list. Its row order is the owner's."""
    choices, who = Choices(overwrite, lambda _: clashes), options.account()
    with Db(folder) as db:
        report = import_menu(db, file, Options(**flags), choices, who=who, dry_run=dry_run)
    lines = [
        f"Read {menu_size(report.file.menu)}.",
        *(n if isinstance(n, str) else worded(n) for n in report.file.table.summary()),
        *(() if overwrite else _disagreements(report, clashes)),
        *_listed("Changes, old -> new:", report.details),
        *menu_checks(report),
    ]
    lines += filter(None, [lost_allergens(report)])
    if report.before.version == report.after.version:
        lines.append("The menu is unchanged.")
    else:
        lines.append(f"{'Would save' if dry_run else 'Saved'} the menu: {report.change}.")
    click.echo("\n".join(lines + [NOTHING_STORED] * dry_run))


def _disagreements(report: MenuImport, answer: Answer | None) -> Iterator[str]:
    def both(detail: Detail) -> str:
        return f"{detail.subject}, {detail.field}: {detail.old} (the file has {detail.new})"

    if report.origin.said:
        yield f"Compared with {report.origin.said}."
    heading = "Kept, since the file has not changed them (--overwrite takes the file's):"
    yield from _listed(heading, map(both, report.kept))
    heading = {
        None: "Clashes, in which the menu keeps its own until you pass --clashes keep or file:",
        Answer.KEEP: "Clashes, in which the menu keeps its own:",
        Answer.FILE: "Clashes, in which the file wins:",
    }[answer]
    yield from _listed(heading, (f"{both(one.detail)}. {one.why}" for one in report.clashes))


def _listed(heading: str, entries: Iterable[object]) -> list[str]:
    lines = [f"  {printable(str(entry))}" for entry in entries]
    return [heading, *lines] if lines else []


@menu.command(name="go-back")
@click.option(
    "--to", type=click.IntRange(1, 2**53), help="A menu's number; by default the one before."
)
@click.option("--take-allergens-off", is_flag=True, help="Also remove allergens added since.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and store nothing.")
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
    names = (f"{way.after.items[id].name}: {', '.join(sorted(some))}" for id, some in staying)
    went = f"{'Would go' if dry_run else 'Went'} back to menu {way.then.version}."
    lines = [
        *_listed("Changes, old -> new:", way.details),
        *_listed("Allergens added since, which stay unless you pass --take-allergens-off:", names),
        *_listed("Their photos of that time are no longer kept:", way.lost_photos),
        went if way.details else "The menu is unchanged.",
    ]
    click.echo("\n".join(lines + [NOTHING_STORED] * dry_run))


@menu.command()
@click.option("--exclude", multiple=True, help="A guest's allergens, such as peanut,milk.")
@click.option("--at", type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"]), help="Local time.")
@options.data
def show(exclude: tuple[str, ...], at: datetime | None, folder: Path) -> None:
    """List the items with their ids and prices, and why any is not on offer."""
    with Db(folder) as db, db.read() as tx:
        settings = restaurant.settings(tx)
        rulebook = AvailabilityCache(menus.current(tx), menus.current_rules(tx), settings)
        moment = settings.to_utc(at) if at else restaurant.corrected_now(tx)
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
