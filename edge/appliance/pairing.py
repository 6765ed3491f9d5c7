"""Pairing by a short code. Codes live in memory, for ten minutes, and work once."""

import threading
import time
from typing import NamedTuple

from edge.appliance.guesses import Guesses
from edge.appliance.setup import LiveSetup
from edge.errors import BadInput
from edge.restaurant.codes import is_same_code, new_code
from edge.restaurant.devices import Role
from edge.restaurant.wording import some
from edge.store import changes, devices

VALID_FOR_S = 600
_MOST_OPEN = 50


class Invitation(NamedTuple):
    name: str
    role: Role
    page: str | None  # where a browser goes once it is paired
    by: str


class Pairing:
    def __init__(self, setup: LiveSetup, guesses: Guesses) -> None:
        self._setup, self._guesses = setup, guesses
        self._lock = threading.Lock()
        self._open: dict[str, tuple[Invitation, float]] = {}

    def invite(self, invitation: Invitation) -> str:
        with self._lock:
            others = [(c, o) for c, o in self._open.items() if o[0].name != invitation.name]
            code = new_code(groups=2)
            self._open = dict(others[-_MOST_OPEN:]) | {code: (invitation, time.monotonic())}
        return code

    def redeem(self, address: str, typed: str) -> tuple[Invitation, str]:
        """The invitation, and the device's token."""
        with self._lock:
            with self._guesses.attempt(address, "pairing"):
                code = self._matching(typed)
            invitation, _ = self._open[code]
            with self._setup.change() as db:
                token = devices.pair(db, invitation.name, invitation.role)
                what = f"Paired {invitation.name}, with the role {invitation.role}."
                changes.log(db, self._setup.current.clock.now(), invitation.by, what)
            del self._open[code]
        return invitation, token

    def pair_all(self, who: str, names: list[str], role: Role) -> list[str]:
        with self._setup.change() as db:
            others = {one.name for one in devices.every(db) if one.role is not role}
            if taken := sorted(others.intersection(names)):
                raise BadInput(f"{taken[0]!r} is a device with another role", "names")
            if names:
                what = f"Paired {some(names, most=3)}, with the role {role}."
                changes.log(db, self._setup.current.clock.now(), who, what)
            return [devices.pair(db, name, role) for name in names]

    def revoke(self, who: str, name: str) -> None:
        with self._lock, self._setup.change() as db:
            self._open = {code: one for code, one in self._open.items() if one[0].name != name}
            devices.revoke(db, name)
            changes.log(db, self._setup.current.clock.now(), who, f"Revoked {name}.")

    def _matching(self, typed: str) -> str:
        for code, (_, made_at) in self._open.items():
            if is_same_code(typed, code) and time.monotonic() - made_at < VALID_FOR_S:
                return code
        raise BadInput("it is wrong, used or too old; make a new one under Devices", "code")
