"""The secrets in a backup: what would let its finder pass for the box.

They are taken out of the data, and travel as one Fernet token under the recovery key. Logins'
passwords and devices' tokens are only stored as hashes, so they stay where they are.
"""

import base64
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from msgspec import Struct

from edge.db import files, tables
from edge.system import authority

FILE = "sealed-secrets.json"

_PASSWORD = "'$.broker.password'"
_ITS_NOTE = "name = 'membership'"
# For `tables.copy_all`, so that the password never touches the backup's disk.
WITHOUT_SECRETS = {
    "fleet_notes": f"""SELECT rowid, name,
        iif({_ITS_NOTE}, json_replace(value, {_PASSWORD}, NULL), value) FROM fleet_notes"""
}


class Secrets(Struct, frozen=True, omit_defaults=True):
    authority: str | None = None  # PEM
    broker_password: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name in self.__struct_fields__ if getattr(self, name))


class Sealed(Struct, frozen=True):
    """`holds` is in the clear, so that a restore without the key can say what it lacks."""

    holds: tuple[str, ...]
    token: str

    @classmethod
    def of(cls, secrets: Secrets, key: str) -> "Sealed":
        return cls(secrets.names, _cipher(key).encrypt(msgspec.json.encode(secrets)).decode())

    @classmethod
    def read(cls, folder: Path) -> "Sealed | None":
        path = folder / FILE
        return msgspec.json.decode(path.read_bytes(), type=cls) if path.exists() else None

    def opened(self, keys: Iterable[str]) -> Secrets | None:
        for key in keys:
            with suppress(InvalidToken, ValueError):
                return msgspec.json.decode(_cipher(key).decrypt(self.token), type=Secrets)
        return None


def authority_in(folder: Path) -> str | None:
    is_sound = authority.certificate(folder)
    return (folder / authority.FILE).read_text("ascii", "ignore") if is_sound else None


def put_authority(folder: Path, pem: str) -> None:
    files.make_private_folder((folder / authority.FILE).parent)
    files.write_durably(folder / authority.FILE, pem.encode(), private=True)


def broker_password(tx: sqlite3.Connection) -> str | None:
    if "fleet_notes" not in tables.names(tx):
        return None
    sql = f"SELECT json_extract(value, {_PASSWORD}) FROM fleet_notes WHERE {_ITS_NOTE}"
    return next((row[0] for row in tx.execute(sql)), None)


def put_broker_password(tx: sqlite3.Connection, password: str) -> None:
    """Only where there is none, since one that is there is newer."""
    tx.execute(
        f"""UPDATE fleet_notes SET value = json_set(value, {_PASSWORD}, ?)
            WHERE {_ITS_NOTE} AND json_extract(value, {_PASSWORD}) IS NULL""",
        [password],
    )


def _cipher(key: str) -> Fernet:
    """The key is random and long, so it needs no slow hash."""
    derived = HKDF(SHA256(), 32, salt=None, info=b"maitre backup secrets").derive(key.encode())
    return Fernet(base64.urlsafe_b64encode(derived))
