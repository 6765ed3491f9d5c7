"""Head office's record of its releases, their signed manifests and its key rotations."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from edge.db import Tx, values
from edge.fleet.envelopes import Envelope
from edge.fleet.office import rollout
from edge.fleet.office.database import Office
from edge.fleet.office.rollout import Release
from edge.fleet.tracks import Track

KEPT = 100  # on each track: of the releases for all stores, and of those for each store by name


def all_releases(tx: Tx) -> list[Release]:
    rows = tx.execute("SELECT release FROM releases ORDER BY number")
    return [values.from_json(row[0], Release) for row in rows]


def of(tx: Tx, track: Track) -> list[Release]:
    return [release for release in all_releases(tx) if release.track is track]


def current(tx: Tx, track: Track) -> dict[str, Release]:
    return rollout.current(of(tx, track))


def put(tx: Tx, release: Release) -> None:
    sql = "INSERT INTO releases VALUES (?1, ?2) ON CONFLICT DO UPDATE SET release = ?2"
    tx.execute(sql, [release.number, values.json_text(release)])


def prune(office: Office, track: Track) -> None:
    """Never a release that a store is to run, or whose chunks the broker still holds."""
    with office.write() as tx:
        in_use, seen = current(tx, track).values(), Counter[str]()
        for release in reversed(of(tx, track)):
            seen.update(release.homes)
            is_old = all(seen[home] > KEPT for home in release.homes)
            if is_old and release.is_cleared and release not in in_use:
                tx.execute("DELETE FROM notices WHERE release = ?", [release.number])
                tx.execute("DELETE FROM releases WHERE number = ?", [release.number])
    # Apart, so that no release on record lacks its file. The lock keeps out a `publish`.
    with office.write() as tx:
        office.keep_only({release.sha256 for release in all_releases(tx)})


def put_manifest(tx: Tx, release: int, audience: str, envelope: Envelope) -> None:
    row = {"release": release, "audience": audience, "envelope": msgspec.json.encode(envelope)}
    values.insert(tx, "notices", row, "REPLACE")


def manifest(tx: Tx, release: int, audience: str) -> bytes:
    sql = "SELECT envelope FROM notices WHERE release = ? AND audience = ?"
    return bytes(tx.execute(sql, [release, audience]).fetchone()[0])


def manifests(tx: Tx) -> Iterator[tuple[int, str, Envelope]]:
    for release, audience, envelope in tx.execute("SELECT * FROM notices").fetchall():
        yield release, audience, msgspec.json.decode(envelope, type=Envelope)


def audiences(tx: Tx, recorded: list[Release]) -> set[str]:
    sql = "SELECT DISTINCT audience FROM notices WHERE release IN (SELECT value FROM json_each(?))"
    return {row[0] for row in tx.execute(sql, [values.json_text([r.number for r in recorded])])}


def rotations(tx: Tx) -> list[Envelope]:
    rows = tx.execute("SELECT envelope FROM rotations ORDER BY serial")
    return [msgspec.json.decode(row[0], type=Envelope) for row in rows]


def add_rotation(tx: Tx, envelope: Envelope) -> None:
    values.insert(tx, "rotations", {"envelope": msgspec.json.encode(envelope)})
