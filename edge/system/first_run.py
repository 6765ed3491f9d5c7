"""The one-time code with which an owner takes possession of an appliance, or gets back in.

It is a file in the data folder, so it needs no database, and only whoever runs the box can read it.
"""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Self

import msgspec

from edge.access import accounts
from edge.access import sql as access_sql
from edge.access.model import OWNER, Login, LoginThrottle, Role, is_same_code, new_code
from edge.core.errors import BadInput
from edge.core.settings import Settings
from edge.db import Db, Tx, changes, files, restaurant
from edge.db.creation import create_database
from edge.db.database import DATABASE_NAME, has_restaurant
from edge.db.schema import migrations
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import DEFAULT_BOARD_EXPERIMENT, DEFAULT_MENU_EXPERIMENT
from edge.fleet.office import database as office

_CODE_FILE = "setup-code"
_DEMO_FILE = "demo.json"


def create(
    folder: Path, settings: Settings, opened_at: datetime | None = None, is_office: bool = False
) -> None:
    """Head office's database has its logins and the chain's menu, and serves no guests."""

    def fill(tx: Tx) -> None:
        if is_office:
            office.SERVES_NO_GUESTS.put(tx, True)
        restaurant.insert(tx, settings, secret=secrets.token_bytes(32))
        experiments_sql.start(tx, DEFAULT_MENU_EXPERIMENT, opened_at)
        experiments_sql.start(tx, DEFAULT_BOARD_EXPERIMENT, opened_at)

    if not create_database(folder / DATABASE_NAME, migrations, fill):
        raise BadInput(
            "restaurant_exists",
            "{folder} already holds a restaurant; nothing was changed",
            folder=folder,
        )
    files.keep_or_release_reserve(folder)


class FirstRun:
    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / _CODE_FILE
        self._lock, self._throttle = threading.Lock(), LoginThrottle()
        self.admitted: str | None = None  # the browser that last gave the code, on a blank box

    @property
    def has_restaurant(self) -> bool:
        return has_restaurant(self.folder)

    @property
    def code(self) -> str | None:
        with suppress(FileNotFoundError):
            return self._path.read_text().strip() or None
        return None

    def issue_code(self) -> str:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write_durably(self._path, (code := new_code(groups=3)).encode(), private=True)
        return code

    def withdraw_code(self) -> None:
        self._path.unlink(missing_ok=True)
        files.sync_folder(self.folder)

    def code_if_unowned(self) -> str | None:
        if self.has_restaurant:
            with Db(self.folder) as db, db.read() as tx:
                if access_sql.all_logins(tx):
                    return None
        return self.code or self.issue_code()

    def check(self, address: str, typed: str) -> None:
        with self._throttle.attempt(address, "setup"):
            if not ((code := self.code) and is_same_code(typed, code)):
                raise BadInput(
                    "wrong_setup_code", "That is not the code that the appliance printed."
                )

    def create(self, settings: Settings) -> None:
        create(self.folder, settings, is_office=office.is_in(self.folder))

    def finish(
        self, address: str, typed: str, password: str, fill: Callable[[], None] | None
    ) -> str:
        """Set the owner's password, and sign them in. `fill` is for a blank folder."""
        with self._lock:
            self.check(address, typed)
            hashed = accounts.hash_password(password)
            if fill and not self.has_restaurant:
                fill()
            with Db(self.folder) as db, db.write() as tx:
                access_sql.put_login(tx, Login(OWNER, Role.MANAGER), hashed)
                now = restaurant.corrected_now(tx)
                changes.log(tx, now, OWNER, "Set the owner's password with a one-time code.")
                token = accounts.signed_in(tx, OWNER, now)
            self.withdraw_code()
            return token


class DemoLinks(msgspec.Struct, frozen=True):
    """What marks a data folder as the demo's: its way into the console, and its screens' tokens."""

    sign_in: str
    screens: dict[str, str]  # by what each is called, its path

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        path = folder / _DEMO_FILE
        return msgspec.json.decode(path.read_bytes(), type=cls) if path.exists() else None

    def write(self, folder: Path) -> None:
        (folder / _DEMO_FILE).write_bytes(msgspec.json.encode(self))
