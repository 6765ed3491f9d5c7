"""Paired devices, logins and signed-in browsers. Only a hash of each secret is kept."""

import sqlite3
from datetime import datetime

from sqlite_utils import Database

from edge.access.model import Device, Login, Role, SignIn, new_token, token_hash
from edge.core.errors import BadInput, NotFound
from edge.core.settings import now
from edge.db import restaurant, revocations, values

_MOST_BROWSERS = 50  # for each login


# Paired devices. Only a hash of each token is kept.


def pair_device(db: Database, name: str, role: Role) -> str:
    """A new token. Pairing a known name again keeps its identity and ends its old token."""
    token = new_token()
    revocations.end_token(db, name)
    db.execute(
        """INSERT INTO devices (name, role, token_hash, paired_at) VALUES (?1, ?2, ?3, ?4)
           ON CONFLICT (name)
           DO UPDATE SET role = ?2, token_hash = ?3, paired_at = ?4, revoked_at = NULL""",
        [name, role, token_hash(token), values.time_text(now())],
    )
    restaurant.setup_changed(db)
    return token


def device_id(db: Database, name: str, role: Role) -> int:
    """An unknown name becomes a device without a token, which keeps its records once paired."""
    if not db.execute("SELECT 1 FROM devices WHERE name = ?", [name]).fetchone():
        pair_device(db, name, role)
        revoke_device(db, name)
    return int(db.execute("SELECT id FROM devices WHERE name = ?", [name]).fetchone()[0])


def revoke_device(db: Database, name: str) -> None:
    revocations.end_token(db, name)
    changed = db.execute(
        "UPDATE devices SET token_hash = NULL, revoked_at = coalesce(revoked_at, ?) WHERE name = ?",
        [values.time_text(now()), name],
    )
    if not changed.rowcount:
        raise NotFound(f"no device is named {name!r}; see `maitre device list`")
    restaurant.setup_changed(db)


def retire_devices(db: Database) -> None:
    """Their names are free again, so that no new tablet inherits an old one's session ids."""
    db.execute(
        """UPDATE devices SET token_hash = NULL, revoked_at = coalesce(revoked_at, ?),
           name = substr(name, 1, 100) || ' (other store, ' || id || ')'""",
        [values.time_text(now())],
    )


def set_last_seen(db: Database, seen: dict[int, datetime]) -> None:
    rows = [(values.time_text(at), device) for device, at in seen.items()]
    db.conn.executemany("UPDATE devices SET last_seen_at = ? WHERE id = ?", rows)


def all_devices(db: Database) -> list[Device]:
    return [_device(row) for row in db.execute("SELECT * FROM devices ORDER BY id")]


def devices_by_token_hash(db: Database) -> dict[bytes, Device]:
    rows = db.execute("SELECT * FROM devices WHERE token_hash IS NOT NULL")
    return {row["token_hash"]: _device(row) for row in rows}


def _device(row: sqlite3.Row) -> Device:
    paired_at = datetime.fromisoformat(row["paired_at"])
    revoked_at, seen_at = (values.optional_time(row[at]) for at in ("revoked_at", "last_seen_at"))
    return Device(row["id"], row["name"], Role(row["role"]), paired_at, revoked_at, seen_at)


# Console logins, and the browsers that are signed in. Only hashes are kept.


def put_login(db: Database, login: Login, password_hash: str) -> None:
    """A known name gets the new password, and is signed out everywhere."""
    revocations.end_password(db, login.name)
    values.insert(db, "logins", login._asdict() | {"password_hash": password_hash}, "REPLACE")
    db.execute("DELETE FROM sign_ins WHERE login = ?", [login.name])
    _changed(db)


def remove_login(db: Database, name: str) -> None:
    revocations.end_password(db, name)
    db.execute("DELETE FROM logins WHERE name = ?", [name])
    _changed(db)


def remove_logins(db: Database) -> None:
    db.execute("DELETE FROM logins")


def all_logins(db: Database) -> list[Login]:
    rows = db.execute("SELECT name, role FROM logins ORDER BY role, name")
    return [Login(name, Role(role)) for name, role in rows]


def password_hash(db: Database, name: str) -> str | None:
    row = db.execute("SELECT password_hash FROM logins WHERE name = ?", [name]).fetchone()
    return str(row[0]) if row else None


def sign_in(db: Database, name: str, expires_at: datetime) -> str:
    token = new_token()
    row = {"token_hash": token_hash(token), "login": name}
    values.insert(db, "sign_ins", row | {"expires_at": values.time_text(expires_at)})
    db.execute(
        """DELETE FROM sign_ins WHERE rowid IN (
               SELECT rowid FROM sign_ins WHERE login = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)""",
        [name, _MOST_BROWSERS],
    )
    restaurant.setup_changed(db)
    return token


def sign_out(db: Database, token: str) -> None:
    db.execute("DELETE FROM sign_ins WHERE token_hash = ?", [token_hash(token)])
    restaurant.setup_changed(db)


def end_sign_ins(db: Database) -> None:
    db.execute("DELETE FROM sign_ins")
    restaurant.setup_changed(db)


def signed_in(db: Database) -> dict[bytes, SignIn]:
    sql = "SELECT token_hash, name, role, expires_at FROM sign_ins JOIN logins ON name = login"
    return {
        hash: SignIn(Login(name, Role(role)), datetime.fromisoformat(expires_at))
        for hash, name, role, expires_at in db.execute(sql)
    }


def _changed(db: Database) -> None:
    if not any(login.role is Role.MANAGER for login in all_logins(db)):
        raise BadInput("That would leave no manager.")
    restaurant.setup_changed(db)
