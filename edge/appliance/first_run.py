"""The one-time code with which an owner takes possession of an appliance, or gets back in.

It is a file in the data folder, so it needs no database, and only whoever runs the box can read it.
"""

import threading
from contextlib import suppress
from pathlib import Path

from edge.appliance import accounts, passwords, timekeeping
from edge.appliance.guesses import Guesses
from edge.errors import BadInput
from edge.restaurant.codes import is_same_code, new_code
from edge.restaurant.devices import Role
from edge.restaurant.logins import OWNER, Login
from edge.restaurant.settings import Settings
from edge.store import changes, creation, files, logins
from edge.store.database import Store, has_restaurant

_CODE_FILE = "setup-code"


class FirstRun:
    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / _CODE_FILE
        self._lock, self._guesses = threading.Lock(), Guesses()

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
            with Store(self.folder) as store, store.read() as db:
                if logins.every(db):
                    return None
        return self.code or self.issue_code()

    def check(self, address: str, typed: str) -> None:
        with self._guesses.attempt(address, "setup"):
            if not ((code := self.code) and is_same_code(typed, code)):
                raise BadInput("That is not the code that the appliance printed.")

    def finish(self, address: str, typed: str, password: str, new: Settings | None) -> str:
        """Set the owner's password, and sign them in. `new` is for a folder with no restaurant."""
        with self._lock:
            self.check(address, typed)
            hashed = passwords.hashed(password)
            if new and not self.has_restaurant:
                creation.create(self.folder, new)
            with Store(self.folder) as store, store.write() as db:
                logins.put(db, Login(OWNER, Role.MANAGER), hashed)
                now = timekeeping.corrected_now(db)
                changes.log(db, now, OWNER, "Set the owner's password with a one-time code.")
                token = accounts.signed_in(db, OWNER, now)
            self.withdraw_code()
            return token
