"""When a dish gets a new id, all that is kept under the old one moves with it.

The newest sales move at once, and a long history follows in short steps, so that the service can
write between them. How far it has come is stored, so it goes on after a power cut.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import count, islice
from typing import Any

from msgspec import Struct

from edge.core.errors import TryAgain
from edge.db import Db, Tx, editions, registry, restaurant, tables, values
from edge.db.registry import ItemIds, Table

ROWS_A_STEP = 1_000  # of each table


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
    """A sold meal's parts are items too. Its options are not."""
    return [
        [_id(successors, line[0]), *line[1:4], *(_moved(successors, parts) for parts in line[4:])]
        for line in lines
    ]


_REWRITES = {ItemIds.ONE: _id, ItemIds.LIST: _ids, ItemIds.LINES: _lines, ItemIds.COPY: _copy}


class _Move(Struct):
    successors: dict[str, str]
    reached: dict[str, int] = {}  # by table, the last key that is done


def begin(tx: Tx, successors: dict[str, str]) -> None:
    """Call `finish` after the commit. The serving appliance does so too."""
    earlier = _under_way(tx) or _Move({})
    both = {old: _id(successors, new) for old, new in earlier.successors.items()} | successors
    move = _Move({old: new for old, new in both.items() if old != new})
    tx.conn.executemany("DELETE FROM items WHERE id = ?", [(old,) for old in successors])
    for table, key in _tables(tx):
        if key is None:
            _rewrite(tx, table, successors, "TRUE")
            continue
        sql = f"SELECT {key} FROM {table.name} ORDER BY {key} DESC LIMIT ?, 1"
        if older := tx.execute(sql, [ROWS_A_STEP]).fetchone():  # a till may yet revise the newer
            _rewrite_step(tx, table, key, move.successors, older[0])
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
    for table, key in _tables(tx):
        if key:
            last = _rewrite_step(tx, table, key, move.successors, move.reached.get(table.name, 0))
            move.reached[table.name] = last
            rest = f"SELECT 1 FROM {table.name} WHERE {key} > ?"
            is_done &= not tx.execute(rest, [last]).fetchone()
    tx.execute("UPDATE editions SET moving_ids = ?", [None if is_done else values.json_text(move)])
    if is_done:
        editions.touch(tx)
        restaurant.setup_changed(tx)


def _tables(tx: Tx) -> Iterator[tuple[Table, str | None]]:
    """Each with the rising key by which it moves in steps, or None if it moves at once."""
    for table in registry.TABLES:
        if _REWRITES.keys() & table.item_ids.values():
            is_long = table.kind is registry.HISTORY
            yield table, tables.rising_key(tx.conn, table.name) if is_long else None


def _rewrite_step(tx: Tx, table: Table, key: str, successors: Mapping[str, str], after: int) -> int:
    """One step's rows. Gives the last of their keys."""
    keys = f"SELECT {key} FROM {table.name} WHERE {key} > ?1 ORDER BY {key} LIMIT {ROWS_A_STEP}"
    (last,) = tx.execute(f"SELECT coalesce(max({key}), ?1) FROM ({keys})", [after]).fetchone()
    _rewrite(tx, table, successors, f"{key} > {after} AND {key} <= {last}")
    return int(last)


def _rewrite(tx: Tx, table: Table, successors: Mapping[str, str], condition: str) -> None:
    for column, form in table.item_ids.items():
        if rewrite := _REWRITES.get(form):
            tx.conn.create_function("moved", 1, partial(rewrite, successors))
            tx.execute(
                f"""UPDATE OR REPLACE {table.name} SET {column} = moved({column})
                    WHERE {condition} AND {column} != '[]' AND {column} != moved({column})"""
            )
