"""Paired devices, logins and signed-in browsers. Only a hash of each secret is kept."""

import sqlite3
from datetime import datetime

from edge.access.model import Device, Login, Role, SignIn, new_token, token_hash
from edge.core.errors import BadInput, NotFound
from edge.core.settings import now
from edge.db import Tx, restaurant, revocations, values

_MOST_BROWSERS = 50  # for each login


def pair_device(tx: Tx, name: str, role: Role) -> str:
    """A new token. Pairing a known name again keeps its identity and ends its old token."""
    token = new_token()
    revocations.end_token(tx, name)
    tx.execute(
        """INSERT INTO devices (name, role, token_hash, paired_at) VALUES (?1, ?2, ?3, ?4)
           ON CONFLICT (name)
           DO UPDATE SET role = ?2, token_hash = ?3, paired_at = ?4, revoked_at = NULL""",
        [name, role, token_hash(token), values.time_text(now())],
    )
    restaurant.setup_changed(tx)
    return token


def device_id(tx: Tx, name: str, role: Role) -> int:
    """An unknown name becomes a device without a token, which keeps its records once paired."""
    if not tx.execute("SELECT 1 FROM devices WHERE name = ?", [name]).fetchone():
        pair_device(tx, name, role)
        revoke_device(tx, name)
    return int(tx.execute("SELECT id FROM devices WHERE name = ?", [name]).fetchone()[0])


def revoke_device(tx: Tx, name: str) -> None:
    revocations.end_token(tx, name)
    changed = tx.execute(
        """UPDATE devices SET token_hash = NULL, revoked_at = coalesce(revoked_at, ?),
           stands_in_for = NULL WHERE name = ?""",
        [values.time_text(now()), name],
    )
    if not changed.rowcount:
        raise NotFound("unknown_device", "no device is named {name!r}", name=name)
    restaurant.setup_changed(tx)


def retire_devices(tx: Tx) -> None:
    """Their names are free again, so that no new tablet inherits an old one's session ids."""
    tx.execute(
        """UPDATE devices SET token_hash = NULL, revoked_at = coalesce(revoked_at, ?),
           name = substr(name, 1, 100) || ' (other store, ' || id || ')'""",
        [values.time_text(now())],
    )


def set_last_seen(tx: Tx, seen: dict[int, datetime]) -> None:
    rows = [(values.time_text(at), device) for device, at in seen.items()]
    tx.conn.executemany("UPDATE devices SET last_seen_at = ? WHERE id = ?", rows)


def all_devices(tx: Tx) -> list[Device]:
    return [_device(row) for row in tx.execute("SELECT * FROM devices ORDER BY id")]


def devices_by_token_hash(tx: Tx) -> dict[bytes, Device]:
    rows = tx.execute("SELECT * FROM devices WHERE token_hash IS NOT NULL")
    return {row["token_hash"]: _device(row) for row in rows}


def _device(row: sqlite3.Row) -> Device:
    paired_at = datetime.fromisoformat(row["paired_at"])
    revoked_at, seen_at = (values.optional_time(row[at]) for at in ("revoked_at", "last_seen_at"))
    return Device(row["id"], row["name"], Role(row["role"]), paired_at, revoked_at, seen_at)


def put_login(tx: Tx, login: Login, password_hash: str) -> None:
    """A known name gets the new password, and is signed out everywhere."""
    revocations.end_password(tx, login.name)
    values.insert(tx, "logins", login._asdict() | {"password_hash": password_hash}, "REPLACE")
    tx.execute("DELETE FROM sign_ins WHERE login = ?", [login.name])
    _changed(tx)


def remove_login(tx: Tx, name: str) -> None:
    revocations.end_password(tx, name)
    tx.execute("DELETE FROM logins WHERE name = ?", [name])
    _changed(tx)


def all_logins(tx: Tx) -> list[Login]:
    rows = tx.execute("SELECT name, role FROM logins ORDER BY role, name")
    return [Login(name, Role(role)) for name, role in rows]


def password_hash(tx: Tx, name: str) -> str | None:
    row = tx.execute("SELECT password_hash FROM logins WHERE name = ?", [name]).fetchone()
    return str(row[0]) if row else None


def sign_in(tx: Tx, name: str, expires_at: datetime) -> str:
    token = new_token()
    row = {"token_hash": token_hash(token), "login": name}
    values.insert(tx, "sign_ins", row | {"expires_at": values.time_text(expires_at)})
    tx.execute(
        """DELETE FROM sign_ins WHERE rowid IN (
               SELECT rowid FROM sign_ins WHERE login = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)""",
        [name, _MOST_BROWSERS],
    )
    restaurant.setup_changed(tx)
    return token


def sign_out(tx: Tx, token: str) -> None:
    tx.execute("DELETE FROM sign_ins WHERE token_hash = ?", [token_hash(token)])
    restaurant.setup_changed(tx)


def end_sign_ins(tx: Tx) -> None:
    tx.execute("DELETE FROM sign_ins")
    restaurant.setup_changed(tx)


def signed_in(tx: Tx) -> dict[bytes, SignIn]:
    sql = "SELECT token_hash, name, role, expires_at FROM sign_ins JOIN logins ON name = login"
    return {
        hash: SignIn(Login(name, Role(role)), datetime.fromisoformat(expires_at))
        for hash, name, role, expires_at in tx.execute(sql)
    }


def _changed(tx: Tx) -> None:
    if not any(login.role is Role.MANAGER for login in all_logins(tx)):
        raise BadInput("last_manager", "That would leave no manager.")
    restaurant.setup_changed(tx)
