"""Small things that a store remembers about its fleet, each under a name."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from edge.db import Tx, values

T = TypeVar("T")


@dataclass(frozen=True)
class Note(Generic[T]):
    name: str
    shape: type[T]

    def get(self, tx: Tx) -> T | None:
        row = tx.execute("SELECT value FROM fleet_notes WHERE name = ?", [self.name]).fetchone()
        return values.from_json(row[0], self.shape) if row else None

    def put(self, tx: Tx, value: T) -> None:
        row = {"name": self.name, "value": values.json_text(value)}
        values.insert(tx, "fleet_notes", row, "REPLACE")

    def forget(self, tx: Tx) -> None:
        tx.execute("DELETE FROM fleet_notes WHERE name = ?", [self.name])
