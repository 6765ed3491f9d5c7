"""The secrets in a backup: what would let its finder pass for the box.

They are taken out of the data, and travel as one Fernet token under the recovery key. Logins'
passwords and devices' tokens are only stored as hashes, so they stay where they are.
"""

import base64
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import Struct

from edge.alerts import storing as alerts
from edge.alerts.model.setup import Setup
from edge.core.errors import BadInput, NeedsRepair
from edge.db import Db, Tx, files, restaurant, tables
from edge.db.database import has_restaurant
from edge.fleet.member.membership import MEMBERSHIP
from edge.system import authority
from edge.system.backup import recovery_key

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

FILE = "sealed-secrets.json"
_PASSWORD = "'$.broker.password'"
_ITS_NOTE = "name = 'membership'"
NO_AUTHORITY = (
    "Without the recovery key, the certificate authority was not restored. "
    "Every screen must trust a new one, at /trust."
)
NO_PASSWORD = (
    "Without the recovery key, the broker's password was not restored. "
    "Head office must join this store to the fleet again."
)
NO_ALERTS = "Without the recovery key, the alerts were not restored. Set them up again."
# For `tables.copy_all`, so that the password never touches the backup's disk.
WITHOUT_SECRETS = {
    "fleet_notes": f"""SELECT rowid, name,
        iif({_ITS_NOTE}, json_replace(value, {_PASSWORD}, NULL), value) FROM fleet_notes"""
}


class Secrets(Struct, frozen=True, omit_defaults=True):
    authority: str | None = None  # PEM
    broker_password: str | None = None
    alerts: Setup | None = None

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
        from cryptography.fernet import InvalidToken

        for key in keys:
            with suppress(InvalidToken, ValueError):
                return msgspec.json.decode(_cipher(key).decrypt(self.token), type=Secrets)
        return None


def authority_in(folder: Path) -> str | None:
    is_sound = authority.certificate(folder)
    return (folder / authority.FILE).read_text("ascii", "ignore") if is_sound else None


def alerts_in(folder: Path) -> Setup | None:
    with suppress(NeedsRepair):
        if (setup := alerts.setup(folder)) != Setup():
            return setup
    return None


def broker_password(tx: sqlite3.Connection) -> str | None:
    if "fleet_notes" not in tables.names(tx):
        return None
    sql = f"SELECT json_extract(value, {_PASSWORD}) FROM fleet_notes WHERE {_ITS_NOTE}"
    return next((row[0] for row in tx.execute(sql)), None)


def _cipher(key: str) -> "Fernet":
    """The key is random and long, so it needs no slow hash."""
    # Here, to keep the library's 9 MB out of serving.
    from cryptography.fernet import Fernet
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    derived = HKDF(SHA256(), 32, salt=None, info=b"maitre backup secrets").derive(key.encode())
    return Fernet(base64.urlsafe_b64encode(derived))


class Unsealed(NamedTuple):
    secrets: Secrets = Secrets()
    still_sealed: tuple[str, ...] = ()
    new_key: str | None = None  # one that was typed, and that the box does not hold

    def stage_authority(self, staged: Path, folder: Path, is_same_box: bool) -> None:
        """The one that the screens trust stays, unless it was made while the key was missing."""
        stays = is_same_box and not self.new_key and authority.certificate(folder)
        if self.secrets.authority and not stays:
            files.make_private_folder((path := staged / authority.FILE).parent)
            files.write_durably(path, self.secrets.authority.encode(), private=True)

    def give_password(self, tx: Tx) -> None:
        """Only where there is none, since one that is there is newer."""
        if self.secrets.broker_password:
            sql = f"""UPDATE fleet_notes SET value = json_set(value, {_PASSWORD}, ?)
                      WHERE {_ITS_NOTE} AND json_extract(value, {_PASSWORD}) IS NULL"""
            tx.execute(sql, [self.secrets.broker_password])
            restaurant.setup_changed(tx)
        if self.new_key:
            done = NO_AUTHORITY, NO_PASSWORD, NO_ALERTS
            restaurant.set_to_review(
                tx, [task for task in restaurant.to_review(tx) if task not in done]
            )

    def to_set_up_again(self, tx: Tx, has_own_authority: bool) -> Iterator[str]:
        if "authority" in self.still_sealed and not has_own_authority:
            yield NO_AUTHORITY
        member = MEMBERSHIP.get(tx)
        if "broker_password" in self.still_sealed and member and not member.broker.password:
            yield NO_PASSWORD

    def give_alerts(self, folder: Path) -> None:
        """Only where they were never set up, since a set-up that is there is newer."""
        if (setup := self.secrets.alerts) and not (folder / alerts.SETUP_FILE).exists():
            alerts.edit_setup(folder, lambda _: setup)

    def alerts_to_set_up_again(self, folder: Path) -> Iterator[str]:
        if "alerts" in self.still_sealed and not (folder / alerts.SETUP_FILE).exists():
            yield NO_ALERTS

    def adopt_key(self, folder: Path) -> None:
        if self.new_key:
            recovery_key.adopt(folder, self.new_key)


def unseal(staged: Path, folder: Path, typed: str | None) -> Unsealed:
    """A data folder, or a backup from before they were sealed, has its secrets in the clear."""
    if (sealed := Sealed.read(staged)) is None:
        return Unsealed(Secrets(authority_in(staged), alerts=alerts_in(staged)))
    known = recovery_key.known(folder)
    if secrets := sealed.opened(known):
        return Unsealed(secrets)
    if typed is None:
        return Unsealed(still_sealed=sealed.holds)
    if secrets := sealed.opened([typed]):
        return Unsealed(secrets, new_key=typed)
    raise BadInput(
        "wrong_recovery_key", "that recovery key does not open this backup. Nothing was changed."
    )


def restore_secrets(staged: Path, folder: Path, typed: str | None) -> None:
    """And nothing else: for a key that turns up later, or a damaged certificate authority."""
    found = unseal(staged, folder, typed)
    if found.still_sealed:
        raise BadInput("secrets_sealed", "its secrets are sealed; give their key")
    if has_restaurant(folder):
        with Db(folder) as db, db.write() as tx:
            if _secret_in(staged) != restaurant.secret(tx):
                raise BadInput(
                    "another_restaurants_backup",
                    "that is another restaurant's backup. Nothing was changed.",
                )
            found.give_password(tx)
    found.stage_authority(folder, folder, is_same_box=False)
    found.give_alerts(folder)
    found.adopt_key(folder)


def _secret_in(folder: Path) -> bytes:
    with Db(folder) as db, db.read() as tx:
        return restaurant.secret(tx)
