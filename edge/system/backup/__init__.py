"""Backups and the spare copy: taking them, restoring one, and repairing the database."""
