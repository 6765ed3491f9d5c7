"""SQLite: connections, the one writer, the schema, and what features share in it."""

from typing import TypeAlias

from sqlite_utils import Database

# A connection, as `Db.read` and `Db.write` lend it: inside a transaction.
Tx: TypeAlias = Database
