"""`maitre fleet menu` and `maitre fleet sign`: a menu goes from head office to the stores."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from edge.cli import file_options, fleet_options, options, rollouts
from edge.cli.fleet_options import Address
from edge.cli.menu import choices_of, merging
from edge.cli.printing import say
from edge.core.settings import Settings
from edge.core.wording import short_list
from edge.db import Db, changes, restaurant
from edge.db.database import has_restaurant
from edge.fleet import signing
from edge.fleet.office import collected, preparing, publishing
from edge.fleet.office.controller import FleetController
from edge.fleet.office.database import Office
from edge.fleet.office.preparing import MenuPlan, Prepared
from edge.fleet.office.stores import in_region
from edge.importing.menu.missing import Missing
from edge.importing.menu.service import Choices, import_menu
from edge.importing.menu.summaries import spared, summary
from edge.importing.tabular.options import Options
from edge.menu.model.merge import Answer
from edge.system import first_run

_CHANGES_LISTED = 50


@click.command()
@click.argument("file", required=False, type=options.FILE)
@fleet_options.broker(required=True)
@fleet_options.key
@fleet_options.stores
@click.option("--region", help="Only the stores of this region.")
@click.option("--from", "day", type=click.DateTime(["%Y-%m-%d"]), help="Its first business day.")
@rollouts.staging
@click.option("--currency", help="Only for the first menu, if the stores do not tell.")
@file_options.of_decoding
@file_options.of_columns()
@merging
@options.data
def menu(
    file: Path | None,
    address: Address,
    key: Path,
    stores: str | None,
    region: str | None,
    day: datetime | None,
    first: str,
    soak: int,
    no_wait: bool,
    currency: str | None,
    overwrite: bool,
    clashes: Answer | None,
    missing: Missing | None,
    folder: Path,
    **flags: Any,
) -> None:
    """Sign head office's menu and send it to the stores. A FILE is imported into it first."""
    if stores and region:
        raise click.UsageError("give --stores or --region, and not both")
    signer, choices = signing.read_private(key), choices_of(overwrite, clashes, missing)
    plan = MenuPlan(
        rollouts.named(stores), day.date() if day else None, rollouts.first(first), 60 * soak
    )
    with rollouts.sending(folder, address) as controller:
        if region:
            with controller.office.read() as tx:
                plan = replace(plan, stores=in_region(tx, region))
        if not has_restaurant(folder):
            first_run.create(folder, _settings(controller.office, currency), is_office=True)
        with Db(folder) as db:
            if file:
                _import(db, file, Options(**flags), choices, is_settled=bool(clashes))
            prepared = preparing.prepare(controller.office, db, plan, options.account())
            _sign(controller, db, prepared, signer, no_wait)


@click.command()
@click.argument("code")
@fleet_options.broker(required=True)
@fleet_options.key
@rollouts.no_wait
@click.option("--dry-run", is_flag=True, help="List the changes, and sign nothing.")
@options.data
def sign(
    code: str, address: Address, key: Path, no_wait: bool, dry_run: bool, folder: Path
) -> None:
    """Sign and send the change that was prepared in head office's console, which shows its CODE."""
    signer = signing.read_private(key)
    with fleet_options.office(folder, may_create=False) as office, office.read() as tx:
        prepared = preparing.with_code(tx, code)
    with Db(folder) as db, rollouts.sending(folder, address) as controller:
        if dry_run:
            say(_described(controller.office, db, prepared))
        else:
            _sign(controller, db, prepared, signer, no_wait)


def _settings(office: Office, currency: str | None) -> Settings:
    """As most stores have them."""
    with office.read() as tx:
        found = [profile.settings(id) for id, profile in collected.announced(tx).items()]
    alike = Counter(
        Settings(own.currency, own.zone, own.day_starts_hour)
        for own in found
        if not currency or own.currency.code == currency.strip().upper()
    )
    if currency and not alike:
        return Settings.new(currency, "UTC")
    if len({settings.currency.code for settings in alike}) != 1:
        why = "the stores have several currencies" if alike else "no store has told its currency"
        raise click.ClickException(f"{why}; give the menu's with --currency")
    return alike.most_common(1)[0][0]


def _import(db: Db, file: Path, reading: Options, choices: Choices, is_settled: bool) -> None:
    """A clash is for a person to settle before it reaches every store."""
    who = options.account()
    report = import_menu(db, file, reading, choices, who=who, dry_run=True)
    if report.clashes and not is_settled:
        say(summary(report), err=True)
        raise click.ClickException("nothing was sent; settle the clashes with --clashes")
    report = import_menu(db, file, reading, choices, who=who)
    say(summary(report))
    say(filter(None, [spared(report)]), err=True)


def _sign(
    controller: FleetController, db: Db, prepared: Prepared, key: signing.SigningKey, no_wait: bool
) -> None:
    say(_described(controller.office, db, prepared))
    release = publishing.sign_menu(controller, prepared.code, key)
    with db.write() as tx:
        what = f"Signed release {release.number}, which {prepared.who} had prepared."
        changes.log(tx, restaurant.corrected_now(tx), options.account(), what)
    rollouts.describe(controller, release, key)
    if not no_wait:
        rollouts.follow(controller, release)


def _described(office: Office, db: Db, prepared: Prepared) -> Iterator[str]:
    with db.read() as tx:
        today = restaurant.settings(tx).business_day(restaurant.corrected_now(tx))
    with office.read() as tx:
        effects = preparing.effects(tx, prepared, today)
        days, unpriced = preparing.called_off(tx, prepared, today), preparing.unpriced(tx, prepared)
    for store, names in unpriced.items():
        yield f"At {store}, these have no price in its currency: {short_list(names)}."
    for stores, details in effects:
        where = f"At {short_list(stores)}" if stores else "At every store"
        if details is None:
            yield f"{where}, this is the first menu from head office."
            continue
        yield f"{where}:" if details else f"{where}, nothing changes."
        yield from (f"  {detail}" for detail in details[:_CHANGES_LISTED])
        if more := len(details[_CHANGES_LISTED:]):
            yield f"  and {more:,} more"
    yield from (f"It takes the place of the menu that was to start on {day}." for day in days)
