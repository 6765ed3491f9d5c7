"""Bounds on the logs of what was shown. No session or order is ever touched, and no lift moves.

Every limit is a count, so a clock that jumps deletes nothing. Each function that writes does one
short step, so that an upload never waits long behind it.
"""

from collections import Counter
from collections.abc import Mapping

from edge.db import Tx, values

WHOLE_SESSIONS = 50_000  # the latest keep their ranking; learning reads fewer
UNCLOSED_SEQUENCES = 20_000
WHOLE_CARS = 50_000  # the latest keep their impressions
TABLE_IMPRESSIONS = 50_000
UNMATCHED_CARS = 200_000  # their orders may still come, in next month's import
PERIODS = 1_000  # an older one goes if nobody was served in it

STEP = 200
_THINNED = {"ranking": b"", "withheld": "[]", "closed": "[]", "held": "[]"}
IS_CLOSED = "EXISTS (SELECT 1 FROM sessions WHERE device = sequences.device AND id = session)"
_IS_UNMATCHED = """NOT EXISTS (
    SELECT 1 FROM orders WHERE number = cars.number AND business_day = cars.business_day
)"""


def has_old_sessions(tx: Tx) -> bool:
    (last,) = tx.execute("SELECT coalesce(max(serial), 0) FROM sessions").fetchone()
    return _thinned_until(tx) + STEP <= int(last) - WHOLE_SESSIONS


def thin_old_sessions(tx: Tx) -> None:
    """A sequence keeps its arm and its menu, for verdicts and for refunds."""
    first = _thinned_until(tx)
    rows = tx.execute(
        """DELETE FROM sequences WHERE (device, session) IN (
               SELECT device, id FROM sessions WHERE serial > ? AND serial <= ?
           ) RETURNING rowid AS place, *""",
        [first, first + STEP],
    ).fetchall()
    # Deleted and put back, since a row that merely shrinks frees no page.
    for row in sorted(map(dict, rows), key=lambda row: int(row["place"])):
        row["rowid"] = row.pop("place")
        values.insert(tx, "sequences", row | _THINNED)
    tx.execute("UPDATE restaurant SET thinned_until = ?", [first + STEP])


def has_old_impressions(tx: Tx) -> bool:
    sql = "SELECT (SELECT min(car) FROM offers) + ? <= (SELECT max(serial) FROM cars) - ?"
    return bool(tx.execute(sql, [STEP, WHOLE_CARS]).fetchone()[0])


def drop_old_impressions(tx: Tx) -> None:
    tx.execute("DELETE FROM offers WHERE car < (SELECT min(car) FROM offers) + ?", [STEP])


def has_old_table_impressions(tx: Tx) -> bool:
    sql = """SELECT (SELECT min(serial) FROM table_offers) + ?
             <= (SELECT max(serial) FROM table_offers) - ?"""
    return bool(tx.execute(sql, [STEP, TABLE_IMPRESSIONS]).fetchone()[0])


def drop_old_table_impressions(tx: Tx) -> None:
    sql = "DELETE FROM table_offers WHERE serial < (SELECT min(serial) FROM table_offers) + ?"
    tx.execute(sql, [STEP])


def logged(tx: Tx) -> int:
    """Rises with each sequence, and with each exposure."""
    sql = "SELECT coalesce(max(rowid), 0) FROM {}"
    return sum(tx.execute(sql.format(log)).fetchone()[0] for log in ("sequences", "cars"))


def surplus_sequences(tx: Tx) -> list[int]:
    """The oldest of the devices that have most, so that a runaway pushes out only its own."""
    sql = f"SELECT device, count(*) FROM sequences WHERE NOT {IS_CLOSED} GROUP BY device"
    counts = dict(tx.execute(sql).fetchall())
    share = _even_share(counts, UNCLOSED_SEQUENCES)
    sql = f"SELECT rowid FROM sequences WHERE device = ? AND NOT {IS_CLOSED} ORDER BY rowid LIMIT ?"
    crowded = ((device, count - share) for device, count in counts.items() if count > share)
    return [row[0] for surplus in crowded for row in tx.execute(sql, surplus)]


def surplus_exposures(tx: Tx) -> list[int]:
    if tx.table("cars").count <= UNMATCHED_CARS:
        return []
    sql = f"SELECT serial FROM cars WHERE {_IS_UNMATCHED} ORDER BY serial DESC LIMIT -1 OFFSET ?"
    return [row[0] for row in tx.execute(sql, [UNMATCHED_CARS])]


def forget_sequences(tx: Tx, rows: list[int]) -> None:
    _forget(tx, f"sequences WHERE NOT {IS_CLOSED}", rows)


def forget_exposures(tx: Tx, rows: list[int]) -> None:
    _forget(tx, f"cars WHERE {_IS_UNMATCHED}", rows)


def last_period(tx: Tx) -> int:
    return int(tx.execute("SELECT coalesce(max(id), 0) FROM periods").fetchone()[0])


def surplus_periods(tx: Tx) -> list[int]:
    """The one after a period in use stays too, since its start is that period's end."""
    rows = tx.execute(
        """WITH uses AS MATERIALIZED (
               SELECT id, surface, forgotten > 0
                   OR EXISTS (SELECT 1 FROM sequences WHERE period = periods.id)
                   OR EXISTS (SELECT 1 FROM cars WHERE period = periods.id)
                   OR EXISTS (SELECT 1 FROM stops WHERE period = periods.id) AS is_used
               FROM periods)
           SELECT id FROM (
               SELECT id, is_used OR lag(is_used, 1, 1) OVER its OR lead(0, 1, 1) OVER its AS stays
               FROM uses WINDOW its AS (PARTITION BY surface ORDER BY id)
           ) WHERE NOT stays AND id <= ? AND NOT EXISTS (
               SELECT 1 FROM outbox WHERE kind = 'period' AND key = CAST(id AS TEXT)
           ) ORDER BY id LIMIT ?""",
        [last_period(tx) - PERIODS, STEP],
    )
    return [row[0] for row in rows]


def forget_periods(tx: Tx) -> None:
    tx.conn.executemany("DELETE FROM periods WHERE id = ?", zip(surplus_periods(tx)))


def forgotten(tx: Tx, surface: str, period: int | None) -> int:
    sql = "SELECT total(forgotten) FROM periods WHERE surface = ? AND id = coalesce(?, id)"
    return int(tx.execute(sql, [surface, period]).fetchone()[0])


def _forget(tx: Tx, which: str, rows: list[int]) -> None:
    """Their periods keep the count, so that a verdict can still say what it does not rest on."""
    sql = f"DELETE FROM {which} AND rowid IN (SELECT value FROM json_each(?)) RETURNING period"
    periods = Counter(row[0] for row in tx.execute(sql, [values.json_text(rows)]))
    sql = "UPDATE periods SET forgotten = forgotten + ?2 WHERE id = ?1"
    tx.conn.executemany(sql, periods.items())


def _thinned_until(tx: Tx) -> int:
    return int(tx.execute("SELECT thinned_until FROM restaurant").fetchone()[0])


def _even_share(counts: Mapping[int, int], room: int) -> int:
    """The most that any may keep, if those with fewer keep all of theirs."""
    for done, count in enumerate(sorted(counts.values())):
        if count > (share := room // (len(counts) - done)):
            return share
        room -= count
    return max(counts.values(), default=0)
