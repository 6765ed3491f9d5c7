"""What the owner has said about an upload."""

import hashlib
from enum import StrEnum

import msgspec

from edge.importing.menu.missing import Missing
from edge.importing.tabular.options import NO_OPTIONS, Options


class Kind(StrEnum):
    ORDERS = "orders"
    MENU = "menu"
    WEATHER = "weather"
    SESSIONS = "sessions"


class Answers(msgspec.Struct, frozen=True):
    kind: Kind | None = None
    options: Options = NO_OPTIONS
    overwrite: bool = False  # this and the next are for a menu
    missing: Missing | None = None

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:16]
