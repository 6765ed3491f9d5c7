"""The database, backups and health."""

TEMPLATES: dict[str, str] = {}
