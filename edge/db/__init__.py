"""SQLite: connections, the one writer, the schema, and what features share in it."""

from edge.db.database import Db
from edge.db.values import Tx

__all__ = ["Db", "Tx"]
