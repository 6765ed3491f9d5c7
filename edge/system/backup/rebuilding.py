"""A sound database from the spare copy and whatever the damaged one still holds."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from edge.access import sql as access_sql
from edge.core.errors import BadInput, NeedsRepair
from edge.core.wording import counted
from edge.db import Db, Tx, changes, files, integrity, registry, restaurant, revocations, tables
from edge.db.database import DATABASE_NAME, too_new, too_old, translated
from edge.db.schema import FIRST_RELEASED, migrations
from edge.fleet.member import joining
from edge.fleet.member.membership import MEMBERSHIP
from edge.kitchen.sql import printers
from edge.sales.sql import outbox
from edge.system.backup import archive, spare
from edge.system.backup.salvage import merging, reading
from edge.system.backup.salvage.merging import Gaps
from edge.system.backup.salvage.pages import Pages
from edge.system.backup.spare import Tally

REVIEW = (
    "The database was repaired, and its latest changes were lost. "
    "Review the devices, logins and allergens."
)


class Losses(NamedTuple):
    records: int | None  # sessions and orders; None if nothing tells
    is_exact: bool
    lacking_lines: int  # records that kept their totals
    may_lack_tickets: bool
    may_lack_changes: bool

    @property
    def summary(self) -> str:
        number = "an unknown number of records"
        if self.records is not None:
            number = counted(self.records, "record")
        about = "about " if self.records and not self.is_exact else ""
        parts = [
            "the database was damaged, so its last good copy serves, with all that could be read",
            f"{about}{number} {'was' if self.records == 1 else 'were'} lost",
            self.lacking_lines
            and f"{counted(self.lacking_lines, 'record')} lost a line, but not the total",
            self.may_lack_tickets
            and "check the open bills, and ask the tables for anything that they sent just before",
            self.may_lack_changes and "check the very last changes to the menu, devices and logins",
        ]
        return "; ".join(str(part) for part in parts if part)


def rebuild(folder: Path, scratch: Path, needs_spare: bool) -> Losses:
    """Into `scratch`. Call it under the write lock. Nothing in `folder` is changed."""
    path, noted = scratch / DATABASE_NAME, spare.read_tally(folder / spare.FOLDER)
    has_spare = _take_spare(folder, scratch, needs_spare)
    with Pages(folder / DATABASE_NAME) as pages:
        roots = reading.roots_in(pages)
        with translated(path), files.scratch(scratch) as room, closing(_open(path)) as tx:
            _migrate(tx, reading.format_in(pages, roots), folder / DATABASE_NAME)
            copied, found = _progress(tx), reading.DamagedFile(pages, roots, tx)
            sound = merging.attach(tx, folder / DATABASE_NAME, room)
            gaps, lacking_lines = _merge(tx, found, sound, has_spare)
            records, is_exact = _count_lost(tx, gaps, copied, noted)
        archive.check_and_upgrade(path)
        with Db(scratch) as db, db.write() as merged:
            _make_safe(merged, gaps, copied, noted)
    may_lack_tickets = any(table.name in gaps for table in registry.having(registry.QUEUE))
    return Losses(records, is_exact, lacking_lines, may_lack_tickets, _is_unsure(gaps))


def put_into_service(staged: Path, folder: Path, summary: str) -> None:
    with Db(staged) as db, db.write() as tx:
        joining.take_over_here(tx, folder)
        changes.log(tx, restaurant.corrected_now(tx), "Maitre", f"{summary.capitalize()}.")


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path.absolute().as_uri(), uri=True, isolation_level=None)


def _merge(
    tx: sqlite3.Connection, found: reading.DamagedFile, sound: set[str], has_spare: bool
) -> tuple[Gaps, int]:
    tx.execute("BEGIN")
    with tables.without_triggers(tx):
        gaps = merging.merge(tx, found, sound)
        if not has_spare and ("restaurant" in gaps or "devices" in gaps):
            raise NeedsRepair("nothing_to_salvage", "too little of it can be read")
        merging.repair_editions(tx, gaps)
        merging.repair_references(tx, gaps)
        lacking_lines = merging.repair_lines(tx, gaps)
    tx.commit()
    return gaps, lacking_lines


def _take_spare(folder: Path, scratch: Path, is_needed: bool) -> bool:
    path = scratch / DATABASE_NAME
    try:
        if spare.state(folder) is None:
            raise NeedsRepair("no_spare_copy", "there is no spare copy")
        archive.extract(folder / spare.FOLDER, scratch)
        integrity.require_sound(path, may_lack_parents=True)
    except (BadInput, NeedsRepair):
        if is_needed:
            raise
        path.unlink(missing_ok=True)
        path.touch(0o600)
        return False
    return True


def _migrate(tx: sqlite3.Connection, to_format: int | None, damaged: Path) -> None:
    """The copy must have the damaged file's format, so that the later migrations see its rows."""
    with Database(memory=True) as blank:
        names = [migration.name for migration in migrations.pending(blank)]
    if to_format and to_format > len(names):
        raise too_new(damaged)
    if to_format and to_format < FIRST_RELEASED:
        raise too_old(damaged)
    if to_format or not tables.names(tx):
        stop = names[to_format] if to_format and to_format < len(names) else None
        migrations.apply(Database(tx, execute_plugins=False), stop_before=stop)


def _sales_in(tx: sqlite3.Connection) -> list[str]:
    return [table for table in tables.names(tx) if table in registry.lines_and_sales().values()]


def _progress(tx: sqlite3.Connection) -> Tally:
    def last(column: str, table: str) -> int:
        return int(tx.execute(f"SELECT coalesce(max({column}), 0) FROM main.{table}").fetchone()[0])

    revoked = []
    with suppress(sqlite3.OperationalError):  # formats before 9 keep none
        revoked = [mark for (mark,) in tx.execute("SELECT mark FROM main.revocations")]
    serials = {table: last("serial", table) for table in _sales_in(tx)}
    return Tally(last("setup_version", "restaurant"), serials, revoked)


def _count_lost(
    tx: sqlite3.Connection, gaps: Gaps, copied: Tally, noted: Tally | None
) -> tuple[int | None, bool]:
    """By a table's index, or else by its serials, of which each revision has used up one."""
    lost, is_exact = 0, True
    for table in (table for table in _sales_in(tx) if table in gaps):
        kept = {serial for (serial,) in tx.execute(f"SELECT serial FROM main.{table}")}
        if (listed := gaps[table]) is not None:
            lost += len(listed - kept)
        elif noted and table in noted.serials:
            last = max(noted.serials[table], max(kept, default=0))
            missing = set(range(copied.serials[table] + 1, last + 1)) - kept
            lost, is_exact = lost + len(missing), is_exact and not missing
        else:
            return None, False
    return lost, is_exact


def _is_unsure(gaps: Gaps) -> bool:
    return any(table.name in gaps for table in registry.having(registry.SAFETY))


def _make_safe(tx: Tx, gaps: Gaps, copied: Tally, noted: Tally | None) -> None:
    """If the set-up came from a copy that was behind, a manager is asked to check it."""
    revocations.add(tx, [*copied.revoked, *(noted.revoked if noted else ())])
    revocations.enforce(tx)
    merged = restaurant.setup_version(tx)
    reached = copied.setup_version if _is_unsure(gaps) else merged
    is_unknown = noted is None and "restaurant" in gaps
    if is_unknown or reached < max(merged, noted.setup_version if noted else 0):
        access_sql.end_sign_ins(tx)
        restaurant.ask_for_review(tx, REVIEW)
    if "print_jobs" in gaps:  # the copy may not know what printed last
        printers.doubt_jobs(tx)
    if "outbox" in gaps and outbox.is_open(tx) and (member := MEMBERSHIP.get(tx)):
        outbox.open_with_history(tx, member.store)
