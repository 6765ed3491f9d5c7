"""Uploads that were not stored as records. The device drops them, so they are kept here."""

import hashlib
from datetime import datetime
from typing import Annotated

import msgspec
from sqlite_utils import Database

from edge.restaurant.revisions import Result, Status
from edge.restaurant.settings import now
from edge.store import values
from edge.store.sales import Kind


class Refused(msgspec.Struct, frozen=True):
    serial: int
    received_at: str
    device: str
    kind: Kind
    id: str | None
    status: Status
    reason: str
    record: Annotated[str, msgspec.Meta(description="The record's JSON as it was sent.")]


def keep(
    db: Database, device: int, kind: Kind, result: Result, record: bytes, sent_at: datetime | None
) -> None:
    row = {
        "received_at": values.time_text(now()),
        "sent_at": values.time_text(sent_at),
        "device": device,
        "kind": kind,
        "record": record,
        "record_hash": hashlib.sha256(record).digest(),
    }
    values.insert(db, "refused", row | msgspec.structs.asdict(result), "IGNORE")


def count(db: Database) -> int:
    return db.table("refused").count


def newest(db: Database, before: int | None, limit: int) -> list[Refused]:
    rows = db.execute(
        """SELECT serial, received_at, name AS device, kind, refused.id, status, reason, record
           FROM refused JOIN devices ON devices.id = refused.device
           WHERE serial < coalesce(?, serial + 1) ORDER BY serial DESC LIMIT ?""",
        [before, limit],
    )
    return [Refused(**dict(row, record=row["record"].decode(errors="replace"))) for row in rows]
