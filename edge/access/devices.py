"""Pairing devices, and knowing when each last called."""

import threading
import time
from datetime import datetime, timedelta
from typing import NamedTuple

from edge.access import sql
from edge.access.model import LoginThrottle, Role, is_same_code, new_code
from edge.access.snapshot import AccessConfig
from edge.core.clock import Clock
from edge.core.errors import BadInput
from edge.core.wording import short_list
from edge.db import Db, changes
from edge.runtime.snapshots import SAVE_WAIT_S, ConfigSnapshot

VALID_FOR_S = 600
_MOST_OPEN = 50


class Invitation(NamedTuple):
    name: str
    role: Role
    page: str | None  # where a browser goes once it is paired
    by: str


class Pairing:
    """By a short code. Codes live in memory, for ten minutes, and work once."""

    def __init__(self, access: ConfigSnapshot[AccessConfig]) -> None:
        self._access, self._clock, self._throttle = access, access.current.clock, LoginThrottle()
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
            with self._throttle.attempt(address, "pairing"):
                code = self._matching(typed)
            invitation, _ = self._open[code]
            with self._access.change() as tx:
                token = sql.pair_device(tx, invitation.name, invitation.role)
                what = f"Paired {invitation.name}, with the role {invitation.role}."
                changes.log(tx, self._clock.now(), invitation.by, what)
            del self._open[code]
        return invitation, token

    def pair_all(self, who: str, names: list[str], role: Role) -> list[str]:
        with self._access.change() as tx:
            others = {device.name for device in sql.all_devices(tx) if device.role is not role}
            if taken := sorted(others.intersection(names)):
                raise BadInput(
                    "other_role",
                    "{name!r} is a device with another role",
                    field="names",
                    name=taken[0],
                )
            if names:
                what = f"Paired {short_list(names, most=3)}, with the role {role}."
                changes.log(tx, self._clock.now(), who, what)
            return [sql.pair_device(tx, name, role) for name in names]

    def revoke(self, who: str, name: str) -> None:
        with self._lock, self._access.change() as tx:
            self._open = {c: o for c, o in self._open.items() if o[0].name != name}
            sql.revoke_device(tx, name)
            changes.log(tx, self._clock.now(), who, f"Revoked {name}.")

    def _matching(self, typed: str) -> str:
        for code, (_, made_at) in self._open.items():
            if is_same_code(typed, code) and time.monotonic() - made_at < VALID_FOR_S:
                return code
        raise BadInput(
            "wrong_code", "it is wrong, used or too old; make a new one under Devices", field="code"
        )


class Presence:
    """When each device last called. A poll only notes it in memory, to spare the SD card."""

    def __init__(self, db: Db, clock: Clock) -> None:
        self._db, self._clock = db, clock
        self._heard: dict[int, float] = {}
        self._saved_at = time.monotonic()

    def note(self, device: int) -> None:
        self._heard[device] = time.monotonic()

    def last_seen(self, since: float = 0) -> dict[int, datetime]:
        """Of the devices that have called since the appliance started."""
        now, ticks = self._clock.now(), time.monotonic()
        heard = self._heard.copy().items()
        return {device: now - timedelta(seconds=ticks - at) for device, at in heard if at > since}

    def save(self) -> None:
        started = time.monotonic()
        if unsaved := self.last_seen(since=self._saved_at):
            with self._db.write(SAVE_WAIT_S) as tx:
                sql.set_last_seen(tx, unsaved)
        self._saved_at = started
