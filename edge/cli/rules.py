"""`maitre rules`."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import click

from edge.cli import options
from edge.core import limits
from edge.core.wording import printable
from edge.db import Db, changes, restaurant
from edge.menu.model.rules import CategoryEdit, ItemEdit, ItemRules, Kind, Pin, Until
from edge.menu.service import Editor, choice_subject, sentence, told_apart
from edge.menu.sql import menus

_item = click.argument("item")
_is_category = click.option("--category", is_flag=True, help="NAME is a category, not an item.")
_undo = click.option("--undo", is_flag=True, help="Take the rule away.")
_dry_run = click.option("--dry-run", is_flag=True, help="Say what it would do, and save nothing.")


class _NotSaved(Exception):
    """Undoes the transaction of a dry run."""


@click.group()
def rules() -> None:
    """What may be offered, when, and where. Give an item's or category's name or id."""


def _edit(folder: Path, change: Callable[[Editor], list[str]], dry_run: bool = False) -> None:
    """What then holds is printed once it is on disk."""
    with Db(folder) as db, suppress(_NotSaved), db.write() as tx:
        sentences = change(Editor(tx, options.account(), restaurant.corrected_now(tx)))
        if dry_run:
            sentences.append("Nothing was saved.")
            raise _NotSaved
    click.echo("\n".join(sentences))


def _set(
    folder: Path, name: str, is_category: bool = False, dry_run: bool = False, **rule: object
) -> None:
    if is_category:
        _edit(folder, lambda editor: editor.edit_category(name, CategoryEdit(**rule)), dry_run)
    else:
        _edit(folder, lambda editor: editor.edit_item(name, ItemEdit(**rule)), dry_run)


@rules.command(name="sold-out")
@click.argument("name")
@_is_category
@click.option("--choice", is_flag=True, help="NAME is a choice of an option group.")
@click.option("--until-further-notice", "lasting", is_flag=True, help="And not only for today.")
@_undo
@_dry_run
@options.data
def sold_out(
    name: str, category: bool, choice: bool, lasting: bool, undo: bool, dry_run: bool, folder: Path
) -> None:
    """Take something off every screen until the next business day, and say what goes with it."""
    if category and choice:
        raise click.UsageError("give either --category or --choice")
    kind: Kind = "category" if category else "choice" if choice else "item"
    until = None if undo else Until.FURTHER_NOTICE if lasting else Until.NEXT_DAY
    _edit(folder, lambda editor: editor.mark(kind, name, until), dry_run)


@rules.command()
@_item
@click.option("--position", type=click.IntRange(1, limits.MENU_DISHES), default=1)
@click.option("--until", type=options.DAY, help="Its last business day. Default: no end.")
@click.option("--suggest", is_flag=True, help="Have boards suggest it first, too.")
@_undo
@options.data
def pin(
    item: str, position: int, until: datetime | None, suggest: bool, undo: bool, folder: Path
) -> None:
    """Hold an item first in its category, or at another position."""
    pinned = None if undo else Pin(position, until.date() if until else None, suggest)
    _set(folder, item, pin=pinned)


@rules.command(name="keep-order")
@click.argument("category")
@_undo
@options.data
def keep_order(category: str, undo: bool, folder: Path) -> None:
    """Keep a category's dishes in the owner's order."""
    _set(folder, category, is_category=True, fixed=not undo)


@rules.command(name="never-suggest")
@click.argument("name")
@_is_category
@_undo
@options.data
def never_suggest(name: str, category: bool, undo: bool, folder: Path) -> None:
    """Keep something on the menu, but out of suggestions."""
    _set(folder, name, category, never_suggest=not undo)


@rules.command()
@click.argument("name")
@click.argument("items", nargs=-1)
@_is_category
@_undo
@options.data
def pair(name: str, items: tuple[str, ...], category: bool, undo: bool, folder: Path) -> None:
    """With NAME in the basket, suggest ITEMS first. They take the place of its earlier pairings."""
    if bool(items) == undo:
        raise click.ClickException("give either the items to suggest, or --undo")
    _set(folder, name, category, pairings=items)


@rules.command()
@click.argument("name")
@click.argument("hours", nargs=-1)
@_is_category
@_undo
@_dry_run
@options.data
def hours(
    name: str, hours: tuple[str, ...], category: bool, undo: bool, dry_run: bool, folder: Path
) -> None:
    """Offer something only in these hours, such as "Mon-Fri 06:00-11:00" "Sat,Sun 08:00-12:00"."""
    if any(map(str.strip, hours)) == undo:
        raise click.ClickException('give either hours such as "Mon-Fri 06:00-11:00", or --undo')
    if loose := [text for text in hours if len(hours) > 1 and not any(map(str.isdigit, text))]:
        raise click.ClickException(
            f'put {loose[0]!r} and its times in one pair of quotes: "Fri 22:00-02:00"'
        )
    _set(folder, name, category, dry_run, hours=hours)


@rules.command(name="owners-order")
@click.argument("switch", type=click.Choice(["on", "off"]))
@options.data
def owners_order(switch: str, folder: Path) -> None:
    """Give every new session the owner's order, or go back to the experiment."""
    _edit(folder, lambda editor: editor.use_owners_order(switch == "on"))


@rules.command()
@options.data
def show(folder: Path) -> None:
    """List the rules in force."""
    with Db(folder) as db, db.read() as tx:
        settings, menu = restaurant.settings(tx), menus.current(tx)
        today = settings.business_day(restaurant.corrected_now(tx))
        in_force = menus.current_rules(tx).in_force(today, settings)
    lines = ["Every new session gets the owner's order."] if in_force.owners_order else []
    of_categories = ((c.name, in_force.categories.get(c.id)) for c in menu.categories)
    of_items = ((item, in_force.items.get(id)) for id, item in menu.items.items())
    of_choices = ((choice, in_force.choices.get(id)) for id, choice in menu.choices.items())
    lines += (sentence(menu, f"Category {name}", own) for name, own in of_categories if own)
    lines += (sentence(menu, told_apart(menu, item), own) for item, own in of_items if own)
    marked = ((choice_subject(menu, c), ItemRules(mark)) for c, mark in of_choices if mark)
    lines += (sentence(menu, subject, own) for subject, own in marked)
    click.echo("\n".join(lines) or "There are no rules.")


@rules.command()
@click.option("--last", type=click.IntRange(1, 10**6), default=50, show_default=True)
@options.data
def log(last: int, folder: Path) -> None:
    """Show who changed the rules, the menu or an experiment."""
    with Db(folder) as db, db.read() as tx:
        settings, found = restaurant.settings(tx), changes.newest(tx, None, last)
    for change in reversed(found):
        at, made = settings.to_local(change.at), f" (menu {change.menu})" if change.menu else ""
        click.echo(f"{at:%Y-%m-%d %H:%M}  {change.who}  {change.what}{made}")
        for detail in change.details:
            click.echo(f"    {printable(str(detail))}")
