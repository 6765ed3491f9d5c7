"""Head office's record of its releases, their signed manifests and its key rotations."""

from collections.abc import Iterator

import msgspec
from sqlite_utils import Database

from edge.db import values
from edge.fleet.office.rollout import Release
from edge.fleet.signing import Envelope


def all_releases(db: Database) -> list[Release]:
    rows = db.execute("SELECT release FROM releases ORDER BY number")
    return [values.from_json(row[0], Release) for row in rows]


def put(db: Database, release: Release) -> None:
    sql = "INSERT INTO releases VALUES (?1, ?2) ON CONFLICT DO UPDATE SET release = ?2"
    db.execute(sql, [release.number, values.json_text(release)])


def remove(db: Database, number: int) -> None:
    db.execute("DELETE FROM notices WHERE release = ?", [number])
    db.execute("DELETE FROM releases WHERE number = ?", [number])


def put_notice(db: Database, release: int, audience: str, envelope: Envelope) -> None:
    row = {"release": release, "audience": audience, "envelope": msgspec.json.encode(envelope)}
    values.insert(db, "notices", row, "REPLACE")


def notice(db: Database, release: int, audience: str) -> bytes:
    sql = "SELECT envelope FROM notices WHERE release = ? AND audience = ?"
    return bytes(db.execute(sql, [release, audience]).fetchone()[0])


def notices(db: Database) -> Iterator[tuple[int, str, Envelope]]:
    for release, audience, envelope in db.execute("SELECT * FROM notices").fetchall():
        yield release, audience, msgspec.json.decode(envelope, type=Envelope)


def audiences(db: Database) -> set[str]:
    return {row[0] for row in db.execute("SELECT DISTINCT audience FROM notices")}


def rotations(db: Database) -> list[Envelope]:
    rows = db.execute("SELECT envelope FROM rotations ORDER BY serial")
    return [msgspec.json.decode(row[0], type=Envelope) for row in rows]


def add_rotation(db: Database, envelope: Envelope) -> None:
    values.insert(db, "rotations", {"envelope": msgspec.json.encode(envelope)})
