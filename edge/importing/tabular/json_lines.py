"""JSON Lines as rows of text. Keys are the headings, and `{"user": {"id": 7}}` has `user.id`."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from edge.core.errors import BadInput

_MOST_KEYS = 500
_NUMBERS_AS_SPELT = msgspec.json.Decoder(dict[str, Any], float_hook=str)


class JsonLines:
    has_sheets = False

    def __init__(
        self, path: Path, lines: Callable[[], Iterator[str]], reject: Callable[[int, str], None]
    ) -> None:
        self.path, self._lines, self.reject, self.ways = path, lines, reject, ["JSON Lines"]

    def top(self, way: str, count: int) -> Iterator[tuple[int, list[str]]]:
        yield 0, self._keys  # no line is the header

    def rows(self, way: str, after: int) -> Iterator[tuple[int, list[str]]]:
        for number, cells in self._records():
            yield number, [cells.get(key, "") for key in self._keys]

    @cached_property
    def _keys(self) -> list[str]:
        """From the whole file: in a log of events, the first rating may be on the last line."""
        keys: dict[str, str] = {}
        for number, cells in self._records():
            keys |= cells
            if len(keys) > _MOST_KEYS:
                raise BadInput(f"{self.path}, row {number}: over the limit of {_MOST_KEYS} keys")
        return list(keys)

    def _records(self) -> Iterator[tuple[int, dict[str, str]]]:
        for number, line in enumerate(self._lines(), 1):
            if line.isspace():
                continue
            try:
                cells = _flattened(_NUMBERS_AS_SPELT.decode(line))
            except (msgspec.DecodeError, RecursionError) as error:
                self.reject(number, f"JSON Lines needs one whole object on each line ({error})")
            else:
                yield number, cells


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _flattened(value, f"{prefix}{key}.")
        else:
            cells[prefix + key] = _text(value)
    return cells


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else str(value)
