"""SQLite: connections, the one writer, the schema, and what features share in it."""
