"""Devices and logins, the tokens and codes that prove who they are, and limits on guessing."""

import hashlib
import math
import secrets
import threading
import time
import unicodedata
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from edge.core import limits
from edge.core.errors import BadInput, SlowDown

OWNER = "owner"
SHORTEST_PASSWORD = 10
_LONGEST_NAME = 40
_TOO_COMMON = ("password", "1234567", "qwerty", "abcdef", "letmein", "iloveyou")
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: no two look alike
_LOOK_ALIKES = str.maketrans("OIL", "011")
FROM_ONE_ADDRESS = 5
# Anyone on the LAN can take many addresses, so each secret has a limit of its own as well.
AT_ONE_SECRET = 30
FORGIVEN_AFTER_S = 300
_MOST_REMEMBERED = 5_000


class Role(StrEnum):
    """What a token may call. A `manager` may make every call, and a `monitor` is Prometheus."""

    TABLET = "tablet"
    BOARD = "board"
    STAFF = "staff"
    MANAGER = "manager"
    MONITOR = "monitor"


@dataclass(frozen=True)
class Device:
    id: int
    name: str
    role: Role
    paired_at: datetime
    revoked_at: datetime | None
    last_seen_at: datetime | None  # as last saved


def device_name(typed: str, field: str = "name") -> str:
    """Also a table's, since a table is named after its tablet."""
    if not (0 < len(name := typed.strip()) <= limits.ID_LENGTH and name.isprintable()):
        raise BadInput(
            "bad_device_name",
            "use 1 to {most} printable characters",
            field=field,
            most=limits.ID_LENGTH,
        )
    return name


def new_token() -> str:
    return f"maitre_{secrets.token_urlsafe(32)}"


def token_hash(token: str) -> bytes:
    # 256 random bits cannot be guessed, so a slow password hash would add only latency.
    return hashlib.sha256(token.encode()).digest()


class Login(NamedTuple):
    name: str
    role: Role


class SignIn(NamedTuple):
    login: Login
    expires_at: datetime


def login_name(typed: str) -> str:
    """A phone capitalises the first letter, so case means nothing."""
    name = " ".join(unicodedata.normalize("NFKC", typed).casefold().split())
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise BadInput("bad_login_name", "A name has 1 to {most} characters.", most=_LONGEST_NAME)
    return name


def require_good_password(password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise BadInput(
            "short_password", "Use a password of {n} characters or more.", n=SHORTEST_PASSWORD
        )
    rest = password.casefold()
    for common in _TOO_COMMON:
        rest = rest.replace(common, "")
    if len(set(rest)) < 5:
        raise BadInput(
            "easy_password", "That password is too easy to guess. A few unrelated words work well."
        )


def new_code(groups: int) -> str:
    """Each group of four holds 20 random bits."""
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(groups))


def is_same_code(typed: str, code: str) -> bool:
    return secrets.compare_digest(_plain(typed), _plain(code))


def tidied_code(typed: str, groups: int) -> str | None:
    """As `new_code` writes it. None if it cannot be a code of that length."""
    plain = _plain(typed).decode()
    if len(plain) != 4 * groups or not set(plain) <= set(_ALPHABET):
        return None
    return "-".join(plain[start : start + 4] for start in range(0, len(plain), 4))


def _plain(code: str) -> bytes:
    return "".join(filter(str.isalnum, code)).upper().translate(_LOOK_ALIKES).encode()


class LoginThrottle:
    """Wrong tries are counted in memory, so guessing wears no disk."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wrong: OrderedDict[Hashable, list[float]] = OrderedDict()

    @contextmanager
    def attempt(self, address: str, secret: str) -> Iterator[None]:
        """It counts as wrong from the start, so many at once get no further than one by one."""
        kind, started = secret.partition(":")[0], time.monotonic()
        allowed = {(address, kind): FROM_ONE_ADDRESS, secret: AT_ONE_SECRET}
        with self._lock:
            recent = {key: self._recent(key, started) for key in allowed}
            if full := [times[0] for key, times in recent.items() if len(times) >= allowed[key]]:
                raise SlowDown(math.ceil(max(full) + FORGIVEN_AFTER_S - started))
            for key, times in recent.items():
                self._wrong[key] = [*times, started]
                self._wrong.move_to_end(key)
            while len(self._wrong) > _MOST_REMEMBERED:
                self._wrong.popitem(last=False)
        yield
        with self._lock:
            for key in allowed.keys() & self._wrong.keys():
                self._wrong[key] = [at for at in self._wrong[key] if at != started]

    def _recent(self, key: Hashable, now: float) -> list[float]:
        return [at for at in self._wrong.get(key, ()) if now - at < FORGIVEN_AFTER_S]
