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

from edge.core.errors import TryAgain
from edge.db import Tx, editions, restaurant, values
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


def begin(tx: Tx, successors: dict[str, str]) -> None:
    """Call `finish` after the commit. The serving appliance does so too."""
    earlier = _under_way(tx) or _Move({})
    every = {old: _id(successors, new) for old, new in earlier.successors.items()} | successors
    move = _Move({old: new for old, new in every.items() if old != new})
    sql = "UPDATE OR REPLACE quotes SET item = ? WHERE item = ?"
    tx.conn.executemany(sql, [(new, old) for old, new in successors.items()])
    tx.conn.executemany("DELETE FROM items WHERE id = ?", [(old,) for old in successors])
    for table, (key, _) in _HISTORY.items():  # a till may be about to revise these
        sql = f"SELECT {key} FROM {table} ORDER BY {key} DESC LIMIT ?, 1"
        if older := tx.execute(sql, [ROWS_A_STEP]).fetchone():
            _rewrite(tx, table, move.successors, older[0])
    _step(tx, move)


def carry_over(tx: Tx, successors: dict[str, str]) -> None:
    """All in one transaction, for a database that is not in service."""
    begin(tx, successors)
    while move := _under_way(tx):
        _step(tx, move)


def is_under_way(tx: Tx) -> bool:
    return _under_way(tx) is not None


def finish(db: Db, most_steps: int | None = None) -> None:
    for _ in islice(count(), most_steps):
        with db.read() as tx:
            if not is_under_way(tx):
                return
        with db.write(background=True) as tx:
            if move := _under_way(tx):
                _step(tx, move)


def try_to_finish(db: Db) -> None:
    """After a change to the menu, which stands even if the database is too busy for this."""
    with suppress(TryAgain):
        finish(db)


def _under_way(tx: Tx) -> _Move | None:
    (text,) = tx.execute("SELECT moving_ids FROM editions").fetchone()
    return values.from_json(text, _Move) if text else None


def _step(tx: Tx, move: _Move) -> None:
    """Every table to the end, since a record that is corrected meanwhile is stored anew there."""
    is_done = True
    for table, (key, _) in _HISTORY.items():
        last = _rewrite(tx, table, move.successors, move.reached.get(table, 0))
        move.reached[table] = last
        is_done &= not tx.execute(f"SELECT 1 FROM {table} WHERE {key} > ?", [last]).fetchone()
    tx.execute("UPDATE editions SET moving_ids = ?", [None if is_done else values.json_text(move)])
    if is_done:
        editions.touch(tx)
        restaurant.setup_changed(tx)


def _rewrite(tx: Tx, table: str, successors: Mapping[str, str], after: int) -> int:
    """One step's rows. Gives the last of their keys."""
    key, columns = _HISTORY[table]
    keys = f"SELECT {key} FROM {table} WHERE {key} > ?1 ORDER BY {key} LIMIT {ROWS_A_STEP}"
    (last,) = tx.execute(f"SELECT coalesce(max({key}), ?1) FROM ({keys})", [after]).fetchone()
    for column, rewrite in columns.items():
        tx.conn.create_function("moved", 1, partial(rewrite, successors))
        tx.execute(
            f"""UPDATE OR REPLACE {table} SET {column} = moved({column})
                WHERE {key} > ? AND {key} <= ? AND {column} != '[]'
                AND {column} != moved({column})""",
            [after, last],
        )
    return int(last)
