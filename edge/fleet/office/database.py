"""Head office's database. Add a migration for every change; never edit a released one."""

from pathlib import Path

from sqlite_utils import Migrations

from edge.core.errors import NeedsRepair
from edge.db import Db, Tx, creation, files
from edge.db.database import has_restaurant
from edge.db.notes import Note
from edge.fleet.manifests import digest
from edge.fleet.office import ledger
from edge.suggesting.model.bundle import Bundle

DATABASE_NAME = "fleet.db"
COLLECT_LOCK = "collect.lock"
BACKED_UP = "backed-up"  # an empty file, whose time is that of the last backup

SERVES_NO_GUESTS = Note("head office", bool)

migrations = Migrations("maitre-fleet")


@migrations()
def format_1(tx: Tx) -> None:
    tx.executescript("""
        CREATE TABLE releases (
            number INTEGER PRIMARY KEY,
            release TEXT NOT NULL  -- JSON: Release in edge/fleet/office/rollout.py
        ) STRICT;

        CREATE TABLE notices (  -- signed in advance, so that `collect` needs no key
            release INTEGER NOT NULL REFERENCES releases,
            audience TEXT NOT NULL,  -- a store's id, or empty for all
            envelope BLOB NOT NULL,
            PRIMARY KEY (release, audience)
        ) STRICT;

        CREATE TABLE rotations (
            serial INTEGER PRIMARY KEY,
            envelope BLOB NOT NULL
        ) STRICT;

        CREATE TABLE stores (
            id TEXT PRIMARY KEY,
            online INTEGER NOT NULL DEFAULT 0,
            health TEXT,  -- this and `profile` are JSON, as in docs/chain/fleet-protocol.md
            heard_at TEXT,
            profile TEXT,
            last_batch INTEGER NOT NULL DEFAULT 0,
            collected_at TEXT
        ) STRICT;

        CREATE TABLE records (
            store TEXT NOT NULL REFERENCES stores,
            kind TEXT NOT NULL,
            key TEXT NOT NULL,
            body BLOB NOT NULL,  -- JSON as it was sent, with whatever a newer store has added
            PRIMARY KEY (store, kind, key)
        ) STRICT;
    """)


@migrations()
def format_2(tx: Tx) -> None:
    ledger.create(tx)
    tx.executescript("""
        ALTER TABLE stores ADD has_left INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE stores ADD announced TEXT;  -- its profile, which it tells without sharing sales

        CREATE TABLE menu_parts (  -- see edge/fleet/menu_parts.py
            sha256 TEXT PRIMARY KEY,
            data BLOB NOT NULL
        ) STRICT;

        CREATE TABLE menu_contents (
            schedule TEXT NOT NULL,  -- the hash in a menu's manifest
            part TEXT NOT NULL,
            size INTEGER NOT NULL,
            PRIMARY KEY (schedule, part)
        ) STRICT, WITHOUT ROWID;

        CREATE TABLE notes (
            name TEXT PRIMARY KEY,
            value TEXT NOT NULL  -- JSON
        ) STRICT;
    """)


class Office(Db):
    def __init__(self, folder: Path) -> None:
        if not is_in(folder):
            creation.create_database(folder / DATABASE_NAME, migrations)
        super().__init__(folder, DATABASE_NAME, migrations)

    def claim_collecting(self, wait_s: float) -> int | None:
        """A descriptor that holds the claim, or None if another process collects."""
        return files.lock(self.folder / COLLECT_LOCK, wait_s)

    def keep(self, bundle: Bundle) -> None:
        path = self._bundle_path(digest(bundle.data))
        files.make_private_folder(path.parent)
        files.write_durably(path, bundle.data)

    def keep_only(self, sha256s: set[str]) -> None:
        for path in self.folder.glob("releases/*.bundle"):
            if path.stem not in sha256s:
                path.unlink()

    def bundle(self, sha256: str) -> Bundle:
        path = self._bundle_path(sha256)
        if not path.exists() or digest(data := path.read_bytes()) != sha256:
            raise NeedsRepair(
                "release_damaged", "{file} is missing or damaged; publish it again", file=path
            )
        return Bundle.unpack(data)

    def _bundle_path(self, sha256: str) -> Path:
        return self.folder / "releases" / f"{sha256}.bundle"


def is_in(folder: Path) -> bool:
    return (folder / DATABASE_NAME).exists()


def is_only_office(folder: Path) -> bool:
    """Its restaurant database, if it has one, is for the console and the chain's menu."""
    if not (is_in(folder) and has_restaurant(folder)):
        return is_in(folder)
    with Db(folder) as db, db.read() as tx:
        return bool(SERVES_NO_GUESTS.get(tx))
