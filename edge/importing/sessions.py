"""Exported sessions. They count as revenue, but teach no order of dishes: that needs a sequence."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from edge.access import sql as access_sql
from edge.access.model import Role
from edge.core.errors import BadInput
from edge.core.settings import now
from edge.core.wording import Notice, counted
from edge.db import Db, Tx, editions, restaurant
from edge.importing import DRY_RUN
from edge.importing.menu.service import catalogue
from edge.importing.orders import exported
from edge.importing.orders.service import added
from edge.importing.tabular import bad_rows, header, sources
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.importing.tabular.table import Table, read_table
from edge.runtime import jobs
from edge.sales.booking import drafts
from edge.sales.booking.drafts import Draft
from edge.sales.sql import sessions
from edge.sales.sql.sales import Arrival


def import_sessions(
    db: Db, path: Path, options: Options = NO_OPTIONS, *, dry_run: bool = False
) -> list[Notice]:
    """Returns the summary."""
    with db.read() as tx:
        settings, known = restaurant.settings(tx), catalogue(tx)
    with sources.opened(path, options) as source:
        if not header.fits(source, exported.SESSIONS, options):
            raise BadInput(
                "not_sessions",
                "{path}: not the sessions.csv of an export, with all its columns",
                path=path,
            )

        def checked() -> tuple[Table, int]:
            """A bad row stops the import here, before it has named any device."""
            table = read_table(source, exported.SESSIONS, options)
            sessions = exported.read_sessions(table, settings, known)
            return table, sum(1 for _ in jobs.tracked(sessions, "Checking the sessions"))

        table, total = bad_rows.around(options, checked, bad_rows.SESSIONS)
    read = partial(exported.read_sessions, table, settings, known)

    def store(draft: Draft) -> int:
        return _store(draft, jobs.tracked(read(), "Storing the sessions", total))

    new = drafts.run(db, store, dry_run)
    left_out = table.summary() if table.has_left_out else ()
    return [*left_out, added(counted(new, "session"), total - new, dry_run), *[DRY_RUN] * dry_run]


def _store(draft: Draft, records: Iterable[exported.Named]) -> int:
    """Returns how many were new."""
    new, ids = 0, dict[str, int]()

    def store_one(tx: Tx, named: exported.Named) -> None:
        nonlocal new
        name, session = named
        ids[name] = ids.get(name) or access_sql.device_id(tx, name, role=Role.TABLET)
        if not sessions.find(tx, ids[name], session.id):
            session = replace(session, device=ids[name])
            sessions.put(tx, session, Arrival(now()), None, None, since=editions.since(tx))
            new += 1

    draft.each(records, store_one)
    with draft.batch() as tx:
        editions.publish(tx)
    return new
