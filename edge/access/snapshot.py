"""Who may call, as requests check it."""

from dataclasses import dataclass
from typing import Self

from edge.access import sql
from edge.access.model import Device, Login, SignIn, token_hash
from edge.core.clock import Clock
from edge.db import Tx, restaurant


@dataclass(frozen=True)
class AccessConfig:
    clock: Clock
    devices: dict[bytes, Device]
    sign_ins: dict[bytes, SignIn]
    has_logins: bool
    origins: tuple[str, ...]  # web sites that may call the API

    @classmethod
    def load(cls, clock: Clock, tx: Tx) -> Self:
        devices, has_logins = sql.devices_by_token_hash(tx), bool(sql.all_logins(tx))
        return cls(clock, devices, sql.signed_in(tx), has_logins, restaurant.origins(tx))

    def device_with(self, token: str) -> Device | None:
        return self.devices.get(token_hash(token))

    def login_with(self, token: str) -> Login | None:
        found = self.sign_ins.get(token_hash(token))
        own_time = self.clock.now() - self.clock.behind  # which no device can move
        return found.login if found and own_time < found.expires_at else None
