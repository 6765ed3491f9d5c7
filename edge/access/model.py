"""Devices and logins, and the tokens and codes that prove who they are."""

import hashlib
import secrets
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from edge.core import limits
from edge.core.errors import BadInput

OWNER = "owner"
SHORTEST_PASSWORD = 10
_LONGEST_NAME = 40
_TOO_COMMON = ("password", "1234567", "qwerty", "abcdef", "letmein", "iloveyou")
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: no two look alike
_LOOK_ALIKES = str.maketrans("OIL", "011")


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


def device_name(typed: str) -> str:
    if not (0 < len(name := typed.strip()) <= limits.ID_LENGTH and name.isprintable()):
        raise BadInput(
            "bad_device_name",
            "use 1 to {most} printable characters",
            field="name",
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
