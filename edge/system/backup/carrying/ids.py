"""The backup's ids for the live database's devices, periods, menus and items."""

import sqlite3
from collections.abc import Mapping
from typing import Any

from edge.core.names import slug
from edge.db import Tx, values
from edge.menu.sql import menus


class Ids:
    """Whatever the backup lacks is added to it, under the same id if that is free."""

    def __init__(self) -> None:
        self.devices: dict[int, int] = {}
        self.items: dict[str, str] = {}  # only those that have had a new id since
        self._maps: dict[str, dict[int, int]] = {
            "devices": self.devices,
            "periods": {},
            "menus": {},
        }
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
                known[row["id"]] = found or add(tx, table, row, "id")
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


def add(tx: Tx, table: str, row: dict[str, Any], serial: str = "serial") -> int:
    """As the table's last row. It keeps its serial if it can, since others may have noted that."""
    (last,) = tx.execute(f"SELECT coalesce(max({serial}), 0) FROM {table}").fetchone()
    return values.insert(tx, table, row | {serial: max(row[serial], last + 1)}, "REPLACE")


def _add_menu(live: Tx, tx: Tx, version: int, before: int | None) -> int:
    """`before` is the backup's number for the version that this one may be an edit of."""
    row = dict(live.execute("SELECT * FROM menus WHERE version = ?", [version]).fetchone())
    if before != tx.execute("SELECT max(version) FROM menus").fetchone()[0]:
        whole = values.json_text(menus.by_version(live, version).categories)
        row |= {"categories": whole, "edits": None}
    return add(tx, "menus", row, "version")
