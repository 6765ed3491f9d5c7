"""Exported sessions. They count as revenue, but teach no order of dishes: that needs a sequence."""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from edge.appliance.importing.menu import catalogue
from edge.errors import BadInput
from edge.importers import exported, header, sources
from edge.importers.options import NO_OPTIONS, Options
from edge.importers.table import read_table
from edge.restaurant.devices import Role
from edge.restaurant.settings import now
from edge.store import devices, restaurant, sessions
from edge.store.database import Store
from edge.store.sales import Receipt


@dataclass
class SessionImport:
    added: int = 0
    already_stored: int = 0


def import_sessions(
    store: Store, path: Path, options: Options = NO_OPTIONS, *, dry_run: bool = False
) -> SessionImport:
    with store.read() as db:
        settings, known = restaurant.settings(db), catalogue(db)
    with sources.opened(path, options) as source:
        if not header.fits(source, exported.SESSIONS, options):
            raise BadInput(f"{path}: not the sessions.csv of `maitre export`, with all its columns")
        table = read_table(source, exported.SESSIONS, options)
    report = SessionImport()
    with store.write(dry_run=dry_run) as db:
        device_named = cache(partial(devices.id_of, db, role=Role.TABLET))
        for name, read in exported.read_sessions(table, settings, known):
            session = replace(read, device=device_named(name))
            if sessions.find(db, session.device, session.id):
                report.already_stored += 1
            else:
                sessions.put(db, session, Receipt(now()), None, None)
                report.added += 1
    return report
