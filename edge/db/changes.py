"""Who changed the menu, the rules or an experiment, and when."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import msgspec

from edge.core.decoding import doc
from edge.db import Tx, values

KEPT = 20_000
KEPT_BYTES = 20 * 10**6
_LARGE_BYTES, _WEIGHED_EVERY = 2_000, 100  # weighing reads every entry, so small ones wait


class Detail(msgspec.Struct, frozen=True):
    """One value, before and after, in words."""

    subject: Annotated[str, doc("What was changed, such as a dish's name.")]
    field: Annotated[str, doc("Which of its values, such as its price.")]
    old: Annotated[str, doc("The value before, as text for people.")]
    new: Annotated[str, doc("The value after, as text for people.")]

    def __str__(self) -> str:
        return f"{self.subject}, {self.field}: {self.old} -> {self.new}"


class Change(msgspec.Struct, frozen=True):
    """One entry in the change log."""

    serial: Annotated[int, doc("Its number in the log. Later ones are higher.")]
    at: Annotated[datetime, doc("When it was made.")]
    who: Annotated[str, doc("A device's or login's name, or the account that ran a command.")]
    what: Annotated[str, doc("What was done, as a sentence.")]
    details: Annotated[tuple[Detail, ...], doc("The values that changed.")] = ()
    menu: Annotated[int | None, doc("The menu version that it made. Null if none.")] = None
    can_undo: Annotated[bool, doc("It is of a kind that can be undone.")] = False


def log(
    tx: Tx,
    at: datetime,
    who: str,
    what: str,
    details: Sequence[Detail] = (),
    menu: int | None = None,
) -> None:
    text = values.json_text(details) if details else None
    row = {"at": values.time_text(at), "who": who, "what": what, "details": text, "menu": menu}
    serial = values.insert(tx, "changes", row)
    tx.execute("DELETE FROM changes WHERE serial <= ?", [serial - KEPT])
    if len(what) + len(text or "") > _LARGE_BYTES or serial % _WEIGHED_EVERY == 0:
        _forget_excess(tx, serial)


def newest(tx: Tx, before: int | None, limit: int) -> list[Change]:
    return _newest(tx, "serial < coalesce(?, serial + 1)", before, limit)


def find(tx: Tx, serial: int) -> Change | None:
    return next(iter(_newest(tx, "serial = ?", serial, 1)), None)


def that_made(tx: Tx, menu: int) -> Change | None:
    return next(iter(_newest(tx, "menu = ?", menu, 1)), None)


def next_menu(tx: Tx, after: int) -> int | None:
    """The first version of the menu that a later change made."""
    sql = "SELECT min(menu) FROM changes WHERE serial > ?"
    version: int | None = tx.execute(sql, [after]).fetchone()[0]
    return version


def _newest(tx: Tx, condition: str, value: int | None, limit: int) -> list[Change]:
    def read(row: dict[str, Any]) -> Change:
        details = msgspec.json.decode(row["details"] or "[]")
        can_undo = bool(row["menu"] or row["rules"])
        return msgspec.convert(row | {"details": details, "can_undo": can_undo}, Change)

    sql = f"SELECT * FROM changes WHERE {condition} ORDER BY serial DESC LIMIT ?"
    return [read(dict(row)) for row in tx.execute(sql, [value, limit])]


def last_serial(tx: Tx) -> int:
    return int(tx.execute("SELECT coalesce(max(serial), 0) FROM changes").fetchone()[0])


def _forget_excess(tx: Tx, newest_serial: int) -> None:
    size = "length(CAST(what || coalesce(details, '') AS BLOB))"
    if tx.execute(f"SELECT sum({size}) FROM changes").fetchone()[0] > KEPT_BYTES:
        tx.execute(
            f"""DELETE FROM changes WHERE serial < ? AND serial <= (SELECT max(serial) FROM (
                    SELECT serial, sum({size}) OVER (ORDER BY serial DESC) AS total FROM changes
                ) WHERE total > ?)""",
            [newest_serial, KEPT_BYTES],
        )
