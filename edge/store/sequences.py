"""The log of what each session was shown."""

import sqlite3
from datetime import datetime

from sqlite_utils import Database

from edge.restaurant.menu import Menu
from edge.restaurant.sequence import Sequence
from edge.store import menus, values


def save(db: Database, sequence: Sequence) -> None:
    row = {
        "device": sequence.device,
        "session": sequence.session,
        "id": sequence.id,
        "served_at": values.time_text(sequence.served_at),
        "period": sequence.period,
        "arm": sequence.arm,
        "menu": sequence.menu.version,
        "ranking": values.ranking_bytes(sequence.ranking),
        "withheld": values.json_text(sorted(sequence.withheld)),
        "shuffled": sequence.shuffled,
        "instead_of": sequence.instead_of,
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
        ranking=values.ranking(row["ranking"]),
        withheld=values.from_json(row["withheld"], frozenset[str]),
        shuffled=bool(row["shuffled"]),
        instead_of=row["instead_of"],
    )
