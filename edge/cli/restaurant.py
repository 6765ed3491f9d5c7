"""`maitre init`, `maitre settings` and `maitre status`."""

from pathlib import Path

import click
import msgspec

from edge.cli import office_status, options, stores
from edge.cli.messages import worded
from edge.core.names import slug
from edge.core.settings import DEFAULT_DAY_STARTS_HOUR, Settings
from edge.core.wording import counted
from edge.db import Db, Tx, restaurant
from edge.experiments import sql as experiments_sql
from edge.fleet.member.membership import LINK_PROBLEM, MEMBERSHIP
from edge.importing.menu.summaries import menu_size
from edge.menu.service import Editor
from edge.menu.sql import menus
from edge.reports.status import ClockStatus
from edge.reports.status import status as read_status
from edge.sales.sql import outbox, refused
from edge.system import first_run


@click.command()
@click.option("--currency", required=True, help="An ISO 4217 code, such as GBP.")
@click.option("--timezone", required=True, help="A zone name, such as Europe/London.")
@click.option(
    "--day-starts",
    type=click.IntRange(0, 23),
    default=DEFAULT_DAY_STARTS_HOUR,
    show_default=True,
    help="The local hour at which a new business day begins.",
)
@options.data
def init(currency: str, timezone: str, day_starts: int, folder: Path) -> None:
    """Create the data folder. An existing restaurant is never overwritten."""
    first_run.create(folder, Settings.new(currency, timezone, day_starts))
    click.echo(f"Created a restaurant in {folder}. Next: maitre menu import FILE")


@click.command()
@click.option("--name", help="The restaurant's name, as its screens show it.")
@click.option("--store", "store_name", help="This store's name in its chain.")
@click.option("--region", help="Its region.")
@click.option("--origins", help="Web sites whose pages may call the API, with commas between.")
@click.option("--json", "as_json", is_flag=True, help="Print them as JSON.")
@options.data
def settings(
    name: str | None,
    store_name: str | None,
    region: str | None,
    origins: str | None,
    as_json: bool,
    folder: Path,
) -> None:
    """Show or set the restaurant's names, and its allowed web clients. Empty takes one away."""
    with Db(folder) as db, db.write() as tx:
        before = restaurant.settings(tx)
        editor = Editor(tx, options.account(), restaurant.corrected_now(tx))
        names = _named(store_name, before.store), _named(region, before.region)
        if names != (before.store, before.region):
            restaurant.set_names(tx, *names)
        if name is not None:
            editor.set_name(name)
        if origins is not None:
            editor.allow_origins(origins)
        after, allowed = restaurant.settings(tx), ", ".join(restaurant.origins(tx))
    shown = {"Name": after.name, "Store": after.store, "Region": after.region, "Origins": allowed}
    if as_json:
        fixed = {"currency": after.currency.code, "timezone": after.zone.key}
        named = {label.lower(): value or None for label, value in shown.items()}
        click.echo(msgspec.json.encode(named | fixed).decode())
    else:
        click.echo("\n".join(f"{label:8}{value or 'none'}" for label, value in shown.items()))


def _named(given: str | None, before: str | None) -> str | None:
    """As a slug, so that `North East` and `north-east` are one region."""
    if given is None:
        return before
    return slug(given) if given.strip() else None


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with money in minor units.")
@stores.options
@options.data
def status(as_json: bool, choice: stores.Choice | None, folder: Path) -> None:
    """Show how much is stored, and which model is installed. At head office: by store."""
    if choice:
        office_status.show(choice, folder, as_json)
        return
    with Db(folder) as db:
        found = read_status(db)
        with db.read() as tx:
            settings, menu, kept = restaurant.settings(tx), menus.current(tx), refused.count(tx)
            switched_off = menus.current_rules(tx).owners_order
            fleet = _fleet(tx, folder)
            stopped = [arm for period in experiments_sql.both(tx) for arm in period.stops]
    if as_json:
        click.echo(msgspec.json.encode(found).decode())
        return
    click.echo(f"Folder    {folder} ({settings.currency.code}, {settings.zone.key})")
    click.echo(f"Menu      {menu_size(menu)}")
    click.echo(
        "\n".join(office_status.totals(found, settings.currency, "; see `maitre imports held`"))
    )
    click.echo(f"Model     {found.model or 'none; suggestions come from past orders'}")
    click.echo(f"Clock     {_clock(found.clock)}")
    if fleet:
        click.echo(f"Fleet     {fleet}")
    if switched_off:
        click.echo("Tablets   in the owner's order; end that with `maitre rules owners-order off`")
    if found.never_closed:
        click.echo(f"Unclosed  {counted(found.never_closed, 'session')} polled, but never uploaded")
    if stopped:
        click.echo(f"Stopped   {', '.join(stopped)}, for doing harm; see `maitre report`")
    if kept:
        click.echo(f"Refused   {counted(kept, 'upload')}, in neither total; see GET /v1/refused")


def _fleet(tx: Tx, folder: Path) -> str | None:
    if (member := MEMBERSHIP.get(tx)) is None:
        return None
    if obstacle := member.obstacle(folder):
        return worded(obstacle)
    sharing = "sales stay here"
    if outbox.is_open(tx):
        sharing = f"{counted(outbox.size(tx), 'record')} to send"
    link = "`maitre serve` has yet to connect"
    if (problem := LINK_PROBLEM.get(tx)) is not None:
        link = f"{problem}; see `maitre doctor`" if problem else "the last try to connect worked"
    return f"store {member.store} at {member.broker}; {sharing}; {link}"


def _clock(clock: ClockStatus) -> str:
    if clock.synchronised:
        return "synchronised"
    moved = f"{abs(clock.behind_s) // 60:,} minutes {'forward' if clock.behind_s > 0 else 'back'}"
    return f"unsynchronised; the devices put it {moved}" if clock.behind_s else "unsynchronised"
