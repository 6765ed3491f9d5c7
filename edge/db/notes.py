"""Small things that a store remembers about its fleet or its till, each under a name."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from edge.db import Tx, values

T = TypeVar("T")


@dataclass(frozen=True)
class Note(Generic[T]):
    name: str
    shape: type[T]
    table: str = "fleet_notes"

    def get(self, tx: Tx) -> T | None:
        return values.from_json(text, self.shape) if (text := self.text(tx)) else None

    def text(self, tx: Tx) -> str | None:
        row = tx.execute(f"SELECT value FROM {self.table} WHERE name = ?", [self.name]).fetchone()
        return str(row[0]) if row else None

    def put(self, tx: Tx, value: T) -> None:
        row = {"name": self.name, "value": values.json_text(value)}
        values.insert(tx, self.table, row, "REPLACE")

    def forget(self, tx: Tx) -> None:
        tx.execute(f"DELETE FROM {self.table} WHERE name = ?", [self.name])
