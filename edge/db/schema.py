"""The database's format. Add a migration for every change; never edit a released one.

A database lists one migration for each format up to its own, so their count is its format.
Each table also needs an entry in registry.py.
"""

from importlib.resources import files

from sqlite_utils import Migrations

from edge.db import format_9
from edge.db.values import Tx

FIRST_RELEASED = 8

migrations = Migrations("maitre")


def _script(name: str) -> str:
    return (files("edge.db") / f"{name}.sql").read_text()


for _unreleased in range(1, FIRST_RELEASED):  # only their names, which release 0.1.0 lists
    migrations(name=f"format_{_unreleased}")(lambda tx: None)


@migrations(name="format_8")
def _create(tx: Tx) -> None:
    tx.executescript(_script("format_8"))


@migrations(name="format_9")
def _upgrade_from_8(tx: Tx) -> None:
    format_9.apply(tx, _script("format_9"))
