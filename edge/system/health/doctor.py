"""The thorough checks. They need no running appliance, and go on past whatever is broken."""

import secrets
from collections.abc import Iterator
from datetime import UTC, timedelta
from pathlib import Path

from edge import sample
from edge.core import clock
from edge.core.errors import BrokerError, BrokerRefused, NeedsRepair, TryAgain
from edge.core.settings import now
from edge.core.wording import short_list
from edge.db import integrity, read_only, restaurant
from edge.db.database import DATABASE_NAME, Db, WrongFormat, is_served
from edge.fleet import topics
from edge.fleet.link import Link
from edge.fleet.member.membership import MEMBERSHIP
from edge.menu.sql import menus
from edge.suggesting import self_test
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.active_model import misfit
from edge.suggesting.model.bundle import BadBundle, Bundle
from edge.system import authority, certificates, to_review
from edge.system.backup import archive, repair
from edge.system.health import checks as health_checks
from edge.system.health.checks import Check, Level

_ENDS_SOON = timedelta(days=30)


def checks(folder: Path) -> Iterator[Check]:
    names = archive.require_databases(folder)
    yield from (databases := {name: _database(folder, name) for name in names}).values()
    for notice in repair.notices(folder):
        remedy = "Take a backup, and think of a new SD card. The damaged file is in set-aside-N."
        yield Check("Damage", Level.WARNING, f"{notice.capitalize()}.", remedy)
    yield health_checks.disk(folder)
    yield from _files(folder, folder / names[0])
    yield from health_checks.hardware(folder)
    yield from health_checks.local_name()
    if DATABASE_NAME in names and databases[DATABASE_NAME].level is Level.GOOD:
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
        return Check("Database", Level.FAULT, f"{error}.", "Upgrade Maitre, or restore a backup.")
    except NeedsRepair as error:
        remedy = "Run `maitre restore` with the latest backup, and think of a new SD card."
        return Check("Database", Level.FAULT, f"{error}.", remedy)
    except (TryAgain, OSError) as error:
        remedy = "Run this as the user that owns the data folder, on a disk with room."
        return Check("Database", Level.FAULT, f"It cannot be opened: {error}.", remedy)
    size = (folder / name).stat().st_size
    return Check("Database", Level.GOOD, f"Every page of {name} is sound ({size / 1e6:,.1f} MB).")


def _files(folder: Path, database: Path) -> Iterator[Check]:
    if read_only.is_so(folder):
        remedy = (
            "A failing card does that. Download a backup from the console's Health, or run "
            "`maitre backup --out FILE` with a file on another disk. Then replace the card."
        )
        yield Check("Files", Level.FAULT, "The disk is read-only.", remedy)
    owner = database.stat().st_uid
    paths = [*folder.glob("*.lock"), *folder.glob("*.db*"), *folder.glob("[mt]*/**/*")]
    if strays := [path.name for path in paths if owner and path.lstat().st_uid != owner]:
        remedy = f"Run: sudo chown -R {owner} {folder}"
        yield Check("Files", Level.FAULT, f"Another user owns {short_list(strays)}.", remedy)


def _of_the_restaurant(db: Db) -> Iterator[Check]:
    with db.read() as tx:
        settings, last = restaurant.settings(tx), restaurant.backed_up_at(tx)
        behind, pending = restaurant.behind(tx), to_review.pending(tx)
        is_in_fleet = MEMBERSHIP.get(tx) is not None
    yield from health_checks.after_a_restore(pending)
    yield health_checks.clock(settings.to_local(now() + behind), clock.is_synchronised(), behind)
    yield _serving(db.folder)
    yield _model(db)
    yield _broker(db)
    yield health_checks.backup(last, now() + behind, settings)
    yield from health_checks.unsaved_key(db.folder, is_in_fleet)


def _serving(folder: Path) -> Check:
    if is_served(folder):
        return Check("Serving", Level.GOOD, "An appliance is running on this folder.")
    remedy = "Run `sudo systemctl start maitre`, or `maitre serve`."
    return Check("Serving", Level.WARNING, "No appliance is running on this folder.", remedy)


def _model(db: Db) -> Check:
    with db.read() as tx:
        id, menu = suggesting_sql.active(tx), menus.current(tx)
    try:
        self_test.verify(Bundle.read(sample.BUNDLE))
    except BadBundle as error:
        return Check("Model", Level.FAULT, f"No model can run: {error}.", "Install Maitre again.")
    if id is None:
        finding = "None is installed, so suggestions come from counts. The runtime works."
        return Check("Model", Level.NOTE, finding, "`maitre train --install` makes one.")
    try:
        self_test.verify(bundle := Bundle.read(suggesting_sql.bundle_path(db, id)))
    except (BadBundle, OSError) as error:
        remedy = "Install it again, or run `maitre model rollback`."
        return Check("Model", Level.FAULT, f"Model {id} cannot serve: {error}.", remedy)
    if reason := misfit(bundle.manifest.encoder, menu):
        finding, _, remedy = reason.partition("; ")
        return Check("Model", Level.WARNING, f"Model {id} {finding}.", f"To mend that, {remedy}.")
    return Check("Model", Level.GOOD, f"Model {id} passes its self-test.")


def _broker(db: Db) -> Check:
    with db.read() as tx:
        member = MEMBERSHIP.get(tx)
    if member is None:
        return health_checks.NO_BROKER
    if obstacle := member.obstacle(db.folder):
        return Check("Broker", Level.WARNING, f"Switched off: {obstacle}.", "Tell head office.")
    try:
        with Link(member.broker, f"maitre-{member.store}-{secrets.token_hex(4)}") as link:
            link.settle(topics.of(member.store, topics.Leaf.ECHO))
    except BrokerRefused as error:
        remedy = "Ask head office for this store's details, and run `maitre fleet join` again."
        return Check("Broker", Level.FAULT, f"Refused: {error}.", remedy)
    except BrokerError as error:
        remedy = "Check the internet connection. The restaurant works as usual meanwhile."
        return Check("Broker", Level.WARNING, f"Not reached: {error}.", remedy)
    return Check("Broker", Level.GOOD, f"{member.broker} accepts store {member.store}.")


def _certificate(folder: Path) -> Check:
    if authority.certificate(folder) is None:
        remedy = "Run `maitre restore --secrets-only` with an older backup."
        return Check("HTTPS", Level.FAULT, "The certificate authority is damaged.", remedy)
    remedy = "Run `maitre certificate`."
    if (server := certificates.server(folder)) is None:
        return Check("HTTPS", Level.WARNING, "The certificate is missing or damaged.", remedy)
    ends = server.certificate.not_valid_after_utc
    finding = f"The certificate is for {short_list(server.names)}, until {ends:%-d %B %Y}."
    if ends - now() > _ENDS_SOON:
        return Check("HTTPS", Level.GOOD, finding)
    return Check("HTTPS", Level.WARNING if ends > now() else Level.FAULT, finding, remedy)
