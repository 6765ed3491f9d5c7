"""People who sign in to the console."""

import unicodedata
from datetime import datetime
from typing import NamedTuple

from edge.errors import BadInput
from edge.restaurant.devices import Role

OWNER = "owner"
SHORTEST_PASSWORD = 10
_LONGEST_NAME = 40
_TOO_COMMON = ("password", "1234567", "qwerty", "abcdef", "letmein", "iloveyou")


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
        raise BadInput(f"A name has 1 to {_LONGEST_NAME} characters.")
    return name


def require_good_password(password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise BadInput(f"Use a password of {SHORTEST_PASSWORD} characters or more.")
    rest = password.casefold()
    for common in _TOO_COMMON:
        rest = rest.replace(common, "")
    if len(set(rest)) < 5:
        raise BadInput("That password is too easy to guess. A few unrelated words work well.")
