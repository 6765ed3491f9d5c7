"""The log of what each session was shown."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache

from edge.db import Tx, rankings, values
from edge.experiments.model.arms import MenuExperiment
from edge.impressions.model import Sequence
from edge.impressions.sql import pruning
from edge.menu.model.menu import Menu
from edge.menu.sql import menus

IS_WHOLE = "ranking != x''"  # see pruning.py


def save(tx: Tx, sequence: Sequence) -> None:
    row = {
        "device": sequence.device,
        "session": sequence.session,
        "id": sequence.id,
        "served_at": values.time_text(sequence.served_at),
        "period": sequence.period,
        "arm": sequence.arm,
        "menu": sequence.menu.version,
        "ranking": rankings.packed(sequence.ranking),
        "withheld": values.json_text(sorted(sequence.withheld)),
        "shuffled": sequence.shuffled,
        "instead_of": sequence.instead_of,
        "closed": values.json_text(sorted(sequence.closed)),
        "held": values.json_text(sequence.held),
    }
    values.insert(tx, "sequences", row, "IGNORE")


def find(tx: Tx, device: int, session: str) -> Sequence | None:
    sql = "SELECT * FROM sequences WHERE device = ? AND session = ?"
    row = tx.execute(sql, [device, session]).fetchone()
    return from_row(row, menus.by_version(tx, row["menu"])) if row else None


def forget(tx: Tx, device: int) -> None:
    tx.execute("DELETE FROM sequences WHERE device = ?", [device])


def between(tx: Tx, start: datetime, end: datetime) -> Iterator[tuple[Sequence, bool]]:
    """Each with whether its session has been uploaded."""
    rows = tx.execute(
        f"""SELECT *, {pruning.IS_CLOSED} FROM sequences
            WHERE served_at >= ? AND served_at < ? AND {IS_WHOLE}""",
        list(map(values.time_text, (start, end))),
    )
    menu = lru_cache(maxsize=4)(lambda version: menus.by_version(tx, version))
    return ((from_row(row, menu(row["menu"])), bool(row[-1])) for row in rows)


def never_closed(tx: Tx, served_before: datetime, period: int | None = None) -> int:
    """Sessions that polled long ago and were never uploaded. A late upload still closes one."""
    sql = f"""SELECT count(*) FROM sequences
              WHERE served_at < ?1 AND (?2 IS NULL OR period = ?2) AND NOT {pruning.IS_CLOSED}"""
    logged = int(tx.execute(sql, [values.time_text(served_before), period]).fetchone()[0])
    return logged + pruning.forgotten(tx, MenuExperiment.surface, period)


def from_row(row: sqlite3.Row, menu: Menu) -> Sequence:
    return Sequence(
        id=row["id"],
        device=row["device"],
        session=row["session"],
        served_at=datetime.fromisoformat(row["served_at"]),
        period=row["period"],
        arm=row["arm"],
        menu=menu,
        ranking=rankings.unpacked(row["ranking"]),
        withheld=values.from_json(row["withheld"], frozenset[str]),
        shuffled=bool(row["shuffled"]),
        instead_of=row["instead_of"],
        closed=values.from_json(row["closed"], frozenset[str]),
        held=values.from_json(row["held"], tuple[int, ...]),
    )
