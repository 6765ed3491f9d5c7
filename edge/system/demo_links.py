"""What marks a data folder as the demo's: its way into the console, and its screens' tokens."""

from pathlib import Path
from typing import Self

import msgspec

_FILE = "demo.json"


class DemoLinks(msgspec.Struct, frozen=True):
    sign_in: str
    screens: dict[str, str]  # by what each is called, its path

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        path = folder / _FILE
        return msgspec.json.decode(path.read_bytes(), type=cls) if path.exists() else None

    def write(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(msgspec.json.encode(self))
