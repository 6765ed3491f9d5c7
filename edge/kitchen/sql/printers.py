"""The printers, and each one's queue of slips."""

from datetime import datetime
from typing import NamedTuple

from edge.db import Tx, restaurant, values
from edge.kitchen.model.paper import Slip
from edge.kitchen.model.printers import Printer, PrinterSetup

MOST_WAITING = 1_000  # for one printer; then its oldest are dropped, and stay on the screens
KEPT_DONE = 100
_NEXT_VERSION = "(SELECT coalesce(max(version), 0) + 1 FROM print_jobs)"  # for the spare copy


class Job(NamedTuple):
    serial: int
    setup: PrinterSetup
    slip: Slip
    queued_at: datetime
    may_have_printed: bool


def setups(tx: Tx) -> dict[int, PrinterSetup]:
    rows = tx.execute("SELECT id, setup FROM printers ORDER BY id")
    return {id: values.from_json(setup, PrinterSetup) for id, setup in rows}


def printers(tx: Tx) -> list[Printer]:
    sql = """SELECT count(*), min(serial), max(serial) FROM print_jobs
             WHERE printer = ? AND done_at IS NULL"""
    found = []
    for id, setup in setups(tx).items():
        count, first, last = tx.execute(sql, [id]).fetchone()
        since = tx.execute("SELECT queued_at FROM print_jobs WHERE serial = ?", [first]).fetchone()
        waits_since = values.optional_time(since and since[0])
        found.append(Printer(id, setup, count, waits_since, last, stand_in=stand_in(tx, id)))
    return found


def save_printer(tx: Tx, id: int | None, setup: PrinterSetup) -> int:
    sql = """INSERT INTO printers (id, setup) VALUES (?, ?)
             ON CONFLICT DO UPDATE SET setup = excluded.setup RETURNING id"""
    ((id,),) = tx.execute(sql, [id, values.json_text(setup)]).fetchall()
    restaurant.setup_changed(tx)
    return int(id)


def remove_printer(tx: Tx, id: int) -> None:
    tx.execute("DELETE FROM print_jobs WHERE printer = ?", [id])
    tx.execute("DELETE FROM printers WHERE id = ?", [id])
    tx.execute("UPDATE printers SET stand_in = NULL WHERE stand_in = ?", [id])
    restaurant.setup_changed(tx)


def stand_in(tx: Tx, id: int) -> int | None:
    row = tx.execute("SELECT stand_in FROM printers WHERE id = ?", [id]).fetchone()
    return row[0] if row else None


def set_stand_in(tx: Tx, id: int, target: int | None) -> None:
    sql = "UPDATE printers SET stand_in = ?1 WHERE id = ?2 AND stand_in IS NOT ?1"
    if tx.execute(sql, [target, id]).rowcount:
        restaurant.setup_changed(tx)


def enqueue(tx: Tx, printer: int, slip: Slip, now: datetime) -> None:
    tx.execute(
        f"""INSERT INTO print_jobs (printer, slip, queued_at, version)
            VALUES (?, ?, ?, {_NEXT_VERSION})""",
        [printer, values.json_text(slip), values.time_text(now)],
    )
    tx.execute(
        """DELETE FROM print_jobs WHERE serial IN (
               SELECT serial FROM print_jobs WHERE printer = ? AND done_at IS NULL
               ORDER BY serial DESC LIMIT -1 OFFSET ?)""",
        [printer, MOST_WAITING],
    )


def is_waiting(tx: Tx, printer: int, slip: Slip) -> bool:
    sql = "SELECT 1 FROM print_jobs WHERE printer = ? AND done_at IS NULL AND slip = ?"
    return bool(tx.execute(sql, [printer, values.json_text(slip)]).fetchone())


def next_job(tx: Tx, printer: int) -> Job | None:
    sql = """SELECT serial, setup, slip, queued_at, may_have_printed
             FROM print_jobs JOIN printers ON id = printer
             WHERE printer = ? AND done_at IS NULL ORDER BY serial LIMIT 1"""
    if (row := tx.execute(sql, [printer]).fetchone()) is None:
        return None
    return Job(
        row["serial"],
        values.from_json(row["setup"], PrinterSetup),
        values.from_json(row["slip"], Slip),
        datetime.fromisoformat(row["queued_at"]),
        bool(row["may_have_printed"]),
    )


def begin(tx: Tx, printer: int, job: Job) -> bool:
    """False if the job has been dismissed, moved or tried elsewhere since it was read."""
    which = "serial = ? AND printer = ? AND may_have_printed = ?"
    given = job.serial, printer, job.may_have_printed
    return bool(_change_waiting(tx, "may_have_printed = 1", which, *given))


def finish(tx: Tx, serial: int, now: datetime) -> None:
    _end(tx, now, "serial = ?", serial)


def dismiss(tx: Tx, printer: int, up_to: int, now: datetime) -> int:
    return _end(tx, now, "printer = ? AND serial <= ?", printer, up_to)


def move(tx: Tx, printer: int, target: int) -> int:
    """They keep their numbers, so the target prints everything in the order of coming.

    A target that serves one of the same stations may have printed them itself.
    """
    known = setups(tx)
    are_copies = not known[printer].stations.isdisjoint(known[target].stations)
    change = "printer = ?, may_have_printed = max(may_have_printed, ?)"
    return _change_waiting(tx, change, "printer = ?", target, are_copies, printer)


def doubt_jobs(tx: Tx) -> None:
    """Whatever waits will print as a copy."""
    _change_waiting(tx, "may_have_printed = 1", "NOT may_have_printed")


def forget_jobs(tx: Tx) -> None:
    tx.execute("DELETE FROM print_jobs")


def _change_waiting(tx: Tx, change: str, which: str, *given: object) -> int:
    sql = f"UPDATE print_jobs SET {change}, version = {_NEXT_VERSION}"
    return tx.execute(f"{sql} WHERE done_at IS NULL AND {which}", given).rowcount


def _end(tx: Tx, now: datetime, which: str, *given: object) -> int:
    count = _change_waiting(tx, "done_at = ?, slip = '[]'", which, values.time_text(now), *given)
    tx.execute(
        """DELETE FROM print_jobs WHERE serial IN (
               SELECT serial FROM print_jobs WHERE done_at IS NOT NULL
               ORDER BY version DESC LIMIT -1 OFFSET ?)""",
        [KEPT_DONE],
    )
    return count
