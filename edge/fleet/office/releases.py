"""Head office's record of its releases, their signed manifests and its key rotations."""

from collections.abc import Iterator

import msgspec

from edge.db import Tx, values
from edge.fleet.office.rollout import Release
from edge.fleet.signing import Envelope


def all_releases(tx: Tx) -> list[Release]:
    rows = tx.execute("SELECT release FROM releases ORDER BY number")
    return [values.from_json(row[0], Release) for row in rows]


def put(tx: Tx, release: Release) -> None:
    sql = "INSERT INTO releases VALUES (?1, ?2) ON CONFLICT DO UPDATE SET release = ?2"
    tx.execute(sql, [release.number, values.json_text(release)])


def remove(tx: Tx, number: int) -> None:
    tx.execute("DELETE FROM notices WHERE release = ?", [number])
    tx.execute("DELETE FROM releases WHERE number = ?", [number])


def put_notice(tx: Tx, release: int, audience: str, envelope: Envelope) -> None:
    row = {"release": release, "audience": audience, "envelope": msgspec.json.encode(envelope)}
    values.insert(tx, "notices", row, "REPLACE")


def notice(tx: Tx, release: int, audience: str) -> bytes:
    sql = "SELECT envelope FROM notices WHERE release = ? AND audience = ?"
    return bytes(tx.execute(sql, [release, audience]).fetchone()[0])


def notices(tx: Tx) -> Iterator[tuple[int, str, Envelope]]:
    for release, audience, envelope in tx.execute("SELECT * FROM notices").fetchall():
        yield release, audience, msgspec.json.decode(envelope, type=Envelope)


def audiences(tx: Tx) -> set[str]:
    return {row[0] for row in tx.execute("SELECT DISTINCT audience FROM notices")}


def rotations(tx: Tx) -> list[Envelope]:
    rows = tx.execute("SELECT envelope FROM rotations ORDER BY serial")
    return [msgspec.json.decode(row[0], type=Envelope) for row in rows]


def add_rotation(tx: Tx, envelope: Envelope) -> None:
    values.insert(tx, "rotations", {"envelope": msgspec.json.encode(envelope)})
