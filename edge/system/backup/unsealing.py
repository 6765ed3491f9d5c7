"""Putting a backup's secrets back, and saying what to do about those that stay sealed."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edge.core.errors import BadInput
from edge.db import Tx, restaurant
from edge.db.database import Db, has_restaurant
from edge.fleet.member.membership import MEMBERSHIP
from edge.system import authority, to_review
from edge.system.backup import recovery_key, sealing
from edge.system.backup.sealing import Sealed, Secrets

NO_AUTHORITY = (
    "Without the recovery key, the certificate authority was not restored. "
    "Every screen must trust a new one, at /trust."
)
NO_PASSWORD = (
    "Without the recovery key, the broker's password was not restored. "
    "Head office must join this store to the fleet again."
)


class Unsealed(NamedTuple):
    secrets: Secrets = Secrets()
    still_sealed: tuple[str, ...] = ()
    new_key: str | None = None  # one that was typed, and that the box does not hold

    def stage_authority(self, staged: Path, folder: Path, is_same_box: bool) -> None:
        """The one that the screens trust stays, unless it was made while the key was missing."""
        stays = is_same_box and not self.new_key and authority.certificate(folder)
        if self.secrets.authority and not stays:
            sealing.put_authority(staged, self.secrets.authority)

    def give_password(self, tx: Tx) -> None:
        if self.secrets.broker_password:
            sealing.put_broker_password(tx.conn, self.secrets.broker_password)
            restaurant.setup_changed(tx)
        if self.new_key:
            done = NO_AUTHORITY, NO_PASSWORD
            to_review.put(tx, [one for one in to_review.pending(tx) if one not in done])

    def to_set_up_again(self, tx: Tx, has_own_authority: bool) -> Iterator[str]:
        if "authority" in self.still_sealed and not has_own_authority:
            yield NO_AUTHORITY
        member = MEMBERSHIP.get(tx)
        if "broker_password" in self.still_sealed and member and not member.broker.password:
            yield NO_PASSWORD

    def adopt_key(self, folder: Path) -> None:
        if self.new_key:
            recovery_key.adopt(folder, self.new_key)


def unseal(staged: Path, folder: Path, typed: str | None) -> Unsealed:
    """A data folder, or a backup from before they were sealed, has its secrets in the clear."""
    if (sealed := Sealed.read(staged)) is None:
        return Unsealed(Secrets(sealing.authority_in(staged)))
    known = recovery_key.known(folder)
    if secrets := sealed.opened(known):
        return Unsealed(secrets)
    if typed is None:
        return Unsealed(still_sealed=sealed.holds)
    if secrets := sealed.opened([typed]):
        return Unsealed(secrets, new_key=typed)
    raise BadInput("that recovery key does not open this backup. Nothing was changed.")


def restore_secrets(staged: Path, folder: Path, typed: str | None) -> None:
    """Alone: for a key that turns up after the restore, or a damaged certificate authority."""
    found = unseal(staged, folder, typed)
    if found.still_sealed:
        raise BadInput("its secrets are sealed; give their key", "--recovery-key-file")
    if has_restaurant(folder):
        with Db(folder) as db, db.write() as tx:
            _require_same_restaurant(staged, tx)
            found.give_password(tx)
    found.stage_authority(folder, folder, is_same_box=False)
    found.adopt_key(folder)


def _require_same_restaurant(staged: Path, tx: Tx) -> None:
    with Db(staged) as db, db.read() as backup:
        if restaurant.secret(backup) != restaurant.secret(tx):
            raise BadInput("that is another restaurant's backup. Nothing was changed.")
