"""`maitre init`, `maitre settings` and `maitre status`."""

from pathlib import Path

import click
import msgspec

from edge.appliance.status import ClockStatus
from edge.appliance.status import status as read_status
from edge.cli import options
from edge.cli.wording import counted, menu_size
from edge.experiments.arms import BoardExperiment, MenuExperiment
from edge.restaurant.names import slug
from edge.restaurant.settings import DEFAULT_DAY_STARTS_HOUR, Settings
from edge.store import creation, house_rules, menus, periods, refused, restaurant
from edge.store.database import Store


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
    creation.create(folder, Settings.new(currency, timezone, day_starts))
    click.echo(f"Created a restaurant in {folder}. Next: maitre menu import FILE")


@click.command()
@click.option("--store", "name", help="This store's name in its chain. Empty takes it away.")
@click.option("--region", help="Its region. Empty takes it away.")
@options.data
def settings(name: str | None, region: str | None, folder: Path) -> None:
    """Show or set the names by which one model tells a chain's stores apart."""
    with Store(folder) as store, store.write() as db:
        before = restaurant.settings(db)
        names = _named(name, before.store), _named(region, before.region)
        if names != (before.store, before.region):
            restaurant.set_names(db, *names)
    click.echo(f"Store   {names[0] or 'none'}\nRegion  {names[1] or 'none'}")


def _named(given: str | None, before: str | None) -> str | None:
    """As a slug, so that `North East` and `north-east` are one region."""
    if given is None:
        return before
    return slug(given) if given.strip() else None


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with money in minor units.")
@options.data
def status(as_json: bool, folder: Path) -> None:
    """Show how much is stored, and which model is installed."""
    with Store(folder) as store:
        found = read_status(store)
        with store.read() as db:
            settings, menu, kept = restaurant.settings(db), menus.current(db), refused.count(db)
            switched_off = house_rules.current(db).owners_order
            stopped = [*periods.current(db, MenuExperiment).stops]
            stopped += periods.current(db, BoardExperiment).stops
    if as_json:
        click.echo(msgspec.json.encode(found).decode())
        return
    money = settings.currency.format
    click.echo(f"Folder    {folder} ({settings.currency.code}, {settings.zone.key})")
    click.echo(f"Menu      {menu_size(menu)}")
    click.echo(f"Sessions  {found.sessions.count:,}, {money(found.sessions.revenue)}")
    click.echo(f"Orders    {found.orders.count:,}, {money(found.orders.revenue)}")
    if found.refunds.count:
        click.echo(f"Refunds   {found.refunds.count:,}, {money(found.refunds.revenue)}, taken off")
    click.echo(f"Model     {found.model or 'none; suggestions come from counts'}")
    click.echo(f"Clock     {_clock(found.clock)}")
    if switched_off:
        click.echo("Tablets   in the owner's order; end that with `maitre rules owners-order off`")
    if found.never_closed:
        click.echo(f"Unclosed  {counted(found.never_closed, 'session')} polled, but never uploaded")
    if stopped:
        click.echo(f"Stopped   {', '.join(stopped)}, for doing harm; see `maitre report`")
    if kept:
        click.echo(f"Refused   {counted(kept, 'upload')}, in neither total; see GET /v1/refused")


def _clock(clock: ClockStatus) -> str:
    if clock.synchronised:
        return "synchronised"
    behind = (
        f"; the devices put it {clock.behind_s // 60:,} minutes forward" if clock.behind_s else ""
    )
    return f"unsynchronised{behind}"
