"""Sessions, what guests and cars were shown, and each table that needs no code of its own."""

import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from edge.core.names import slug
from edge.db import Tx, registry, values
from edge.db.registry import Restore
from edge.menu.sql import menus
from edge.sales.model.uploads import Revisions
from edge.sales.sql import sales

_GROWING = ("sessions", "sequences", "cars")
_CARS_IN_LANES = 200  # which may yet be offered more
_BOOKKEEPING = ("serial", "device", "since")


class Ids:
    """Whatever the backup lacks is added to it, under the same id if that is free."""

    def __init__(self) -> None:
        self.devices: dict[int, int] = {}
        self.items: dict[str, str] = {}  # only those that have had a new id since
        self._maps = {"devices": self.devices, "periods": {}, "menus": {}}
        self._references: dict[str, dict[str, str]] = {}

    def run(self, live: Tx, tx: Tx) -> None:
        self._match(live, tx, "devices", ("name",))
        self._match(live, tx, "periods", ("surface", "started_at", "experiment"))
        self._match_items(live, tx)
        self._match_menus(live, tx)

    def row(self, tx: Tx, table: str, row: sqlite3.Row | Mapping[str, Any]) -> dict[str, Any]:
        """With each reference to a device, a period or a menu translated."""
        if table not in self._references:
            keys = tx.table(table).foreign_keys
            found = {key.column: key.other_table for key in keys if key.other_table in self._maps}
            self._references[table] = {str(column): other for column, other in found.items()}
        translated = dict(row)
        for column, other in self._references[table].items():
            if translated.get(column) is not None:
                translated[column] = self._maps[other][translated[column]]
        return translated

    def _match(self, live: Tx, tx: Tx, table: str, key: tuple[str, ...]) -> None:
        known = self._maps[table]
        condition = " AND ".join(f"{column} = :{column}" for column in key)
        taken = set(known.values())
        for row in map(dict, live.execute(f"SELECT * FROM {table} ORDER BY id")):
            if row["id"] not in known:
                alike = tx.execute(f"SELECT id FROM {table} WHERE {condition} ORDER BY id", row)
                found = next((id for (id,) in alike.fetchall() if id not in taken), None)
                known[row["id"]] = found or _add(tx, table, row, "id")
                taken.add(known[row["id"]])

    def _match_items(self, live: Tx, tx: Tx) -> None:
        ours, theirs = menus.known_items(tx), menus.known_items(live)
        former = {slug(item.name): id for id, item in ours.items() if id not in theirs}
        for row in live.execute("SELECT * FROM items"):
            if row["id"] not in ours:
                values.insert(tx, "items", dict(row))
                if old := former.get(slug(row["name"])):
                    self.items[row["id"]] = old

    def _match_menus(self, live: Tx, tx: Tx) -> None:
        known, before = self._maps["menus"], None
        sql = "SELECT version, published_at, digest FROM menus ORDER BY version"
        ours = {*map(tuple, tx.execute(sql))}
        for row in live.execute(sql):
            if (version := row["version"]) not in known:
                is_ours = tuple(row) in ours
                known[version] = version if is_ours else _add_menu(live, tx, version, before)
            before = known[version]


def _add(tx: Tx, table: str, row: dict[str, Any], serial: str = "serial") -> int:
    """As the table's last row. It keeps its serial if it can, since others may have noted that."""
    (last,) = tx.execute(f"SELECT coalesce(max({serial}), 0) FROM {table}").fetchone()
    return values.insert(tx, table, row | {serial: max(row[serial], last + 1)}, "REPLACE")


def _add_menu(live: Tx, tx: Tx, version: int, before: int | None) -> int:
    """`before` is the backup's number for the version that this one may be an edit of."""
    row = dict(live.execute("SELECT * FROM menus WHERE version = ?", [version]).fetchone())
    if before != tx.execute("SELECT max(version) FROM menus").fetchone()[0]:
        whole = menus.stored_text(menus.by_version(live, version).categories)
        row |= {"categories": whole, "edits": None}
    return _add(tx, "menus", row, "version")


class History:
    """`run` does the bulk while uploads go on. A second call looks only at what is new."""

    def __init__(self) -> None:
        self.ids = Ids()
        self.sessions: set[object] = set()
        self._seen = dict.fromkeys(_GROWING, 0)

    def run(self, live: Tx, tx: Tx) -> None:
        self.ids.run(live, tx)
        self.sessions.update(_carry_sessions(live, tx, self.ids, self._seen["sessions"]))
        _carry_sequences(live, tx, self.ids, self._seen["sequences"])
        self._carry_cars(live, tx, self._seen["cars"] - _CARS_IN_LANES)
        for table in _GROWING:
            sql = f"SELECT coalesce(max(rowid), 0) FROM {table}"
            self._seen[table] = live.execute(sql).fetchone()[0]
        for entry in registry.having(Restore.UNION):
            if entry.identified_by:  # large, and no row changes before the finish
                self._copy(live, tx, entry.name, "IGNORE")

    def finish(self, live: Tx, tx: Tx) -> None:
        """After the last `run`."""
        self._carry_superseded(live, tx)
        for table in registry.TABLES:
            match table.restore:
                case Restore.LOG:
                    self._carry_log(live, tx, table.name)
                case Restore.UNION if not table.identified_by:
                    self._copy(live, tx, table.name, "IGNORE")
                case Restore.LIVE:
                    tx.execute(f"DELETE FROM {table.name}")
                    self._copy(live, tx, table.name, "ABORT")

    def _copy(self, live: Tx, tx: Tx, table: str, on_conflict: str) -> None:
        rows = live.execute(f"SELECT * FROM {table}")
        places = ", ".join(f":{column[0]}" for column in rows.description)
        sql = f"INSERT OR {on_conflict} INTO {table} VALUES ({places})"
        tx.conn.executemany(sql, (self.ids.row(tx, table, row) for row in rows))

    def _carry_cars(self, live: Tx, tx: Tx, after: int) -> None:
        find = "SELECT serial FROM cars WHERE number = :number AND business_day = :business_day"
        (last,) = tx.execute("SELECT coalesce(max(serial), 0) FROM cars").fetchone()
        for row in map(dict, live.execute("SELECT * FROM cars WHERE serial > ?", [after])):
            ours = tx.execute(find, row).fetchone()
            car = ours[0] if ours else _add(tx, "cars", self.ids.row(tx, "cars", row))
            if car > last - _CARS_IN_LANES:
                for offer in live.execute("SELECT * FROM offers WHERE car = ?", [row["serial"]]):
                    values.insert(tx, "offers", dict(offer, car=car), "IGNORE")

    def _carry_superseded(self, live: Tx, tx: Tx) -> None:
        """A record's earlier states are all the live database's, if that has any."""
        rows = [dict(row) for row in live.execute("SELECT * FROM superseded ORDER BY serial")]
        for row in rows:
            if row["kind"] == "session" and row["key"]:
                device, _, id = row["key"].partition("/")
                row["key"] = f"{self.ids.devices.get(int(device), device)}/{id}"
        tx.conn.executemany("DELETE FROM superseded WHERE kind = :kind AND key = :key", rows)
        for row in rows:
            _add(tx, "superseded", row)

    def _carry_log(self, live: Tx, tx: Tx, table: str) -> None:
        rows = f"SELECT * FROM {table} ORDER BY serial"
        ours = Counter(_entry_content(dict(row)) for row in tx.execute(rows))
        for row in (self.ids.row(tx, table, row) for row in live.execute(rows)):
            ours[content := _entry_content(row)] -= 1
            if ours[content] < 0:
                _add(tx, table, row)


def _entry_content(entry: dict[str, Any]) -> int:
    """Without what differs between two copies of one entry."""
    return hash(tuple((entry | {"serial": 0, "menu": 0}).values()))


def _carry_sessions(live: Tx, tx: Tx, ids: Ids, after: int) -> Iterator[object]:
    """Those with a serial above `after` that the backup lacks, or has in an earlier state."""
    sql = "SELECT * FROM booked_sessions WHERE serial > ? ORDER BY serial"
    for row in live.execute(sql, [after]):
        key = ids.devices[row["device"]], row["id"]
        ours = tx.execute(
            "SELECT * FROM booked_sessions WHERE device = ? AND id = ?", key
        ).fetchone()
        if ours and _is_another_sale(ours, row):
            _make_way(tx, key)
        elif ours and not _is_newer(live, tx, row, ours):
            continue
        _put_session(live, tx, ids, row)
        yield key


def _carry_sequences(live: Tx, tx: Tx, ids: Ids, after: int) -> None:
    """For the parties that are still at their tables."""
    for (id,) in live.execute("SELECT id FROM sequences WHERE rowid > ? ORDER BY rowid", [after]):
        if not tx.execute("SELECT 1 FROM sequences WHERE id = ?", [id]).fetchone():
            _put_sequence(live, tx, ids, id, "IGNORE")


def _is_another_sale(ours: sqlite3.Row, theirs: sqlite3.Row) -> bool:
    """A device used the id once in each of two databases that had diverged."""
    if ours["revisions"] == theirs["revisions"]:
        return False
    here, there = _revisions(ours), _revisions(theirs)
    return any(here[number] != there[number] for number in here.keys() & there)


def _is_newer(live: Tx, tx: Tx, theirs: sqlite3.Row, ours: sqlite3.Row) -> bool:
    if theirs["revisions"] != ours["revisions"]:
        return max(_revisions(theirs), default=-1) > max(_revisions(ours), default=-1)
    # A bill that is closed again changes its session under the same revisions.
    there, here = ((row["received_at"], not row["abandoned"]) for row in (theirs, ours))
    is_corrected = bool(theirs["by_manager"]) or there > here
    return is_corrected and _session_content(live, theirs) != _session_content(tx, ours)


def _session_content(tx: Tx, row: sqlite3.Row) -> tuple[Any, ...]:
    own = {name: value for name, value in dict(row).items() if name not in _BOOKKEEPING}
    return own, sales.lines(tx, "session", row["serial"])


def _revisions(row: sqlite3.Row) -> Revisions:
    return values.from_json(row["revisions"], Revisions)


def _make_way(tx: Tx, key: tuple[int, str]) -> None:
    """The backup's session takes another id, since the device knows the live one by this."""
    renamed = [f"{key[1]}-{secrets.token_hex(4)}", *key]
    tx.execute("UPDATE sequences SET session = ? WHERE device = ? AND session = ?", renamed)
    tx.execute("UPDATE sessions SET id = ? WHERE device = ? AND id = ?", renamed)
    sql = "INSERT INTO to_send SELECT 'session', ?2 || '/' || ?1 FROM restaurant WHERE shares"
    tx.execute(sql, renamed[:2])


def _put_session(live: Tx, tx: Tx, ids: Ids, row: sqlite3.Row) -> None:
    _put_sequence(live, tx, ids, row["sequence_id"], "REPLACE")
    serial = _add(tx, "sessions", ids.row(tx, "sessions", row) | {"since": 0})
    for line in live.execute("SELECT * FROM session_lines WHERE serial = ?", [row["serial"]]):
        values.insert(tx, "session_lines", dict(line, serial=serial))


def _put_sequence(live: Tx, tx: Tx, ids: Ids, id: str | None, on_conflict: str) -> None:
    for row in live.execute("SELECT * FROM sequences WHERE id = ?", [id]):
        values.insert(tx, "sequences", ids.row(tx, "sequences", row), on_conflict)
