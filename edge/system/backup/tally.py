"""One block beside the spare copy that says how far the database itself had got.

It is overwritten in place, which works on a full disk. With it a repair knows what the copy lacks,
even if nothing is left of the database.
"""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.db import Tx, registry, restaurant, revocations

_NAME, _BYTES = "tally", 4096
_MOST_REVOCATIONS = 140


class Tally(msgspec.Struct, frozen=True):
    setup_version: int
    serials: dict[str, int]  # the last of each table of sales
    revoked: list[bytes]


def of(tx: Tx) -> Tally:
    last = "SELECT coalesce(max(serial), 0) FROM {}"
    sales = registry.lines_and_sales().values()
    serials = {table: tx.execute(last.format(table)).fetchone()[0] for table in sales}
    return Tally(restaurant.setup_version(tx), serials, revocations.latest(tx, _MOST_REVOCATIONS))


def write(folder: Path, tally: Tally) -> None:
    """Not synced, so a busy hour costs the card one block for each of the kernel's flushes."""
    descriptor = os.open(folder / _NAME, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        os.pwrite(descriptor, msgspec.json.encode(tally).ljust(_BYTES), 0)
    finally:
        os.close(descriptor)


def read(folder: Path) -> Tally | None:
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode((folder / _NAME).read_bytes(), type=Tally)
    return None
