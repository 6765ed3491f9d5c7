"""The log of what each session was shown."""

import sqlite3
from datetime import datetime

import msgspec
import numpy as np
from sqlite_utils import Database

from edge.restaurant.menu import Menu
from edge.restaurant.sequence import Sequence
from edge.store import menus, values

_RANKING = np.dtype("<u2")


def save(db: Database, sequence: Sequence) -> None:
    row = {
        "device": sequence.device,
        "session": sequence.session,
        "id": sequence.id,
        "served_at": values.time_text(sequence.served_at),
        "period": sequence.period,
        "arm": sequence.arm,
        "menu": sequence.menu.version,
        "ranking": sequence.ranking.astype(_RANKING).tobytes(),
        "withheld": values.json_text(sorted(sequence.withheld)),
    }
    values.insert(db, "sequences", row, "IGNORE")


def find(db: Database, device: int, session: str) -> Sequence | None:
    sql = "SELECT * FROM sequences WHERE device = ? AND session = ?"
    row = db.execute(sql, [device, session]).fetchone()
    return from_row(row, menus.by_version(db, row["menu"])) if row else None


def from_row(row: sqlite3.Row, menu: Menu) -> Sequence:
    return Sequence(
        id=row["id"],
        device=row["device"],
        session=row["session"],
        served_at=datetime.fromisoformat(row["served_at"]),
        period=row["period"],
        arm=row["arm"],
        menu=menu,
        ranking=np.frombuffer(row["ranking"], _RANKING),
        withheld=msgspec.json.decode(row["withheld"], type=frozenset[str]),
    )
