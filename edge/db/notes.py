"""Small things that a store remembers about its fleet, each under a name."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlite_utils import Database

from edge.db import values

T = TypeVar("T")


@dataclass(frozen=True)
class Note(Generic[T]):
    name: str
    shape: type[T]

    def get(self, db: Database) -> T | None:
        row = db.execute("SELECT value FROM fleet_notes WHERE name = ?", [self.name]).fetchone()
        return values.from_json(row[0], self.shape) if row else None

    def put(self, db: Database, value: T) -> None:
        row = {"name": self.name, "value": values.json_text(value)}
        values.insert(db, "fleet_notes", row, "REPLACE")

    def forget(self, db: Database) -> None:
        db.execute("DELETE FROM fleet_notes WHERE name = ?", [self.name])
