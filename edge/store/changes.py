"""Who changed the menu, the rules or an experiment, and when."""

from datetime import datetime

import msgspec
from sqlite_utils import Database

from edge.store import values


class Change(msgspec.Struct, frozen=True):
    """`who` is a device's name, or the account that ran a command."""

    serial: int
    at: datetime
    who: str
    what: str


def log(db: Database, at: datetime, who: str, what: str) -> None:
    values.insert(db, "changes", {"at": values.time_text(at), "who": who, "what": what})


def newest(db: Database, before: int | None, limit: int) -> list[Change]:
    sql = (
        "SELECT * FROM changes WHERE serial < coalesce(?, serial + 1) ORDER BY serial DESC LIMIT ?"
    )
    return [msgspec.convert(dict(row), Change) for row in db.execute(sql, [before, limit])]
