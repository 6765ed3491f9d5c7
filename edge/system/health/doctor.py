"""The thorough checks. They need no running appliance, and go on past whatever is broken."""

from collections.abc import Iterator
from datetime import UTC, timedelta
from pathlib import Path

from edge import sample
from edge.core import clock
from edge.core.errors import BrokerError, BrokerRefused, NeedsRepair, TryAgain
from edge.core.settings import now
from edge.core.wording import Notice, notice, short_list
from edge.db import Db, integrity, read_only, restaurant
from edge.db.database import DATABASE_NAME, WrongFormat, is_served
from edge.fleet.member import joining
from edge.fleet.member.membership import MEMBERSHIP, Membership
from edge.fleet.office import database as office
from edge.menu.sql import menus
from edge.suggesting import self_test
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.gate import misfit
from edge.system import authority, certificates
from edge.system.backup import archive, repair
from edge.system.health import checks as health_checks
from edge.system.health.checks import Check, Level

_ENDS_SOON = timedelta(days=30)
_TRAIN_AGAIN = notice("train_again", "Train a model on this restaurant's orders.")
_ADD_A_MENU = notice("add_a_menu", "Add a menu first.")


def checks(folder: Path) -> Iterator[Check]:
    names = archive.require_databases(folder)
    yield from (databases := {name: _database(folder, name) for name in names}).values()
    for summary in repair.notices(folder):
        remedy = notice(
            "distrust_the_card",
            "Take a backup, and think of a new SD card. The damaged file is in set-aside-N.",
        )
        yield Check("Damage", Level.WARNING, _sentence(summary.capitalize()), remedy)
    yield health_checks.disk(folder)
    yield from _files(folder, folder / names[0])
    yield from health_checks.hardware(folder)
    yield from health_checks.local_name()
    is_sound = DATABASE_NAME in names and databases[DATABASE_NAME].level is Level.GOOD
    if is_sound and not office.is_only_office(folder):
        with Db(folder) as db:
            yield from _of_the_restaurant(db)
    else:
        yield health_checks.clock(now().astimezone(UTC), clock.is_synchronised(), timedelta())
    if (folder / authority.FILE).exists():
        yield _certificate(folder)


def _database(folder: Path, name: str) -> Check:
    try:
        with archive.DATABASES[name](folder) as db, db.read() as tx:
            integrity.check(tx.conn, db.path)
    except WrongFormat as error:
        remedy = notice("upgrade_or_restore", "Upgrade Maitre, or restore a backup.")
        return Check("Database", Level.FAULT, _sentence(error.notice), remedy)
    except NeedsRepair as error:
        remedy = notice("restore_latest", "Restore the latest backup, and think of a new SD card.")
        return Check("Database", Level.FAULT, _sentence(error.notice), remedy)
    except (TryAgain, OSError) as error:
        finding = notice("database_unopened", "It cannot be opened: {why}.", why=str(error))
        remedy = notice(
            "run_as_owner", "Run this as the user that owns the data folder, on a disk with room."
        )
        return Check("Database", Level.FAULT, finding, remedy)
    mb = (folder / name).stat().st_size / 1e6
    finding = notice(
        "pages_sound", "Every page of {name} is sound ({mb:,.1f} MB).", name=name, mb=mb
    )
    return Check("Database", Level.GOOD, finding)


def _sentence(fact: Notice | str) -> Notice:
    return notice("finding", "{fact}.", fact=fact)


def _files(folder: Path, database: Path) -> Iterator[Check]:
    if read_only.is_so(folder):
        remedy = notice(
            "replace_the_card",
            "A failing card does that. Download a backup, and then replace the card.",
        )
        yield Check("Files", Level.FAULT, notice("read_only", "The disk is read-only."), remedy)
    owner = database.stat().st_uid
    paths = [*folder.glob("*.lock"), *folder.glob("*.db*"), *folder.glob("[mt]*/**/*")]
    if strays := [path.name for path in paths if owner and path.lstat().st_uid != owner]:
        finding = notice("foreign_files", "Another user owns {names}.", names=short_list(strays))
        remedy = notice("chown", "Give {folder} back to user {owner}.", folder=folder, owner=owner)
        yield Check("Files", Level.FAULT, finding, remedy)


def _of_the_restaurant(db: Db) -> Iterator[Check]:
    with db.read() as tx:
        settings, last = restaurant.settings(tx), restaurant.backed_up_at(tx)
        behind, pending = restaurant.behind(tx), restaurant.to_review(tx)
        member = MEMBERSHIP.get(tx)
    yield from health_checks.after_a_restore(pending)
    yield health_checks.clock(settings.to_local(now() + behind), clock.is_synchronised(), behind)
    yield _serving(db.folder)
    yield _model(db)
    yield _broker(member, db.folder)
    yield health_checks.backup(last, now() + behind, settings)
    yield from health_checks.unsaved_key(db.folder, is_in_fleet=member is not None)


def _serving(folder: Path) -> Check:
    if is_served(folder):
        finding = notice("served", "An appliance is running on this folder.")
        return Check("Serving", Level.GOOD, finding)
    finding = notice("not_served", "No appliance is running on this folder.")
    return Check("Serving", Level.WARNING, finding, notice("start_serving", "Start it."))


def _model(db: Db) -> Check:
    with db.read() as tx:
        id, menu = suggesting_sql.active(tx), menus.current(tx)
    bundle, failures = self_test.first_to_pass([sample.BUNDLE])
    if not bundle:
        finding = notice("no_model_runs", "No model can run: {why}.", why=str(*failures.values()))
        return Check("Model", Level.FAULT, finding, notice("reinstall", "Install Maitre again."))
    if id is None:
        finding = notice(
            "no_model_installed",
            "None is installed, so suggestions come from counts. The runtime works.",
        )
        return Check("Model", Level.NOTE, finding, notice("train_first", "Training makes one."))
    bundle, failures = self_test.first_to_pass([suggesting_sql.bundle_path(db, id)])
    if not bundle:
        why = str(*failures.values())
        finding = notice("active_model_fails", "Model {id} cannot serve: {why}.", id=id, why=why)
        remedy = notice("reinstall_model", "Install it again, or go back to the one before.")
        return Check("Model", Level.FAULT, finding, remedy)
    if reason := misfit(bundle.manifest.encoder, menu):
        finding = notice("active_model_misfit", "Model {id} {why}.", id=id, why=str(reason))
        return Check("Model", Level.WARNING, finding, _TRAIN_AGAIN if menu.items else _ADD_A_MENU)
    finding = notice("active_model_passes", "Model {id} passes its self-test.", id=id)
    return Check("Model", Level.GOOD, finding)


def _broker(member: Membership | None, folder: Path) -> Check:
    if member is None or member.obstacle(folder):
        return health_checks.idle_broker(member, folder)
    try:
        joining.check_broker(member.store, member.broker)
    except BrokerRefused as error:
        finding = notice("store_refused", "Refused: {why}.", why=error.notice)
        remedy = notice("join_again", "Ask head office for this store's details, and join again.")
        return Check("Broker", Level.FAULT, finding, remedy)
    except BrokerError as error:
        finding = notice("broker_not_reached", "Not reached: {why}.", why=error.notice)
        remedy = notice(
            "check_the_internet",
            "Check the internet connection. The restaurant works as usual meanwhile.",
        )
        return Check("Broker", Level.WARNING, finding, remedy)
    broker, id = str(member.broker), member.store
    finding = notice("store_accepted", "{broker} accepts store {id}.", broker=broker, id=id)
    return Check("Broker", Level.GOOD, finding)


def _certificate(folder: Path) -> Check:
    if authority.certificate(folder) is None:
        finding = notice("no_authority", "The certificate authority is damaged.")
        remedy = notice("restore_authority", "Restore the secrets of an older backup.")
        return Check("HTTPS", Level.FAULT, finding, remedy)
    remedy = notice("renew_certificate", "Renew the certificate.")
    if (server := certificates.server(folder)) is None:
        finding = notice("no_certificate", "The certificate is missing or damaged.")
        return Check("HTTPS", Level.WARNING, finding, remedy)
    names, ends = short_list(server.names), server.certificate.not_valid_after_utc
    finding = notice(
        "certificate",
        "The certificate is for {names}, until {ends:%-d %B %Y}.",
        names=names,
        ends=ends,
    )
    if ends - now() > _ENDS_SOON:
        return Check("HTTPS", Level.GOOD, finding)
    return Check("HTTPS", Level.WARNING if ends > now() else Level.FAULT, finding, remedy)
