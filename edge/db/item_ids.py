"""When a dish gets a new id, all that is kept under the old one moves with it.

The newest sales move at once, and a long history follows in short steps, so that the service can
write between them. How far it has come is stored, so it goes on after a power cut.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from itertools import count, islice
from typing import Any

from msgspec import Struct
from sqlite_utils import Database

from edge.core.errors import TryAgain
from edge.db import editions, restaurant, values
from edge.db.database import Db

ROWS_A_STEP = 1_000  # of each table

_Rewrite = Callable[[Mapping[str, str], str], str]


def _id(successors: Mapping[str, str], id: str) -> str:
    return successors.get(id, id)


def _ids(successors: Mapping[str, str], text: str) -> str:
    return values.json_text([_id(successors, id) for id in values.from_json(text, list[str])])


def _lines(successors: Mapping[str, str], text: str) -> str:
    return values.json_text(_moved(successors, values.from_json(text, list[Any])))


def _copy(successors: Mapping[str, str], text: str) -> str:
    """A copy of an order is an array, and each array in it holds lines."""
    fields = values.from_json(text, list[Any])
    return values.json_text([_moved(successors, f) if isinstance(f, list) else f for f in fields])


def _moved(successors: Mapping[str, str], lines: list[Any]) -> list[Any]:
    return [[_id(successors, item), *rest] for item, *rest in lines]


# By table: its rising key, and the columns that hold ids.
_HISTORY: dict[str, tuple[str, dict[str, _Rewrite]]] = {
    "order_lines": ("serial", {"item": _id}),
    "session_lines": ("serial", {"item": _id}),
    "reductions": ("serial", {"item": _id}),
    "orders": ("serial", {"voided": _lines}),
    "order_copies": ("serial", {"stored": _copy}),
    "offers": ("car", {"basket": _ids, "items": _ids}),
}


class _Move(Struct):
    successors: dict[str, str]
    reached: dict[str, int] = {}  # by table, the last key that is done


def begin(db: Database, successors: dict[str, str]) -> None:
    """Call `finish` after the commit. The serving appliance does so too."""
    earlier = _under_way(db) or _Move({})
    every = {old: _id(successors, new) for old, new in earlier.successors.items()} | successors
    move = _Move({old: new for old, new in every.items() if old != new})
    sql = "UPDATE OR REPLACE quotes SET item = ? WHERE item = ?"
    db.conn.executemany(sql, [(new, old) for old, new in successors.items()])
    db.conn.executemany("DELETE FROM items WHERE id = ?", [(old,) for old in successors])
    for table, (key, _) in _HISTORY.items():  # a till may be about to revise these
        sql = f"SELECT {key} FROM {table} ORDER BY {key} DESC LIMIT ?, 1"
        if older := db.execute(sql, [ROWS_A_STEP]).fetchone():
            _rewrite(db, table, move.successors, older[0])
    _step(db, move)


def carry_over(db: Database, successors: dict[str, str]) -> None:
    """All in one transaction, for a database that is not in service."""
    begin(db, successors)
    while move := _under_way(db):
        _step(db, move)


def is_under_way(db: Database) -> bool:
    return _under_way(db) is not None


def finish(store: Db, most_steps: int | None = None) -> None:
    for _ in islice(count(), most_steps):
        with store.read() as db:
            if not is_under_way(db):
                return
        with store.write(background=True) as db:
            if move := _under_way(db):
                _step(db, move)


def try_to_finish(store: Db) -> None:
    """After a change to the menu, which stands even if the database is too busy for this."""
    with suppress(TryAgain):
        finish(store)


def _under_way(db: Database) -> _Move | None:
    (text,) = db.execute("SELECT moving_ids FROM editions").fetchone()
    return values.from_json(text, _Move) if text else None


def _step(db: Database, move: _Move) -> None:
    """Every table to the end, since a record that is corrected meanwhile is stored anew there."""
    is_done = True
    for table, (key, _) in _HISTORY.items():
        last = _rewrite(db, table, move.successors, move.reached.get(table, 0))
        move.reached[table] = last
        is_done &= not db.execute(f"SELECT 1 FROM {table} WHERE {key} > ?", [last]).fetchone()
    db.execute("UPDATE editions SET moving_ids = ?", [None if is_done else values.json_text(move)])
    if is_done:
        editions.touch(db)
        restaurant.setup_changed(db)


def _rewrite(db: Database, table: str, successors: Mapping[str, str], after: int) -> int:
    """One step's rows. Gives the last of their keys."""
    key, columns = _HISTORY[table]
    keys = f"SELECT {key} FROM {table} WHERE {key} > ?1 ORDER BY {key} LIMIT {ROWS_A_STEP}"
    (last,) = db.execute(f"SELECT coalesce(max({key}), ?1) FROM ({keys})", [after]).fetchone()
    for column, rewrite in columns.items():
        db.conn.create_function("moved", 1, partial(rewrite, successors))
        db.execute(
            f"""UPDATE OR REPLACE {table} SET {column} = moved({column})
                WHERE {key} > ? AND {key} <= ? AND {column} != '[]'
                AND {column} != moved({column})""",
            [after, last],
        )
    return int(last)
