"""Signing in to the console, and who may. Passwords are hashed with scrypt."""

import threading
import unicodedata
from datetime import datetime, timedelta

from werkzeug.security import check_password_hash, generate_password_hash

from edge.access import sql
from edge.access.model import Login, LoginThrottle, login_name, require_good_password
from edge.access.snapshot import AccessConfig
from edge.core import clock
from edge.core.errors import BadInput
from edge.db import Db, Tx, changes
from edge.runtime.snapshots import ConfigSnapshot

METHOD = "scrypt:32768:8:3"  # one of OWASP's settings; each hash takes 32 MiB
_one_at_a_time = threading.Lock()
SIGNED_IN_FOR = timedelta(days=30)


def hash_password(password: str) -> str:
    require_good_password(password)
    with _one_at_a_time:
        return generate_password_hash(_same_on_every_keyboard(password), METHOD)


def password_matches(password: str, stored: str | None) -> bool:
    """An unknown name takes as long to refuse as a wrong password."""
    hashed = stored or f"{METHOD}$decoy${0:0128}"
    with _one_at_a_time:
        found = check_password_hash(hashed, _same_on_every_keyboard(password))
    return found and stored is not None


def _same_on_every_keyboard(password: str) -> str:
    return unicodedata.normalize("NFKC", password)


class Accounts:
    def __init__(self, db: Db, access: ConfigSnapshot[AccessConfig]) -> None:
        self._db, self._access, self._throttle = db, access, LoginThrottle()

    def sign_in(self, address: str, name: str, password: str) -> str:
        """The token for that browser's cookie."""
        name = login_name(name)
        checked = self._check(address, name, password)
        with self._access.change() as tx:
            if sql.password_hash(tx, name) != checked:
                raise BadInput("password_changed", "That password has just been changed.")
            return signed_in(tx, name, self._now)

    def sign_out(self, token: str) -> None:
        with self._access.change() as tx:
            sql.sign_out(tx, token)

    def change_password(self, address: str, login: Login, old: str, new: str) -> str:
        """Every other browser is signed out; this one gets a new token."""
        self._check(address, login.name, old)
        hashed = hash_password(new)
        with self._access.change() as tx:
            sql.put_login(tx, login, hashed)
            changes.log(tx, self._now, login.name, "Changed their own password.")
            return signed_in(tx, login.name, self._now)

    def add(self, who: str, login: Login, password: str) -> None:
        hashed = hash_password(password)
        with self._access.change() as tx:
            if sql.password_hash(tx, login.name):
                raise BadInput(
                    "login_exists",
                    "There is a login named {name} already. Remove it first.",
                    name=login.name,
                )
            sql.put_login(tx, login, hashed)
            changes.log(tx, self._now, who, f"Added the {login.role} login {login.name}.")

    def remove(self, who: str, name: str) -> None:
        with self._access.change() as tx:
            sql.remove_login(tx, name)
            changes.log(tx, self._now, who, f"Removed the login {name}.")

    def _check(self, address: str, name: str, password: str) -> str | None:
        with self._db.read() as tx:
            stored = sql.password_hash(tx, name)
        with self._throttle.attempt(address, f"password:{name}"):
            if not password_matches(password, stored):
                raise BadInput("wrong_password", "That name and password do not match.")
        return stored

    @property
    def _now(self) -> datetime:
        return self._access.current.clock.now()


def signed_in(tx: Tx, name: str, now: datetime) -> str:
    """It ends by the Pi's own clock, which may be ahead of the time."""
    return sql.sign_in(tx, name, max(now, clock.own_time()) + SIGNED_IN_FOR)
